"""Frames that never arrive: GStreamer reports success for nearly all of them."""

import unittest

from pipelines import B_FRAMES, RAW, TO_THE_END, VIDEO, Case, camera, host

FILE = camera(30, live=False)


class Drops(Case):
    def assertDropped(self, run, where, reason, born=30):
        """The probe at the sink says how many should be left."""
        shown = len(run.arrivals())
        self.assertLess(shown, born)
        self.assertEqual(run.drops(), {(where, reason): born - shown})
        self.assertFates(run.source(), born, arrived=shown, dropped=born - shown)

    def watch(self, pipeline, *steps):
        return self.drive(pipeline, "watch:arrivals", *(steps or TO_THE_END))

    def test_leaky_queues(self):
        for leaky, policy in (("downstream", 1), ("upstream", 2)):
            with self.subTest(leaky):
                run = self.watch(f"{camera(30, fps=100)} ! queue name=q leaky={leaky} "
                                 "max-size-buffers=2 ! identity sleep-time=40000 ! fakesink")
                self.assertDropped(run, "q", "overflow")
                self.assertEqual(run.stream("q")["when_full"], policy)

    def test_a_queue_leaks_while_its_consumer_hangs(self):
        self.record(*host("gst_drive", f"{camera(40, fps=30)} ! queue name=q leaky=downstream "
                          "max-size-buffers=2 ! identity sleep-time=60000000 ! fakesink async=0",
                          "state:playing", "sleep:2500", "quit"), flags=["-q"])
        # One is in the consumer and two are queued; the last half second's are not yet certain.
        self.assertBetween(self.load().drops()["q", "overflow"], 1, 37)

    def test_leaky_appsrc(self):
        run = self.scenario("leaky-appsrc")
        shown = run.stage("end")["calls"]
        self.assertBetween(shown, 2, 3)
        self.assertEqual(run.drops(), {("in", "overflow"): 10 - shown})
        self.assertFates(run.source(), 10, arrived=shown, dropped=10 - shown)

    def test_videorate(self):
        run = self.watch(f"{FILE} ! videorate name=rate ! {RAW},framerate=10/1 ! fakesink")
        self.assertDropped(run, "rate", "rate")

    def test_repeats_count_once(self):
        run = self.watch(f"{FILE} ! videorate ! {RAW},framerate=90/1 ! fakesink name=end")
        self.assertGreater(len(run.arrivals()), 80)
        self.assertEqual(run.paths(), {("camera", "end"): 30})

    def test_valve(self):
        run = self.watch(f"{camera(30, fps=50)} ! valve name=v ! fakesink", "state:playing",
                         "set:v.drop=true", "sleep:150", "set:v.drop=false", "eos:await", "quit")
        self.assertDropped(run, "v", "filter")

    def test_element_that_swallows_buffers(self):
        run = self.watch(f"{FILE} ! identity name=lossy drop-probability=0.6 ! fakesink")
        self.assertDropped(run, "lossy", "filter")

    def test_selector(self):
        run = self.drive(f"input-selector name=s ! fakesink name=end {camera(20)} ! s.sink_0 "
                         f"{camera(10, 'ignored')} ! s.sink_1",
                         "select:s=sink_0", *TO_THE_END)
        self.assertFates(run.source(), 20, arrived=20)
        self.assertFates(run.source("ignored"), 10, dropped=10)

    def test_mixer_skips_frames_of_a_faster_input(self):
        run = self.watch(f"{camera(30, live=False, fps=90)} ! compositor name=mix ! {VIDEO} "
                         "! fakesink")
        self.assertBetween(run.drops()["mix", "rate"], 18, 20)

    def test_unlinked_pad(self):
        self.make_movie(15)
        run = self.drive("filesrc location=movie ! qtdemux name=d d.video_0 ! fakesink name=end")
        self.assertFates(run.source("d.video_0"), 15, arrived=15)
        audio = run.source("d.audio_0")["items"]
        self.assertEqual(run.drops(), {("d", "filter"): audio})

    def test_unlinked_queue(self):
        run = self.drive(f"{FILE} ! tee name=t t. ! queue ! fakesink name=end "
                         "t. ! multiqueue name=q")
        self.assertEqual(run.path()["items"], 30)
        self.assertIn(("q.sink_0", "filter"), run.drops())

    def test_seek_flushes_and_timestamps_start_again(self):
        run = self.drive(
            f"{camera(-1, live=False)} ! {B_FRAMES} name=encoder ! queue name=q max-size-buffers=6 "
            "! avdec_h264 max-threads=1 ! identity sleep-time=10000 ! fakesink name=end",
            "watch:stamps", "state:playing", "sleep:300", "seek:0", "sleep:400", "state:null")
        births = run.births()
        self.assertEqual([births[row["item"]] for row in run.arrivals()],
                         [set(row["stamps"]) for row in run.arrivals()])
        self.assertEqual({reason for _, reason in run.drops()}, {"flush"})
        self.assertGreaterEqual(run.drops()["encoder", "flush"], 2 * 8)
        source = run.source()
        self.assertEqual(source["arrived"] + source["flushed"], source["items"])

    def test_shutdown_while_paused(self):
        run = self.drive(f"{FILE} ! queue name=q max-size-buffers=4 ! fakesink name=end",
                         "state:paused", "sleep:300", "state:null")
        # One waits in the sink, four in the queue and one before it.
        self.assertFates(run.source(), 6, flushed=6)
        self.assertMs(run.stage("end")["max_ns"], 0, 100)


if __name__ == "__main__":
    unittest.main()
