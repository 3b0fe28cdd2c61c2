"""`convert --to csv`, which needs no SQLite."""

import csv
import os
import pty
import unittest

from harness import MS
from samples import TableCase, camera
from tracefile import Trace

AWKWARD = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", "  =1", "'quoted", "'", "", " ", "a,b",
           'say "hi"', "two\nlines", "x;=1", "naïve 猫", "NULL", "007"]


class Csv(TableCase):
    def test_a_file_for_each_table(self):
        camera().save(self.trace)
        self.flowprof("convert", self.trace, "--to", "csv", "-o", "out")
        self.assertEqual(sorted(os.listdir(self.folder / "out")),
                         sorted(f"{table}.csv" for table in self.schema()))
        self.assertEqual(self.csv_rows("out", "items")[5:7], [
            (1, 6, "cam", 6, 7, None, "backlog", "overflow", 1200 * MS, 1230 * MS, None, None),
            (1, 7, "cam", 5, 6, "out", None, None, 1000 * MS, 1250 * MS, 250 * MS, None)])

    def test_text_is_no_formula_and_reads_back(self):
        pairs = {f"k{place}": text for place, text in enumerate(AWKWARD)}
        camera(**pairs).save(self.trace)
        self.flowprof("convert", self.trace, "--to", "csv", "--tables", "metadata", "-o", "out")
        self.assertEqual(os.listdir(self.folder / "out"), ["metadata.csv"])
        self.assertEqual({key: value for _, key, value in self.csv_rows("out", "metadata")}, pairs)
        with open(self.folder / "out/metadata.csv", encoding="utf-8", newline="") as lines:
            for *_, field in csv.reader(lines):
                self.assertNotRegex(field, r"^ *[-=+@\t\r]")

    def test_malformed_text_is_mended(self):
        trace = Trace()
        trace.thread("t\udcff").span(0, 1, "a\udcc3b")
        trace.save(self.trace)
        self.flowprof("convert", self.trace, "--to", "csv", "-o", "out")
        self.assertLessEqual({"a\ufffdb", "t\ufffd"}, set(self.csv_rows("out", "spans")[0]))

    def test_one_table_on_standard_output(self):
        camera().save(self.trace)
        convert = "convert", self.trace, "--to", "csv", "-o"
        self.flowprof(*convert, "out")
        self.assertEqual(self.flowprof(*convert, "-", "--tables", "causes").stdout,
                         (self.folder / "out/causes.csv").read_text())
        self.assertIn("--tables spans", self.flowprof(*convert, "-", status=2).stderr)

    def test_one_table_in_a_file(self):
        camera().save(self.trace)
        self.assertIn("--tables spans",
                      self.flowprof("convert", self.trace, "-o", "items.csv", status=2).stderr)
        self.flowprof("convert", self.trace, "--tables", "items", "-o", "items.csv")
        self.assertEqual(len(self.csv_rows(".", "items")), 10)

    def test_a_terminal_gets_no_control_characters(self):
        camera(key="\x1b[2J").save(self.trace)
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        self.flowprof("convert", self.trace, "--to", "csv", "--tables", "metadata", "-o", "-",
                      stdout=theirs)
        shown = b""
        while b"[2J" not in shown:
            shown += os.read(ours, 4096)
        self.assertNotIn(b"\x1b", shown)

    def test_a_failure_leaves_nothing_behind(self):
        self.trace.write_text("no trace")
        for flags, complaint in (([], "run.flowprof"), (["--tables", "span"], "mean `spans`"),
                                 (["--repair"], "not for csv")):
            done = self.flowprof("convert", self.trace, "--to", "csv", "-o", "out", *flags,
                                 status=2)
            self.assertIn(complaint, done.stderr)
            self.assertEqual(os.listdir(self.folder), [self.trace.name])

    def test_damaged_input_gives_what_could_be_read(self):
        camera().save(self.trace, per_chunk=20)
        self.trace.write_bytes(self.trace.read_bytes()[:-200])
        self.flowprof("convert", self.trace, "--to", "csv", "-o", "out", status=3)
        self.assertEqual(self.csv_rows("out", "runs")[0][5], 1)
        self.assertBetween(len(self.csv_rows("out", "items")), 1, 9)


if __name__ == "__main__":
    unittest.main()
