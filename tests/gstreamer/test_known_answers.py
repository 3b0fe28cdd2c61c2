"""Eight pipelines whose true figures are known, and on which other tracers go wrong."""

import unittest

from pipelines import B_FRAMES, VIDEO, X264, Case, camera


class KnownAnswers(Case):
    def test_encoder_holds_frames_without_working_on_them(self):
        run = self.drive(
            f"{camera(90, extra='pattern=ball')} ! {B_FRAMES} name=encoder ! h264parse "
            "! avdec_h264 max-threads=1 ! identity name=step sleep-time=5000 "
            "! fakesink name=end sync=false")
        self.assertFates(run.source(), 90, arrived=90)
        self.assertMs(run.path()["latency_p50_ns"], 330, 480)
        self.assertMs(run.stage("encoder")["p50_ns"], 0.05, 25)
        self.assertMs(run.stage("step")["p50_ns"], 5, 20)
        self.assertEqual(run.stage("encoder")["calls"], 90)
        self.assertGreater(run.stage("encoder")["close_ns"], 0)
        self.assertIsNone(run.summary["bottleneck"])
        self.assertFirstCause("encoder", "hold")

    def test_slow_branch_throttles_the_fast_one(self):
        run = self.drive(
            f"{camera(90, live=False)} ! tee name=t "
            "t. ! queue max-size-buffers=5 ! identity sleep-time=2000 ! fakesink name=fast "
            "t. ! queue name=q max-size-buffers=5 ! identity name=slow sleep-time=20000 "
            "! fakesink name=end")
        self.assertFates(run.source(), 90, arrived=90)
        self.assertEqual(run.paths(), {("camera", "fast"): 90, ("camera", "end"): 90})
        self.assertEqual(run.summary["bottleneck"], "slow")
        self.assertMs(run.path()["latency_p50_ns"], 120, 250)
        self.assertBetween(run.path(sink="fast")["fps"], 25, 60)
        self.assertMs(run.waited("full", "q"), 1000, 4000)
        self.assertMs(run.stage("t")["p50_ns"], 0, 5)
        self.assertFirstCause("slow", "queue")

    def test_mixer_hides_a_starved_source(self):
        healthy = " ".join(f"{camera(90, f'cam{i}')} ! mix." for i in range(3))
        run = self.drive(
            f"compositor name=mix ! {VIDEO} ! fakesink name=end sync=false {healthy} "
            f"{camera(30, 'starved')} ! identity name=slow sleep-time=100000 ! mix.")
        for i in range(3):
            self.assertBetween(run.path(f"cam{i}")["items"], 75, 90)
            self.assertBetween(run.path(f"cam{i}")["fps"], 24, 33)
            self.assertMs(run.source(f"cam{i}")["lag_p50_ns"], 0, 30)
        self.assertBetween(run.path("starved")["fps"], 7, 11)
        self.assertMs(run.path("starved")["latency_p50_ns"], 100, 200)
        self.assertMs(run.source("starved")["lag_max_ns"], 1800, 3000)
        self.assertEqual(run.summary["bottleneck"], "slow")
        self.assertMs(run.waited("join", "mix"), 1500, 4000)
        self.assertFirstCause("slow", "work", "starved")
        self.assertFirstCause("mix", "hold", "cam0")

    def test_leaky_queue_drops_in_silence(self):
        run = self.drive(
            f"{camera(90)} ! queue name=q leaky=downstream max-size-buffers=3 "
            "! identity name=slow sleep-time=100000 ! fakesink name=end sync=false",
            "watch:arrivals", "state:playing", "eos:await", "quit")
        shown = len(run.arrivals())
        self.assertBetween(shown, 25, 36)
        self.assertFates(run.source(), 90, arrived=shown, dropped=90 - shown)
        self.assertEqual(run.drops(), {("q", "overflow"): 90 - shown})
        self.assertMs(run.path()["latency_p50_ns"], 160, 260)
        self.assertFirstCause("slow", "work or queue")
        self.assertEqual(run.summary["bottleneck"], "slow")

    def test_packets_of_a_frame_count_once(self):
        run = self.drive(
            f"{camera(60, extra='pattern=snow')} "
            "! x264enc tune=zerolatency speed-preset=ultrafast threads=1 ! rtph264pay mtu=400 "
            "! identity name=wire sleep-time=500 ! rtph264depay ! avdec_h264 max-threads=1 "
            "! fakesink name=end")
        self.assertFates(run.source(), 60, arrived=60)
        self.assertEqual(run.stage("end")["calls"], 60)
        self.assertMs(run.stage("wire")["self_ns"], 500, 5000)  # over a thousand packets
        self.assertEqual(run.drops(), {})
        self.assertFirstCause("wire", "work")

    def test_muxer_passes_on_both_streams(self):
        run = self.drive(
            f"{camera(90, live=False)} ! {X264} ! h264parse ! queue ! mp4mux name=mux "
            "! filesink name=end location=av.mp4 "
            "audiotestsrc name=mic num-buffers=130 ! audioconvert ! avenc_aac ! queue ! mux.")
        self.assertFates(run.source(), 90, arrived=90)
        self.assertFates(run.source("mic"), 130, arrived=130)
        self.assertGreater(run.stage("mux")["calls"], 200)
        self.assertFirstCause("mux", "hold", "mic")

    def test_playback_waits_for_the_clock(self):
        self.make_movie(60)
        run = self.drive(
            "filesrc name=file location=movie ! qtdemux name=d "
            "d.video_0 ! queue ! avdec_h264 max-threads=1 ! identity sleep-time=5000 "
            "! fakesink name=end sync=true "
            "d.audio_0 ! queue ! avdec_aac ! fakesink name=speaker sync=true")
        self.assertEqual(set(run.paths()), {("d.video_0", "end"), ("d.audio_0", "speaker")})
        self.assertFates(run.source("d.video_0"), 60, arrived=60)
        self.assertBetween(run.path("d.video_0")["fps"], 27, 33)
        self.assertMs(run.stage("end")["p50_ns"], 0, 8)
        self.assertMs(run.waited("clock", "end"), 700, 2000)
        self.assertGreater(run.stage("file")["calls"], 60)
        self.assertEqual(run.summary["verdict"], "keeps_up")
        self.assertFirstCause("end", "pace", "d.video_0")

    def test_late_frames_are_dropped_in_two_places(self):
        run = self.drive(
            f"{camera(45, live=False)} ! videoconvert name=convert qos=true "
            "! video/x-raw,format=RGB ! identity name=slow sleep-time=60000 "
            "! fakesink name=end sync=true qos=true max-lateness=20000000",
            "watch:arrivals", "state:playing", "eos:await", "quit")
        reached = len(run.arrivals())
        shown = run.path()["items"]
        self.assertBetween(reached, 10, 35)
        self.assertEqual(run.drops(),
                         {("convert", "late"): 45 - reached, ("end", "late"): reached - shown})
        self.assertFates(run.source(), 45, arrived=shown, dropped=45 - shown)
        self.assertFirstCause("slow", "work")


if __name__ == "__main__":
    unittest.main()
