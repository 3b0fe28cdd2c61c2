"""Holds our use of NVML to NVIDIA's own header and stub library, which come from conda-forge."""

import shutil
import subprocess
import sys
import unittest

from harness import BUILD, SOURCE
from standins import WORKING, GpuCase

PREFIX = BUILD / "nvml"
SKIPPED = 77


def find(name):
    return next(PREFIX.glob(f"targets/*/**/{name}"), None)


class Nvidia(GpuCase):
    def test_a_stand_in_built_on_the_real_header_is_read_rightly(self):
        self.run_program("cc", "-shared", "-fPIC", "-Wall", "-Werror", "-DREAL_HEADER",
                         "-isystem", find("nvml.h").parent, SOURCE / "tests/meters/standin_nvml.c",
                         "-o", "libnvidia-ml.so.1")
        self.assertEqual(self.listed(self.machine("w", self.folder)), (1, [WORKING]))

    def test_the_stub_has_every_call_and_means_no_gpu(self):
        stub = shutil.copy(find("libnvidia-ml.so"), self.folder / "libnvidia-ml.so.1")
        ours, real = (
            set(self.run_program("nm", "-D", "--defined-only", "-j", library).stdout.split())
            for library in (BUILD / "standins/new/libnvidia-ml.so.1", stub))
        calls = {name for name in ours if name.startswith("nvml")}
        self.assertEqual((len(calls), calls - real), (10, set()))
        output = self.run_program(BUILD / "bin/list_gpus", env=self.machine(None, self.folder))
        self.assertEqual(output.stdout.splitlines()[-1], "0")


def main():
    if not shutil.which("micromamba"):
        print("skipped: micromamba is not on PATH")
        sys.exit(SKIPPED)
    if not find("nvml.h"):
        subprocess.run(["micromamba", "create", "-y", "-q", "-p", PREFIX, "--override-channels",
                        "-c", "conda-forge", "--no-deps", "cuda-nvml-dev"], check=True)
    unittest.main()


if __name__ == "__main__":
    main()
