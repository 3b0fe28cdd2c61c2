"""How fast `summary` reads trace-event JSON, against Python's parser, and how its costs grow."""

import json
import sys
from functools import partial

from harness import kineto
from harness.figures import Row, Sample, interleave
from harness.flowprof import Bench, require_items, require_spans
from harness.process import run

SHORT, LONG = 15_000_000, 150_000_000  # bytes

# Only the call is timed: neither starting the interpreter nor freeing the result.
LOAD = """
import gc, json, os, sys, time
gc.disable()
start = time.process_time_ns()
document = json.load(open(sys.argv[1], encoding="utf-8"))
print("cpu_ns", time.process_time_ns() - start, flush=True)
os._exit(0)
"""


def summarize(bench: Bench, trace: kineto.Trace) -> Sample:
    outcome = run([bench.flowprof, "summary", "--json", trace.path])
    summary = json.loads(outcome.output)
    require_spans(summary, trace.spans)
    require_items(summary, trace.flows)
    return {"seconds": outcome.cpu_ns / 1e9, "mb_per_s": trace.size / outcome.cpu_ns * 1e3,
            "memory_share": outcome.peak_mib["VmHWM"] * 2**20 / trace.size}


def load_in_python(trace: kineto.Trace) -> Sample:
    return {"seconds": run([sys.executable, "-c", LOAD, trace.path]).fact("cpu_ns") / 1e9}


def measure(bench: Bench) -> list[Row]:
    short_trace = kineto.write(bench.scratch / "short.json", SHORT)
    long_trace = kineto.write(bench.scratch / "long.json", LONG)
    short, long, python = interleave(bench.rounds, partial(summarize, bench, short_trace),
                                     partial(summarize, bench, long_trace),
                                     partial(load_in_python, long_trace))
    return [
        Row("150 MB of JSON: `summary`", long["seconds"], "s"),
        Row("150 MB of JSON: `summary`, rate", long["mb_per_s"], "MB/s"),
        Row("150 MB of JSON: Python's `json.load`", python["seconds"], "s"),
        Row("150 MB of JSON: `json.load` / `summary`", python["seconds"] / long["seconds"], "x",
            at_least=8),
        Row("150 MB of JSON: memory / file size", long["memory_share"], "x", at_most=0.5),
        Row("150 MB of JSON: time / that of 15 MB", long["seconds"] / short["seconds"], "x",
            at_most=12.5),
    ]
