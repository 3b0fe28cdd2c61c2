"""The installed tree and the .deb, away from the checkout."""

import re
import sys
import unittest

from harness import BUILD, named
from users import HAS_TRACER, OWN_FILE, PIPELINE, User


class Tree(User):
    def use(self, prefix):
        self.prefix, self.command = prefix, prefix / "bin/flowprof"

    def build_with_pkg_config(self, source, package, static=False):
        found, = self.prefix.glob(f"**/{package}.pc")
        flags = self.words("pkg-config", "--cflags", "--libs", *["--static"] * static, package,
                           env={"PKG_CONFIG_PATH": str(found.parent)})
        link = "-static" if static else f"-Wl,-rpath,{found.parents[1]}"
        return self.run_program("cc", source, *flags, "-pthread", link)

    def assertDoesTheMainJob(self):
        self.build_with_pkg_config(PIPELINE, "flowprof")
        self.assertProfilesTheExample(self.command, "./a.out")
        self.assertFindsItsTracer(self.command)
        script = "import flowprof\nwith flowprof.span('step'): pass"
        summary = self.profile(self.command, sys.executable, "-Bc", script,
                               env={"PYTHONPATH": str(self.prefix / "lib/python3/dist-packages")})
        self.assertEqual(named(summary["stages"], "step")["calls"], 1)
        for binary in self.command, *self.prefix.glob("**/*.so"):
            paths = re.findall(r"R(?:UN)?PATH +(\S+)",
                               self.run_program("objdump", "-p", binary).stdout)
            self.assertEqual([path for path in paths if not path.startswith("$ORIGIN")], [])


class Installed(Tree):
    def test_it_does_the_main_job(self):
        self.use(self.install())
        self.assertDoesTheMainJob()


class Linking(Tree):
    def setUp(self):
        super().setUp()
        self.use(self.install())

    def test_pkg_config(self):
        self.assertEqual(self.build_with_pkg_config(PIPELINE, "flowprof", static=True).stderr, "")
        self.assertEqual(self.needed("a.out"), [])
        self.assertProfilesTheExample(self.command, "./a.out")
        for static in False, True:
            self.build_with_pkg_config(OWN_FILE, "flowprof-trace", static)
            self.assertWritesItsOwnFile("./a.out")

    def test_find_package(self):
        (self.folder / "CMakeLists.txt").write_text(f"""
            cmake_minimum_required(VERSION 3.16)
            project(user C)
            find_package(flowprof 0.1 REQUIRED)
            foreach(kind "" -static)
                add_executable(pipeline${{kind}} {PIPELINE})
                target_link_libraries(pipeline${{kind}} flowprof::flowprof${{kind}} pthread)
                add_executable(own${{kind}} {OWN_FILE})
                target_link_libraries(own${{kind}} flowprof::trace${{kind}})
            endforeach()
            file(GENERATE OUTPUT command CONTENT $<TARGET_FILE:flowprof::cli>)""")
        self.run_program("cmake", "-G", "Ninja", "-B", "out", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.run_program("cmake", "--build", "out")
        self.assertEqual((self.folder / "out/command").read_text(), str(self.command))
        for kind in "", "-static":
            self.assertProfilesTheExample(self.command, f"out/pipeline{kind}")
            self.assertWritesItsOwnFile(f"out/own{kind}")
            for program in "pipeline", "own":
                needed = self.needed(f"out/{program}{kind}")
                self.assertEqual("libflowprof.so.0" in needed, kind != "-static")


class Deb(Tree):
    def test_it_does_the_main_job_and_names_what_it_needs(self):
        done = self.run_program("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", "out")
        self.assertNotIn("Warning", done.stderr)
        deb, = self.folder.glob("out/flowprof_*.deb")
        self.run_program("dpkg-deb", "--raw-extract", deb, "root")
        self.use(self.folder / "root/usr")
        self.assertDoesTheMainJob()

        field = self.run_program("dpkg-deb", "--field", deb, "Depends").stdout
        depends = {entry.split()[0] for entry in field.split(",")}
        libraries = {name for binary in (self.command, *self.prefix.glob("**/*.so"))
                     for name in self.needed(binary) if not name.startswith("libflowprof")}
        self.assertEqual("libgstreamer-1.0.so.0" in libraries, HAS_TRACER)
        for library in libraries:
            owners = self.run_program("dpkg", "--search", f"*/{library}").stdout
            self.assertTrue(set(re.findall(r"^[^:]+", owners, re.M)) & depends, library)
        self.assertNotIn("flowprof", depends)

        self.assertIn("ldconfig", (self.folder / "root/DEBIAN/triggers").read_text())
        for path in ("man/man1/flowprof.1.gz", "bash-completion/completions/flowprof",
                     "zsh/vendor-completions/_flowprof", "doc/flowprof/copyright"):
            self.assertTrue((self.prefix / "share" / path).is_file(), path)


if __name__ == "__main__":
    unittest.main()
