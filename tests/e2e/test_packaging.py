"""The headers, the libraries and the installed tree, as their users meet them."""

import re
import shutil
import sys
import unittest

from harness import BUILD, SOURCE, Case, named

INCLUDE = f"-I{SOURCE}/include"
EXAMPLE = SOURCE / "examples/pipeline.c"


class Libraries(Case):
    def test_the_recorder_needs_libc_alone_and_neither_prints_nor_ends_its_host(self):
        library = BUILD / "lib/libflowprof.so"
        needed = re.findall(r"NEEDED +(\S+)", self.run_program("objdump", "-p", library).stdout)
        self.assertEqual([name for name in needed if not re.match("ld-|libpthread", name)],
                         ["libc.so.6"])
        imports = self.run_program("nm", "-D", "--undefined-only", library).stdout
        self.assertNotRegex(imports, r"printf|puts|exit\b|abort|alloc|pthread_create")

    def test_each_header_stands_alone_in_c_and_cxx(self):
        gstreamer = self.run_program("pkg-config", "--cflags", "gstreamer-1.0").stdout
        system = gstreamer.replace("-I", "-isystem").split()
        for header in (SOURCE / "include/flowprof").glob("*.h"):
            for compiler, language, standard in ("cc", "c", "c99"), ("c++", "c++", "c++11"):
                self.run_program(compiler, INCLUDE, *system, f"-std={standard}", "-Wall", "-Wextra",
                                 "-pedantic", "-Werror", "-fsyntax-only", "-x", language, "-",
                                 input=f"#include <flowprof/{header.name}>\nint x;\n")

    def test_disabled_it_needs_no_library_even_unoptimised(self):
        self.run_program("cc", INCLUDE, "-O0", "-DFLOWPROF_DISABLE", EXAMPLE, "-pthread")
        self.assertIn("nothing was recorded", self.record("./a.out").stderr)

    def test_the_include_check_refuses_an_include_that_points_up(self):
        (self.folder / "src/model").mkdir(parents=True)
        (self.folder / "src/model/a.c").write_text('#include "base/a.h"\n#include "cli/cli.h"\n')
        done = self.run_program(sys.executable, SOURCE / "scripts/check_includes.py", status=1)
        self.assertEqual(done.stderr, "src/model/a.c:2: model may not use cli/cli.h\n")


class Installed(Case):
    def setUp(self):
        super().setUp()
        self.run_program("cmake", "--install", BUILD, "--prefix", self.folder / "first")
        self.prefix = (self.folder / "first").rename(self.folder / "moved")
        self.command = self.prefix / "bin/flowprof"

    def test_pkg_config(self):
        found, = self.prefix.glob("**/flowprof.pc")
        flags = self.run_program("pkg-config", "--cflags", "--libs", "flowprof",
                                 env={"PKG_CONFIG_PATH": str(found.parent)}).stdout.split()
        self.run_program("cc", EXAMPLE, *flags, "-pthread", f"-Wl,-rpath,{found.parents[1]}")
        self.run_program(self.command, "record", "./a.out")
        self.assertEqual(self.summary()["spans"], 300)

    def test_find_package(self):
        (self.folder / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.16)\nproject(user C)\n"
            "find_package(flowprof REQUIRED)\n"
            f"add_executable(user {SOURCE}/examples/own_file.c)\n"
            "target_link_libraries(user flowprof::trace)\n")
        self.run_program("cmake", "-G", "Ninja", "-B", "out", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.run_program("cmake", "--build", "out")
        self.run_program("out/user")
        self.assertEqual(self.summary()["spans"], 20)

    @unittest.skipUnless(shutil.which("gst-launch-1.0"), "needs GStreamer")
    def test_the_command_finds_its_tracer(self):
        self.run_program(self.command, "record", "gst-launch-1.0", "fakesrc", "num-buffers=7", "!",
                         "fakesink", env={"GST_REGISTRY": str(self.folder / "registry")})
        self.assertEqual(named(self.summary()["paths"], "fakesrc0", "source")["items"], 7)


if __name__ == "__main__":
    unittest.main()
