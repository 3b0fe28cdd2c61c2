"""Runs programs, flowprof and its peers, and turns what they cost into figures."""
