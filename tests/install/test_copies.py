"""A static recorder beside another copy in one process: the two must act as one."""

import shutil
import unittest

from harness import FLOWPROF, MS, named
from users import HAS_TRACER, HERE, INCLUDE, OWN_FILE, SHARED, STATIC, User

HOST, PART = HERE / "copies_host.c", HERE / "copies_part.c"


class Copies(User):
    def plugin(self, name, library):
        self.run_program("cc", INCLUDE, "-shared", "-fPIC", "-Wl,--gc-sections", "-s", PART,
                         *library, "-o", name)
        return self.folder / name

    def assertActAsOne(self, first, second):
        # The child counts from nothing, and prints first.
        self.assertEqual(self.record("./a.out", first, second).stdout.split(), ["200", "400"])
        summary = self.summary()
        self.assertEqual({row["name"]: row["calls"] for row in summary["stages"] if row["calls"]},
                         {"outer": 600, "inner": 600})
        outer, inner = (named(summary["stages"], name) for name in ("outer", "inner"))
        self.assertEqual(outer["total_ns"] - outer["self_ns"], inner["total_ns"])
        self.assertEqual(named(summary["paths"], "sink", "sink")["items"], 600)
        births = self.dump("born")
        self.assertEqual(len({event["item"] for event in births}), 600)
        self.assertEqual(len({event["track"] for event in births}), 2)

    def test_a_static_program_and_a_plugin(self):
        self.run_program("cc", INCLUDE, "-Wl,--gc-sections", "-s", HOST, PART, *STATIC, "-ldl")
        self.assertActAsOne("-", self.plugin("shared.so", SHARED))

    def test_plugins_in_any_order_of_which_the_first_is_closed(self):
        self.run_program("cc", HOST, "-ldl")
        shared, static = self.plugin("shared.so", SHARED), self.plugin("static.so", STATIC)
        self.assertEqual(self.exports(static), {"part"})
        twin = shutil.copy(static, self.folder / "twin.so")
        for first, second in (static, shared), (shared, static), (static, twin):
            with self.subTest(first=first, second=second):
                self.assertActAsOne(first, second)

    def test_a_static_program_and_the_shared_collector(self):
        self.run_program("cc", INCLUDE, OWN_FILE, *STATIC, "-lflowprof-trace", *SHARED)
        self.assertIn("flp_record_begin", self.words("nm", "--defined-only", "a.out"))
        self.assertWritesItsOwnFile("./a.out")

    @unittest.skipUnless(HAS_TRACER, "needs GStreamer")
    def test_a_static_program_and_the_tracer(self):
        gstreamer = self.words("pkg-config", "--cflags", "--libs", "gstreamer-1.0")
        self.run_program("cc", INCLUDE, HERE / "probe.c", *STATIC, *gstreamer)
        self.profile(FLOWPROF, "./a.out")
        self.assertEqual(len({event["track"] for event in self.dump("born", "begin")}), 1)
        path, = self.json_of("why")["paths"]
        self.assertEqual(path["items"], 5)
        self.assertGreaterEqual(named(path["causes"], "overlay", "stage")["mean_ns"], 1.9 * MS)


if __name__ == "__main__":
    unittest.main()
