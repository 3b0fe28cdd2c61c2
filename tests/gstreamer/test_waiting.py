"""Waiting must not pass for work, nor work for waiting."""

import unittest

from pipelines import B_FRAMES, TO_THE_END, VIDEO, Case, camera

FILE = camera(15, live=False)


class Waiting(Case):
    def test_nested_calls_have_their_own_times(self):
        run = self.drive(f"{FILE} ! identity name=outer sleep-time=2000 "
                         "! identity name=inner sleep-time=30000 ! fakesink name=end")
        self.assertMs(run.stage("outer")["p50_ns"], 2, 20)
        self.assertMs(run.stage("inner")["p50_ns"], 30, 60)
        self.assertMs(run.stage("outer")["total_ns"], 15 * 32, 15 * 80)

    def test_live_source_is_paced_and_on_time(self):
        run = self.drive(f"{camera(20)} ! fakesink name=end")
        self.assertMs(run.stage("camera")["p50_ns"], 0.01, 10)
        self.assertMs(run.waited("clock", "camera"), 400, 900)
        self.assertMs(run.source()["lag_p50_ns"], 0, 10)
        self.assertEqual(run.summary["verdict"], "keeps_up")

    def test_source_that_is_not_live_works(self):
        run = self.drive("videotestsrc name=camera num-buffers=30 pattern=zone-plate kx2=20 "
                         "kt=1 ! video/x-raw,width=1280,height=720 ! queue ! fakesink name=end")
        self.assertEqual(run.stage("camera")["calls"], 30)
        self.assertIsNone(run.source()["lag_p50_ns"])
        self.assertEqual(run.summary["bottleneck"], "camera")

    def test_preroll_and_pause(self):
        run = self.drive(f"{FILE} ! fakesink name=end sync=true", "state:paused", "sleep:400",
                         "state:playing", "sleep:100", "state:paused", "sleep:400",
                         "state:playing", "eos:await", "quit")
        self.assertMs(run.waited("paused", "end"), 790, 1300)
        self.assertMs(run.stage("end")["max_ns"], 0, 150)
        self.assertFates(run.source(), 15, arrived=15)

    def test_sink_allows_for_latency_and_offset(self):
        run = self.drive(f"{camera(30)} ! {B_FRAMES} ! avdec_h264 max-threads=1 ! queue "
                         "! fakesink name=end sync=true ts-offset=100000000")
        self.assertMs(run.stage("end")["p50_ns"], 0, 8)

    def test_slow_rendering_is_work(self):
        run = self.scenario("slow-render")
        self.assertMs(run.stage("end")["p50_ns"], 5, 15)
        self.assertMs(run.waited("clock", "end"), 100, 500)

    def test_elements_that_keep_time(self):
        for pacer, work in (("identity sync=true", 0), ("identity sync=true sleep-time=10000", 10)):
            with self.subTest(pacer):
                run = self.drive(f"{FILE} ! {pacer} name=pacer ! fakesink name=end async=false")
                self.assertMs(run.stage("pacer")["p50_ns"], work * 0.9, work + 8)
                self.assertMs(run.waited("clock", "pacer"), 150, 900)

    def test_cameras_that_share_a_stage_through_a_funnel_wait_for_that_stage(self):
        cameras = " ".join(f"{camera(25, name)} ! queue ! f." for name in ("camera", "b", "c"))
        run = self.drive("funnel name=f ! identity name=light ! identity name=detect "
                         f"sleep-time=25000 ! fakesink name=end {cameras}")
        self.assertEqual(run.summary["bottleneck"], "detect")
        self.assertMs(run.waited("lock", "detect"), 500, 20_000)
        for source in "camera", "b", "c":
            self.assertFirstCause("detect", "queue or work", source)

    def test_blocked_pad(self):
        run = self.drive(f"{camera(30, live=False)} ! identity name=valve ! identity name=next "
                         "sleep-time=10000 ! fakesink", "state:playing", "block:valve=400",
                         "eos:await", "quit")
        self.assertMs(run.stage("next")["max_ns"], 10, 200)
        self.assertMs(run.stage("valve")["max_ns"], 0, 200)

    def test_join_that_blocks_in_its_input(self):
        for join in ("matroskamux", "videomixer", "concat"):
            with self.subTest(join):
                run = self.drive(
                    f"{join} name=join ! fakesink name=end "
                    f"{FILE} ! identity name=slow sleep-time=20000 ! join. "
                    f"{camera(15, 'eager', live=False)} ! join.")
                self.assertMs(run.waited("join", "join"), 200, 900)
                self.assertMs(run.stage("join")["self_ns"], 0, 150)
                self.assertEqual(run.paths(), {("camera", "end"): 15, ("eager", "end"): 15})

    def test_mixer_waits_for_its_slowest_input(self):
        run = self.drive(
            f"compositor name=mix ! {VIDEO} ! fakesink name=end {camera(15, 'eager', False)} "
            f"! mix.sink_0 {FILE} ! identity name=slow sleep-time=30000 ! mix.sink_1")
        self.assertEqual(run.summary["bottleneck"], "slow")
        self.assertMs(run.stage("mix")["p50_ns"], 0.01, 15)
        self.assertMs(run.waited("full", "mix.sink_0"), 250, 1200)

    def test_mixer_waits_for_a_camera_that_never_starts(self):
        run = self.drive(
            f"compositor name=mix latency=50000000 ! {VIDEO} ! fakesink name=end {camera(-1)} "
            f"! mix. {camera(-1, 'dead')} ! valve drop=true ! mix.",
            "state:playing", "sleep:700", "state:null")
        self.assertGreater(run.path()["items"], 10)
        self.assertMs(run.stage("mix")["p50_ns"], 0.01, 15)

    def test_empty_pool(self):
        for filler, feed in (("camera", camera(40, live=False)),
                             ("convert", f"{camera(40, live=False)} ! videoconvert name=convert "
                                         "! video/x-raw,format=BGRx")):
            with self.subTest(filler):
                run = self.drive(f"{feed} ! queue name=q ! identity name=slow sleep-time=20000 "
                                 "! fakesink", f"pool:{filler}=4", *TO_THE_END)
                self.assertMs(run.stage(filler)["p50_ns"], 0.01, 8)
                self.assertMs(run.waited("pool", "q"), 400, 1600)
                self.assertFirstCause("slow", "queue", sink="fakesink0")
                self.assertEqual(run.summary["bottleneck"], "slow")

    def test_passing_a_pooled_buffer_on_is_no_wait_for_it(self):
        run = self.drive(f"{camera(30, live=False)} ! queue ! standininfer name=device "
                         "sleep-time=20000 ! queue name=r ! fakesink", "pool:camera=4", *TO_THE_END)
        self.assertMs(run.stage("device")["p50_ns"], 20, 40)
        self.assertMs(run.waited("pool", "device.sink"), 300, 1200)
        self.assertEqual(run.summary["bottleneck"], "device")

    def test_jitter_buffer_delays_on_purpose(self):
        run = self.drive(f"{camera(30)} ! jpegenc ! rtpjpegpay ! rtpjitterbuffer name=jitter "
                         "latency=200 ! rtpjpegdepay ! fakesink name=end")
        self.assertFates(run.source(), 30, arrived=30)
        self.assertMs(run.stage("jitter")["self_ns"], 0, 100)
        self.assertIsNone(run.summary["bottleneck"])

    def test_only_slow_stages_read_the_cpu_clock(self):
        def samples(pipeline):
            return sum(event["kind"] == "cpu" for event in self.drive(pipeline).events)
        self.assertLess(samples("fakesrc num-buffers=2000 ! identity ! fakesink"), 1000)
        self.assertGreaterEqual(samples(f"{FILE} ! identity sleep-time=1000 ! fakesink"), 4 * 15)


if __name__ == "__main__":
    unittest.main()
