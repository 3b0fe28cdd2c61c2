"""The collector on a thread of the program that it records."""

import unittest

from harness import SANITIZERS, Case, program

WORKLOAD = program("workload")


class OwnFile(Case):
    def test_the_example(self):
        self.run_program(program("example-own-file"), self.trace)
        self.assertEqual([event["value"] for event in self.dump("attribute")],
                         list(range(100, 2001, 100)))

    def test_each_recording_holds_its_own_events_and_all_earlier_names(self):
        done = self.run_program(WORKLOAD, "spans=1", "start=first", "spans=20", "stop", "spans=300",
                                "is-on", "start=second", "spans=4000", "stop")
        self.assertEqual(done.stdout, "off\n")
        for name, calls in ("first", 20), ("second", 4000):
            self.trace = self.folder / name
            stage, = self.summary()["stages"]
            self.assertEqual((stage["name"], stage["calls"]), ("work", calls))

    def test_many_threads_and_blocks_that_are_used_again(self):
        self.run_program(WORKLOAD, f"start={self.trace}", "crowd=50", "churn=200", "spans=300000",
                         "stop", env={"FLOWPROF_POOL": str(1 << 20)})
        summary = self.summary()
        self.assertEqual(summary["events"] + summary["lost_events"], 2 * 500_250)

    @unittest.skipIf(SANITIZERS, "the sanitizers' own locks do not survive a fork with threads")
    def test_a_forked_child_leaves_the_file_alone(self):
        self.run_program(WORKLOAD, f"start={self.trace}", "spans=5", "forks=3", "spans=6", "stop")
        self.assertEqual(self.summary()["spans"], 11)

    def test_a_span_that_began_before_the_recording_is_no_fault(self):
        self.run_program(WORKLOAD, f"start-inside-span={self.trace}", "spans=5", "stop")
        self.assertIn("Found no fault in 5 spans", self.flowprof("check", self.trace).stdout)

    def test_one_collector_at_a_time(self):
        done = self.run_program(WORKLOAD, "start=a", "start=b", status=70)
        self.assertIn("already being recorded", done.stderr)
        self.assertIn("already being recorded", self.record(WORKLOAD, "start=b", status=70).stderr)
        self.assertFalse((self.folder / "b").exists())

    def test_failures_come_back_as_errors(self):
        for path, expected in ("no/such", "cannot create"), ("/dev/full", "No space left"):
            done = self.run_program(WORKLOAD, f"start={path}", "spans=1", "stop", status=70)
            self.assertIn(expected, done.stderr)


if __name__ == "__main__":
    unittest.main()
