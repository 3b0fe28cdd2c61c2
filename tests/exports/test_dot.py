"""The Graphviz writer."""

import unittest

import decoders
import samples
from tracefile import STREAM, Trace, row


class Dot(samples.Case):
    def graph(self, trace):
        return decoders.read_dot(self.export(trace, "dot"))

    def test_edges_are_the_ways_that_items_took(self):
        graph = self.graph(samples.fork_and_join())
        self.assertEqual(graph.edges, dict.fromkeys([
            ("camera", "tee"), ("tee", "left"), ("tee", "right"), ("left", "blur"),
            ("right", "detect"), ("blur", "mix.0"), ("detect", "mix.1"), ("mix.0", "mix"),
            ("mix.1", "mix"), ("mix", "screen"), ("camera", "left")], "1 item"))
        self.assertEqual(graph.nodes["camera"], ["2 calls, 2.00 ms self", "1.00 ms each", "2 born"])
        self.assertEqual(graph.nodes["detect"], ["1 call, 2.00 ms self"])
        self.assertEqual(graph.nodes["left"], ["1 dropped (overflow)"])
        self.assertEqual(graph.nodes["screen"], ["1 call, 1.00 ms self", "1 arrived"])

    def test_a_source_without_spans_hangs_from_the_stage_at_work(self):
        trace = Trace()
        trace.thread("a").span(0, 0, "file").worked(1, "demux", 1).born(1, "audio", 1)
        trace.thread("a").span(2, 3, "decode", 1)
        self.assertEqual(self.graph(trace).edges,
                         {("demux", "audio"): "1 item", ("audio", "decode"): "1 item"})

    def test_declarations_fill_in_where_no_item_passed(self):
        trace = Trace()
        x, y, loop = trace.declare("x"), trace.declare("y"), trace.declare("loop", STREAM)
        used = trace.declare("used", STREAM)
        trace.thread("a").span(0, 1, "probe", 1).send(1, "used", 1).span(2, 3, "y", 1)
        trace.save(self.trace, extra=[(b"NAME", (
            row(loop, STREAM, "loop", "", "", 2, y, x, 0, 4, 0, 0) +
            row(used, STREAM, "used", "", "", 0, x, y, 0, 0, 0, 0)))])
        graph = self.graph(None)
        self.assertEqual(graph.edges, {
            ("probe", "used"): "1 item", ("used", "y"): "1 item", ("y", "loop"): ", color=gray50",
            ("loop", "x"): ", color=gray50, style=dashed, constraint=false"})
        self.assertEqual(graph.nodes["loop"], ["holds 4"])

    def test_without_items_it_shows_which_stage_calls_which(self):
        trace = Trace()
        a = trace.thread("a").begin(0, "main").span(1, 2, "f").begin(2, "f").span(3, 4, "f")
        a.end(5).end(6)
        self.assertEqual(self.graph(trace).edges, {
            ("main", "f"): "2 calls, arrowhead=empty", ("f", "f"): "1 call, arrowhead=empty"})

    def test_calls_of_unknown_length_get_no_time(self):
        graph = self.graph(samples.untimed_ends())
        self.assertEqual(list(graph.edges), [("camera", "work"), ("work", "screen")])
        self.assertEqual(graph.nodes["camera"], ["1 untimed call", "1 born"])

    def test_a_stream_that_is_named_after_its_stage_is_drawn_beside_it(self):
        trace = Trace()
        trace.thread("a").send(0, "top/mix:in", 1).span(1, 2, "top:mix", 1)
        trace.leads_to["top/mix:in"] = "top:mix"
        self.assertEqual(self.graph(trace).clusters, {"in": ["top"], "mix": ["top"]})

    def test_scopes_are_clusters(self):
        trace = Trace()
        scopes = ["p/q", "p/q/bin", "p/q/bin.2", "p/q/bin/in/most", "p/q/binary", "", "z", "/" * 99]
        for number, scope in enumerate(scopes):
            trace.thread("a").span(number, number + 1, f"{scope}:{number}")
        clusters = self.graph(trace).clusters
        self.assertEqual([clusters[str(number)] for number in range(7)], [
            ["p/q"], ["p/q", "bin"], ["p/q", "bin.2"], ["p/q", "bin", "in/most"],
            ["p/q", "binary"], [], ["z"]])

    def test_names_stay_text_and_long_ones_are_cut(self):
        trace = Trace()
        trace.thread("a").span(0, 1, samples.AWKWARD).span(1, 2, "é" * 9000)
        self.assertEqual(list(self.graph(trace).nodes), [
            'a "b" \\N \\ &lt; <c>\ufffd\ufffd[1m é \ufffd \ufffd', "é" * 30 + "..."])

    def test_of_many_functions_the_longest_are_kept_and_the_rest_counted(self):
        trace = Trace()
        for number in range(1, 101):
            trace.thread("a").span(number * 100, number * 101, f"f{number}")
        self.assertEqual(set(self.graph(trace).nodes), {f"f{number}" for number in range(21, 101)})
        self.assertIn("Not shown: 20 shorter stages", self.output.read_text())

    def test_an_empty_trace_gives_an_empty_graph(self):
        self.assertEqual(self.graph(Trace()), ({}, {}, {}))


if __name__ == "__main__":
    unittest.main()
