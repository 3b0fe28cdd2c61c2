"""`flowprof whatif` against real re-runs. The bounds allow for a busy machine."""

import unittest

from pipelines import Case, camera


def slow(milliseconds):
    return f"identity name=slow sleep-time={1000 * milliseconds}"


class Predictions(Case):
    def predict(self, pipeline, *flags):
        self.drive(pipeline)
        result = self.json_of("whatif", *flags)
        return result["predicted"], " ".join(result["caveats"])

    def test_a_faster_stage_ends_the_drops(self):
        before = f"{camera(24, fps=20)} ! queue leaky=downstream max-size-buffers=2"
        predicted, caveats = self.predict(f"{before} ! {slow(100)} ! fakesink name=end",
                                          "--speedup", "slow=10")
        real = self.drive(f"{before} ! {slow(10)} ! fakesink name=end").path()
        path, = predicted["paths"]
        self.assertBetween(path["items"], 21, 24)
        self.assertBetween(path["fps"] / real["fps"], 0.75, 1.33)
        self.assertMs(path["latency_p50_ns"], 10, 40)
        self.assertNotIn("`end` keeps time", caveats)

    def test_a_muxer_forms_more_batches_than_it_did(self):
        cameras = " ".join(f"{camera(16, f'cam{pad}', fps=50)} ! queue leaky=downstream "
                           f"max-size-buffers=2 ! mux.sink_{pad}" for pad in range(3))
        predicted, _ = self.predict(
            f"standinmux name=mux ! {slow(80)} ! fakesink name=end async=false {cameras}",
            "--speedup", "slow=40")
        self.assertEqual([path["items"] for path in predicted["paths"]], [16] * 3)

    def test_an_overloaded_mixer_is_not_starved_and_its_repeats_are_in_doubt(self):
        cameras = " ".join(f"{camera(30, name, fps=50)} ! queue leaky=downstream "
                           "max-size-buffers=2 ! mix." for name in ("gate", "yard"))
        _, caveats = self.predict(f"compositor name=mix ! {slow(50)} ! fakesink {cameras}",
                                  "--speedup", "slow=10")
        self.assertIn("`mix` repeats old inputs", caveats)
        self.assertEqual([row["starved"] for row in self.json_of("why")["repeats"]], [False] * 2)

    def test_a_sink_holds_a_file_to_real_time(self):
        predicted, _ = self.predict(
            f"{camera(20, live=False, fps=20)} ! {slow(10)} ! fakesink name=end sync=true",
            "--speedup", "slow=10")
        self.assertBetween(predicted["paths"][0]["fps"], 15, 28)

    def test_a_sink_that_was_always_late_may_be_outrun(self):
        _, caveats = self.predict(
            f"{camera(20, live=False, fps=100)} ! {slow(30)} ! fakesink name=end sync=true",
            "--speedup", "slow=10")
        self.assertIn("`end` keeps time", caveats)


if __name__ == "__main__":
    unittest.main()
