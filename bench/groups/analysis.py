"""How fast `summary` and `why` read a native file, and how their costs grow with it."""

import json
from functools import cache, partial
from pathlib import Path

from harness.figures import Row, Sample, interleave
from harness.flowprof import Bench, require_items, require_spans
from harness.process import run

STAGES = 8
SHORT, LONG = 1_000_000, 5_000_000  # spans


@cache
def synthetic_file(bench: Bench, mode: str, spans: int) -> Path:
    path = bench.scratch / f"{mode}-{spans}.flowprof"
    path.write_bytes(run([bench.program("synthesize"), mode, spans // STAGES]).output)
    return path


def summarize(bench: Bench, mode: str, spans: int) -> Sample:
    outcome = run([bench.flowprof, "summary", "--json", "-j1", synthetic_file(bench, mode, spans)])
    summary = json.loads(outcome.output)
    require_spans(summary, spans)
    require_items(summary, spans // STAGES if mode == "items" else 0)
    return {"millions_per_s": summary["events"] / outcome.cpu_ns * 1e3,
            "mib": outcome.peak_mib["VmHWM"]}


def explain(bench: Bench, spans: int) -> Sample:
    outcome = run([bench.flowprof, "why", "--json", "-j1", synthetic_file(bench, "items", spans)])
    require_items(json.loads(outcome.output), spans // STAGES)
    return {"seconds": outcome.cpu_ns / 1e9, "ns_per_span": outcome.cpu_ns / spans,
            "mib": outcome.peak_mib["VmHWM"]}


def measure_summary(bench: Bench) -> list[Row]:
    plain, short, long = interleave(bench.rounds, partial(summarize, bench, "spans", LONG),
                                    partial(summarize, bench, "items", SHORT),
                                    partial(summarize, bench, "items", LONG))
    return [
        Row("`summary`, events read: spans alone", plain["millions_per_s"], "M/s", at_least=30),
        Row("`summary`, events read: with items", long["millions_per_s"], "M/s", at_least=30),
        Row("`summary`, memory: 5 M spans", long["mib"], "MiB"),
        Row("`summary`, memory: 5 M / 1 M spans", long["mib"] / short["mib"], "x", at_most=1.25),
    ]


def measure_why(bench: Bench) -> list[Row]:
    short, long = interleave(bench.rounds, partial(explain, bench, SHORT),
                             partial(explain, bench, LONG))
    return [
        Row("`why`, time: 5 M spans", long["seconds"], "s", at_most=2),
        Row("`why`, time per span: 5 M / 1 M spans", long["ns_per_span"] / short["ns_per_span"],
            "x", at_most=1.25),
        Row("`why`, memory: 5 M spans", long["mib"], "MiB"),
    ]
