"""`flowprof whatif` on a real recording through the C API. The bounds allow for a busy machine."""

import unittest

from harness import Case, program


class Example(Case):
    def test_the_detector_holds_it_back(self):
        self.record(program("example-pipeline"), flags=["-q"])
        result = self.json_of("whatif", "--speedup", "detect=2")
        recorded, replayed, predicted = (result[run]["paths"][0]
                                         for run in ("recorded", "replayed", "predicted"))
        self.assertEqual([run["items"] for run in (recorded, replayed, predicted)], [100] * 3)
        self.assertBetween(replayed["fps"] / recorded["fps"], 0.8, 1.4)
        self.assertBetween(predicted["fps"] / replayed["fps"], 1.3, 2.2)
        self.assertEqual(self.json_of("whatif")["gains"][0]["stage"], "detect")


if __name__ == "__main__":
    unittest.main()
