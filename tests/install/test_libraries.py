"""The headers and the libraries, as a program that is built on them meets them."""

import collections
import ctypes
import re
import sys
import unittest

from harness import BUILD, SOURCE, named
from users import HERE, INCLUDE, OWN_FILE, PIPELINE, SHARED, User

HEADERS = sorted((SOURCE / "include/flowprof").iterdir())
WARNINGS = ["-Wall", "-Wextra", "-pedantic", "-Wshadow", "-Wconversion", "-Wundef", "-Werror"]
CXX = ["c++", "-std=c++11", INCLUDE, *WARNINGS, "-Wold-style-cast", "-Weffc++",
       "-Wzero-as-null-pointer-constant"]


class Libraries(User):
    def test_the_recorder_needs_libc_alone_and_neither_prints_nor_ends_its_host(self):
        library = BUILD / "lib/libflowprof.so"
        self.assertEqual([name for name in self.needed(library)
                          if not re.match("ld-|libpthread", name)], ["libc.so.6"])
        imports = self.run_program("nm", "-D", "--undefined-only", library).stdout
        self.assertNotRegex(imports, r"printf|puts|exit\b|abort|alloc|pthread_create")

    def test_each_exports_what_the_headers_declare_with_a_version_and_no_more(self):
        declared = set(re.findall(r"^FLP_\w*API .*?(flp_\w+)[(;]",
                                  "".join(path.read_text() for path in HEADERS), re.M))
        private = {"flp_record_control@@FLOWPROF_PRIVATE"}
        for library, prefix in ("libflowprof", "flp_(record_|switch)"), \
                               ("libflowprof-trace", "flp_trace_"):
            path = BUILD / f"lib/{library}.so"
            exports = {name for name in self.exports(path) if not name.startswith("FLOWPROF_")}
            found = {re.sub(r"@@FLOWPROF_\S*\d$", "@", name) for name in exports - private}
            self.assertEqual(found, {name + "@" for name in declared if re.match(prefix, name)})
            self.assertRegex(self.run_program("objdump", "-p", path).stdout,
                             rf"SONAME +{library}\.so\.0\n")

    def test_every_statement_of_the_version_agrees(self):
        version = self.flowprof("--version").stdout.split()[1]
        major, minor, patch = map(int, version.split("."))
        library = BUILD / f"lib/libflowprof.so.{version}"
        self.assertEqual(ctypes.CDLL(library).flp_record_version(),
                         major * 10000 + minor * 100 + patch)
        self.assertIn(f'\nversion = "{version}"\n', (SOURCE / "python/pyproject.toml").read_text())

    def test_each_header_stands_alone_in_c_and_cxx(self):
        for header in HEADERS:
            flags = []
            if header.name == "gstreamer.h":
                found = self.words("pkg-config", "--cflags", "gstreamer-1.0")
                flags = [re.sub("^-I", "-isystem", flag) for flag in found]
            compilers = [[*CXX, "-xc++"], ["cc", "-std=c99", INCLUDE, *WARNINGS, "-xc"]]
            for compiler in compilers[:1 if header.suffix == ".hpp" else 2]:
                self.run_program(*compiler, *flags, "-fsyntax-only", "-",
                                 input=f"#include <flowprof/{header.name}>\nint x;\n")

    def test_disabled_it_needs_no_library_even_unoptimised(self):
        for source in PIPELINE, SOURCE / "examples/meters.c", OWN_FILE:
            self.run_program("cc", INCLUDE, "-O0", "-DFLOWPROF_DISABLE", source, "-pthread")
        self.run_program("./a.out", self.trace)
        self.assertFalse(self.trace.exists())

    def test_the_include_check_refuses_an_include_that_points_up(self):
        (self.folder / "src/model").mkdir(parents=True)
        (self.folder / "src/model/a.c").write_text('#include "base/a.h"\n#include "cli/cli.h"\n')
        done = self.run_program(sys.executable, SOURCE / "scripts/check_includes.py", status=1)
        self.assertEqual(done.stderr, "src/model/a.c:2: model may not use cli/cli.h\n")


class Guards(User):
    def test_they_end_what_they_began_however_the_scope_is_left(self):
        # Disabled guards come first, so the linker would take theirs if the names were the same.
        self.run_program(*CXX, "-DFLOWPROF_DISABLE", "-Dmain=disabled_main", "-c",
                         HERE / "guards.cpp")
        self.run_program(*CXX, "guards.o", HERE / "guards.cpp", *SHARED)
        self.record("./a.out")
        events = [" ".join(filter(None, (event["kind"], event["subject"])))
                  for event in self.dump("begin", "end", "wait", "resume", "async_begin",
                                         "async_end", "done")]
        self.assertEqual(events[:20], [
            "begin frame", "begin physics", "wait uploads", "resume", "end", "end",
            "begin frame", "begin physics", "end", "end",  # by an exception
            "async_begin gpu", "begin submit", "end", "async_begin gpu", "async_end",
            "begin submit", "end", "async_end", "begin gpu", "end"])
        kinds = collections.Counter(event.split()[0] for event in events)
        self.assertEqual(kinds["begin"], kinds["end"])
        self.assertEqual(named(self.summary()["stages"], "gpu")["calls"], 2)
        self.assertEqual(named(self.dump("stream"), "uploads")["capacity"], 3)

        found = self.json_of("resources")
        self.assertEqual({row["url"]: row["success"] for row in found["resources"]},
                         {"good.mesh": True, "unreadable.mesh": False, "too-big.mesh": False})
        good = named(found["resources"], "good.mesh", "url")
        self.assertEqual(good["acquired_in"]["description"], "lobby")
        turn = named(found["iterations"], 7, "iteration")
        self.assertEqual([stall["url"] for stall in turn["stalls"]], ["good.mesh"])

    def test_the_manual_s_example(self):
        manual = (SOURCE / "docs/c-api.md").read_text()
        include, body = re.search(r"```cpp\n(#include.*?\n)(.*?)```", manual, re.S).groups()
        self.run_program(*CXX, "-xc++", "-", *SHARED, input=f"""{include}#include <queue>
            struct Frame {{ flp_item item; }} frames[3];
            std::queue<Frame> queue;
            void draw(Frame &) {{}}
            int main() {{ {body} }}""")
        self.record("./a.out")
        self.assertEqual(named(self.summary()["stages"], "render")["calls"], 3)

    def test_disabled_they_need_no_library(self):
        self.run_program(*CXX, "-DFLOWPROF_DISABLE", "-O0", HERE / "guards.cpp")
        self.assertIn("nothing was recorded", self.record("./a.out").stderr)


if __name__ == "__main__":
    unittest.main()
