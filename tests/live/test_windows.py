"""The live windows, on made-up traces with exact times. In a name, "|" ends the scope."""

import json
import random
import re
import unittest

from figures import Replays, Trace
from harness import MS, named


def chain(work, frames, period=None):
    """A camera, a queue of four and a stage that takes `work(time)`. Without a period the camera
    runs as fast as the queue lets it."""
    trace = Trace()
    trace.capacities["queue"] = 4
    camera, worker = trace.thread("camera"), trace.thread("worker")
    starts, now, free = [], 0, 0
    for number in range(frames):
        item, due = trace.item(), number * period if period else None
        if period and due > now:
            camera.wait(now, due, "clock")
        now = max(now, due or 0) + 1
        camera.span(now - 1, now, "camera").born(now, "camera", item, due).send(now, "queue", item)
        if number >= 4 and starts[-4] > now:
            camera.wait(now, starts[-4], "full", "queue")
            now = starts[-4]
        starts.append(max(now, free))
        free = starts[-1] + work(starts[-1])
        worker.span(starts[-1], free, "detect", item).done(free, "display", item)
    return trace


class Rates(Replays):
    def test_steady_sources(self):
        trace = Trace().camera("gate", range(0, 20000, 40), 7)
        found = self.live(trace.camera("yard", range(0, 20000, 100), 30), 12000)
        gate, yard = found["sources"]
        self.assertEqual((gate["name"], gate["state"], gate["fps"], gate["delivered_fps"]),
                         ("gate", "flowing", 25, 25))
        self.assertEqual((gate["latency_p50_ns"], gate["items"], gate["silent_ns"]),
                         (7 * MS, 300, 40 * MS))
        self.assertEqual((yard["fps"], yard["latency_p99_ns"]), (10, 30 * MS))
        stage = named(found["stages"], "detect")
        self.assertEqual((stage["fps"], stage["busy_share"]), (35, (25 * 7 + 10 * 30) / 1000))
        self.assertEqual((found["window_ns"], found["verdict"]), (5000 * MS, "keeps_up"))

    def test_the_window_slides(self):
        trace = Trace().camera("gate", range(0, 20000, 100), lambda t: 80 if t == 3000 else 5)
        self.assertEqual(self.live(trace, 8000)["sources"][0]["latency_max_ns"], 80 * MS)
        self.assertEqual(self.live(None, 9000)["sources"][0]["latency_max_ns"], 5 * MS)
        self.assertEqual(self.live(None, 4200, window=1000)["sources"][0]["latency_max_ns"], 5 * MS)

    def test_a_newcomer_does_not_read_low(self):
        trace = Trace().camera("old", range(0, 9000, 100))
        trace.camera("new", range(6450, 9000, 50), stage="other")
        early = named(self.live(trace, 7000)["sources"], "new")
        self.assertEqual((early["state"], early["fps"]), ("starting", None))
        found = self.live(None, 8000)
        self.assertAlmostEqual(named(found["sources"], "new")["fps"], 20, delta=1)
        self.assertAlmostEqual(named(found["stages"], "other")["fps"], 20, delta=1)

    def test_silence_is_a_stall_and_not_zero_latency(self):
        trace = Trace().camera("gate", [*range(0, 3000, 100), *range(40000, 50000, 100)])
        trace.sources.add("never")
        trace.declare("never")
        gate, never = self.live(trace, 10000)["sources"]
        self.assertEqual([gate[key] for key in ("state", "fps", "latency_p50_ns", "silent_ns")],
                         ["stalled", 0, None, 7100 * MS])
        self.assertEqual([never[key] for key in ("state", "fps", "latency_p50_ns", "silent_ns")],
                         ["unknown", None, None, None])
        self.assertEqual(self.live(None, 35000)["sources"], [])
        gate, = self.live(None, 43000)["sources"]
        self.assertEqual((gate["state"], gate["items"], gate["source_id"]), ("flowing", 30, 0))

    def test_lost_events_lower_no_rate(self):
        trace = Trace().camera("gate", [*range(0, 6000, 100), *range(8000, 20000, 100)])
        trace.thread("gate").gap(5950, 7950, 80)
        found = self.live(trace, 10000)
        self.assertEqual((found["lost_events"], found["sources"][0]["fps"]), (80, 10))
        self.assertEqual([found["stages"][0][key] for key in ("fps", "busy_share")], [None, None])
        self.assertEqual(self.live(None, 7800, window=1000)["sources"][0]["state"], "unknown")
        self.assertEqual(self.live(None, 14000)["stages"][0]["fps"], 10)

    def test_history_has_a_point_for_each_step(self):
        trace = Trace().camera("gate", [*range(0, 2000, 100), *range(3000, 4000, 50)],
                               lambda time: 9 if time == 1500 else 2)
        points = self.live(trace, 4000, "history")
        self.assertEqual(points[-4:], [[None, 2 * MS], [10, 9 * MS], [0, None], [20, 2 * MS]])
        self.assertEqual(points[:-4], [[None, None]] * 56)

    def test_drops(self):
        trace = Trace().camera("gate", range(0, 10000, 100))
        for time in range(7000, 8000, 100):
            trace.thread("gate").drop(time + 50, "queue", trace.item(), "overflow")
        self.assertEqual(self.live(trace, 10000)["drops"],
                         [{"where": "queue", "reason": "overflow", "fps": 2, "items": 10}])


class Streams(Replays):
    def test_depth_and_stay(self):
        trace = Trace()
        for time in range(0, 10000, 100):
            item = trace.item()
            trace.thread("a").born(time, "gate", item).send(time, "queue", item)
            trace.thread("b").span(time + 320, time + 321, "sink", item)
            trace.thread("b").done(time + 321, "sink", item)
        stream, = self.live(trace, 8000)["streams"]
        self.assertEqual([stream[key] for key in ("depth", "capacity", "fps", "wait_p50_ns")],
                         [3, None, 10, 320 * MS])

    def test_a_blocked_sender_does_not_overfill_its_queue(self):
        stream, = self.live(chain(lambda time: 30, 400), 6000)["streams"]
        self.assertEqual((stream["depth"], stream["capacity"]), (4, 4))

    def test_an_item_that_left_unrecorded_does_not_stay_for_good(self):
        trace = chain(lambda time: 2, 500, period=40)
        trace.thread("other").born(1, "camera", 9999).send(1, "queue", 9999)
        self.assertEqual(self.live(trace, 2000)["streams"][0]["depth"], 1)
        self.assertEqual(self.live(None, 8000)["streams"][0]["depth"], 0)


class Verdicts(Replays):
    def verdict(self, trace, until):
        found = self.live(trace, until)
        return found["verdict"], found["bottleneck"]

    def test_the_bottleneck_is_the_present_one(self):
        trace = chain(lambda time: 60 if 10000 < time < 20000 else 10, 1000, period=40)
        self.assertEqual(self.verdict(trace, 9000), ("keeps_up", None))
        self.assertEqual(self.verdict(None, 17000), ("limited", "detect"))
        self.assertTrue(self.live(None, 17000)["sources"][0]["falls_behind"])
        self.assertEqual(self.verdict(None, 30000), ("keeps_up", None))

    def test_a_source_that_has_caught_up_is_not_behind(self):
        trace = Trace()
        for due in range(0, 9000, 40):
            trace.thread("a").born(7900 if 7000 <= due < 7900 else due, "gate", trace.item(), due)
        gate, = self.live(trace, 8000)["sources"]
        self.assertEqual((gate["lag_max_ns"], gate["falls_behind"]), (900 * MS, False))

    def test_the_verdict_names_a_silent_source_and_the_most_drops(self):
        trace = Trace().camera("gate", range(0, 20000, 100)).camera("yard", range(0, 3000, 100))
        for time, where in (9000, "few"), (9100, "many"), (9200, "many"):
            trace.thread("gate").drop(time + 50, where, trace.item(), "overflow")
        page = re.sub("<[^>]*>", "", self.page(trace, 12000, "dashboard"))
        self.assertIn("yard gave nothing in the last 9.10 s.", page)
        self.assertIn("many dropped 2 items for want of room; overload cost 1 more.", page)

    def test_a_stuck_stage_shows_while_it_is_stuck(self):
        trace = chain(lambda time: 20000 if time == 4001 else 10, 1000, period=40)
        self.assertEqual(self.verdict(trace, 5000), ("stalled", "detect"))
        self.assertEqual(self.verdict(None, 20000), ("stalled", "detect"))
        self.assertEqual(self.verdict(None, 38000), ("keeps_up", None))

    def test_calls_that_always_outlast_the_window_are_no_stall(self):
        self.assertNotEqual(self.verdict(chain(lambda time: 9000, 9), 35000)[0], "stalled")

    def test_setting_up_leaves_no_mark(self):
        trace = Trace().camera("gate", range(4000, 20000, 100))
        thread = trace.thread("gate").begin(0, "detect", kind=1)
        thread.wait(1900, 1901, "clock").end(3999)
        for until in 3000, 5000, 8000:
            self.assertIsNone(self.verdict(trace, until)[1])


class Agreement(Replays):
    def test_a_window_over_a_whole_run_gives_the_stored_figures(self):
        for seed in range(6):
            with self.subTest(seed):
                chance = random.Random(seed)
                mean, period = chance.choice([10, 55]), chance.choice([None, 40])
                self.compare(chain(lambda time: chance.lognormvariate(0, 0.3) * mean, 600, period))

    def compare(self, trace):
        end = max(event.time for event in trace.events) // (10 * MS) * 10 + 10
        live, stored = self.live(trace, end, window=60000), self.summary()
        for key in "verdict", "bottleneck", "busiest_stage", "headroom_factor", "events":
            self.assertEqual(live[key], stored[key], key)
        for table, keys in {
            "paths": "source sink items latency_p50_ns latency_p99_ns latency_max_ns",
            "stages": "name calls p50_ns p99_ns max_ns",
            "sources": "name items lag_p50_ns lag_max_ns falls_behind",
        }.items():
            figures = [sorted(json.dumps([row[key] for key in keys.split()]) for row in side[table])
                       for side in (live, stored)]
            self.assertEqual(*figures)
        self.assertAlmostEqual(live["paths"][0]["fps"] / stored["paths"][0]["fps"], 1, delta=0.002)


if __name__ == "__main__":
    unittest.main()
