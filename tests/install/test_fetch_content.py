"""Another CMake project fetches flowprof from a git URL.

With FLOWPROF_FULL_BUILD=1 it also builds the command there, which takes minutes.
"""

import json
import os
import shutil
import subprocess
import unittest

from harness import FLOWPROF, SOURCE
from users import OWN_FILE, PIPELINE, User

PRODUCT = ["CMakeLists.txt", "LICENSE", "README.md", "cmake", "completion", "docs", "examples",
           "include", "man", "monitoring", "python", "spark", "src"]
NO_LIBRARIES = {"PKG_CONFIG_LIBDIR": "/nonexistent", "PKG_CONFIG_PATH": ""}


class FetchContent(User):
    def setUp(self):
        super().setUp()
        self.origin = self.folder / "origin"
        self.origin.mkdir()
        self.run_program("cp", "-r", *(SOURCE / name for name in PRODUCT), self.origin)
        git = "git", "-C", self.origin, "-c", "user.name=test", "-c", "user.email=test@localhost"
        self.run_program(*git, "init", "--initial-branch", "main")
        self.run_program(*git, "add", ".")
        self.run_program(*git, "commit", "--no-gpg-sign", "--no-verify", "-m", "All")

    def configure(self, before="", after="", **settings):
        (self.folder / "CMakeLists.txt").write_text(f"""
            cmake_minimum_required(VERSION 3.16)
            project(user C)
            include(FetchContent)
            FetchContent_Declare(flowprof GIT_REPOSITORY file://{self.origin} GIT_TAG main)
            {before}
            FetchContent_MakeAvailable(flowprof)
            add_executable(user {PIPELINE})
            target_link_libraries(user flowprof::flowprof pthread)
            {after}""")
        return self.run_program("cmake", "-G", "Ninja", "-B", "out", **settings)

    def test_the_recorder_alone_needs_no_other_library_and_passes_on_no_flag(self):
        refusal = self.configure(env=NO_LIBRARIES, status=1).stderr
        self.assertIn("FLOWPROF_RECORDER_ONLY", refusal)
        self.configure("set(FLOWPROF_RECORDER_ONLY ON)\nset(FLOWPROF_INSTALL ON)",
                       f"add_executable(static {PIPELINE})\n"
                       "target_link_libraries(static flowprof::flowprof-static)",
                       env=NO_LIBRARIES)
        self.run_program("cmake", "--build", "out")
        for program in "out/user", "out/static":
            self.assertProfilesTheExample(FLOWPROF, program)

        commands = json.loads(self.run_program("ninja", "-C", "out", "-t", "compdb").stdout)
        for output in "CMakeFiles/user.dir", "CMakeFiles/static.dir":
            command, = (row["command"] for row in commands if row["output"].startswith(output))
            self.assertNotRegex(command, r" -([DWfOg]|std)")
            self.assertRegex(command, r" -I\S+/include ")
        self.assertEqual({path.name for path in self.install("out").glob("lib*/libflowprof*.[as]*")
                          if not path.name[-1].isdigit()}, {"libflowprof.a", "libflowprof.so"})

    def test_it_builds_only_what_is_linked_and_leaves_the_project_alone(self):
        self.configure("find_package(PkgConfig)\npkg_check_modules(ZSTD zlib)",
                       'file(WRITE out/state "${ZSTD_LIBRARIES},${CMAKE_BUILD_TYPE},'
                       '${CMAKE_C_STANDARD},${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")')
        self.assertEqual((self.folder / "out/state").read_text(), "z,,,")
        commands = self.run_program("ninja", "-C", "out", "-t", "commands", "all").stdout
        targets = {word.split("CMakeFiles/")[1].split(".dir/")[0] for word in commands.split()
                   if ".dir/" in word}
        self.assertEqual(targets, {"user", "flowprof"})
        self.run_program("cmake", "--install", "out", "--prefix", "prefix")
        self.assertFalse((self.folder / "prefix").exists())

    @unittest.skipUnless(os.environ.get("FLOWPROF_FULL_BUILD"), "set FLOWPROF_FULL_BUILD=1")
    def test_the_whole_product(self):
        self.configure(after=f"""
            add_dependencies(user flowprof-tools)
            add_executable(own {OWN_FILE})
            target_link_libraries(own flowprof::trace-static)
            file(GENERATE OUTPUT command CONTENT $<TARGET_FILE:flowprof::cli>)""")
        shutil.rmtree(self.origin)
        subprocess.run(["ninja", "-C", self.folder / "out", "-j2", "--quiet"], check=True)
        command = (self.folder / "out/command").read_text()
        self.assertProfilesTheExample(command, "out/user")
        self.assertFindsItsTracer(command)
        self.assertWritesItsOwnFile("out/own")


if __name__ == "__main__":
    unittest.main()
