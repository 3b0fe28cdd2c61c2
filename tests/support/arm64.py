"""Builds programs for arm64 with Debian's cross compiler, in a folder that looks like a build's."""

import concurrent.futures
import os
import platform
import shlex
import shutil
import subprocess

from harness import BUILD, SOURCE

FOLDER = BUILD / "arm64"
ROOT = FOLDER / "root"
LIBRARIES = ROOT / "usr/lib/aarch64-linux-gnu"
PACKAGES = ["libzstd-dev", "libxxhash-dev", "zlib1g-dev", "libcmocka-dev", "libcmocka0"]
COMPILER = ["aarch64-linux-gnu-gcc", "-std=c11", "-pthread", "-Wall", "-Wextra", "-Wconversion",
            "-Werror", "-D_GNU_SOURCE", "-isystem", ROOT / "usr/include",
            *(f"-I{SOURCE / folder}" for folder in ("include", "src", "tests"))]
# What is under test is optimised as for a release. The rest only has to compile quickly.
OPTIMISED = ["base", "record", "collect", "formats/native"]
UNOPTIMISED = ["model", "formats"]

# The system's sources and keys, but a state of its own, and no hook that would touch the system's.
APT_SETTINGS = """
#clear APT::Architectures;
#clear APT::Update;
APT::Architecture "arm64";
Acquire::Languages "none";
Dir::State "{folder}";
Dir::State::status "/dev/null";
Dir::Cache "{folder}";
"""


def obstacle():
    """Why this machine cannot do it, or None."""
    if platform.machine() == "aarch64":
        return "this machine is arm64, so the other tests run on it already"
    if platform.freedesktop_os_release()["ID"] != "debian":
        return "the libraries for arm64 come from Debian's archive, and this is not Debian"
    return None


def run(*argv, cwd=FOLDER):
    done = subprocess.run(argv, cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == 0, f"{argv[:3]}\n{done.stdout}\n{done.stderr}"


def fetch_libraries():
    apt = FOLDER / "apt"
    shutil.rmtree(apt, ignore_errors=True)
    (apt / "lists/partial").mkdir(parents=True)
    (apt / "settings").write_text(APT_SETTINGS.format(folder=apt))
    apt_get = ["apt-get", "-qq", "-c", apt / "settings"]
    # A source may have nothing for arm64. If it is Debian's, the download says so.
    subprocess.run([*apt_get, "update"], check=False)
    run(*apt_get, "download", *PACKAGES, cwd=apt)
    for package in apt.glob("*.deb"):
        run("dpkg-deb", "--extract", package, apt / "root")
    (apt / "root").rename(ROOT)
    shutil.rmtree(apt)


def in_parallel(function, *arguments):
    with concurrent.futures.ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(pool.map(function, *arguments))


def compile_source(source, level):
    output = FOLDER / "objects" / "-".join(source.relative_to(SOURCE).with_suffix(".o").parts)
    run(*COMPILER, level, "-c", source, "-o", output)
    return output


def build_library():
    levels = {source: level for level, folders in (("-O0", UNOPTIMISED), ("-O2", OPTIMISED))
              for folder in folders for source in (SOURCE / "src" / folder).rglob("*.c")}
    objects = in_parallel(compile_source, levels.keys(), levels.values())
    run("aarch64-linux-gnu-ar", "rcs", "objects/all.a", *objects)


def link(name, sources):
    """bin/NAME runs it under the emulator."""
    binary = FOLDER / "objects" / name
    run(*COMPILER, *(SOURCE / source for source in sources), "objects/all.a", "-o", binary,
        f"-L{LIBRARIES}", f"-Wl,-rpath,{LIBRARIES}", "-l:libzstd.a", "-l:libxxhash.a", "-l:libz.a",
        "-lcmocka", "-lm")
    script = FOLDER / "bin" / name
    script.write_text("#!/bin/sh\nexec qemu-aarch64 -L /usr/aarch64-linux-gnu "
                      f'{shlex.quote(str(binary))} "$@"\n')
    script.chmod(0o755)


def build(programs):
    """Takes each program's own sources by its name."""
    for part in "objects", "bin":
        shutil.rmtree(FOLDER / part, ignore_errors=True)
        (FOLDER / part).mkdir(parents=True)
    if not ROOT.exists():
        fetch_libraries()
    build_library()
    in_parallel(link, programs.keys(), programs.values())


def program(name):
    return FOLDER / "bin" / name
