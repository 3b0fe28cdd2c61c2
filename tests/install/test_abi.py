"""The shared libraries keep the ABI in abi/, and the check can tell when they do not."""

import re
import shutil
import sys
import unittest

from harness import BUILD, SOURCE, Case

CHECK = sys.executable, SOURCE / "scripts/abi.py", "check"


class Baseline(Case):
    def test_the_libraries_keep_it(self):
        self.run_program(*CHECK, BUILD)

    def test_it_names_no_folder(self):
        for path in (SOURCE / "tests/install/abi").glob("*.abi"):
            self.assertNotRegex(path.read_text(), r"='[^']*/", path)


class ChangedRecorder(Case):
    def check(self, edits, status):
        """Builds a recorder with those edits, and returns the check's complaint."""
        for folder in "include", "src/base", "src/record":
            shutil.copytree(SOURCE / folder, self.folder / folder)
        for name, old, new in edits:
            text, count = re.subn(old, new, (self.folder / name).read_text(), count=1)
            self.assertEqual(count, 1, old)
            (self.folder / name).write_text(text)
        (self.folder / "lib").mkdir()
        shutil.copy(BUILD / "lib/libflowprof-trace.so", self.folder / "lib")
        self.run_program("cc", "-shared", "-fPIC", "-g", "-std=c11", "-D_GNU_SOURCE", "-Iinclude",
                         "-Isrc", *self.folder.glob("src/record/*.c"), "-o", "lib/libflowprof.so",
                         "-Wl,-soname,libflowprof.so.0,--version-script=src/record/libflowprof.map")
        return self.run_program(*CHECK, ".", "--include", "include", status=status).stderr

    def test_additions_pass(self):
        self.check([
            ("include/flowprof/flowprof.h", r"(uint32_t back_edge;)", r"\1 uint64_t added;"),
            ("include/flowprof/meter.h", r"(latency_max_ns;)", r"\1 int64_t added;"),
            ("include/flowprof/flowprof.h", r"(FLP_WAIT_LOCK = 8)", r"\1, FLP_WAIT_ADDED = 1000"),
            ("src/record/events.c", r"\Z", "void flp_record_added(void) {}\n"),
            ("src/record/libflowprof.map", r"\Z", "FLOWPROF_99 { flp_record_added; };\n"),
            ("src/record/shared.h", r"(uint32_t block_count;)", r"uint64_t private_change; \1"),
        ], status=0)

    def test_each_kind_of_break_is_named(self):
        complaint = self.check([
            ("src/record/libflowprof.map", r"flp_record_resume;", ""),
            ("include/flowprof/inline.h", r"(flp_record_counter\(flp_key counter,) double",
             r"\1 float"),
            ("src/record/events.c", r"(flp_record_counter\(flp_key counter,) double", r"\1 float"),
            ("include/flowprof/flowprof.h", r"(const char \*type;)", r"uint64_t inserted; \1"),
            ("include/flowprof/meter.h", r"uint64_t version;", "double version; int64_t added;"),
            ("include/flowprof/meter.h", r"opaque\[1280\]", "opaque[1281]"),
            ("include/flowprof/flowprof.h", r"DROPS_NEWEST = 2", "DROPS_NEWEST = 3"),
            ("include/flowprof/meter.h", r"FLP_NO_BATCH UINT64_MAX", "FLP_NO_BATCH UINT32_MAX"),
        ], status=1)
        for name in ("flp_record_resume", "flp_record_counter", "flp_stage_opts", "flp_meter_opts",
                     "flp_frame_counter", "FLP_FULL_DROPS_NEWEST", "FLP_NO_BATCH"):
            self.assertIn(name, complaint)


if __name__ == "__main__":
    unittest.main()
