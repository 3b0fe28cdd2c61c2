"""`flowprof why` on made-up traces whose answers follow by hand."""

import unittest

from harness import MS, Case, named
from tracefile import Trace


class MadeUp(Case):
    def setUp(self):
        super().setUp()
        self.made = Trace()
        self.a, self.b, self.c, self.d = map(self.made.thread, "abcd")

    def why(self, *flags, **settings):
        self.made.save(self.trace)
        return self.json_of("why", *flags, **settings)

    def text(self, *flags, **settings):
        self.made.save(self.trace)
        return self.flowprof("why", self.trace, *flags, **settings)

    def parts(self, item, sink=None):
        """An item's journey, as words and milliseconds."""
        journey, = [found for found in self.why("--item", item)["items"]
                    if sink in (None, found["sink"])]
        self.assertEqual(sum(part["duration_ns"] for part in journey["parts"]),
                         journey["end_ns"] - journey["born_ns"])
        return [(" ".join(filter(None, (part["kind"], part["stage"], part["stream"],
                                        part["awaited"] and "for " + part["awaited"]))),
                 part["duration_ns"] / MS) for part in journey["parts"]]


class Kinds(MadeUp):
    def test_work_queue_and_wake(self):
        self.a.born(0, "cam", 1).send(0, "q", 1).born(4, "cam", 2).send(4, "q", 2)
        self.b.span(1, 11, "detect", 1).span(11, 14, "draw", 1).done(14, "out", 1)
        self.b.span(16, 26, "detect", 2).span(26, 29, "draw", 2).done(29, "out", 2)
        self.assertEqual(self.parts("cam:1"), [
            ("queue detect q", 7), ("queue draw q", 3), ("wake detect q", 2), ("work detect", 10),
            ("work draw", 3)])
        path, = self.why()["paths"]
        self.assertEqual(path["latency_mean_ns"], 19.5 * MS)
        self.assertEqual([(c["stage"], c["kind"], c["mean_ns"] / MS) for c in path["causes"]], [
            ("detect", "work", 10), ("detect", "queue", 3.5), ("draw", "work", 3),
            ("detect", "wake", 1.5), ("draw", "queue", 1.5)])

    def test_a_blockage_is_followed_to_the_stage_that_causes_it(self):
        self.a.born(0, "cam", 1).send(0, "q0", 1).born(3, "cam", 2).send(3, "q0", 2)
        self.b.span(0, 2, "scale", 1).send(2, "q1", 1).wait(2, 50, "full", "q1")
        self.b.span(50, 52, "scale", 2).done(52, "out", 2)
        self.c.wait(0, 40, "full", "q2").span(40, 50, "convert").span(50, 51, "convert", 1)
        self.d.span(0, 40, "detect").receive(40, "q2", 99)
        self.assertEqual(self.parts("cam:1"), [
            ("queue detect q0", 37), ("queue convert q0", 10), ("work scale", 2)])

    def test_waiting_behind_a_clock_is_pace_even_when_it_is_told_afterwards(self):
        self.a.born(0, "file", 1).send(0, "q", 1).born(1, "file", 2).send(1, "q", 2)
        for item, start in (1, 0), (2, 40):
            self.b.begin(start, "screen", item).waited(start + 40, "clock", 38, "screen")
            self.b.done(start + 40, "screen", item).end(start + 40)
        self.assertEqual(self.parts("file:1"), [("pace screen q", 37), ("queue screen q", 2)])
        self.assertIn("on purpose, and no bottleneck", self.text().stdout)

    def test_an_encoder_holds_a_frame_while_its_thread_goes_on_to_others(self):
        self.a.born(0, "cam", 1).span(0, 2, "encode", 1).wait(2, 33, "clock", "cam")
        self.a.born(33, "cam", 2).span(33, 35, "encode", 2).wait(35, 66, "clock", "cam")
        self.a.born(66, "cam", 3).begin(66, "encode", 3).derive(69, 4, 1).release(69, 1)
        self.a.span(69, 74, "decode", 4).done(74, "out", 4).end(75)
        self.assertEqual(self.parts("cam:0"), [
            ("work encode", 2), ("hold encode", 64), ("work encode", 3), ("work decode", 5)])

    def test_the_second_branch_of_a_fork_queues_behind_the_first(self):
        self.a.born(0, "cam", 1).begin(0, "tee", 1).derive(1, 2, 1).span(1, 9, "slow", 2)
        self.a.done(9, "first", 2).derive(10, 3, 1).done(10, "second", 3).end(10).release(10, 1)
        self.assertEqual(self.parts("cam:0", "second"),
                         [("work tee", 1), ("queue slow", 8), ("work tee", 1)])

    def test_steps_inside_a_stage_and_waits_for_its_device_are_its_items_work(self):
        self.a.born(0, "cam", 1).begin(0, "infer", 1).span(1, 3, "resize").wait(3, 23, "device")
        self.a.end(24).done(24, "out", 1)
        self.assertEqual(self.parts("cam:0"),
                         [("work infer", 1), ("work resize", 2), ("work infer", 21)])

    def test_a_stage_that_works_on_its_own_thread_and_tells_afterwards(self):
        self.a.born(0, "cam", 1).send(0, "in", 1).born(5, "cam", 2).send(5, "in", 2)
        self.b.worked(30, "infer", 30, 1).done(30, "out", 1)
        self.b.worked(60, "infer", 30, 2).done(60, "out", 2)
        self.assertEqual(self.parts("cam:1"), [("queue infer in", 25), ("work infer", 30)])

    def test_an_asynchronous_span_is_work(self):
        self.a.born(0, "cam", 1).emit(0, "async_begin", "gpu", 1, 7).span(1, 30, "other")
        self.b.emit(20, "async_end", value=7).done(21, "out", 1)
        self.assertEqual(self.parts("cam:0"), [("work gpu", 20), ("hold gpu", 1)])

    def test_a_consumer_with_a_request_out_is_not_idle(self):
        self.a.born(0, "cam", 1).send(0, "q", 1).born(5, "cam", 2).send(5, "q", 2)
        for item, start in (1, 0), (2, 21):
            self.b.emit(start, "async_begin", "gpu", item, item)
            self.b.emit(start + 20, "async_end", value=item).done(start + 20, "out", item)
        self.assertEqual(self.parts("cam:1"),
                         [("queue gpu q", 15), ("wake gpu q", 1), ("work gpu", 20)])

    def test_a_hand_over_through_no_declared_stream_is_still_a_queue(self):
        self.a.born(0, "files", 1).born(1, "files", 2)
        self.b.span(0, 10, "resize", 1).span(10, 20, "resize", 2).done(20, "out", 2)
        self.assertEqual(self.parts("files:1"), [("queue resize", 9), ("work resize", 10)])

    def test_items_that_overtake_one_another_behind_a_long_queue(self):
        order = [n ^ 1 for n in range(20)] + list(range(39, 19, -1))
        for n in range(40):
            self.a.born(n, "cam", n + 1).send(n, "q", n + 1)
            self.b.span(10 * n, 10 * n + 7, "big", n + 1).span(10 * n + 7, 10 * n + 10, "small")
            self.c.done(500 + n, "out", order[n] + 1)
        for n in 10, 20, 30:
            self.assertEqual(sorted(self.parts(f"cam:{n}")[:2]),
                             [("queue big q", 63 * n // 10), ("queue small q", 27 * n // 10)])

    def test_a_wait_for_a_pool_belongs_to_whoever_holds_the_buffers(self):
        self.a.born(0, "cam", 1).begin(0, "decode", 1).wait(1, 21, "pool", "display").end(22)
        self.a.done(22, "out", 1)
        self.assertEqual(self.parts("cam:0"),
                         [("work decode", 1), ("queue display", 20), ("work decode", 1)])

    def test_a_senders_span_in_the_middle_of_a_push_is_no_receipt(self):
        self.a.born(0, "cam", 1).send(0, "q", 1).emit(0, "wait", "q", detail=2)
        self.a.span(0, 3, "probe", 1).emit(3, "resume")
        self.b.span(0, 10, "detect").span(10, 12, "detect", 1).done(12, "out", 1)
        self.assertEqual(self.parts("cam:0"),
                         [("work probe", 3), ("queue detect q", 7), ("work detect", 2)])

    def test_a_probe_in_front_of_a_sink_comes_before_the_arrival(self):
        self.a.born(0, "cam", 1).begin(0, "screen", 1).span(0, 4, "probe", 1).span(4, 6, "upload")
        self.a.done(9, "screen", 1).end(9)
        self.assertEqual(self.parts("cam:0"), [("work probe", 4)])

    def test_threads_that_block_each_other_give_unknown(self):
        self.a.born(0, "cam", 1).send(0, "q", 1).receive(0, "back", 8).wait(0, 9, "full", "q")
        self.b.wait(0, 9, "full", "back").receive(9, "q", 1).done(9, "out", 1)
        self.assertEqual(self.parts("cam:0"), [("unknown q", 9)])


class Joins(MadeUp):
    def test_the_early_input_is_held_for_the_late_one(self):
        self.a.born(0, "left", 1).send(0, "ql", 1)
        self.b.born(30, "right", 2).send(30, "qr", 2)
        self.c.receive(1, "ql", 1).wait(1, 31, "empty", "qr").receive(31, "qr", 2)
        self.c.begin(31, "mix").derive(35, 3, 1, 2).end(35).release(35, 1, 2).done(35, "out", 3)
        self.assertEqual(self.parts("left:0"), [
            ("hold mix ql for right", 1), ("hold mix for right", 30), ("work mix", 4)])
        self.assertEqual(self.parts("right:0"), [("wake mix qr", 1), ("work mix", 4)])
        self.assertIn("89% of left's 35.0 ms is spent held inside `mix`, which waits for `right`.",
                      self.text().stdout)

    def test_a_busy_join_is_no_cause_if_it_then_had_to_wait(self):
        for busy_until, parts in ((20, [("hold mix ql for right", 30)]),
                                  (35, [("queue detect ql", 35)])):
            self.setUp()
            start = max(busy_until, 30)
            self.a.born(0, "left", 1).send(0, "ql", 1)
            self.b.born(30, "right", 2).send(30, "qr", 2)
            self.c.span(0, busy_until, "detect").wait(busy_until, start, "join", "mix")
            self.c.begin(start, "mix").derive(40, 3, 1, 2).end(40).done(40, "out", 3)
            self.assertEqual(self.parts("left:0"), [*parts, ("work mix", 40 - start)])

    def test_a_starved_source_is_repeated_and_awaited(self):
        self.b.born(0, "slow", 99, due=0).born(1, "slow", 100, due=1).release(1, 99)
        self.c.span(0, 0, "mix")
        for n in range(4):
            self.a.born(40 * n, "fast", n + 1).send(40 * n, "q", n + 1)
            now = 40 * n + 40
            self.c.waited(now, "join", 38, "mix").worked(now, "mix", 2).receive(now, "q", n + 1)
            self.c.derive(now, n + 11, n + 1, 100).release(now, n + 1).done(now, "out", n + 11)
        self.assertEqual(self.parts("fast:2"), [("hold mix q for slow", 38), ("work mix", 2)])
        self.assertEqual(self.why()["repeats"],
                         [{"source": "slow", "stage": "mix", "uses": 4, "repeats": 3,
                           "starved": True}])

    def test_a_muxer_holds_one_input_for_the_other(self):
        self.made.leads_to = {"audio": "mux", "video": "mux"}
        self.a.born(0, "mic", 1).send(0, "audio", 1).born(31, "mic", 3).send(31, "audio", 3)
        self.b.born(30, "cam", 2).send(30, "video", 2)
        self.c.span(0, 0, "mux").waited(32, "join", 30, "mux").worked(32, "mux", 2)
        self.c.receive(32, "audio", 1).done(32, "file", 1)
        self.assertEqual(self.parts("mic:0"), [("hold mux audio for cam", 30), ("work mux", 2)])

    def test_a_muxer_s_caller_sleeps_until_another_thread_writes_its_item(self):
        self.a.born(0, "mic", 1).begin(0, "mux", 1).waited(32, "join", 31, "mux").end(32)
        self.b.born(30, "cam", 2).begin(30, "mux", 2).derive(30, 3, 1).done(30, "file", 3).end(31)
        self.assertEqual(self.parts("mic:0"), [("hold mux", 30)])

    def test_an_input_that_straddles_two_outputs_is_no_repeat(self):
        for n in range(1, 6):
            self.a.born(10 * n, "mic", n).derive(10 * n, n + 10, n - 1 or 99, n)
            self.a.done(10 * n, "out", n + 10)
        self.assertEqual(self.why()["repeats"], [])

    def test_a_fork_that_rejoins_is_explained_by_its_slower_branch(self):
        for parents in (2, 3), (3, 2), (3, 9, 2), (2, 9, 3):
            self.setUp()
            self.a.born(0, "cam", 1).derive(0, 2, 1).derive(0, 3, 1).release(0, 1)
            self.b.span(0, 20, "slow", 2).send(20, "qs", 2)
            self.c.span(0, 2, "fast", 3).send(2, "qf", 3)
            self.d.begin(20, "merge").derive(21, 4, *parents).end(21).done(21, "out", 4)
            self.assertEqual(self.parts("cam:0"), [("work slow", 20), ("work merge", 1)])

    def test_an_unmarked_wait_for_the_other_input_is_holding_too(self):
        self.a.born(0, "left", 1).send(0, "ql", 1)
        self.b.born(30, "right", 2).send(30, "qr", 2)
        self.c.begin(31, "mix").derive(35, 3, 1, 2).end(35).done(35, "out", 3)
        self.assertEqual(self.parts("left:0"),
                         [("hold mix ql for right", 30), ("wake mix ql", 1), ("work mix", 4)])

    def test_a_result_that_is_fed_back_does_not_lengthen_its_frames_path(self):
        self.made.back_edges.add("loop")
        for n in range(50):
            frame, result, feedback = 10 * n + 1, 10 * n + 2, 10 * n + 3
            self.a.born(10 * n, "cam", frame).begin(10 * n, "track", frame)
            self.a.derive(10 * n + 3, result, frame, feedback - 10 if n else 999).end(10 * n + 3)
            self.a.derive(10 * n + 3, feedback, result).send(10 * n + 3, "loop", feedback)
            self.a.done(10 * n + 3, f"out{n % 2}", result).release(10 * n + 3, frame)
            self.a.release(10 * n + 14, feedback)
        self.assertEqual([(path["items"], path["latency_mean_ns"]) for path in self.why()["paths"]],
                         [(25, 3 * MS)] * 2)

    def test_a_slow_branch_throttles_its_sibling(self):
        for n in range(20):
            frame, fast, slow, now = 3 * n + 1, 3 * n + 2, 3 * n + 3, 20 * n
            self.a.born(now, "cam", frame).derive(now, fast, frame).send(now, "q_fast", fast)
            self.a.derive(now, slow, frame).send(now, "q_slow", slow).release(now, frame)
            self.a.wait(now, now + 18, "full", "q_slow").span(now + 18, now + 20, "cam")
            self.b.span(now, now + 1, "preview", fast).done(now + 1, "screen", fast)
            self.c.span(now + 18, now + 38, "detect", slow).done(now + 38, "log", slow)
        self.assertEqual(self.why()["throttles"], [
            {"source": "cam", "sink": "screen", "stage": "detect", "stream": "q_slow",
             "blocked_share": 0.9}])
        self.assertIn("`detect` also throttles the branch to screen", self.text().stdout)


class Populations(MadeUp):
    def setUp(self):
        super().setUp()
        for n in range(200):
            now, stall = 1000 * n, {50: 300, 120: 500}.get(n, 0)
            self.a.born(now, "cam", n + 1000).span(now, now + 10, "steady", n + 1000)
            self.a.span(now + 10, now + 10 + stall, "rare", n + 1000)
            self.a.done(now + 10 + stall, "out", n + 1000)

    def test_a_rare_stall_stands_out_from_a_steady_cost(self):
        causes = self.why()["paths"][0]["causes"]
        self.assertEqual(
            [(c["stage"], c["mean_ns"], c["typical_ns"], c["tail_ns"]) for c in causes],
            [("steady", 10 * MS, 10 * MS, 10 * MS), ("rare", 4 * MS, 0, 400 * MS)])
        self.assertIn("with 400 ms more spent being processed by `rare`", self.text().stdout)

    def test_the_slowest_and_each_way_to_name_an_item(self):
        items = self.why("--slowest", "2")["items"]
        self.assertEqual([(item["number"], item["id"], item["latency_ns"]) for item in items],
                         [(120, "1120", 510 * MS), (50, "1050", 310 * MS)])
        self.assertRegex(self.text("--slowest", "2").stdout, r"cam:50 +out +50.0 s +310 ms +rare")
        for name in "cam:120", "120", "1120":
            self.assertEqual(self.why("--item", name)["items"], items[:1])
        self.assertRegex(self.text("--item", "120").stdout, r"10.0 ms +500 ms +\| #{31}\| +rare")

    def test_a_deadline_counts_only_what_is_over_it(self):
        for deadline, misses, first in ("10ms", 2, "rare"), ("9999us", 200, "steady"):
            path, = self.why("--deadline", deadline)["paths"]
            self.assertEqual((path["misses"], path["miss_causes"][0]["stage"]), (misses, first))
        self.assertIn("2 of 200 arrivals (1%) missed the 33.0 ms deadline",
                      self.text("--deadline", "33ms").stdout)
        self.assertIn("None of the 200", self.text("--deadline", "1s").stdout)

    def test_items_that_a_gap_touches_are_left_out_and_counted(self):
        self.b.gap(120_100, 121_005, 9)
        path, = self.why()["paths"]
        self.assertEqual((path["items"], path["left_out"]), (198, 2))
        self.assertEqual(named(path["causes"], "rare", "stage")["total_ns"], 300 * MS)
        self.assertIn("2 more touched a gap", self.text().stdout)

    def test_complaints(self):
        for flags, expected in {
            "--item cam:200": "no item `cam:200`", "--item came:1": "did you mean `cam`?",
            "--item cam": "SOURCE:NUMBER", "--item 1 --slowest 1": "either",
            "--slowest 0": "above zero", "--deadline 33": "with its unit",
        }.items():
            self.assertIn(expected, self.text(*flags.split(), status=2).stderr)


class Others(MadeUp):
    def test_one_table_speaks_for_paths_that_are_alike(self):
        for number, (stage, length) in enumerate([("detect", 100), ("detect", 102), ("detect", 99),
                                                  ("track", 100), ("detect", 80)]):
            thread, item = self.made.thread(f"t{number}"), number + 1
            thread.born(0, f"cam{number}", item).span(0, length, stage, item)
            thread.done(length, "out", item)

        def outline(*flags):
            return [line.split(" -> ")[0] for line in self.text(*flags).stdout.splitlines()
                    if " -> " in line or "the same" in line]
        self.assertEqual(outline(), ["cam1", "Much the same for cam0 and cam2.", "cam3", "cam4"])
        self.assertEqual(outline("--all"), ["cam1", "cam0", "cam3", "cam2", "cam4"])

    def test_lag_is_charged_to_what_kept_the_sources_thread(self):
        for n in range(30):
            now = 100 * n
            self.a.born(now, "cam", n + 1, due=40 * n).span(now, now + 90, "detect", n + 1)
            self.a.done(now + 90, "out", n + 1).span(now + 90, now + 100, "cam")
        path, = self.why()["paths"]
        self.assertEqual(path["lag_mean_ns"], 60 * 14.5 * MS)
        self.assertEqual([(c["stage"], c["kind"]) for c in path["lag_causes"]],
                         [("detect", "queue"), ("cam", "work")])
        self.assertIn("cam falls behind its schedule, by up to 1.74 s", self.text().stdout)

    def test_a_dropped_items_journey_ends_where_it_was_dropped(self):
        self.a.born(0, "cam", 1).send(0, "q", 1).born(5, "cam", 2).send(5, "q", 2)
        self.b.span(0, 100, "detect", 1).done(100, "out", 1)
        self.a.drop(45, "q", 2, "overflow")
        self.assertEqual(self.parts("cam:1"), [("queue detect q", 40)])
        self.assertIn("cam:1 was dropped in q (overflow) after 40.0 ms",
                      self.text("--item", "cam:1").stdout)

    def test_a_leaky_streams_drop_is_an_overflow_in_every_view(self):
        self.made.bounds["q"] = (1, 1)  # it drops the oldest
        self.a.born(0, "cam", 1).send(0, "q", 1).drop(5, "q", 1, "other")
        self.assertEqual(self.why("--item", "cam:0")["items"][0]["drop_reason"], "overflow")
        self.assertEqual(self.json_of("summary")["drops"][0]["reason"], "overflow")
        for to in ("dot", "trace-event"):
            drawn = self.flowprof("convert", self.trace, "--to", to, "-o", "-").stdout
            self.assertIn("overflow", drawn)
            self.assertNotRegex(drawn, r"\bother\b")

    def test_running_waiting_for_a_core_and_sleeping(self):
        self.a.emit(1, "scheduled").emit(900, "scheduled", value=150 * MS, detail=300_000)
        for n in range(10):
            self.a.begin(100 * n, "mixed").emit(100 * n, "cpu", value=30 * n * MS)
            self.a.emit(100 * n + 50, "cpu", value=30 * (n + 1) * MS).end(100 * n + 50)
        self.b.begin(0, "unsampled").emit(0, "cpu").emit(8, "cpu", value=2 * MS).end(8)
        self.assertEqual(self.why()["cpu"], [
            {"stage": "mixed", "running_share": 0.6, "waiting_for_core_share": 0.3,
             "sleeping_share": 0.1},
            {"stage": "unsampled", "running_share": 0.25, "waiting_for_core_share": None,
             "sleeping_share": None}])

    def test_a_trace_without_items_says_so(self):
        self.a.span(0, 1, "work")
        self.assertEqual(self.why()["paths"], [])
        self.assertIn("no latency to explain", self.text().stdout)


if __name__ == "__main__":
    unittest.main()
