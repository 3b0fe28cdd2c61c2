"""The recorder and the collector on arm64, under emulation."""

import unittest

from harness import SOURCE, Case

SOURCES = ["tests/programs/count_events.c", "src/base/*.c", "src/record/*.c", "src/model/*.c",
           "src/collect/clock.c", "src/collect/collector.c", "src/collect/lane.c",
           "src/collect/meters.c", "src/collect/producer.c"]


class Arm64(Case):
    def test_every_span_arrives_in_order_and_on_time(self):
        files = [path for pattern in SOURCES for path in SOURCE.glob(pattern)]
        self.run_program("aarch64-linux-gnu-gcc", "-O2", "-Wall", "-Wconversion", "-Werror",
                         "-static", "-pthread", "-D_GNU_SOURCE", f"-I{SOURCE}/src",
                         f"-I{SOURCE}/include", *files, "-lm")
        self.assertEqual(self.run_program("qemu-aarch64", "a.out").stdout,
                         "400000 spans, 0 faults\n")


if __name__ == "__main__":
    unittest.main()
