"""Is each buffer at a sink traced to the right frames? A GstMeta that the elements carry knows."""

import unittest

from pipelines import B_FRAMES, RAW, TO_THE_END, VIDEO, X264, Case, camera

FILE = camera(100, live=False, extra="pattern=ball")
MIC = "audiotestsrc name=camera num-buffers=100 samplesperbuffer=700 ! audio/x-raw,rate=48000"
END = "fakesink name=end sync=false"


class Matching(Case):
    def assertMatches(self, pipeline, *steps, agree=set.__eq__, share=0.99):
        run = self.drive(pipeline, "watch:stamps", *steps, *TO_THE_END)
        births = run.births()
        stamped = [row for row in run.arrivals() if row["stamps"]]
        right = [row for row in stamped if agree(births[row["item"]], set(row["stamps"]))]
        self.assertGreaterEqual(len(stamped), 10)
        self.assertGreaterEqual(len(right), share * len(stamped), pipeline)
        return run

    def assertAllArrive(self, pipeline, *steps, **how):
        run = self.assertMatches(pipeline, *steps, **how)
        self.assertFates(run.source(), 100, arrived=100)

    def test_converters(self):
        self.assertAllArrive(f"{FILE} ! videoconvert ! video/x-raw,format=RGB ! videoscale "
                             f"! video/x-raw,width=160 ! videoflip method=clockwise ! {END}")

    def test_encoder_with_b_frames(self):
        self.assertAllArrive(f"{FILE} ! {B_FRAMES} ! {END}")

    def test_codecs(self):
        for codec in (f"{B_FRAMES} ! h264parse ! avdec_h264 max-threads=3",
                      f"{B_FRAMES} ! rtph264pay ! rtph264depay ! video/x-h264,alignment=nal "
                      "! avdec_h264",
                      "avenc_mpeg4 ! mpeg4videoparse ! avdec_mpeg4",
                      "vp8enc deadline=1 lag-in-frames=8 ! vp8dec",
                      "jpegenc ! queue ! jpegdec"):
            with self.subTest(codec):
                self.assertAllArrive(f"{FILE} ! {codec} ! {END}")

    def test_pad_offset_before_an_encoder(self):
        self.assertAllArrive(f"{FILE} ! identity name=shifted ! {B_FRAMES} ! {END}",
                             "shift:shifted=100")

    def test_packets(self):
        for wire in (f"{B_FRAMES} ! rtph264pay mtu=100 ! queue",
                     f"{X264} ! rtph264pay mtu=100 ! multiqueue",
                     f"{X264} ! rtph264pay mtu=100 ! identity ! rtph264depay ! avdec_h264",
                     "jpegenc ! rtpjpegpay ! queue2 ! rtpjpegdepay ! jpegdec"):
            with self.subTest(wire):
                self.assertAllArrive(f"{FILE} ! {wire} ! {END}")

    def test_tee_and_leaky_queues(self):
        self.assertMatches(
            f"{FILE} ! identity sleep-time=2000 ! tee name=t t. ! queue ! {END} "
            "t. ! queue leaky=upstream max-size-buffers=2 ! identity sleep-time=7000 ! fakesink "
            "t. ! queue leaky=downstream max-size-buffers=2 ! identity sleep-time=7000 ! fakesink")

    def test_leaky_queue_without_timestamps(self):
        self.assertMatches(
            "fakesrc num-buffers=200 ! identity sleep-time=500 ! queue "
            f"leaky=downstream max-size-buffers=2 ! identity sleep-time=5000 ! {END}")

    def test_rate_changes(self):
        for rate in (7, 20, 50):
            with self.subTest(rate):
                self.assertMatches(f"{FILE} ! videorate ! {RAW},framerate={rate}/1 ! {END}")

    def test_audio_cut_into_other_lengths(self):
        # An encoder's delay shifts its timestamps by part of a buffer.
        for codec in ("opusenc ! opusdec", "audioconvert ! avenc_aac", "audioresample "
                      "! audio/x-raw,rate=8000 ! mulawenc"):
            with self.subTest(codec):
                self.assertAllArrive(f"{MIC} ! {codec} ! {END}", agree=set.intersection)

    def test_muxers_that_forward_buffers(self):
        for muxer in ("mp4mux fragment-duration=500", "matroskamux", "avimux"):
            with self.subTest(muxer):
                self.assertAllArrive(f"{FILE} ! jpegenc ! {muxer.replace('mp4', 'qt')} "
                                     "! filesink name=end location=out")

    def test_funnel(self):
        self.assertMatches(f"funnel name=f ! {END} {FILE} ! f. {camera(50, 'other', False)} ! f.")

    def test_mixer_with_three_rates(self):
        self.assertMatches(
            f"compositor name=mix ! {VIDEO} ! {END} {FILE} ! mix. "
            f"{camera(34, 'slower', False, 10)} ! mix. {camera(167, 'faster', False, 50)} ! mix.")

    def test_mixer_takes_a_picture_that_barely_overlaps(self):
        # Each later output overlaps two pictures, and this first choice decides which it shows.
        for offset in (33_000_000, 300_000):
            with self.subTest(offset):
                self.assertMatches(
                    f"compositor name=mix ! {VIDEO} ! {END} {camera(20, live=False)} ! mix. "
                    f"{camera(20, 'other', False, extra=f'timestamp-offset={offset}')} ! mix.")

    def test_live_mixer_with_a_late_input(self):
        # Whether a late frame made it into this output or the next can hang on microseconds.
        self.assertMatches(
            f"compositor name=mix ! {VIDEO} ! {END} {camera(60)} ! mix. "
            f"{camera(20, 'late')} ! identity sleep-time=95000 ! mix.", share=0.9)


if __name__ == "__main__":
    unittest.main()
