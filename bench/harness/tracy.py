"""Records spans with Tracy, whose client comes from conda-forge."""

import os
import shutil
from functools import cache, partial
from pathlib import Path

from harness.figures import Sample, Unknown
from harness.flowprof import Bench
from harness.isolation import isolated
from harness.process import Process, run

VERSION = "0.13.1"
ROOT = Path(__file__).resolve().parents[2]
FETCH_S = 300
CLIENT_SETTINGS = {"TRACY_ONLY_LOCALHOST": "1", "TRACY_ONLY_IPV4": "1", "TRACY_NO_SYS_TRACE": "1"}


def fetch(prefix: Path) -> None:
    if not shutil.which("micromamba"):
        raise Unknown("Tracy comes from conda-forge, and micromamba is not on PATH")
    with Process(["micromamba", "create", "-y", "-p", prefix, "--override-channels",
                  "-c", "conda-forge", f"tracy-profiler-client={VERSION}"]) as micromamba:
        micromamba.wait(FETCH_S)


@cache
def build_programs(bench: Bench) -> None:
    prefix = bench.build / "bench" / f"tracy-{VERSION}"
    libraries = prefix / "lib"
    if not (libraries / "libTracyClient.so").exists():
        fetch(prefix)
    for name in ("spans_tracy", "tracy_sink"):
        # The client needs a newer libstdc++ than the linker may know, and brings its own.
        run([os.environ.get("CXX", "c++"), "-O2", "-DTRACY_ENABLE", "-DTRACY_IMPORTS",
             "-I", ROOT / "src", "-I", ROOT / "include", "-isystem", prefix / "include" / "tracy",
             ROOT / "bench" / "programs" / f"{name}.cpp", "-o", bench.program(name),
             "-L", libraries, f"-Wl,-rpath,{libraries}", "-Wl,--allow-shlib-undefined",
             "-lTracyClient", "-pthread"])


def record(bench: Bench, spans: int) -> Sample:
    # The sink links the client for its LZ4, so its own profiler must keep off the port.
    with Process([bench.program("tracy_sink"), spans],
                 {**CLIENT_SETTINGS, "TRACY_PORT": "8087"}) as sink:
        with Process([bench.program("spans_tracy"), spans], CLIENT_SETTINGS) as program:
            sink.wait()
            return {"thread_ns": program.wait().fact("thread_ns")}


def cost(bench: Bench, spans: int) -> Sample:
    build_programs(bench)
    return isolated(partial(record, bench, spans))
