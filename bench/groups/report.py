"""What `report` costs on a long trace, and how large and slow to open its page is."""

import re
import shutil
from functools import partial
from pathlib import Path

from groups.analysis import STAGES, synthetic_file
from harness.figures import Row, Sample, Unknown, interleave
from harness.flowprof import Bench
from harness.process import run

SHORT, LONG = 1_000_000, 10_000_000  # spans
MOST_ROUNDS = 3
OPENER = Path(__file__).with_name("open_page.js")


def page_of(bench: Bench, spans: int) -> Path:
    return bench.scratch / f"report-{spans}.html"


def write_page(bench: Bench, spans: int) -> Sample:
    page = page_of(bench, spans)
    outcome = run([bench.flowprof, "report", synthetic_file(bench, "items", spans), "-o", page])
    if not re.search(f">{spans // STAGES:,}<", page.read_text()):
        raise Unknown("the page does not count every item")
    return {"seconds": outcome.cpu_ns / 1e9, "mib": outcome.peak_mib["VmHWM"],
            "mb": page.stat().st_size / 1e6}


def open_page(bench: Bench) -> Sample:
    chromium = shutil.which("chromium")
    if not chromium:
        raise Unknown("chromium is not on PATH")
    return {"seconds": run(["node", OPENER, chromium, page_of(bench, LONG)]).fact("ms") / 1e3}


def measure(bench: Bench) -> list[Row]:
    short, long, opened = interleave(min(bench.rounds, MOST_ROUNDS),
                                     partial(write_page, bench, SHORT),
                                     partial(write_page, bench, LONG), partial(open_page, bench))
    return [
        Row("`report`, time: 10 M spans", long["seconds"], "s"),
        Row("`report`, memory: 10 M spans", long["mib"], "MiB"),
        Row("`report`, memory: 10 M / 1 M spans", long["mib"] / short["mib"], "x", at_most=1.25),
        Row("`report`, page size: 10 M spans", long["mb"], "MB", at_most=10),
        Row("`report`, page opens in Chromium", opened["seconds"], "s", at_most=2),
    ]
