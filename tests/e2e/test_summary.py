"""The figures of `flowprof summary`, on made-up traces whose answers follow by hand."""

import struct
import unittest

from harness import MS, Case, named
from tracefile import KEY, Trace


class MadeUp(Case):
    def setUp(self):
        super().setUp()
        self.made = Trace()
        self.main = self.made.thread("main")

    def summary(self, *flags, **settings):
        self.made.save(self.trace)
        return super().summary(*flags, **settings)

    def times(self, summary, name):
        stage = named(summary["stages"], name)
        return stage["calls"], stage["total_ns"] / MS, stage["self_ns"] / MS


class Stages(MadeUp):
    def test_total_includes_nested_spans_and_neither_includes_waiting(self):
        self.main.begin(0, "outer").begin(2, "inner").wait(3, 13, "full", "q").end(16)
        self.main.wait(17, 37, "clock").end(40)
        summary = self.summary()
        self.assertEqual(self.times(summary, "inner"), (1, 4, 4))
        self.assertEqual(self.times(summary, "outer"), (1, 10, 6))
        thread = summary["threads"][0]
        self.assertEqual([thread[use + "_ns"] / MS for use in ("busy", "blocked", "paced", "idle")],
                         [10, 10, 20, 0])

    def test_percentiles_are_of_self_time_per_call(self):
        for call in range(1, 201):
            start = call * 1000
            self.main.begin(start, "a").span(start, start + 500, "b").end(start + 500 + call)
        stage = named(self.summary()["stages"], "a")
        self.assertAlmostEqual(stage["p50_ns"], 100 * MS, delta=1 * MS)
        self.assertAlmostEqual(stage["p99_ns"], 198 * MS, delta=1.98 * MS)
        self.assertEqual((stage["max_ns"], stage["self_ns"]), (200 * MS, 20100 * MS))

    def test_spans_and_waits_told_afterwards_claim_only_unclaimed_time(self):
        self.main.begin(10, "sink").waited(40, "clock", 25).end(40)
        self.main.waited(70, "clock", 28).worked(70, "camera", 9)
        self.main.begin(70, "sink").waited(75, "paused", 1000).end(75)
        summary = self.summary()
        self.assertEqual(self.times(summary, "sink"), (2, 5, 5))
        self.assertEqual(self.times(summary, "camera"), (1, 2, 2))
        self.assertEqual(summary["threads"][0]["paused_ns"], 5 * MS)

    def test_setting_up_and_draining_are_no_calls(self):
        self.main.begin(0, "codec", kind=1).end(100).span(100, 103, "codec")
        self.main.begin(200, "codec", kind=2).end(250).begin(250, "idle", kind=1).end(251)
        summary = self.summary()
        codec = named(summary["stages"], "codec")
        self.assertEqual([codec[key] for key in ("calls", "max_ns", "open_ns", "close_ns")],
                         [1, 3 * MS, 100 * MS, 50 * MS])
        self.assertIsNone(named(summary["stages"], "idle")["p50_ns"])

    def test_asynchronous_spans_overlap_and_end_anywhere(self):
        self.main.emit(0, "async_begin", "gpu", value=7).emit(1, "async_begin", "gpu", value=8)
        self.made.thread("other").emit(5, "async_end", value=8).emit(10, "async_end", value=7)
        self.assertEqual(self.times(self.summary(), "gpu"), (2, 14, 14))

    def test_a_span_cut_by_a_gap_is_left_out_and_is_no_fault(self):
        self.main.span(0, 1, "a").begin(2, "a").gap(3, 50, 17).end(51).span(52, 54, "a")
        summary = self.summary()
        self.assertEqual(self.times(summary, "a"), (2, 3, 3))
        health = summary["health"]
        self.assertEqual((summary["lost_events"], health["gaps"], health["stray_ends"]), (17, 1, 0))
        self.assertIn("17 events were lost in 1 gap", self.flowprof(self.trace).stdout)

    def test_a_gap_that_never_ends_makes_the_loss_a_lower_bound(self):
        self.main.span(0, 1, "a").emit(2, "gap_begin")
        self.assertTrue(self.summary()["health"]["ends_in_gap"])
        self.assertNotIn("no event was lost", self.flowprof(self.trace).stdout)

    def test_a_stuck_stage_is_named(self):
        self.main.end(0).begin(1, "outer").begin(2, "stuck")
        self.made.thread("other").span(0, 5002, "fine")
        health = self.summary()["health"]
        self.assertEqual((health["unfinished_spans"], health["stray_ends"]), (2, 1))
        self.assertEqual((self.summary()["verdict"], self.summary()["bottleneck"]),
                         ("stalled", "stuck"))
        self.assertIn("stalled: `stuck` is 5.00 s into one call", self.flowprof(self.trace).stdout)

    def test_counters(self):
        for time, value in enumerate([3.0, -1.5, 9.0, 4.0]):
            bits, = struct.unpack("<q", struct.pack("<d", value))
            self.main.emit(time, "counter", "depth", value=bits, subject_kind=KEY)
        self.assertEqual(self.summary()["counters"],
                         [{"name": "depth", "samples": 4, "min": -1.5, "max": 9, "last": 4}])

    def test_a_window_counts_the_spans_wholly_inside_it(self):
        for start in range(0, 100, 10):
            self.main.span(start, start + 8, "a")
        summary = self.summary("--from", "25ms", "--to-time", "0.065s")
        self.assertEqual(self.times(summary, "a"), (3, 24, 24))
        self.assertFalse(any(summary["health"].values()))

    def test_namesakes_get_as_much_of_their_scope_as_they_need(self):
        for time, name in enumerate(["app/left/in:work", "app/right/in:work", "app/left:solo"]):
            self.main.span(time, time + 1, name)
        self.assertEqual({stage["name"] for stage in self.summary()["stages"]},
                         {"left/in/work", "right/in/work", "solo"})
        for wanted, count in [("work", 2), ("left/in/work", 1), ("app/left/solo", 1)]:
            self.assertEqual(len(self.summary("--stage", wanted)["stages"]), count)
        self.flowprof("summary", "--stage", "eft/in/work", self.trace, status=2)


class Items(MadeUp):
    def paths(self, summary):
        return {(path["source"], path["sink"]): (path["items"], path["latency_max_ns"] / MS)
                for path in summary["paths"]}

    def fates(self, summary, name):
        source = named(summary["sources"], name)
        return [source[key] for key in ("arrived", "dropped", "flushed", "absorbed", "in_flight")]

    def test_rates_latency_and_lag(self):
        for n in range(11):
            self.main.born(1000 + 40 * n, "cam", n + 1, due=1000 + 39 * n)
            self.main.done(1100 + 50 * n, "out", n + 1)
        summary = self.summary()
        source, path = summary["sources"][0], summary["paths"][0]
        self.assertEqual((source["items"], source["fps"], source["lag_max_ns"]), (11, 25, 10 * MS))
        self.assertEqual((path["items"], path["fps"], path["latency_mean_ns"]), (11, 20, 150 * MS))
        self.assertAlmostEqual(path["latency_p50_ns"], 150 * MS, delta=1.5 * MS)

    def test_what_one_item_cannot_tell_is_null(self):
        self.main.born(5, "cam", 1)
        self.made.sources.add("silent")
        self.made.declare("silent")
        for source, items in zip(self.summary()["sources"], (1, 0), strict=True):
            self.assertEqual((source["items"], source["fps"], source["lag_p50_ns"]),
                             (items, None, None))

    def test_an_item_arrives_before_its_sink_waits_for_the_clock(self):
        self.main.born(0, "cam", 1).begin(7, "out", 1).waited(40, "clock", 30)
        self.main.done(40, "out", 1).end(40)
        self.assertEqual(self.paths(self.summary()), {("cam", "out"): (1, 7)})

    def test_packets_and_repeats_count_once_at_each_sink(self):
        self.main.born(0, "cam", 1)
        for child, (time, sink) in enumerate([(3, "a"), (4, "a"), (9, "b"), (20, "b")], 2):
            self.main.derive(1, child, 1).done(time, sink, child)
        self.main.release(2, 1)
        summary = self.summary()
        self.assertEqual(self.paths(summary), {("cam", "a"): (1, 3), ("cam", "b"): (1, 9)})
        self.assertEqual(self.fates(summary, "cam"), [1, 0, 0, 0, 0])

    def test_a_mix_carries_each_birth_and_a_part_only_its_own(self):
        self.main.born(0, "left", 1).born(4, "right", 2).derive(5, 3, 1, 2).derive(6, 4, 3)
        self.main.part(7, 5, 4, 1).done(8, "only right", 5).done(10, "both", 4).release(10, 1, 2, 3)
        self.assertEqual(self.paths(self.summary()), {
            ("left", "both"): (1, 10), ("right", "both"): (1, 6), ("right", "only right"): (1, 4)})

    def test_every_birth_has_one_fate(self):
        for item in range(1, 7):
            self.main.born(item, "cam", item)
        self.main.done(10, "out", 1).drop(10, "q", 2, "overflow").drop(10, "q", 3, "flush")
        self.main.release(10, 4).derive(10, 7, 6).drop(11, "q", 7, "overflow").done(12, "out", 6)
        summary = self.summary()
        self.assertEqual(self.fates(summary, "cam"), [2, 1, 1, 1, 1])
        self.assertEqual(summary["drops"], [{"where": "q", "reason": "overflow", "items": 2},
                                            {"where": "q", "reason": "flush", "items": 1}])

    def test_a_due_time_from_another_clock_gives_no_lag(self):
        self.main.born(0, "cam", 1, due=1.8e12)
        self.assertIsNone(self.summary()["sources"][0]["lag_max_ns"])

    def test_a_gap_does_not_lower_the_rate(self):
        for item, time in enumerate([0, 10, 20, 500, 510], 1):
            self.main.born(time, "cam", item)
        self.main.gap(25, 495, 47)
        self.assertEqual(self.summary()["sources"][0]["fps"], 100)

    def test_items_of_no_known_source_join_no_path(self):
        self.main.emit(0, "born", "parser", 1).done(1, "out", 1).done(2, "out", 99)
        summary = self.summary()
        self.assertEqual((summary["sources"], summary["paths"]), ([], []))
        self.assertEqual([summary["health"][key + "_items"] for key in ("untraced", "orphaned")],
                         [1, 1])

    def test_items_that_never_end_are_given_up_oldest_first(self):
        count = 210_000
        for item in range(1, count + 1):
            self.main.born(item, "cam", item)
        self.main.done(count + 5, "out", count)
        summary = self.summary()
        self.assertEqual(self.paths(summary), {("cam", "out"): (1, 5)})
        self.assertEqual(self.fates(summary, "cam"), [1, 0, 0, 0, count - 1])
        self.assertBetween(summary["health"]["forgotten_items"], 10_000, 150_000)


if __name__ == "__main__":
    unittest.main()
