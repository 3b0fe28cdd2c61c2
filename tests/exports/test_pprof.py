"""The pprof writer."""

import collections
import json
import unittest

import decoders
import harness
import samples
from tracefile import MS, Trace, row


class Pprof(samples.Case):
    def profile(self, trace):
        return decoders.read_pprof(self.export(trace, "pprof"))

    def test_each_stack_has_its_calls_waits_and_self_time(self):
        trace = Trace()
        a = trace.thread("a").begin(0, "x").span(1, 3, "y").begin(3, "y").wait(4, 6, "device")
        a.begin(6, "x").end(7).end(8).end(10).worked(15, "y", 4).wait(15, 20, "empty")
        trace.thread("b").span(0, 2, "x").emit(3, "async_begin", "gpu", value=1)
        trace.thread("a").emit(9, "async_end", value=1)
        trace.save(self.trace, extra=[(b"META", row("commit", "abc"))])
        self.assertEqual(self.profile(None), decoders.Profile(
            [("calls", "count"), ("wait", "nanoseconds"), ("self", "nanoseconds")],
            {("a", "x"): [1, 0, 3 * MS], ("a", "x;y"): [2, 2 * MS, 4 * MS],
             ("a", "x;y;x"): [1, 0, MS], ("a", "y"): [1, 0, 4 * MS],
             ("b", "x"): [1, 0, 2 * MS], ("b", "gpu"): [1, 0, 6 * MS]},
            20 * MS, ["commit=abc"]))

    def test_setting_up_is_no_call_and_an_unfinished_span_only_a_frame(self):
        trace = Trace()
        trace.thread("a").begin(0, "l:x", kind=1).end(2).begin(2, "main").span(3, 4, "r:x")
        self.assertEqual(self.profile(trace).samples,
                         {("a", "l/x (open)"): [0, 0, 2 * MS], ("a", "main;r/x"): [1, 0, MS]})

    @harness.needs_corpus
    def test_histograms_stand_in_for_calls_that_the_events_do_not_time(self):
        self.trace = harness.CORPUS / "mediapipe" / "profile_opencv_0.binarypb"
        expected = json.loads(self.trace.with_name("expected.json").read_text())["files"]
        self.assertEqual(
            {stack: {"count": calls, "total": ns / 1000}
             for (_, stack), (calls, _, ns) in self.profile(None).samples.items() if calls},
            expected[self.trace.name]["process_runtime_summed_over_chunks"])

    def test_an_empty_trace_gives_an_empty_profile(self):
        self.assertEqual(self.profile(Trace()).samples, {})

    def test_a_disorderly_trace_keeps_the_figures_of_the_summary(self):
        for seed in range(20):
            profile, totals = self.profile(samples.disorderly(seed)), collections.Counter()
            for (_, stack), (calls, _, ns) in profile.samples.items():
                leaf = stack.rpartition(";")[2]
                totals.update({(leaf, "calls"): calls, (leaf, "self_ns"): ns})
            for stage in self.summary()["stages"]:
                name = stage["name"]
                self.assertEqual(
                    [totals[name, "calls"], totals[name, "self_ns"],
                     totals[f"{name} (open)", "self_ns"]],
                    [stage["calls"], stage["self_ns"], stage["open_ns"] or 0], seed)


if __name__ == "__main__":
    unittest.main()
