"""How fast `summary` reads a Chakra trace, against Python's protobuf, and how its costs grow."""

import json
from functools import partial
from pathlib import Path

from harness import et
from harness.figures import Row, Sample, interleave
from harness.flowprof import Bench, require, require_spans
from harness.process import run

NODES = 1_000_000
SHORT_CHAIN, LONG_CHAIN = 1_000_000, 10_000_000
FEW_RANKS, MANY_RANKS, NODES_PER_RANK = 128, 1024, 1000
SCHEMA = Path(__file__).resolve().parents[2] / "tests/chakra/et.proto"
SYSTEM_PYTHON = "/usr/bin/python3"  # the one that has the distribution's protobuf

# It parses each node and keeps none. Starting the interpreter is not timed.
READ = """
import sys, time
sys.path.insert(0, sys.argv[1])
import et_pb2

def records(file):
    while byte := file.read(1):
        size, shift = byte[0] & 127, 7
        while byte[0] & 128:
            byte = file.read(1)
            size, shift = size | (byte[0] & 127) << shift, shift + 7
        yield file.read(size)

start, node, count = time.process_time_ns(), et_pb2.Node(), 0
each = records(open(sys.argv[2], "rb"))
et_pb2.Header().ParseFromString(next(each))
for count, record in enumerate(each, 1):
    node.ParseFromString(record)
print("cpu_ns", time.process_time_ns() - start)
print("nodes", count)
"""


def summarize(bench: Bench, path: Path, nodes: int, depth: int = 0) -> Sample:
    outcome = run([bench.flowprof, "summary", "--json", path])
    summary = json.loads(outcome.output)
    require_spans(summary, nodes)
    if depth:
        require("ns", summary["duration_ns"], depth * 1000)
    return {"seconds": outcome.cpu_ns / 1e9, "mb": outcome.peak_mib["VmHWM"] * 2**20 / 1e6}


def read_in_python(bench: Bench, path: Path) -> Sample:
    run(["protoc", f"--proto_path={SCHEMA.parent}", f"--python_out={bench.scratch}", SCHEMA])
    outcome = run([SYSTEM_PYTHON, "-B", "-c", READ, bench.scratch, path])
    require("nodes where Python finds another number", NODES, outcome.fact("nodes"))
    return {"seconds": outcome.fact("cpu_ns") / 1e9}


def against_python(bench: Bench) -> list[Row]:
    path = et.write(bench.scratch / "converted.0.et", et.converted(NODES))
    what = f"Chakra, 1 M nodes in {path.stat().st_size / 1e6:.0f} MB"
    ours, python = interleave(bench.rounds, partial(summarize, bench, path, NODES),
                              partial(read_in_python, bench, path))
    path.unlink()
    return [
        Row(f"{what}: `summary`", ours["seconds"], "s"),
        Row(f"{what}: Python's protobuf", python["seconds"], "s"),
        Row(f"{what}: Python / `summary`", python["seconds"] / ours["seconds"], "x", at_least=10),
        Row(f"{what}: memory", ours["mb"], "MB", at_most=200),
    ]


def by_depth(bench: Bench) -> list[Row]:
    short, long = interleave(bench.rounds, *(
        partial(summarize, bench, et.write(bench.scratch / f"{nodes}.et", et.chain(nodes)), nodes,
                nodes) for nodes in (SHORT_CHAIN, LONG_CHAIN)))
    return [
        Row("Chakra, a chain 10 M deep: `summary`", long["seconds"], "s"),
        Row("Chakra, a chain 10 M deep: memory", long["mb"], "MB"),
        Row("Chakra, a chain 10 M deep: time / that of 1 M", long["seconds"] / short["seconds"],
            "x", at_most=12.5),
    ]


def write_ranks(bench: Bench, ranks: int) -> Path:
    folder = bench.scratch / f"{ranks}-ranks"
    folder.mkdir()
    for rank in range(ranks):
        et.write(folder / f"job.{rank}.et", et.training(NODES_PER_RANK, rank))
    return folder


def match_ranks(bench: Bench, folder: Path, ranks: int) -> Sample:
    outcome = run([bench.flowprof, "ranks", "--json", folder])
    result = json.loads(outcome.output)
    require("ranks", len(result["ranks"]), ranks)
    require("collectives", len(result["collectives"]), NODES_PER_RANK // 10)
    return {"ranks": outcome.cpu_ns / 1e9,
            "summary": summarize(bench, folder, ranks * NODES_PER_RANK)["seconds"]}


def by_ranks(bench: Bench) -> list[Row]:
    few, many = interleave(bench.rounds, *(
        partial(match_ranks, bench, write_ranks(bench, ranks), ranks)
        for ranks in (FEW_RANKS, MANY_RANKS)))
    return [row for command in ("summary", "ranks") for row in (
        Row(f"Chakra, 1024 ranks: `{command}`", many[command], "s"),
        Row(f"Chakra, 1024 ranks: `{command}` / that of 128", many[command] / few[command], "x",
            at_most=10))]


def measure(bench: Bench) -> list[Row]:
    return against_python(bench) + by_depth(bench) + by_ranks(bench)
