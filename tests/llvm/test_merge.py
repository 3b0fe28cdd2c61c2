"""`merge` on LLVM profiles, with a script in the place of llvm-profdata."""

import gzip
import json
import sys
import unittest

from profiles import SEEDS, Case, own

# Notes its name, with the weight and the size of each input, and gives a fixed profile.
TOOL = f"""#!{sys.executable}
import json, os, sys
inputs = [word.split("=", 1)[1].split(",", 1) for word in sys.argv if word.startswith("--weighted")]
with open("calls", "a") as calls:
    sizes = [[int(weight), os.path.getsize(path)] for weight, path in inputs]
    print(json.dumps([os.path.basename(sys.argv[0]), sizes]), file=calls)
with open(sys.argv[sys.argv.index("-o") + 1], "wb") as out:
    name = "fe-19.proftext" if "--text" in sys.argv else "fe-14.profdata"
    out.write(open(os.path.join({str(SEEDS)!r}, name), "rb").read())
"""
SIZE = (SEEDS / "fe-14.profraw").stat().st_size


class Merging(Case):
    def setUp(self):
        super().setUp()
        self.tools = self.folder / "tools"
        self.tools.mkdir()
        self.install("llvm-profdata")
        for name, site in ("a", "lab"), ("b", "lab"), ("c", "field"):
            self.flowprof("tag", self.seed("fe-14.profraw", name), f"site={site}")

    def install(self, name, ending=""):
        (self.tools / name).write_text(TOOL + ending)
        (self.tools / name).chmod(0o755)

    def merge(self, *argv, **settings):
        return self.flowprof("merge", *argv, env={"PATH": str(self.tools)}, **settings).stderr

    def calls(self):
        return [json.loads(line) for line in (self.folder / "calls").read_text().splitlines()]

    def test_weights_multiply_through_merges_of_merges(self):
        self.merge("--weighted-input", "3,a", "b", "--metadata", "day=1", "-o", "ab.proftext")
        self.merge("--weighted-input", "5,ab.proftext", "c", "--metadata", "n=3", "-o", "all")
        self.assertEqual(self.runs("all"), [("a", 15, {"site": "lab", "day": "1"}),
                                            ("b", 5, {"site": "lab", "day": "1"}),
                                            ("c", 1, {"site": "field"})])
        self.assertEqual([[weight for weight, _ in call[1]] for call in self.calls()],
                         [[3, 1], [5, 1]])
        self.assertEqual(own(self.info("all")["metadata"]), {"n": "3"})
        self.assertNotIn(b"llvm.", (self.folder / "all").read_bytes())

    def test_odd_names_and_compressed_files_reach_the_tool(self):
        names = ["-o", "@a", "a,b $(c) 'd'\n", "z.gz"]
        for name in names:
            self.seed("fe-14.profraw", name)
        (self.folder / "z.gz").write_bytes(gzip.compress((self.folder / "z.gz").read_bytes()))
        self.merge("-o", "out", "--", *names)
        self.assertEqual(self.calls()[0][1], [[1, SIZE]] * 4)
        self.assertEqual([run[0] for run in self.runs("out")], names)

    def test_an_output_may_be_an_input(self):
        self.merge("a", "-o", "sum.profdata")
        self.merge("sum.profdata", "b", "-o", "sum.profdata")
        self.assertEqual([run[0] for run in self.runs("sum.profdata")], ["a", "b"])

    def test_an_earlier_merge_in_the_folder_is_warned_of(self):
        (self.folder / "d").mkdir()
        self.seed("fe-14.profraw", "d/1.profraw")
        self.assertEqual(self.merge("d", "-o", "d/v1.profdata"), "")
        self.assertIn("d/1.profraw and d/v1.profdata both hold a run called d/1.profraw",
                      self.merge("d", "-o", "d/v2.profdata"))

    def test_a_selected_run_is_not_given_the_totals_of_all(self):
        self.merge("a", "c", "-o", "sum.profdata")
        self.assertIn("llvm.total_count", self.info("sum.profdata")["metadata"])
        shown = self.flowprof("info", "sum.profdata", "--where", "site=field").stdout
        self.assertIn("llvm.instrumentation_level", shown)
        self.assertNotIn("llvm.total", shown)

    def test_a_folder_gives_its_profiles_but_not_the_output_or_empty_ones(self):
        (self.folder / "d/e").mkdir(parents=True)
        self.seed("fe-14.profraw", "d/1.profraw")
        self.seed("fe-14.profraw", "d/e/2.profraw")
        (self.folder / "d/crashed.profraw").touch()
        (self.folder / "d/notes.txt").write_text("no profile")
        for _ in range(2):
            self.assertIn("crashed.profraw is empty", self.merge("d", "-o", "d/sum.profdata"))
            self.assertEqual([run[0] for run in self.runs("d/sum.profdata")],
                             ["d/1.profraw", "d/e/2.profraw"])

    def test_runs_are_selected_and_grouped(self):
        self.merge("a", "b", "c", "--where", "site=field", "-o", "one")
        self.assertEqual([run[0] for run in self.runs("one")], ["c"])
        self.merge("a", "c", "b", "--group-by", "site", "-o", "by.profdata")
        self.assertEqual([run[0] for run in self.runs("by.lab.profdata")], ["a", "b"])
        self.assertEqual(own(self.info("by.field.profdata")["metadata"]), {"site": "field"})
        self.assertIn("site=moon", self.merge("a", "--where", "site=moon", "-o", "x", status=2))
        self.assertIn("`sight`", self.merge("a", "--group-by", "sight", "-o", "x", status=2))

    def test_a_sum_cannot_be_parted(self):
        self.merge("a", "c", "-o", "sum")
        for flags in ["--where", "site=lab"], ["--group-by", "site"]:
            self.assertIn("sum of its 2 runs", self.merge("sum", *flags, "-o", "x", status=2))

    def test_kinds_that_llvm_mixes_in_silence_are_refused(self):
        self.seed("ir-19.proftext", "ir")
        (self.folder / "first").write_text(":ir\n:entry_first\nf\n1\n1\n1\n")
        self.assertIn("Front-end and ir has IR", self.merge("a", "ir", "-o", "x", status=2))
        self.assertIn("entry_first", self.merge("ir", "first", "-o", "x", status=2))
        (self.folder / "trace.json").write_text("[]")
        self.assertIn("not an LLVM", self.merge("trace.json", "a", "-o", "x", status=2))
        self.assertFalse((self.folder / "calls").exists())
        self.merge("a", "ir", "--group-by", "llvm.instrumentation_level", "-o", "x")
        self.assertEqual([run[0] for run in self.runs("x.IR")], ["ir"])

    def test_the_tool_that_reads_the_version_is_found(self):
        for name in "llvm-profdata", "llvm-profdata-20":
            self.install(name, "sys.exit('raw profile version mismatch')")
        for name in "llvm-profdata-9", "llvm-profdata-14", "llvm-profdata-old":
            self.install(name)
        self.assertNotIn("mismatch", self.merge("a", "-o", "x"))
        self.assertEqual([call[0] for call in self.calls()],
                         ["llvm-profdata", "llvm-profdata-20", "llvm-profdata-14"])
        self.assertIn("--tool", self.merge("a", "--tool", "llvm-profdata-20", "-o", "x", status=2))

    def test_a_missing_tool_is_named(self):
        (self.tools / "llvm-profdata").unlink()
        self.assertIn("none on PATH", self.merge("a", "-o", "x", status=2))
        self.assertIn("cannot run `gone`", self.merge("a", "--tool", "gone", "-o", "x", status=2))

    def test_a_tool_that_writes_nothing_is_a_failure(self):
        said = self.merge("a", "--tool", "/bin/true", "-o", "x.proftext", status=2)
        self.assertIn("wrote no profile", said)

    def test_a_failure_leaves_every_output_as_it_was(self):
        old = self.folder / "x.lab"
        old.write_text("old")
        self.install("llvm-profdata", "sys.exit('no luck' if len(inputs) == 1 else 0)")
        before = set(self.folder.iterdir())
        said = self.merge("a", "b", "c", "--group-by", "site", "-o", "x", status=2)
        self.assertIn("llvm-profdata: no luck", said)
        self.assertEqual(old.read_text(), "old")
        self.assertEqual(set(self.folder.iterdir()) - before, {self.folder / "calls"})


if __name__ == "__main__":
    unittest.main()
