"""The trace-event and Perfetto writers, which must show the same timeline."""

import collections
import json
import unittest

import decoders
import harness
import samples
import tracefile
from samples import attribute, counter
from tracefile import KEY, MS, Trace, row


def self_times(timeline):
    """Calls and self time by stage: each slice less those directly inside it."""
    stages, stacks = collections.defaultdict(lambda: [0, 0]), collections.defaultdict(dict)
    for one in timeline.slices:
        stacks[one.lane][one.depth] = one
        parent = stacks[one.lane].get(one.depth - 1)
        if one.category in ("flowprof", "flowprof.async"):
            stages[one.name][0] += 1
            stages[one.name][1] += one.end - one.start
        if parent and parent.category == "flowprof":
            stages[parent.name][1] -= one.end - one.start
    return dict(stages)


class Shared:
    def timeline(self, trace, *flags):
        return self.read(self.export(trace, self.format, *flags))

    def test_spans_nest_on_named_threads_with_waits_inside(self):
        trace = Trace()
        a = trace.thread("a").begin(1, "outer").begin(1, "inner").wait(2, 4, "full", "queue")
        a.end(5).end(5).span(5, 6.000001, "next").wait(7, 8, "lock")
        trace.thread("b").span(3, 3, "empty")
        timeline = self.timeline(trace)
        self.assertEqual(timeline.rows(), [
            ("a", 0, "outer", 1, 5), ("a", 1, "inner", 1, 5), ("a", 2, "wait: full (queue)", 2, 4),
            ("b", 0, "empty", 3, 3), ("a", 0, "next", 5, 6.000001), ("a", 0, "wait: lock", 7, 8)])
        wait = timeline.slices[2]
        self.assertEqual((wait.category, wait.args, wait.lane),
                         ("flowprof.wait", {"reason": "full", "on": "queue"}, (1, 1)))
        self.assertEqual(timeline.processes, {1: "test"})

    def test_what_is_told_afterwards_reaches_back(self):
        trace = Trace()
        trace.thread("a").span(0, 1, "x").waited(9, "clock", 3).worked(9, "y", 2).worked(10, "z", 5)
        self.assertEqual(self.timeline(trace).rows(), [
            ("a", 0, "x", 0, 1), ("a", 0, "wait: clock", 1, 4), ("a", 0, "y", 7, 9),
            ("a", 0, "z", 9, 10)])

    def test_setting_up_and_unfinished_spans_are_told_from_calls(self):
        trace = Trace()
        trace.thread("a").end(0).begin(0, "x", kind=1).end(1).begin(1, "x", kind=2).end(2)
        trace.thread("a").begin(3, "stuck").span(4, 5, "x")
        self.assertEqual([(one.category, one.end / MS) for one in self.timeline(trace).slices], [
            ("flowprof.open", 1), ("flowprof.close", 2), ("flowprof.unfinished", 5),
            ("flowprof", 5)])

    def test_asynchronous_spans_that_overlap_get_lanes(self):
        trace = Trace()
        for number, (start, end) in enumerate([(0, 4), (2, 6), (5, 8)], 1):
            trace.thread("a").emit(start, "async_begin", "infer", value=number)
            trace.thread("b").emit(end, "async_end", value=number)
        self.assertEqual(self.timeline(trace).rows(), [
            ("a async 1", 0, "infer", 0, 4), ("a async 2", 0, "infer", 2, 6),
            ("a async 1", 0, "infer", 5, 8)])

    def test_gaps_are_shown(self):
        trace = Trace()
        trace.thread("a").begin(0, "cut").gap(1, 3, 7).end(4).worked(5, "x", 9)
        trace.thread("b").emit(2, "gap_begin")
        trace.thread(None).emit(4, "gap_end", value=2)
        timeline = self.timeline(trace)
        self.assertEqual(timeline.rows(), [
            ("a", 0, "cut", 0, 1), ("a", 0, "gap: events lost", 1, 3),
            ("b", 0, "gap: events lost", 2, 4), ("no thread", 0, "gap: events lost", 4, 4),
            ("a", 0, "x", 4, 5)])
        self.assertEqual([one.args for one in timeline.named("gap: events lost")],
                         [{"lost_events": 7}, {}, {"lost_events": 2}])

    def test_attributes_go_to_their_span_or_instant(self):
        trace = Trace()
        a = trace.thread("a").begin(0, "x", 2**63 + 1)
        attribute(a, 0, "n", 1)
        a.emit(1, "instant", "tick", subject_kind=KEY)
        attribute(a, 1, "n", 5)
        attribute(a.emit(1, "async_begin", "job", value=1), 1, "n", 6).emit(1, "async_end", value=1)
        attribute(a, 2, "share", 0.1 + 0.2)
        attribute(a, 2, "n", -2**63).end(3)
        attribute(a, 4, "astray", 1)
        self.assertEqual([(one.name, one.args) for one in self.timeline(trace).slices], [
            ("x", {"n": -2**63, "share": 0.1 + 0.2, "flowprof.item": str(2**63 + 1)}),
            ("tick", {"n": 5}), ("job", {"n": 6})])

    def test_numbers_that_json_lacks_do_no_harm(self):
        trace = Trace()
        a = trace.thread("a").begin(0, "x")
        attribute(a, 0, "ratio", float("inf")).end(1)
        for time, value in enumerate([3.0, float("nan"), -0.25]):
            counter(a, time, "depth", value)
        timeline = self.timeline(trace)
        self.assertEqual(float(timeline.slices[0].args["ratio"]), float("inf"))
        self.assertEqual(timeline.counters, [("depth", 0, 3), ("depth", 2 * MS, -0.25)])

    def test_flows_follow_forks_and_joins(self):
        self.assertEqual(self.timeline(samples.fork_and_join()).hops(), [
            "blur@4 > mix@10", "camera@0 > tee@1", "camera@20 > dropped: overflow (left)@22",
            "detect@5 > mix@10", "mix@10 > screen@12", "tee@1 > blur@4", "tee@1 > detect@5"])

    def test_a_join_outside_any_span_leads_every_parent_to_the_next(self):
        trace = Trace()
        a = trace.thread("a").begin(0, "loop").span(1, 2, "x", 1).span(2, 3, "y", 2)
        a.derive(4, 3, 1, 2).release(4, 1, 2).span(5, 6, "z", 3).end(7)
        self.assertEqual(self.timeline(trace).hops(), ["x@1 > z@5", "y@2 > z@5"])

    def test_a_mixer_that_tells_afterwards_gets_all_its_inputs(self):
        trace = Trace()
        trace.thread("a").span(0, 1, "x", 1).span(1, 2, "y", 2).span(2, 3, "z", 3)
        trace.thread("b").worked(6, "mix", 2, 2).derive(6, 4, 1, 2, 3).span(7, 8, "out", 4)
        self.assertEqual(self.timeline(trace).hops(),
                         ["mix@4 > out@7", "x@0 > mix@4", "y@1 > mix@4", "z@2 > mix@4"])

    def test_a_span_that_takes_an_item_in_and_hands_it_on_is_on_its_way(self):
        trace = Trace()
        trace.thread("a").span(0, 1, "x", 1).send(1, "in", 1)
        trace.thread("b").begin(2, "relay").receive(3, "in", 1).send(4, "on", 1).end(5)
        trace.thread("c").begin(0, "loop").receive(6, "on", 1).span(7, 8, "y", 1).send(8, "out", 1)
        self.assertEqual(self.timeline(trace).hops(), ["relay@2 > y@7", "x@0 > relay@2"])

    def test_a_span_gets_a_flow_from_every_input_that_it_uses_up(self):
        trace = Trace()
        trace.thread("a").span(0, 1, "x", 1).span(1, 2, "y", 2).span(2, 3, "z", 3)
        b = trace.thread("b").begin(4, "mix", 1).receive(4, "in", 2).receive(4, "in", 3)
        b.derive(4, 4, 2).release(4, 1, 2, 3).end(5).span(6, 7, "out", 4)
        self.assertEqual(self.timeline(trace).hops(),
                         ["mix@4 > out@6", "x@0 > mix@4", "y@1 > mix@4", "z@2 > mix@4"])

    def test_a_call_of_unknown_length_is_an_instant_on_the_way_of_its_items(self):
        timeline = self.timeline(samples.untimed_ends())
        self.assertEqual(timeline.hops(), ["camera@1 > work@2", "work@2 > screen@4"])
        self.assertEqual([(one.category, one.end - one.start) for one in timeline.slices],
                         [("flowprof.untimed", 0), ("flowprof", MS), ("flowprof.untimed", 0)])

    def test_instants_stand_in_for_a_source_and_a_sink_without_spans(self):
        trace = Trace()
        trace.thread("a").born(1, "camera", 1).emit(2, "async_begin", "infer", 1, 9)
        trace.thread("b").emit(3, "async_end", value=9).done(4, "screen", 1)
        self.assertEqual(self.timeline(trace).hops(),
                         ["born: camera@1 > infer@2", "infer@2 > done: screen@4"])

    def test_no_flow_runs_back_in_time(self):
        trace = Trace()
        trace.thread("a").span(2, 3, "x", 1)
        trace.thread("b").begin(0, "sink").done(4, "sink", 1).end(5)
        timeline = self.timeline(trace)
        self.assertEqual(timeline.hops(), ["x@2 > item: sink@2"])
        self.assertIn(("b", 1, "item: sink", 2, 2), timeline.rows())

    def test_names_stay_text_and_namesakes_apart(self):
        trace = Trace()
        trace.thread(samples.AWKWARD).span(0, 1, samples.AWKWARD)
        trace.thread("b").span(1, 2, "top/left:queue").span(2, 3, "top/right:queue")
        trace.save(self.trace, extra=[(b"META", row('"key"', "line\nline"))])
        timeline, shown = self.timeline(None), samples.AWKWARD.replace("\udcff", "\ufffd")
        self.assertEqual([(lane, name) for lane, _, name, _, _ in timeline.rows()],
                         [(shown, shown), ("b", "left/queue"), ("b", "right/queue")])
        self.assertEqual(timeline.metadata, {'"key"': "line\nline"})

    def test_threads_whose_ids_clash_or_will_not_fit_stay_apart(self):
        trace = Trace()
        ids = [(7, 8), (7, 8), (7, 0), (2**40, 2**64 - 1), (0, 0)]
        for number in range(len(ids)):
            trace.thread(str(number)).span(number, 9, "x")
        trace.save(self.trace, extra=[(b"TRAK", b"".join(
            row(number + 1, *pair, str(number), "p") for number, pair in enumerate(ids)))])
        lanes = [one.lane for one in self.timeline(None).slices]
        self.assertEqual((lanes[0], len(set(lanes))), ((7, 8), 5))
        self.assertEqual(len({pid for pid, _ in lanes}), 3)

    def test_times_since_the_epoch_stay_exact(self):
        start = 1_700_000_000_000_000_123
        events = [tracefile.Event(start + 1001 * end, 0, 1 + end, 0, 0, 0, 0) for end in (0, 1)]
        payload = tracefile.encode_events(events, start)
        self.trace.write_bytes(tracefile.file_header() + b"".join([
            tracefile.chunk(b"EVTS", 0, payload, start, start + 1001),
            tracefile.chunk(b"DONE", 1, b"", start + 1001, start + 1001)]))
        self.assertEqual([(one.start, one.end) for one in self.timeline(None).slices],
                         [(start, start + 1001)])

    def test_an_empty_trace_gives_an_empty_timeline(self):
        self.assertEqual(self.timeline(Trace()).rows(), [])

    def test_a_disorderly_trace_nests_and_keeps_the_figures_of_the_summary(self):
        for seed in range(20):
            with self.subTest(seed=seed):
                timeline = self.timeline(samples.disorderly(seed))
                self.assertEqual(self_times(timeline), {
                    stage["name"]: [stage["calls"], stage["self_ns"]]
                    for stage in self.summary()["stages"] if stage["calls"]})

    def test_a_real_recording(self):
        self.record(harness.program("example-pipeline"))
        timeline = self.timeline(None)
        self.assertEqual(collections.Counter((a.name, b.name) for a, b in timeline.flows),
                         {("camera", "detect"): 100, ("detect", "display"): 100})
        for origin, target in timeline.flows[-50:]:
            self.assertEqual(origin.args.get("flowprof.item", target.args["flowprof.item"]),
                             target.args["flowprof.item"])


class TraceEvent(Shared, samples.Case):
    format, read = "trace-event", staticmethod(decoders.read_trace_event)

    def check_round_trip(self, trace):
        self.export(trace, "trace-event")
        back = json.loads(self.flowprof("summary", "--json", self.output).stdout)
        keys = "name", "calls", "self_ns", "total_ns", "p50_ns", "max_ns", "open_ns", "close_ns"
        self.assertEqual(*(sorted([stage[key] for key in keys] for stage in summary["stages"])
                           for summary in (back, self.summary())))

    def test_flows_are_named_for_the_source_of_their_item(self):
        trace = Trace()
        a = trace.thread("a").born(0, "camera", 1).born(0, "mic", 2)
        a.span(1, 2, "x", 1).span(2, 3, "y", 2).derive(3, 3, 2).span(4, 5, "z", 3)
        a.span(6, 7, "u", 4).span(8, 9, "v", 4)
        events = json.loads(self.export(trace, self.format))["traceEvents"]
        starts, ends = ({each["id"]: each["name"] for each in events if each["ph"] == phase}
                        for phase in "sf")
        self.assertEqual(starts, ends)
        self.assertEqual([ends[flow] for flow in sorted(ends)], ["camera", "mic", "mic", "item"])

    def test_a_round_trip_keeps_the_stages(self):
        self.check_round_trip(samples.fork_and_join())
        for seed in range(20):
            with self.subTest(seed=seed):
                self.check_round_trip(samples.disorderly(seed))
        self.record(harness.program("example-pipeline"))
        self.check_round_trip(None)

    @harness.needs_corpus
    def test_a_round_trip_keeps_the_stages_of_the_corpus(self):
        files = [path for path in (harness.CORPUS / "trace-event").glob("*.json*")
                 if path.name not in ("expected.json", "speedscope-partial.json")]
        self.assertGreater(len(files), 10)
        for self.trace in files:
            with self.subTest(self.trace.name):
                self.check_round_trip(None)


class Perfetto(Shared, samples.Case):
    format, read = "perfetto", staticmethod(decoders.read_perfetto)


if __name__ == "__main__":
    unittest.main()
