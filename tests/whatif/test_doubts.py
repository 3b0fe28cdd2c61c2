"""Recordings that replay exactly, yet do not tell what a change would do. Each needs a caveat."""

import unittest

from chains import chain, undated, unmarked, without
from forecasts import LINE, Forecast
from tracefile import Trace


class Doubts(Forecast):
    def assertDoubt(self, trace, flags, words):
        result = self.whatif(trace, *flags.split())
        self.assertLess(abs(result["replay_error"]["fps_share"]), 0.02)
        self.assertCaveat(result, words)

    def test_back_pressure_with_no_stream_or_wait_declared(self):
        trace = without(unmarked(chain(LINE)), "sent", "received")
        self.assertDoubt(trace, "--speedup a=2", "The thread of `cam` spends 8")

    def test_calls_are_advised_only_to_a_program_that_makes_them(self):
        for how in "api", "gstreamer", None:
            trace = without(unmarked(chain(LINE)), "sent", "received")
            if how:
                trace.metadata["flowprof.instrumentation"] = how
            caveats = " ".join(self.whatif(trace, "--speedup", "a=2")["caveats"])
            self.assertIn("outside any span or marked wait", caveats)
            self.assertEqual("flp_wait()" in caveats, how == "api", caveats)

    def test_a_source_that_sleeps_unmarked(self):
        trace = undated(unmarked(chain(LINE, period=20)))
        self.assertDoubt(trace, "--speedup cam=2", "outside any span or marked wait")
        self.assertPath(self.predicted(trace, "--rate", "cam=80"), 80, 16)

    def test_a_source_that_may_sleep_for_a_while_or_until_a_time(self):
        trace = undated(chain({"cam": 5, "a": 10, "out": 0}, period=20))
        for flags in "--speedup cam=2", "--speedup a=0.25", "":
            self.assertDoubt(trace, flags, "`cam` keeps time but gives no due times")
        self.assertPath(self.predicted(trace, "--speedup", "a=2"), 50, 5)

    def test_a_source_whose_span_may_be_a_wait_for_its_device(self):
        trace = chain({"cam": 20, "a": 5, "out": 0}, cpu=True)
        trace.events = [event._replace(value=event.value // 100)
                        if (event.kind, event.track) == (20, 1) else event
                        for event in trace.events]
        self.assertDoubt(trace, "--speedup cam=2", "as for a camera")
        self.assertPath(self.predicted(trace, "--speedup", "a=2"), 50, 2.5)

    def test_a_queue_that_was_never_declared_swells(self):
        trace = without(unmarked(chain(LINE, period=20)), "sent", "received")
        self.assertDoubt(trace, "--speedup b=0.2", "items would wait for `b`")
        self.assertPath(self.predicted(trace, "--speedup", "b=2"), 50, 13)

    def paced(self, consume, items=60):
        """A camera at 50 fps; `consume(thread, at, item)` tells what becomes of each frame."""
        trace = Trace()
        camera, worker = trace.thread("camera"), trace.thread("worker")
        for item in range(1, items + 1):
            camera.born(20 * item, "cam", item, due=20 * item).send(20 * item, "q", item)
            consume(worker, 20 * item, item)
        return trace

    def test_a_span_around_the_wait_for_input(self):
        trace = self.paced(lambda thread, at, item: thread.begin(at - 15, "a")
                           .receive(at, "q", item).end(at + 5).done(at + 5, "out", item))
        self.assertDoubt(trace, "--speedup a=2", "`a` seems to wait for its input")

    def test_an_event_loop(self):
        trace = Trace()
        loop = trace.thread("loop")
        for item in range(1, 61):
            at = 10 * item
            loop.born(at, "cam", item, due=at).emit(at, "async_begin", "fetch", item, item)
            loop.emit(at + 34, "async_end", value=item).done(at + 34, "out", item)
        self.assertCaveat(self.whatif(trace, "--speedup", "fetch=3"), "return to the thread")
        self.assertIn("guess", self.flowprof("whatif", self.trace).stdout.splitlines()[0])

    def test_a_frame_that_misses_the_display_s_tick(self):
        trace = Trace()
        trace.metadata["flowprof.instrumentation"] = "api"
        main = trace.thread("main")
        for item in range(1, 61):
            at = 32 * item
            main.born(at, "input", item).span(at, at + 20, "draw", item)
            main.wait(at + 20, at + 32, "clock", "present").done(at + 32, "present", item)
        self.assertDoubt(trace, "--speedup draw=2", "the next tick")

    def test_batches_of_several_sizes(self):
        def consume(thread, at, item):
            thread.receive(at, "q", item)
            parts = {2: [item - 1, item], 0: [item - 2, item - 1, item]}.get(item % 5)
            if parts:
                thread.derive(at, 1000 + item, *parts).release(at, *parts)
                thread.span(at, at + 8, "infer", 1000 + item).done(at + 8, "out", 1000 + item)
        self.assertDoubt(self.paced(consume), "--speedup infer=0.1", "`infer` works on batches")

    def thinned(self, reason):
        def consume(thread, at, item):
            thread.span(at, at + 4, "thin", item)
            if item % 2:
                thread.done(at + 4, "out", item)
            else:
                thread.drop(at + 4, "thin", item, reason)
        return self.paced(consume)

    def test_drops_that_depend_on_time(self):
        self.assertDoubt(self.thinned("rate"), "--rate cam=100", "`thin` drops items to keep a")
        self.assertDoubt(self.thinned("other"), "--speedup thin=2", "drops are kept as recorded")
        self.assertPath(self.predicted(self.thinned("rate"), "--speedup", "thin=2"), 25, 2)
        self.assertPath(self.predicted(self.thinned("filter"), "--rate", "cam=100"), 50, 4)

    def test_a_sink_that_was_always_late(self):
        trace = self.paced(lambda thread, at, item: thread.span(at, at + 15, "a", item)
                           .waited(at + 15, "clock", 0, "out").done(at + 15, "out", item))
        for flags in "--speedup a=2", "":
            self.assertDoubt(trace, flags, "`out` keeps time")
        self.assertPath(self.predicted(trace, "--speedup", "a=0.8"), 50, 18.75)

    def test_a_filter_that_was_always_late(self):
        trace = self.paced(lambda thread, at, item: thread.span(at, at + 15, "a", item)
                           .begin(at + 15, "sync", item).waited(at + 15, "clock", 0, "sync")
                           .end(at + 15).done(at + 15, "out", item))
        self.assertDoubt(trace, "--speedup a=2", "`sync` keeps time")

    def test_but_not_a_sink_that_only_waited_for_the_end(self):
        trace = chain(LINE)
        trace.thread("out").begin(2000, "out", kind=2).waited(2005, "clock", 5, "out").end(2005)
        self.assertPath(self.predicted(trace, "--speedup", "a=2.5"), 1000 / 6)

    def test_a_new_rate_for_a_file_that_its_sink_paces(self):
        trace = Trace()
        thread = trace.thread("only")
        for item, at in enumerate(range(0, 1000, 20), 1):
            thread.span(at, at + 5, "decode").born(at + 5, "file", item)
            thread.begin(at + 5, "screen", item).wait(at + 5, at + 20, "clock", "screen")
            thread.done(at + 20, "screen", item).end(at + 20)
        self.assertDoubt(trace, "--rate file=100", "`screen` sets the pace")

    def test_a_backlog_from_before_the_stretch_drains(self):
        trace = chain({"cam": 0, "a": 30, "out": 0}, period=20, capacity=1000)
        flags = "--from 1s --speedup a=3"
        self.assertDoubt(trace, flags, "only while a backlog drains")
        self.assertTrue(self.text(*flags.split()).startswith("This is a guess"))
        self.assertPath(self.predicted(trace, "--speedup", "a=3"), 50, 10)

    def test_a_result_that_rests_on_kept_drops_is_a_guess_and_names_no_bottleneck(self):
        def consume(thread, at, item):
            thread.receive(at, "q", item).span(at, at + 19, "a", item)
            if item % 2:
                thread.drop(at + 19, "out", item, "late")
            else:
                thread.done(at + 19, "out", item)
        self.assertDoubt(self.paced(consume), "--speedup a=1.5", "kept as recorded")
        self.assertTrue(self.text("--speedup", "a=1.5").startswith("This is a guess"))
        self.assertNotIn("limit the pipeline", self.text("--speedup", "a=1.5"))

    def test_a_handful_of_items(self):
        self.assertDoubt(chain(LINE, items=4), "--speedup a=2", "more than 4 items")


if __name__ == "__main__":
    unittest.main()
