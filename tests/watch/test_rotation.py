"""`record --rotate`: the disk holds no more than it may, and the files read as one run."""

import contextlib
import json
import unittest

import tracefile
from harness import FLOWPROF, Case, named, program
from test_flight import pipeline

WORKLOAD = program("workload")


class Rotation(Case):
    def files(self):
        return sorted(self.folder.glob("run.*.flowprof"))

    def result(self, command, *paths, **settings):
        return json.loads(self.flowprof(command, "--json", *paths, **settings).stdout)

    def rotate(self, size):
        """Each frame takes 30 ms and more, so every file ends with items and a span under way."""
        pipeline(12, {time: 30 for time in range(0, 12_000, 20)}).save(self.folder / "whole")
        self.run_program(program("watch_replay"), "whole", "run.flowprof", "rotate", size)
        return self.files()

    def test_together_the_files_give_just_what_one_would(self):
        files = self.rotate("32K")
        self.assertGreater(len(files), 2)
        for command in "summary", "why":
            self.assertEqual(self.result(command, *files), self.result(command, "whole"))
        self.flowprof("convert", *files, "-o", "joined.flowprof")
        self.assertEqual(tracefile.read((self.folder / "joined.flowprof").read_bytes()),
                         tracefile.read((self.folder / "whole").read_bytes()))

    def test_each_reads_alone_and_a_missing_or_cut_one_is_a_break(self):
        first, second, third, *_ = self.rotate("32K")
        calls = {}
        for path in first, second, third:
            summary = self.result("summary", path)
            self.assertEqual(summary["health"]["stray_ends"], 0)
            calls[path] = summary["spans"]
        summary = self.result("summary", first, third)
        self.assertEqual((summary["spans"], len(summary["threads"])),
                         (calls[first] + calls[third],
                          len(self.result("summary", "whole")["threads"])))
        self.assertEqual(named(summary["stages"], "detect")["max_ns"], 30_000_000)
        first.write_bytes(first.read_bytes()[:-10])
        self.assertEqual(self.result("summary", first, second, status=3)["spans"],
                         calls[first] + calls[second])

    def test_no_span_is_lost_between_files(self):
        """The cap is set from a trial, as a span's size depends on the machine's clock."""
        command = WORKLOAD, *["spans=100000", "nap=20"] * 8
        self.record(*command)
        cap = 5 * self.trace.stat().st_size
        self.trace.unlink()
        done = self.flowprof("record", "--rotate", cap, "-o", ".", *command)
        self.assertIn("Kept ./run.000001.flowprof to", done.stderr)
        self.assertIn(self.flowprof(".").stdout, done.stderr)
        self.assertEqual(self.result("summary", ".")["spans"], 800_000)

    def disk_use(self):
        """The newest first, so that the sum is never more than was there at one time."""
        total = 0
        for path in reversed(self.files()):
            with contextlib.suppress(FileNotFoundError):
                total += path.stat().st_size
        return total

    def test_the_cap_holds_at_all_times_and_across_restarts(self):
        bystanders = [self.folder / name for name in
                      ("run.flowprof", "run.1.flowprof", "run-001.flowprof", "run.000001.txt")]
        for path in bystanders:
            path.write_text("mine")
        for _ in range(2):
            process = self.start_program(FLOWPROF, "record", "-q", "--rotate", "1M", WORKLOAD,
                                         *["spans=200000", "nap=10"] * 10)
            while process.poll() is None:
                self.assertLessEqual(self.disk_use(), 2**20)
            self.assertEqual(process.returncode, 0)
        self.assertEqual([path.read_text() for path in bystanders], ["mine"] * 4)
        kept = [path for path in self.files() if path not in bystanders]
        self.assertGreater(self.disk_use(), 2**18)
        self.assertGreater(kept[0].name, "run.000003")
        self.assertEqual(self.result("summary", *kept)["health"]["stray_ends"], 0)

    def test_a_command_that_cannot_run_leaves_nothing(self):
        self.flowprof("record", "--rotate", "1M", "no-such", status=2)
        self.assertIn("1M or more", self.flowprof("record", "--rotate", "5", "x", status=2).stderr)
        self.assertEqual(self.files(), [])


if __name__ == "__main__":
    unittest.main()
