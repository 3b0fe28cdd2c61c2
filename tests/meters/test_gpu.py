"""GPU figures, against a stand-in for NVML and a stand-in for a Jetson's files."""

import json
import unittest

from harness import BUILD, named, program
from standins import GIB, WORKING, GpuCase

WORKLOAD = program("workload")
NOTHING = [None] * 5


class Asking(GpuCase):
    def test_each_figure_is_optional_by_itself(self):
        self.assertEqual(self.listed(self.machine("wmnp")), (4, [
            WORKING,
            [1, 'Stand-in "m"\033', "GPU-1", None, 7, 0, GIB, 16 * GIB],
            [2, 'Stand-in "n"\033', "GPU-2", *NOTHING],
            [3, "", "", *NOTHING]]))

    def test_an_old_driver_gives_what_it_has(self):
        self.assertEqual(self.listed(self.machine("w", BUILD / "standins/old")),
                         (1, [[0, WORKING[1], "", 20, None, None, 1.25 * GIB, 16 * GIB]]))

    def test_the_count_is_whole_where_the_room_is_short(self):
        self.assertEqual(self.listed(self.machine("www"), capacity=1), (3, [WORKING]))
        self.assertEqual(self.listed(self.machine("w" * 70))[0], 64)

    def test_no_driver_no_device_and_a_broken_library_mean_no_gpu(self):
        (self.folder / "libnvidia-ml.so.1").write_text("not a library " * 100)
        for env in self.machine(), self.machine(""), self.machine("w", self.folder):
            self.assertEqual(self.listed(env), (0, []))


class Jetson(GpuCase):
    PLACES = ["platform/gpu.0", "gpu.0", "platform/bus@0/17000000.gpu", "platform/17000000.gpu",
              "platform/17000000.ga10b", "platform/17000000.gv11b"]

    def write(self, name, text):
        path = self.folder / "root" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def test_the_load_is_found_in_each_place_and_memory_is_the_systems(self):
        self.write("proc/meminfo", "MemTotal:  8000 kB\nMemFree:  100 kB\nMemAvailable:  6000 kB\n")
        for place in self.PLACES:
            load = self.write(f"sys/devices/{place}/load", "415\n")
            self.assertEqual(self.listed(self.machine()),
                             (1, [[0, "Jetson", "", 41.5, None, None, 2048000, 8192000]]))
            load.unlink()

    def test_it_fills_in_only_where_nvml_has_no_utilisation(self):
        self.write("sys/devices/gpu.0/load", "1000\n")
        self.assertEqual(self.listed(self.machine("w"))[1], [WORKING])
        self.assertEqual(self.listed(self.machine("m"))[1],
                         [[0, 'Stand-in "m"\033', "GPU-0", 100, 7, 0, GIB, 16 * GIB]])

    def test_what_makes_no_sense_is_unknown(self):
        for text in "", "busy\n", "-1\n", "1001\n":
            self.write("sys/devices/gpu.0/load", text)
            self.assertEqual(self.listed(self.machine()), (1, [[0, "Jetson", "", *NOTHING]]))


class Recording(GpuCase):
    def test_samples_are_stored_as_counters_and_summed_up(self):
        done = self.record(WORKLOAD, "spans=3", "nap=1700", env=self.machine("wml"))
        counters = self.summary()["counters"]
        samples = named(counters, "gpu0.utilization_pct")["samples"]
        self.assertBetween(samples, 2, 15)
        self.assertEqual(named(counters, "gpu2.utilization_pct")["samples"], 1)
        working, partitioned, _ = self.summary()["gpus"]
        self.assertAlmostEqual(working.pop("utilization_mean_pct"),
                               20 + 40 * (samples // 2) / samples, places=3)
        self.assertEqual(working, {
            "index": 0, "name": WORKING[1], "utilization_max_pct": 60, "decoder_mean_pct": 7,
            "encoder_mean_pct": 0, "memory_used_max_bytes": samples * GIB,
            "memory_total_bytes": 16 * GIB})
        self.assertIsNone(partitioned["utilization_mean_pct"])
        self.assertRegex(done.stderr, r'0 Stand-in "w"\S* +\d\d% +60% +[\d.]+ GB +17.2 GB +7% +0%')
        self.assertRegex(done.stderr, r'1 Stand-in "m"\S* +- +- ')
        self.assertNotRegex(done.stderr, "\033|gpu0")

        self.flowprof("convert", self.trace, "--to", "trace-event", "-o", "out.json")
        events = json.loads((self.folder / "out.json").read_text())["traceEvents"]
        self.assertEqual(sum(event.get("name") == "gpu0.utilization_pct" for event in events),
                         samples)

    def test_no_gpu_or_switched_off_leaves_no_trace(self):
        for env in self.machine(), {**self.machine("w"), "FLOWPROF_GPU": "off"}:
            done = self.record(WORKLOAD, "spans=3", "nap=100", env=env)
            self.assertNotIn("gpu", done.stderr.lower())
            self.assertEqual((self.summary()["gpus"], self.summary()["counters"]), ([], []))

    def test_a_driver_that_hangs_holds_up_neither_the_rounds_nor_the_end(self):
        """The pool takes 4000 spans, so they all arrive only if the rounds go on."""
        self.record(WORKLOAD, *["spans=1000", "nap=100"] * 6, flags=["--pool", "64K"],
                    env=self.machine("h"))
        summary = self.summary()
        self.assertEqual((summary["spans"], summary["gpus"]), (6000, []))


if __name__ == "__main__":
    unittest.main()
