"""LLVM 14 and 19 give the same results for a tagged profile as for the plain one."""

import shutil
import sys
import unittest

from harness import SOURCE
from profiles import Case

WORKLOAD = SOURCE / "tests/llvm/counted.c"
RELEASES = 14, 19
FRONT_END = "-fprofile-instr-generate", "-fcoverage-mapping"
IR = ("-fprofile-generate",)


class Tools(Case):
    def tool(self, name, *argv):
        done = self.run_program(f"{name}-{self.release}", *argv)
        return done.stdout + done.stderr

    def build(self, release, flags):
        self.release = release
        self.tool("clang", *flags, WORKLOAD, "-o", "counted")

    def run_workload(self, count, name):
        self.run_program("./counted", count, env={"LLVM_PROFILE_FILE": name})

    def read_back(self, name):
        return [self.tool("llvm-profdata", "show", "--all-functions", "--counts", "--ic-targets",
                          "--memop-sizes", name),
                self.tool("llvm-profdata", "merge", "--text", name, "-o", "-")]

    def put_to_use(self, name, flags):
        code = self.tool("clang", f"-fprofile-use={name}", "-S", "-emit-llvm", WORKLOAD, "-o", "-")
        self.assertIn('"function_entry_count", i64 50', code)
        if flags == IR:
            return [code]
        return [code, self.tool("llvm-cov", "export", "counted", f"-instr-profile={name}")]

    def check_tagging(self, name, results):
        self.assertShows(name, self.tool("llvm-profdata", "show", name))
        plain, size = results(name), (self.folder / name).stat().st_size
        self.flowprof("tag", name, "note=" + "\u00e9\n:ir\n" * 9001)
        self.assertGreater((self.folder / name).stat().st_size, size + 9001)
        self.assertEqual(results(name), plain)

    def test_tags_change_nothing(self):
        for release in RELEASES:
            for flags in FRONT_END, IR:
                with self.subTest(release=release, flags=flags):
                    self.build(release, flags)
                    self.run_workload(100, "p.profraw")
                    self.tool("llvm-profdata", "merge", "p.profraw", "-o", "p.profdata")
                    self.tool("llvm-profdata", "merge", "p.profraw", "--text", "-o", "p.proftext")
                    self.check_tagging("p.profraw", self.read_back)
                    self.check_tagging("p.proftext", self.read_back)
                    self.check_tagging("p.profdata", lambda name: self.read_back(name) +
                                       self.put_to_use(name, flags))
                    (self.folder / "two").write_bytes((self.folder / "p.profraw").read_bytes() * 2)
                    self.check_tagging("two", self.read_back)

    def test_rarer_kinds_of_counters(self):
        for option in "block-coverage", "temporal-instrumentation", "instrument-entry":
            with self.subTest(option):
                self.build(19, [*IR, "-mllvm", f"-pgo-{option}"])
                self.run_workload(100, "p.profraw")
                self.tool("llvm-profdata", "merge", "p.profraw", "-o", "p.profdata")
                self.tool("llvm-profdata", "merge", "p.profraw", "--text", "-o", "p.proftext")
                for name in "p.profraw", "p.profdata", "p.proftext":
                    self.check_tagging(name, self.read_back)

    def test_a_profile_without_its_records_has_no_totals(self):
        self.build(19, [*FRONT_END, "-g", "-mllvm", "-profile-correlate=debug-info"])
        self.run_workload(100, "p.profraw")
        self.assertNotIn("llvm.total_functions", self.info("p.profraw")["metadata"])

    def test_recorded_runs_merge_to_llvms_own_counts(self):
        for release in RELEASES:
            self.build(release, FRONT_END)
            for count in 100, 1000:
                self.record("./counted", count, flags=["--llvm-profile", f"{count}.profraw"])
            inputs = "--weighted-input=3,100.profraw", "1000.profraw"
            self.tool("llvm-profdata", "merge", *inputs, "-o", "theirs.profdata")
            self.flowprof("merge", *inputs, "-o", "ours.profdata")
            self.assertEqual(self.read_back("ours.profdata"), self.read_back("theirs.profdata"))
            self.assertEqual(self.info("ours.profdata")["metadata"]["llvm.maximum_function_count"],
                             str(3 * 50 + 500))
            self.assertEqual([(weight, pairs["context.arguments"])
                              for _, weight, pairs in self.runs("ours.profdata")],
                             [(3, "./counted 100"), (1, "./counted 1000")])

    def test_the_names_that_llvm_gives_pooled_files_are_refused(self):
        for release in RELEASES:
            self.build(release, IR)
            self.run_workload(100, f"{release}/%m.profraw")
            (path,) = (self.folder / str(release)).iterdir()
            self.assertIn("%m", self.refusal("tag", path, "a=b"))


if __name__ == "__main__":
    if not all(shutil.which(f"{name}-{release}") for release in RELEASES
               for name in ("clang", "llvm-profdata", "llvm-cov")):
        print("skipped: needs clang and llvm, 14 and 19")
        sys.exit(77)
    unittest.main()
