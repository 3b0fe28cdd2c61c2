"""How `ranks` grows with the ranks of a job, and what a second core brings."""

import gzip
import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness.figures import Row, Sample, interleave
from harness.flowprof import Bench, require
from harness.process import run

SIZES = (8, 80, 800)
STEPS, KERNELS_PER_STEP, KERNELS_PER_EXCHANGE = 5, 1000, 50
EXCHANGES = STEPS * KERNELS_PER_STEP // KERNELS_PER_EXCHANGE
KERNEL_US, LATE_US, LATE_RANK = 100, 60, 3
MOST_ROUNDS = 5
ALL_REDUCE = "ncclDevKernel_AllReduce_Sum_f32"

Event = dict[str, object]


def event(category: str, name: str, start: int, length: int, args: Event) -> Event:
    pid, tid = (0, 7) if category == "kernel" else (100, 100)
    return {"ph": "X", "cat": category, "name": name, "pid": pid, "tid": tid, "ts": start,
            "dur": length, "args": args}


def events(late_us: int) -> Iterator[Event]:
    """An operator, a launch and a kernel, over and over. The all-reduces of all ranks end alike."""
    for index in range(STEPS * KERNELS_PER_STEP):
        at, ids = index * KERNEL_US, {"External id": index, "correlation": index}
        if index % KERNELS_PER_STEP == 0:
            yield event("user_annotation", f"ProfilerStep#{index // KERNELS_PER_STEP}", at,
                        KERNELS_PER_STEP * KERNEL_US, {})
        yield event("cpu_op", f"aten::operator_{index % 40}", at + 1, 8, {**ids})
        yield event("cuda_runtime", "cudaLaunchKernel", at + 2, 5, {**ids})
        if index % KERNELS_PER_EXCHANGE == 1:
            yield event("kernel", ALL_REDUCE, at + 10 + late_us, 80 - late_us,
                        {**ids, "In msg nelems": 1 << 18, "dtype": "Float"})
        else:
            yield event("kernel", f"kernel_{index % 40}", at + 10, 80, {**ids})


def write_job(bench: Bench, ranks: int) -> Path:
    """Each file is two gzip members, so that its events need not be packed again."""
    prompt, late = (gzip.compress(json.dumps(list(events(late_us))).encode() + b"}")
                    for late_us in (0, LATE_US))
    folder = bench.scratch / f"job-of-{ranks}"
    folder.mkdir()
    for rank in range(ranks):
        info = json.dumps({"rank": rank, "world_size": ranks})
        head = f'{{"schemaVersion": 1, "distributedInfo": {info}, "traceEvents": '
        (folder / f"rank{rank}.json.gz").write_bytes(
            gzip.compress(head.encode()) + (late if rank == LATE_RANK else prompt))
    return folder


def cost(bench: Bench, folder: Path, ranks: int, jobs: int) -> Sample:
    outcome = run([bench.flowprof, "ranks", "--json", folder, "-j", jobs])
    result = json.loads(outcome.output)
    require("ns of waiting that the late rank causes", result["ranks"][LATE_RANK]["wait_caused_ns"],
            (ranks - 1) * EXCHANGES * LATE_US * 1000)
    mib = outcome.peak_mib["VmHWM"]
    return {"s": outcome.cpu_ns / 1e9, "wall": outcome.wall_ns, "mib": mib, "bytes": mib * 2**20,
            "exchanges": ranks * EXCHANGES}


def measure(bench: Bench) -> list[Row]:
    folders = [write_job(bench, ranks) for ranks in SIZES]
    *sizes, alone = interleave(
        min(bench.rounds, MOST_ROUNDS),
        *(partial(cost, bench, folder, ranks, 2) for folder, ranks in zip(folders, SIZES)),
        partial(cost, bench, folders[-1], SIZES[-1], 1))
    _, middle, large = sizes
    return [
        *(Row(f"`ranks`, {ranks} ranks: {what}", size[field], unit)
          for what, field, unit in (("time", "s", "s"), ("memory", "mib", "MiB"))
          for ranks, size in zip(SIZES, sizes)),
        Row("`ranks`: time, 800 ranks / 80", large["s"] / middle["s"], "x", at_most=12.5),
        Row("`ranks`: memory for each further exchange",
            (large["bytes"] - middle["bytes"]) / (large["exchanges"] - middle["exchanges"]),
            "bytes"),
        Row("`ranks`, 800 ranks: one core / two", alone["wall"] / large["wall"], "x", at_least=1.7),
    ]
