"""How long it takes to merge many summaries, and how their size follows their runs' length."""

import json
from functools import partial
from pathlib import Path

from groups.analysis import LONG, SHORT, STAGES, synthetic_file
from harness.figures import Row, Sample, interleave
from harness.flowprof import Bench, require_items
from harness.process import run

RUNS = 1000


def summary_file(bench: Bench, spans: int) -> Path:
    path = bench.scratch / f"summary-{spans}.flowprof"
    run([bench.flowprof, "merge", "--summary-only", synthetic_file(bench, "items", spans),
         "-o", path])
    return path


def merge(bench: Bench, folder: Path) -> Sample:
    output = bench.scratch / "fleet.flowprof"
    merging = run([bench.flowprof, "merge", "--summary-only", folder, "-o", output])
    reading = run([bench.flowprof, "summary", "--json", output])
    require_items(json.loads(reading.output), RUNS * (SHORT // STAGES))
    return {"merge": merging.cpu_ns / 1e9, "summary": reading.cpu_ns / 1e9}


def measure(bench: Bench) -> list[Row]:
    short, long = summary_file(bench, SHORT), summary_file(bench, LONG)
    folder = bench.scratch / "fleet"
    folder.mkdir()
    for index in range(RUNS):
        (folder / f"{index}.flowprof").write_bytes(short.read_bytes())
    times, sizes = interleave(bench.rounds, partial(merge, bench, folder),
                              lambda: {"short": short.stat().st_size, "long": long.stat().st_size})
    return [
        Row("`merge` of 1,000 summaries", times["merge"], "s", at_most=1),
        Row("`summary` of the result", times["summary"], "s"),
        Row("A summary's size: 1 M spans", sizes["short"], "bytes"),
        Row("A summary's size: 5 M / 1 M spans", sizes["long"] / sizes["short"], "x", at_most=1.5),
    ]
