"""Whether `info` takes longer on a large file."""

import json
from functools import partial
from pathlib import Path

from harness.figures import Row, Sample, Unknown, interleave
from harness.flowprof import Bench
from harness.process import run

LARGE_BYTES = 1_000_000_000
PROBE_FRAMES = 500_000
CALLS = 20  # one is too short to time


def tagged_file(bench: Bench, name: str, frames: int) -> Path:
    path = bench.scratch / f"{name}.flowprof"
    run(["sh", "-c", '"$0" noise "$1" > "$2"', bench.program("synthesize"), frames, path])
    run([bench.flowprof, "tag", path, f"size={name}"])
    return path


def describe(bench: Bench, path: Path) -> Sample:
    outcomes = [run([bench.flowprof, "info", "--json", path]) for _ in range(CALLS)]
    if json.loads(outcomes[0].output)["metadata"] != {"size": path.stem}:
        raise Unknown("`info` did not give the file's metadata")
    return {"ms": sum(outcome.cpu_ns for outcome in outcomes) / CALLS / 1e6}


def measure(bench: Bench) -> list[Row]:
    bytes_per_frame = tagged_file(bench, "probe", PROBE_FRAMES).stat().st_size / PROBE_FRAMES
    paths = [tagged_file(bench, "small", 100),
             tagged_file(bench, "large", round(1.02 * LARGE_BYTES / bytes_per_frame))]
    if paths[1].stat().st_size < LARGE_BYTES:
        raise Unknown("the large file came out under 1 GB")
    small, large = interleave(bench.rounds, *(partial(describe, bench, path) for path in paths))
    paths[1].unlink()
    return [
        Row("`info`: 1 GB", large["ms"], "ms"),
        Row("`info`: 1 GB / 100 frames", large["ms"] / small["ms"], "x", at_most=1.25),
    ]
