"""What it costs to turn a real pair of PyTorch traces into Chakra, against only parsing them."""

import gzip
import json
import os
import sys
from functools import partial
from pathlib import Path

from harness.figures import Figure, Row, Sample, Unknown, interleave
from harness.flowprof import Bench
from harness.process import run

CORPUS = Path(os.environ.get("FLOWPROF_CORPUS", Path(__file__).parents[3] / "shared" / "data"))
PAIR = CORPUS / "chakra" / "pairs" / "resnet_crossrun"
WHAT = "PyTorch pair to Chakra"

# Only the calls are timed: neither starting the interpreter nor freeing the results.
LOAD = """
import gc, json, os, sys, time
gc.disable()
start = time.process_time_ns()
documents = [json.load(open(path, encoding="utf-8")) for path in sys.argv[1:]]
print("cpu_ns", time.process_time_ns() - start, flush=True)
os._exit(0)
"""


def unpack(folder: Path) -> Path:
    folder.mkdir()
    for path in PAIR.iterdir():
        (folder / path.stem).write_bytes(gzip.decompress(path.read_bytes()))
    return folder


def count_operators(folder: Path) -> int:
    nodes = json.loads((folder / "host.0.json").read_bytes())["nodes"]
    return sum(not node["name"].startswith("[pytorch|") for node in nodes)


def convert(bench: Bench, folder: Path, operators: int) -> Sample:
    output = bench.scratch / "converted.0.et"
    output.unlink(missing_ok=True)
    outcome = run([bench.flowprof, "convert", folder, "--to", "chakra", "-o",
                   bench.scratch / "converted"])
    if output.read_bytes().count(b"op_schema") < operators:
        raise Unknown("the converted trace lacks some of the host trace's operators")
    return {"ms": outcome.cpu_ns / 1e6}


def load_in_python(folder: Path) -> Sample:
    return {"ms": run([sys.executable, "-c", LOAD, *folder.iterdir()]).fact("cpu_ns") / 1e6}


def measure(bench: Bench) -> list[Row]:
    if not PAIR.is_dir():
        absent = Figure(why_unknown="FLOWPROF_CORPUS does not lead to chakra/pairs/resnet_crossrun")
        return [Row(f"{WHAT} / `json.load`", absent, "x", at_most=0.7)]
    folder = unpack(bench.scratch / "pair")
    operators = count_operators(folder)
    plain, packed, python = interleave(bench.rounds, partial(convert, bench, folder, operators),
                                       partial(convert, bench, PAIR, operators),
                                       partial(load_in_python, folder))
    return [
        Row(WHAT, plain["ms"], "ms"),
        Row("PyTorch pair: Python's `json.load`", python["ms"], "ms"),
        Row(f"{WHAT} / `json.load`", plain["ms"] / python["ms"], "x", at_most=0.7),
        Row(f"{WHAT}, from gzip / `json.load`", packed["ms"] / python["ms"], "x", at_most=0.7),
    ]
