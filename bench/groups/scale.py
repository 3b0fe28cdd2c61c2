"""How time and memory grow with a recording's length, and what a second core brings."""

import json
import shlex
from functools import partial
from pathlib import Path

from groups.analysis import STAGES, synthetic_file
from harness import table
from harness.figures import Figure, Row, Sample, Samples, Unknown, interleave
from harness.flowprof import Bench, require_items, require_spans
from harness.process import Process, run

USUAL = 100_000  # spans
FACTORS = (1, 10, 100)
MOST_ROUNDS = 3
FILES = 16
BILLION = 1_000_000_000
LEAST_EVENTS_PER_FRAME = 24

# IN stands for the recording, and OUT for a file to write.
STREAMING = {
    "summary": "summary IN",
    "why": "why IN",
    "diff": "diff IN IN",
    "merge --summary-only": "merge --summary-only IN -o OUT",
    "merge": "merge IN -o OUT",
    "report": "report IN -o OUT",
    "check": "check IN",
    "convert --to perfetto": "convert IN --to perfetto -o /dev/null",
    "convert --to sqlite": "convert IN --to sqlite -o OUT",
    "sql": "sql IN 'select stage, count(*) from spans group by 1'",
}
HOLDING = {"whatif --speedup": "whatif IN --speedup decode=2"}


def cost(bench: Bench, words: str, spans: int) -> Sample:
    output = bench.scratch / "output"
    places = {"IN": synthetic_file(bench, "items", spans), "OUT": output}
    arguments = [places.get(word, word) for word in shlex.split(words)]
    with Process([bench.flowprof, *arguments]) as process:
        outcome = process.wait(timeout_s=900)
    output.unlink(missing_ok=True)
    return {"s": outcome.cpu_ns / 1e9, "mib": outcome.peak_mib["VmHWM"]}


def shown(figure: Figure, unit: str) -> str:
    return "unknown" if figure.why_unknown else table.quantity(figure.median, unit)


def worst_growth(costs: list[list[Samples]], field: str) -> Figure:
    growths = [sizes[-1][field] / sizes[-2][field] for sizes in costs]
    return max(growths, key=lambda growth: float("inf") if growth.why_unknown else growth.median)


def measure_growth(bench: Bench) -> list[Row]:
    costs = {name: interleave(min(bench.rounds, MOST_ROUNDS),
                              *(partial(cost, bench, words, factor * USUAL) for factor in FACTORS))
             for name, words in {**STREAMING, **HOLDING}.items()}
    headings = ("Command", *(f"{what}, {factor}x" for what in ("Time", "Memory")
                             for factor in FACTORS))
    print(table.lay_out(headings, [
        (f"`{name}`", *(shown(size[field], unit) for field, unit in (("s", "s"), ("mib", "MiB"))
                        for size in sizes)) for name, sizes in costs.items()]), end="\n\n")
    return [
        Row("Worst growth in time, 100x / 10x", worst_growth(list(costs.values()), "s"), "x",
            at_most=12.5),
        Row("The same in memory, but for `whatif`",
            worst_growth([costs[name] for name in STREAMING], "mib"), "x", at_most=1.5),
    ]


def summarize(bench: Bench, spans: int, *flags: str) -> Sample:
    outcome = run([bench.flowprof, "summary", "--json", synthetic_file(bench, "items", spans),
                   *flags])
    found = json.loads(outcome.output)
    if "--from" not in flags:
        require_spans(found, spans)
    elif not found["spans"]:
        raise Unknown("the window held no span")
    return {"wall": outcome.wall_ns, "cpu": outcome.cpu_ns}


def merge_folder(bench: Bench, folder: Path, jobs: int) -> Sample:
    output = bench.scratch / "many.flowprof"
    outcome = run([bench.flowprof, "merge", "--summary-only", folder, "-o", output, "-j", jobs])
    require_items(json.loads(run([bench.flowprof, "summary", "--json", output]).output),
                  FILES * 10 * USUAL // STAGES)
    return {"wall": outcome.wall_ns}


def measure_cores(bench: Bench) -> list[Row]:
    folder = bench.scratch / "many"
    folder.mkdir()
    for index in range(FILES):
        (folder / f"{index}.flowprof").symlink_to(synthetic_file(bench, "items", 10 * USUAL))
    window = "--from", "5s", "--to-time", "6s"
    alone, paired, serial, ahead, of_short, of_long = interleave(
        bench.rounds, *(partial(merge_folder, bench, folder, jobs) for jobs in (1, 2)),
        *(partial(summarize, bench, 100 * USUAL, jobs) for jobs in ("-j1", "-j2")),
        *(partial(summarize, bench, factor * USUAL, *window) for factor in (10, 100)))
    return [
        Row("Many files: one core / two", alone["wall"] / paired["wall"], "x", at_least=1.7),
        Row("`summary` of one file: one core / two", serial["wall"] / ahead["wall"], "x"),
        Row("A window of 1 s: in 100x / in 10x", of_long["cpu"] / of_short["cpu"], "x",
            at_most=1.5),
    ]


def summarize_a_billion(bench: Bench) -> Sample:
    frames = BILLION // LEAST_EVENTS_PER_FRAME
    with Process(["bash", "-c", 'exec "$0" summary --json - < <("$1" items "$2")', bench.flowprof,
                  bench.program("synthesize"), frames]) as process:
        outcome = process.wait(timeout_s=1800)
    found = json.loads(outcome.output)
    require_items(found, frames)
    if found["events"] < BILLION:
        raise Unknown(f"the recording had only {found['events']:,} events")
    return {"mib": outcome.peak_mib["VmHWM"]}


def measure_billion(bench: Bench) -> list[Row]:
    samples, = interleave(1, partial(summarize_a_billion, bench))
    return [Row("`summary`, memory: 1 billion events", samples["mib"], "MiB", at_most=64)]
