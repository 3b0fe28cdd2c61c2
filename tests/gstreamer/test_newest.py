"""The other tests again, with the same binaries, on conda-forge's newest GStreamer."""

import os
import pathlib
import shutil
import subprocess
import sys

import harness

PACKAGES = ("gstreamer", "gst-plugins-base", "gst-plugins-good", "gst-plugins-bad",
            "gst-plugins-ugly", "gst-libav")
SUITES = ("known_answers", "matching", "waiting", "drops", "topology", "cameras", "deepstream")
SKIPPED = 77


def main():
    if not shutil.which("micromamba"):
        print("skipped: micromamba is not on PATH")
        return SKIPPED
    prefix = harness.BUILD / "newest-gstreamer"
    if not (prefix / "bin" / "gst-inspect-1.0").exists():
        subprocess.run(["micromamba", "create", "-y", "-q", "-p", prefix, "--override-channels",
                        "-c", "conda-forge", *PACKAGES], check=True)
    version = subprocess.check_output([prefix / "bin" / "gst-inspect-1.0", "--version"], text=True)
    env = {
        **os.environ,
        "FLOWPROF_TEST_LIBRARIES": str(prefix / "lib"),
        "FLOWPROF_TEST_GSTREAMER": version.splitlines()[1],
        "GST_REGISTRY": str(prefix / "registry.bin"),
    }
    print(version, flush=True)
    return subprocess.run([sys.executable, "-B", "-m", "unittest",
                           *(f"test_{suite}" for suite in SUITES)],
                          cwd=pathlib.Path(__file__).parent, env=env, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
