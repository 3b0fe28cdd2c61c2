"""Which stage `flowprof summary` blames, and when it blames none."""

import json
import unittest

from harness import MS, Case
from tracefile import Trace


class Verdict(Case):
    def setUp(self):
        super().setUp()
        self.made = Trace()

    def repeat(self, thread, period, *steps, start=0, count=100):
        """Each step is (a stage or a wait's reason, its length)."""
        track = self.made.thread(thread)
        for cycle in range(count):
            time = start + cycle * period
            for what, length in steps:
                if what in ("clock", "full", "device"):
                    track.wait(time, time + length, what, "q" if what == "full" else steps[0][0])
                else:
                    track.span(time, time + length, what)
                time += length

    def judge(self):
        self.made.save(self.trace)
        summary = self.summary()
        return summary["verdict"], summary["bottleneck"]

    def opening(self):
        return self.flowprof(self.trace).stdout.split("\n\n")[0]

    def test_back_pressure_is_traced_to_the_stage_and_not_the_blocked_thread(self):
        self.repeat("a", 20, ("read", 2), ("full", 18))
        self.repeat("b", 20, ("detect", 19), ("draw", 1))
        self.assertEqual(self.judge(), ("limited", "detect"))
        self.assertEqual(self.opening(), "`detect` limits the pipeline: it takes 19.0 ms a call "
                                         "and keeps its thread 100% busy.")

    def test_a_stage_spread_over_threads_is_not_the_bottleneck_for_its_total(self):
        for worker in range(4):
            self.repeat(f"worker{worker}", 10, ("decode", 4), ("full", 6))
        self.repeat("writer", 10, ("write", 10))
        self.assertEqual(self.judge(), ("limited", "write"))

    def test_a_paced_pipeline_that_keeps_up_has_headroom(self):
        self.repeat("a", 40, ("detect", 10), ("clock", 30))
        self.assertEqual(self.judge(), ("keeps_up", None))
        self.assertEqual(self.summary()["headroom_factor"], 4)
        self.assertIn("25% busy, mostly in `detect`, and has 4.00x headroom", self.opening())

    def test_full_queues_behind_a_sink_that_keeps_time_are_harmless(self):
        self.repeat("a", 40, ("decode", 32), ("full", 8))
        self.repeat("b", 40, ("show", 1), ("clock", 39))
        self.assertEqual(self.judge(), ("keeps_up", None))

    def test_waiting_for_a_device_occupies_a_thread(self):
        self.repeat("a", 20, ("read", 5), ("full", 15))
        self.repeat("b", 20, ("infer", 1), ("device", 19))
        self.assertEqual(self.judge(), ("limited", "infer"))

    def test_a_thread_that_only_sets_up_limits_nothing(self):
        self.repeat("setup", 500, ("load", 500), count=1)
        self.repeat("a", 40, ("detect", 4), ("clock", 36))
        self.assertEqual(self.judge(), ("keeps_up", None))

    def test_mostly_idle_threads_are_limited_by_something_else(self):
        self.repeat("a", 40, ("handle", 4))
        self.assertEqual(self.judge(), ("limited_elsewhere", None))

    def test_a_source_that_falls_behind_is_named(self):
        self.repeat("a", 50, ("detect", 45))
        for n in range(100):
            self.made.thread("a").born(50 * n, "cam", n + 1, due=40 * n)
        self.assertEqual(self.judge(), ("limited", "detect"))
        self.assertIn("`cam` has fallen 990 ms behind its schedule, at 20.0 fps.", self.opening())

    def test_a_steady_lag_is_not_falling_behind(self):
        self.repeat("a", 50, ("detect", 45))
        for n in range(100):
            self.made.thread("a").born(50 * n, "cam", n + 1, due=50 * n - 300)
        self.assertEqual(self.judge(), ("keeps_up", None))

    def asynchronous(self, stage, period, length):
        for n in range(100):
            self.made.thread("a").emit(period * n, "async_begin", stage, value=n + 1)
            self.made.thread("a").emit(period * n + length, "async_end", value=n + 1)

    def test_an_asynchronous_stage_that_blocks_its_input_is_the_bottleneck(self):
        self.repeat("a", 20, ("submit", 1), ("full", 19))
        self.asynchronous("gpu", 20, 40)
        self.assertEqual(self.judge(), ("limited", "gpu"))

    def test_one_that_is_merely_always_occupied_is_not(self):
        self.repeat("a", 20, ("submit", 1), ("clock", 19))
        self.asynchronous("gpu", 20, 40)
        self.assertEqual(self.judge(), ("keeps_up", None))

    def test_one_that_takes_a_request_at_a_time_is_judged_like_a_thread(self):
        self.asynchronous("fetch", 20, 19.9)
        self.assertEqual(self.judge(), ("limited", "fetch"))

    def test_a_growing_backlog_is_overload_though_the_source_is_on_time(self):
        for n in range(100):
            self.made.thread("a").born(10 * n, "cam", n + 1, due=10 * n)
            self.made.thread("b").span(20 * n, 20 * n + 13, "detect", n + 1)
            self.made.thread("b").done(20 * n + 13, "out", n + 1)
        self.assertEqual(self.judge(), ("limited", "detect"))
        self.assertIn("A backlog builds up between `cam` and `out`", self.opening())
        self.assertNotIn("gave nothing", self.opening())

    def test_one_late_hiccup_is_not(self):
        self.repeat("a", 40, ("detect", 28), ("clock", 12))
        for n in range(100):
            self.made.thread("a").born(40 * n, "cam", n + 1, due=40 * n - (200 if n == 99 else 0))
        self.assertEqual(self.judge(), ("keeps_up", None))

    def test_a_source_that_falls_silent_is_named(self):
        self.repeat("a", 40, ("detect", 4), ("clock", 36))
        for n in range(5):
            self.made.thread("b").born(40 * n, "dead", n + 1, due=40 * n)
        self.judge()
        self.assertIn("`dead` gave nothing in the last 3.84 s.", self.opening())

    def test_a_long_run_does_not_hide_a_silence(self):
        self.repeat("a", 1000, ("detect", 4), ("clock", 996))
        for n in range(900):
            self.made.thread("b").born(100 * n, "dead", n + 1, due=100 * n)
        self.judge()
        self.assertIn("`dead` gave nothing in the last 10.1 s.", self.opening())

    def test_an_outage_is_told_from_lag_and_from_lost_events(self):
        self.repeat("a", 40, ("detect", 4), ("clock", 36))
        for n in range(100):
            if not 20 <= n < 44:
                self.made.thread("b").born(40 * n, "out", 1000 + n, due=40 * n)
            self.made.thread("c").born(1759 if 20 <= n < 44 else 40 * n, "late", n + 1, due=40 * n)
        self.judge()
        self.assertEqual([(row["name"], row["outage_ns"]) for row in self.summary()["sources"]],
                         [("late", 0), ("out", 1000 * MS)])
        self.assertIn("`out` gave nothing for 1.00 s, and then went on.", self.opening())
        self.flowprof("merge", "--summary-only", self.trace, "-o", "sums.flowprof")
        self.assertIn("`out` gave nothing for 1.00 s", self.flowprof("sums.flowprof").stdout)
        self.made.thread("b").gap(770, 1750, 24)
        self.judge()
        self.assertNotIn("gave nothing", self.opening())

    def test_every_overloaded_branch_is_mentioned(self):
        for name, length, drops in ("cam10", 50, 30), ("cam2", 49, 20), ("cam1", 20, 0):
            self.repeat(name, 50, (f"{name}-detect", length), ("clock", 50 - length))
            for n in range(100):
                item = 1000 * length + n
                self.made.thread(name).born(50 * n, name, item, due=50 * n)
                if n < drops:
                    self.made.thread(name).drop(50 * n, f"{name}-queue", item, "overflow")
        self.assertEqual(self.judge(), ("limited", "cam10-detect"))
        self.assertEqual(self.opening().splitlines()[1:], [
            "`cam2-detect` has no time to spare either.",
            "`cam10-queue` dropped 30 items for want of room; overload cost 20 more."])
        self.assertEqual([row["name"] for row in self.summary()["sources"]],
                         ["cam1", "cam2", "cam10"])

    def test_a_new_thread_for_each_job(self):
        for job in range(8):
            self.repeat(f"job{job}", 10, ("detect", 10), start=100 * job, count=10)
        self.repeat("main", 5000, ("save", 1), count=2)
        self.assertEqual(self.judge(), ("limited", "detect"))

    def test_a_thread_for_each_frame_of_a_camera_that_keeps_up(self):
        for length, headroom in (5, 2), (30, 10):
            trace = Trace()
            camera = trace.thread("camera")
            for item in range(1, 201):
                at = 10 * item
                camera.born(at, "cam", item, due=at).span(at, at + 1, "grab", item)
                trace.thread(f"job{item}").span(at + 1, at + 1 + length, "detect", item).done(
                    at + 1 + length, "detect", item)
            trace.save(self.trace)
            summary = self.summary()
            self.assertEqual(summary["verdict"], "keeps_up")
            self.assertAlmostEqual(summary["headroom_factor"], headroom, delta=0.1)

    def test_a_brief_helper_does_not_borrow_the_life_of_a_lasting_thread(self):
        self.repeat("main", 40, ("load", 4), ("clock", 36))
        self.repeat("helper", 1, ("load", 1), count=3)
        self.assertEqual(self.judge(), ("keeps_up", None))

    def test_a_long_lull_does_not_hide_back_pressure(self):
        for start, count in (0, 1), (1500, 100):
            self.repeat("a", 10, ("read", 1), ("full", 9), start=start, count=count)
            self.repeat("b", 10, ("detect", 10), start=start, count=count)
        self.assertEqual(self.judge(), ("limited", "detect"))

    def test_setting_up_takes_nothing_from_the_headroom(self):
        self.made.thread("a").begin(0, "load", kind=1).end(5000)
        self.repeat("a", 40, ("detect", 4), ("clock", 36), start=5000)
        self.judge()
        self.assertEqual(self.summary()["headroom_factor"], 10)

    def test_threads_that_queue_at_a_lock_are_limited_by_its_holder(self):
        for n in range(100):
            worker, now = self.made.thread(f"worker{n % 4}"), 10 * n
            worker.begin(now, "parse").wait(now + 1, now + 30, "lock", "db").end(now + 30)
            worker.span(now + 30, now + 40, "db")
        self.assertEqual(self.judge(), ("limited", "db"))

    def test_so_are_they_if_the_lock_favours_one_and_a_queue_backs_up(self):
        for n in range(100):
            now = 102 * n
            self.made.thread("favoured").span(now, now + 52, "parse")
            self.made.thread("favoured").span(now + 52, now + 102, "db")
            other = self.made.thread(f"worker{n % 2}").span(now, now + 52, "parse")
            other.wait(now + 52, now + 103, "lock", "db").span(now + 103, now + 153, "db")
            source = self.made.thread("source").span(now, now + 2, "read")
            source.wait(now + 2, now + 102, "full", "q")
        self.assertEqual(self.judge(), ("limited", "db"))

    def test_a_long_call_that_the_end_of_the_trace_cuts_short_is_no_stall(self):
        self.repeat("a", 3000, ("train", 3000), count=3)
        self.made.thread("a").begin(9000, "train").emit(11000, "track_end")
        self.assertEqual(self.judge(), ("limited", "train"))

    def test_a_trace_that_marks_no_waits_is_not_judged(self):
        self.trace.write_text(json.dumps([
            {"ph": "X", "name": name, "ts": 0, "dur": length, "pid": 1, "tid": 1}
            for name, length in (("outer", 400), ("inner", 300))]))
        summary = self.summary()
        self.assertEqual([summary[key] for key in ("verdict", "bottleneck", "busiest_stage")],
                         ["unjudged", None, "inner"])
        self.assertIsNone(summary["lost_events"])
        self.assertNotIn("no event was lost", self.flowprof(self.trace).stdout)
        self.assertIn("Most time goes to `inner`: 300 us in 1 call, 75% of all", self.opening())

    def test_an_empty_trace(self):
        self.assertEqual(self.judge(), ("no_work", None))
        self.assertEqual(self.opening(), "The trace holds no events.")


if __name__ == "__main__":
    unittest.main()
