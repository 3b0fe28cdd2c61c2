"""The recorder and the formats on arm64, under emulation, and files that go there and back."""

import sys
import unittest

import arm64
import tracefile
from harness import FLOWPROF, SOURCE, Case, program

UNIT_TESTS = {
    "test_base": ["tests/unit/test_base.c"],
    "test_collector": ["tests/unit/test_collector.c"],
    "test_native": ["tests/unit/test_native.c"],
    "test_meter_figures": ["tests/meters/test_figures.c"],
    "test_meter_sharing": ["tests/meters/test_sharing.c"],
    "test_meter_watching": ["tests/meters/test_watching.c"],
}
TOOLS = {
    "count_events": ["tests/programs/count_events.c"],
    "dump_trace": ["tests/support/dump_trace.c"],
    "example-own-file": ["examples/own_file.c"],
    "fingerprint": ["tests/damage/fingerprint.c", "tests/damage/facts.c", "tests/damage/reading.c"],
    "workload": ["tests/programs/workload.c"],
}
FOREIGN = ["chakra", "kanzi", "llvm", "mediapipe_binary", "mediapipe_text", "pytorch",
           "trace_event"]


def setUpModule():
    arm64.build(UNIT_TESTS | TOOLS)
    arm64.program("flowprof").symlink_to(FLOWPROF)


class Tests(Case):
    def run_cases(self, file, *cases):
        """The command stays this machine's own, and so cannot read the emulator's counter."""
        self.run_program(sys.executable, "-B", SOURCE / "tests" / file, *cases,
                         env={"FLOWPROF_BUILD": str(arm64.FOLDER), "FLOWPROF_CLOCK": "monotonic"})

    def test_units(self):
        for name in UNIT_TESTS:
            with self.subTest(name):
                self.assertIn("[  PASSED  ]", self.run_program(arm64.program(name)).stderr)

    def test_every_span_arrives_in_order_and_on_time(self):
        self.assertEqual(self.run_program(arm64.program("count_events")).stdout,
                         "400000 spans, 0 faults\n")

    def test_a_program_that_writes_its_own_file(self):
        self.run_cases("e2e/test_own_file.py")

    def test_a_program_that_is_recorded(self):
        self.run_cases("e2e/test_record.py", "Recording.test_every_call_reaches_the_file",
                       "Recording.test_items_and_handles_cross_a_fork",
                       "Recording.test_unrecorded_the_library_is_off_and_silent")
        self.run_cases("e2e/test_record_faults.py",
                       "Faults.test_a_killed_or_crashed_application_loses_nothing",
                       "Faults.test_they_add_up_even_if_the_application_dies_inside_the_gap",
                       "Faults.test_misuse_does_no_harm_and_is_reported")

    def test_golden_files_give_what_they_always_gave(self):
        self.run_cases("promises/test_golden.py", "Reading")


class Files(Case):
    def same_on_both(self, tool, *files):
        here = self.run_program(program(tool), *files).stdout
        self.assertEqual(self.run_program(arm64.program(tool), *files).stdout, here)
        return here.splitlines()

    def assert_moves(self, workload):
        self.run_program(workload, f"start={self.trace}", "every-call", "churn=20", "spans=40000",
                         "stop")
        events, _ = tracefile.read(self.trace.read_bytes())
        self.assertEqual(tracefile.KINDS[events.pop(0).kind], "break")  # no fingerprint has those
        self.assertGreater(len(events), 80_000)
        line, = self.same_on_both("fingerprint", self.trace)
        self.assertIn(f"trace: status 0, {len(events)} events", line)
        self.assertEqual([event["value"] for event in self.dump("attribute")], [-5, 2.5, "héllo"])

    def test_from_arm64(self):
        self.assert_moves(arm64.program("workload"))

    def test_to_arm64(self):
        self.assert_moves(program("workload"))

    def test_golden_files_and_other_formats_read_the_same(self):
        files = list((SOURCE / "tests/golden").rglob("*.flowprof"))
        for name in FOREIGN:
            files += (SOURCE / "tests/fuzz/seeds" / name).iterdir()
        lines = self.same_on_both("fingerprint", *files)
        self.assertEqual(len(lines), len(files))
        self.assertGreater(sum("status 0" in line for line in lines), 25)


if __name__ == "__main__":
    if arm64.obstacle():
        print("skipped:", arm64.obstacle())
        sys.exit(77)
    unittest.main()
