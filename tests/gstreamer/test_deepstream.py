"""DeepStream's batches, with stand-ins for its elements."""

import unittest

from pipelines import DERIVATIONS, Case, camera

CAMERAS = (f"{camera(30, 'gate', fps=50)} ! mux.sink_0 "
           f"{camera(6, 'yard', fps=10)} ! mux.sink_3")
INFER = "standininfer name=pgie unique-id=1 model-engine-file=/models/cars.onnx_b4_fp16.engine"


class DeepStream(Case):
    def test_a_batch_belongs_to_its_cameras(self):
        run = self.drive(f"standinmux name=mux ! {INFER} sleep-time=2000 ! fakesink name=end "
                         f"async=false {CAMERAS}")
        self.assertEqual(run.paths(), {("gate", "end"): 30, ("yard", "end"): 6})
        self.assertMs(run.waited("join", "mux"), 400, 2500)
        self.assertMs(run.stage("pgie:cars")["p50_ns"], 2, 15)

    def test_slow_inference_on_its_own_thread_is_the_bottleneck(self):
        run = self.drive(
            f"standinmux name=mux ! {INFER} sleep-time=30000 ! identity sleep-time=3000 ! fakesink "
            f"name=end {camera(30, 'a', False)} ! mux.sink_0 {camera(30, 'b', False)} ! mux.sink_1")
        self.assertEqual(run.summary["bottleneck"], "pgie:cars")
        self.assertEqual(run.stage("pgie:cars")["calls"], run.stage("end")["calls"])
        self.assertMs(run.stage("pgie:cars")["p50_ns"], 30, 50)
        self.assertMs(run.stage("pgie:cars")["self_ns"], 900, 1600)
        self.assertMs(run.waited("full", "pgie:cars.sink"), 500, 2000)
        self.assertMs(run.path("a")["latency_p50_ns"], 150, 400)
        self.assertFirstCause("pgie:cars", "queue", "a")

    def test_demuxer_gives_each_camera_its_own_path(self):
        run = self.drive(
            f"standinmux name=mux ! {INFER} sleep-time=10000 ! standindemux name=demux {CAMERAS} "
            "demux.src_0 ! queue ! fakesink name=left async=false "
            "demux.src_3 ! queue ! fakesink name=right async=false")
        self.assertEqual(run.paths(), {("gate", "left"): 30, ("yard", "right"): 6})
        self.assertMs(run.path("yard", "right")["latency_p50_ns"], 10, 150)

    def test_a_frame_with_several_surfaces_is_one_parent(self):
        run = self.drive("standinmux name=mux surfaces=3 ! fakesink name=end "
                         f"{camera(10, live=False)} ! mux.sink_0")
        self.assertEqual(run.paths(), {("camera", "end"): 10})
        self.assertEqual(sum(event["kind"] in DERIVATIONS for event in run.events), 10)

    def test_a_tee_does_not_take_a_batch_apart(self):
        run = self.drive(f"standinmux name=mux ! tee name=t t.src_3 ! fakesink name=end "
                         f"async=false {CAMERAS}")
        self.assertEqual(run.paths(), {("gate", "end"): 30, ("yard", "end"): 6})

    def test_unsound_metadata_gives_figures_per_batch(self):
        for miscount in (1, 1000000):
            with self.subTest(miscount):
                run = self.drive(f"standinmux name=mux miscount={miscount} ! fakesink name=end "
                                 f"{camera(10, live=False)} ! mux.sink_0")
                self.assertEqual(run.paths(), {("camera", "mux"): 10, ("mux.src", "end"): 10})


if __name__ == "__main__":
    unittest.main()
