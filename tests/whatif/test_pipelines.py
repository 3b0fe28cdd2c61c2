"""`flowprof whatif` on made-up pipelines whose answers follow by hand."""

import random
import itertools
import unittest

from chains import BLOCKS, chain, leaky, unmarked
from forecasts import LINE, Forecast
from harness import MS, named
from tracefile import KINDS, Event, Trace


class Chains(Forecast):
    def test_an_unchanged_replay_is_the_recording(self):
        result = self.whatif(chain(LINE), "--speedup", "a=1")
        # Behind one in service and two queued, less its own making; then through both stages.
        self.assertPath(result["recorded"], 100, 3 * 10 - 1 + 10 + 6)
        self.assertEqual(result["replayed"]["paths"], result["recorded"]["paths"])
        self.assertEqual(result["replay_error"], {"fps_share": 0, "latency_p50_share": 0})

    def test_the_bottleneck_moves(self):
        figures = self.predicted(chain(LINE), "--speedup", "a=2.5")
        self.assertPath(figures, 1000 / 6, 7 * 6 - 1)
        self.assertEqual(figures["bottleneck"], "b")
        self.assertRegex(self.text("--speedup", "a=2.5"), r"rate would go from 100 to 167 fps "
                         r"\(\+67%\), and its median latency would go from 4[45].. ms to 4[01]")

    def test_a_useless_speedup_shortens_only_its_own_part(self):
        self.assertPath(self.predicted(chain(LINE), "--speedup", "b=2x"), 100, 42)

    def test_a_slowdown(self):
        self.assertPath(self.predicted(chain(LINE), "--speedup", "b=0.25"), 1000 / 24, 7 * 24 - 1)

    def test_overload_ends(self):
        figures = self.predicted(chain(LINE, period=8), "--speedup", "a=2")
        self.assertPath(figures, 125, 5 + 6)
        self.assertIsNone(figures["bottleneck"])

    def test_a_larger_queue_holds_more(self):
        self.assertPath(self.predicted(chain(LINE), "--capacity", "to_a=10"), 100, 45 + 8 * 10)

    def test_more_workers(self):
        trace = chain({"cam": 1, "a": 12, "out": 0}, items=600, cpu=True, cores=8)
        self.assertPath(self.predicted(trace, "--workers", "a=3"), 250)

    def test_a_new_rate(self):
        for period in 20, None:
            self.assertPath(self.predicted(chain(LINE, period=period), "--rate", "cam=80"), 80, 16)

    def test_changes_combine(self):
        figures = self.predicted(chain(LINE, period=20), "--rate=cam=250", "--speedup=a=5",
                                 "--speedup=b=2")
        self.assertPath(figures, 250, 2 + 3)

    def test_a_bound_that_was_not_declared_is_learnt_where_it_blocked(self):
        figures = self.predicted(chain(LINE, capacity=5, declared=False), "--speedup", "a=1.25")
        self.assertPath(figures, 125, 6 * 8 - 1 + 8 + 6)

    def test_even_if_the_wait_was_not_marked(self):
        trace = unmarked(chain(LINE, capacity=5, declared=False))
        self.assertPath(self.predicted(trace, "--speedup", "a=1.25"), 125, 6 * 8 - 1 + 8 + 6)

    def test_and_doubted_where_it_did_not(self):
        self.assertCaveat(self.whatif(chain(LINE, declared=False), "--speedup", "b=0.25"),
                          "`to_b` would hold")

    def test_each_item_keeps_its_own_times(self):
        for seed in range(12):
            chance = random.Random(seed)
            times = {name: [chance.uniform(1, 9) for _ in range(80)] for name in "cabd"}
            faster, factor = chance.choice("abd"), chance.choice([0.5, 2, 4])
            shape = {"items": 80, "period": chance.choice([None, 4, 8])}
            capacity = chance.randrange(1, 4)

            def made(speedup, times=times, faster=faster, shape=shape, capacity=capacity):
                lengths = {name: lambda n, name=name: times[name][n] / speedup ** (name == faster)
                           for name in times}
                return chain(lengths, capacity=capacity, **shape)
            truth = self.whatif(made(factor))["recorded"]["paths"][0]
            path = self.predicted(made(1), "--speedup", f"{faster}={factor}")["paths"][0]
            for key in "items", "fps", "latency_mean_ns", "latency_p99_ns":
                self.assertAlmostEqual(path[key] / truth[key], 1, delta=0.017, msg=(seed, key))


class Cores(Forecast):
    def busy(self, **more):
        return chain({"cam": 1, "a": 6, "b": 3, "out": 0}, items=300, cpu=True, **more)

    def test_one_core_does_all_the_work(self):
        result = self.whatif(self.busy(cores=4), "--cores", "1")
        self.assertPath(result["predicted"], 100)
        self.assertCaveat(result, "CPU would be saturated")

    def test_cameras_fit_until_the_cores_are_full(self):
        for copies, fps in (4, 100), (16, 200):
            result = self.whatif(self.busy(cores=2, period=40), "--copies", f"cam={copies}")
            self.assertPath(result["predicted"], fps, within=0.04)
            self.assertEqual(result["predicted"]["paths"][0]["items"], 300 * copies)

    def test_copies_can_share_a_stage(self):
        figures = self.predicted(self.busy(cores=64, period=40), "--copies=cam=10", "--share=a")
        self.assertPath(figures, 1000 / 6)

    def test_it_finds_how_many_copies_fit(self):
        trace = self.busy(cores=64, period=40)  # `a` has room for 40 / 6 cameras
        room = self.whatif(trace, "--copies=cam=10", "--share=a")["copies"]
        self.assertEqual((room["source"], room["asked"], room["fit"]), ("cam", 10, 6))
        self.assertAlmostEqual(room["fps_each"], 1000 / 6 / 10, delta=0.1)
        self.assertIn("Only 6 of 10 copies of `cam` would fit, at 25.0 fps each.",
                      self.text("--copies=cam=10", "--share=a"))
        self.assertIn("All 20 copies of `cam` would fit",
                      self.text("--copies=cam=20", "--share=a", "--speedup=a=4", "--speedup=b=2"))
        self.assertIsNone(self.json_of("whatif", "--cores=8")["copies"])

    def test_copies_that_wake_together_do_not_saturate_idle_cores(self):
        trace = chain({"cam": 1, "a": 1, "out": 0}, period=100, cpu=True, cores=2)
        self.assertPath(self.predicted(trace, "--copies=cam=20"), 200)

    def test_without_cpu_time_it_says_so(self):
        self.assertCaveat(self.whatif(chain(LINE), "--cores", "1"), "does not tell the CPU time")


class Shapes(Forecast):
    def test_dropped_items_borrow_times(self):
        for declared in True, False:
            result = self.whatif(leaky(24.9, declared=declared), "--speedup", "detect=3")
            self.assertEqual(result["replayed"]["drops"], result["recorded"]["drops"])
            self.assertEqual((result["predicted"]["drops"], result["caveats"]), ([], []))
            self.assertPath(result["predicted"], 100, 8.3)

    def test_a_slowdown_makes_drops(self):
        figures = self.predicted(leaky(8), "--speedup", "detect=0.2")
        self.assertPath(figures, 25)
        self.assertBetween(figures["drops"][0]["items"], 73, 75)

    def test_a_batch_waits_for_its_last_item(self):
        trace = Trace()
        camera, batcher = trace.thread("camera"), trace.thread("batcher")
        for number in range(80):
            at = 10 * number + 1
            camera.born(at, "cam", number + 1, due=at).send(at, "q", number + 1)
            batcher.receive(at, "q", number + 1)
            if number % 4 == 3:
                parts = range(number - 2, number + 2)
                batcher.derive(at, 1000 + number, *parts).release(at, *parts)
                batcher.span(at, at + 8, "infer", 1000 + number).done(at + 8, "out", 1000 + number)
        path, = self.predicted(trace, "--speedup", "infer=2", "--rate", "cam=50")["paths"]
        self.assertEqual((path["items"], path["latency_mean_ns"]), (80, (30 + 4) * MS))

    def test_an_encoder_holds_as_many_frames_however_many_come(self):
        trace = leaky(20)
        trace.events = [event for event in trace.events if event.kind != 15]
        encoder = trace.thread("detect")
        ends = [(event.time / MS + 20, event.item) for event in trace.events if event.kind == 14]
        for (at, _), (_, held) in zip(ends[3:], ends):
            encoder.done(at - 1e-6, "out", held)
        figures = self.predicted(trace, "--speedup", "detect=4")
        self.assertPath(figures, 100, 3 * 10 + 5)
        self.assertEqual(figures["paths"][0]["items"], 97)

    def joined(self, late, patience=None):
        """Two cameras meet in `mix`; one passes through `detect`, which takes `late(number)`."""
        trace = Trace()
        first, second, mixer = map(trace.thread, ("first", "second", "mixer"))
        waiting = []
        for number in range(60):
            at, a, b = 1 + 40 * number, 2 * number + 1, 2 * number + 2
            first.born(at, "cam0", a, due=at).send(at, "q0", a)
            second.born(at, "cam1", b, due=at).span(at, at + late(number), "detect", b)
            parents, fired = [a, b], at + late(number)
            if patience and late(number) > patience:
                parents, fired = [a], at + patience
                second.drop(at + late(number), "detect", b, "filter")
            else:
                second.send(at + late(number), "q1", b)
            mixer.wait(waiting[-1] if waiting else 0, fired, "join")
            for item in parents:
                mixer.receive(fired, f"q{1 - item % 2}", item)
            mixer.derive(fired, 1000 + a, *parents).release(fired, *parents)
            mixer.span(fired, fired + 2, "mix", 1000 + a).done(fired + 2, "out", 1000 + a)
            waiting.append(fired + 2)
        return trace

    def test_a_join_waits_for_its_slower_input(self):
        figures = self.predicted(self.joined(lambda _: 20), "--speedup", "detect=4")
        self.assertPath(figures, 25, 5 + 2, "cam0")

    def test_a_live_mixer_waits_no_longer_than_it_did(self):
        trace = self.joined(lambda number: 30 if number % 4 == 1 else 10, patience=15)
        figures = self.predicted(trace, "--speedup", "detect=0.8")
        path = named(figures["paths"], "cam0", "source")
        self.assertAlmostEqual(path["latency_mean_ns"] / MS, (3 * 12.5 + 15) / 4 + 2, delta=0.1)

    def test_a_live_mixer_that_was_a_frame_behind_catches_up(self):
        trace = Trace()
        first, second, mixer = map(trace.thread, ("first", "second", "mixer"))
        for number in range(60):
            at, a, b = 1 + 40 * number, 2 * number + 1, 2 * number + 2
            second.born(at, "cam1", b, due=at).span(at, at + 30, "detect", b).send(at + 30, "q1", b)
            parents = [a] * (number not in (50, 55)) + [b - 2] * (number > 0)
            if a in parents:
                first.born(at, "cam0", a, due=at).send(at, "q0", a)
            for item in parents:
                mixer.receive(at, f"q{1 - item % 2}", item)
            mixer.derive(at, 1000 + a, *parents).release(at, *parents).done(at, "out", 1000 + a)
        paths = self.whatif(trace, "--speedup", "detect=10")["predicted"]["paths"]
        self.assertLess(named(paths, "cam1", "source")["latency_p50_ns"], 20 * MS)

    def test_a_live_mixer_does_not_wait_for_a_lane_that_only_its_first_frames_came_by(self):
        for unsent in {1}, {1, 2}:
            trace = self.joined(lambda number: 30 if number % 4 == 1 else 10, patience=15)
            trace.events = [event for event in trace.events
                            if event.kind != 13 or event.item not in unsent]
            path = named(self.predicted(trace, "--speedup", "mix=2")["paths"], "cam0", "source")
            self.assertEqual(path["items"], 60)

    def test_a_slow_branch_throttles_a_tee(self):
        trace = Trace()
        trace.bounds = {"slow_q": (BLOCKS, 1), "fast_q": (BLOCKS, 1)}
        source, slow, fast = map(trace.thread, ("source", "slow", "fast"))
        for number in range(100):
            at, item = 20 * number + 1, 3 * number + 1
            source.born(at, "cam", item, due=at)
            for thread, name, child, length in [(slow, "slow", item + 1, 10),
                                                (fast, "fast", item + 2, 2)]:
                source.derive(at, child, item).send(at, f"{name}_q", child)
                thread.span(at, at + length, name, child).done(at + length, f"{name}_out", child)
            source.release(at, item)
        paths = self.predicted(trace, "--speedup", "slow=0.25")["paths"]
        self.assertAlmostEqual(named(paths, "fast_out", "sink")["fps"], 25, delta=0.6)

    def test_a_hand_off_needs_no_stream(self):
        trace = Trace()
        camera, worker = trace.thread("camera"), trace.thread("worker")
        for number in range(50):
            at = 20 * number + 1
            camera.born(at, "cam", number + 1, due=at).span(at, at + 4, "a", number + 1)
            worker.span(at + 4, at + 10, "b", number + 1).done(at + 10, "out", number + 1)
        self.assertPath(self.predicted(trace, "--speedup", "a=4"), 50, 7)

    def test_a_clock_wait_that_only_lost_its_core_sets_no_schedule(self):
        for period in None, 2:
            trace = chain(LINE, period=period)
            trace.events = [event._replace(detail=1) if (event.kind, event.track) == (6, 1)
                            and 800 * MS < event.time < 812 * MS else event
                            for event in trace.events]
            self.assertPath(self.whatif(trace, "--speedup", "a=2")["predicted"], 1000 / 6)

    def test_a_sink_keeps_its_clock(self):
        trace = Trace()
        thread = trace.thread("only")
        for number in range(50):
            at = 20 * number
            thread.span(at, at + 5, "decode").born(at + 5, "file", number + 1)
            thread.begin(at + 5, "screen", number + 1).wait(at + 5, at + 20, "clock")
            thread.done(at + 20, "screen", number + 1).end(at + 20)
        self.assertPath(self.predicted(trace, "--speedup", "decode=5"), 50)

    def test_a_recording_that_joins_a_full_queue(self):
        """Three unknown items go first, one from `a` and two from the queue. The first known one is
        blocked though it seems alone there. Steady, an item has 10 ms in each of four places."""
        trace = Trace()
        trace.bounds["q"] = BLOCKS, 0
        camera, worker = trace.thread("camera"), trace.thread("worker")
        trace.events.append(Event(0, 0, KINDS.index("break"), 0, 0, 0, 0))
        worker.emit(0, "born", "a", 901).span(0, 10, "a", 901).done(10, "out", 901)
        for item in 902, 903:
            at = 10 * (item - 901)
            worker.emit(at, "born", None, item).span(at, at + 10, "a", item)
            worker.done(at + 10, "out", item)
        for item in range(1, 101):
            at = 10 * (item - 1)
            camera.born(at, "cam", item).send(at, "q", item).wait(at, at + 10, "full", "q")
            worker.receive(at + 30, "q", item).span(at + 30, at + 40, "a", item)
            worker.done(at + 40, "out", item)
        result = self.whatif(trace, "--speedup", "a=2")
        self.assertPath(result["replayed"], 100, 40)
        self.assertPath(result["predicted"], 200, 20)

    def test_the_wait_before_a_new_format_is_a_wait_for_input(self):
        trace = Trace()
        camera, worker = trace.thread("camera"), trace.thread("worker")
        for item in range(1, 101):
            at = 20 * item
            camera.born(at, "cam", item, due=at).send(at, "q", item)
            worker.begin(at, "a", kind=1).end(at).receive(at, "q", item)
            worker.span(at, at + 5, "a", item).done(at + 5, "out", item)
        self.assertPath(self.predicted(trace, "--rate", "cam=100"), 100, 5)

    def test_an_asynchronous_stage_can_be_sped_up(self):
        trace = Trace()
        camera, worker = trace.thread("camera"), trace.thread("worker")
        for item in range(1, 51):
            at = 20 * item
            camera.born(at, "cam", item, due=at).emit(at, "async_begin", "gpu", item, item)
            worker.emit(at + 12, "async_end", value=item).done(at + 12, "out", item)
        result = self.whatif(trace, "--speedup", "gpu=3")
        self.assertPath(result["predicted"], 50, 4)
        self.assertCaveat(result, "`gpu` works asynchronously")


class Gains(Forecast):
    def test_the_table_has_room_for_the_path_that_matters(self):
        trace = Trace()
        for camera, n in itertools.product(range(8), range(30)):
            thread, item = trace.thread(f"t{camera}"), 100 * camera + n + 1
            start, end = 40 * n, 40 * n + (30 if camera == 7 else 10 - camera)
            thread.born(start, f"cam{camera}", item, due=start)
            thread.span(start, end, f"detect{camera}", item).done(end, "out", item)
            thread.wait(end, start + 40, "clock")
        trace.save(self.trace)
        self.assertIn("p99 cam7 out recorded", self.text())
        self.assertIn("p99 cam6 out recorded", self.text("--speedup", "detect6=2"))

    def test_stages_are_ranked_with_the_factor_at_which_each_gain_stops(self):
        gains = self.whatif(chain(LINE))["gains"]
        self.assertEqual([(gain["stage"], gain["raises_fps"]) for gain in gains],
                         [("a", True), ("b", False), ("cam", False)])
        self.assertBetween(gains[0]["stops_at_factor"], 10 / 6 - 0.02, 10 / 6 + 0.03)
        self.assertEqual(gains[0]["next_bottleneck"], "b")
        self.assertIn("Speeding up `a` gains most: at best the rate would go from 100 to 167 fps "
                      "(+67%). That gain stops at 1.7x.", self.text())

    def test_a_pipeline_that_keeps_up_can_gain_only_latency(self):
        gain = self.whatif(chain(LINE, period=20))["gains"][0]
        keys = "stage", "raises_fps", "lowers_latency", "stops_at_factor"
        self.assertEqual([gain[key] for key in keys], ["a", False, True, None])


class Honesty(Forecast):
    def test_a_replay_that_is_off_is_called_a_guess(self):
        trace = Trace()
        camera, worker = trace.thread("camera"), trace.thread("worker")
        for item in range(1, 51):  # something unrecorded keeps each item for a while
            at, kept = 100 * item, 30
            camera.born(at, "cam", item, due=at).send(at, "q", item)
            worker.span(at + kept, at + kept + 5, "a", item).done(at + kept + 5, "out", item)
        self.assertCaveat(self.whatif(trace, "--speedup", "a=2"), "The replay is off")
        self.assertIn("so this is a guess", self.text())

    def test_lost_events_and_missing_items_are_told(self):
        trace = chain(LINE)
        trace.thread("other").gap(5, 6, 17)
        self.assertCaveat(self.whatif(trace), "Events were lost")
        trace = Trace()
        trace.thread("t").span(0, 10, "a").span(10, 14, "b")
        result = self.whatif(trace, "--speedup", "a=2")
        self.assertCaveat(result, "No item goes from a source to a sink")
        self.assertEqual(result["predicted"]["duration_ns"], 9 * MS)
        self.assertCaveat(self.whatif(Trace()), "No item goes")

    def test_wrong_requests_get_a_clear_error(self):
        chain({"cam": 1, "detect": 5, "out": 0}).save(self.trace)
        for flags, complaint in [
                ("--speedup detcet=2", "no stage is called `detcet`; did you mean `detect`?"),
                *((f"--speedup detect={factor}", "needs a positive number")
                  for factor in ("0", "-2", "nan", "inf", "", "fast")),
                ("--speedup detect", "needs STAGE=FACTOR"),
                ("--capacity to_detect=1.5", "positive whole number"),
                ("--capacity detect=2", "no stream is called"),
                ("--rate detect=2", "no source is called"),
                ("--workers cam=2", "cannot have more workers"),
                ("--cores 0", "positive whole number"), ("--share detect", "needs --copies")]:
            done = self.flowprof("whatif", self.trace, *flags.split(), status=2)
            self.assertIn(complaint, done.stderr)
            self.assertEqual(done.stdout, "")


if __name__ == "__main__":
    unittest.main()
