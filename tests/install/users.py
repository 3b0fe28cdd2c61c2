"""What the tests of installation share: doing the main job with some copy of the product."""

import json
import pathlib
import re

from harness import BUILD, SOURCE, Case, named

HERE = pathlib.Path(__file__).parent
INCLUDE = f"-I{SOURCE}/include"
PIPELINE = SOURCE / "examples/pipeline.c"
OWN_FILE = SOURCE / "examples/own_file.c"
SHARED = [f"-L{BUILD}/lib", "-lflowprof", f"-Wl,-rpath,{BUILD}/lib"]
STATIC = [BUILD / "lib/libflowprof.a", "-pthread"]
HAS_TRACER = (BUILD / "lib/flowprof/gstreamer-1.0/libgstflowprof.so").exists()


class User(Case):
    def words(self, *argv, **settings):
        return self.run_program(*argv, **settings).stdout.split()

    def needed(self, binary):
        return re.findall(r"NEEDED +(\S+)", self.run_program("objdump", "-p", binary).stdout)

    def exports(self, binary):
        return set(self.words("nm", "-D", "--defined-only", "--just-symbols", binary))

    def install(self, build=BUILD):
        """Returns the prefix, which is no longer where it was installed."""
        self.run_program("cmake", "--install", build, "--prefix", self.folder / "first")
        return (self.folder / "first").rename(self.folder / "moved")

    def profile(self, command, *program, env=None):
        """Records and summarises with that command."""
        env = {"GST_REGISTRY": str(self.folder / "registry"), **(env or {})}
        self.run_program(command, "record", "-q", "-o", self.trace, "--", *program, env=env)
        return json.loads(self.run_program(command, "summary", "--json", self.trace).stdout)

    def assertProfilesTheExample(self, command, program):
        summary = self.profile(command, program)
        self.assertEqual(summary["spans"], 300)
        self.assertEqual(named(summary["paths"], "camera", "source")["items"], 100)

    def assertFindsItsTracer(self, command):
        if HAS_TRACER:
            summary = self.profile(command, "gst-launch-1.0", "fakesrc", "num-buffers=7", "!",
                                   "fakesink")
            self.assertEqual(named(summary["paths"], "fakesrc0", "source")["items"], 7)

    def assertWritesItsOwnFile(self, program):
        self.trace.unlink(missing_ok=True)
        self.run_program(program, self.trace)
        self.assertEqual(self.summary()["spans"], 20)
