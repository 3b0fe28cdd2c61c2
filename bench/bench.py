"""Measure flowprof against its speed targets, and print a Markdown table of the results.

docs/performance.md gives the method.
"""

import argparse
import signal
import sys
import tempfile
from pathlib import Path

from groups import (analysis, chakra, gstreamer, info, live, merge, meters, pytorch, ranks, rate,
                    report, scale, size, spans, trace_event, whatif)
from harness import machine, table
from harness.figures import Row
from harness.flowprof import Bench

GROUPS = {
    "spans": spans.measure,
    "meters": meters.measure,
    "rate": rate.measure,
    "size": size.measure,
    "gstreamer": gstreamer.measure,
    "live": live.measure,
    "summary": analysis.measure_summary,
    "why": analysis.measure_why,
    "report": report.measure,
    "info": info.measure,
    "merge": merge.measure,
    "growth": scale.measure_growth,
    "cores": scale.measure_cores,
    "ranks": ranks.measure,
    "billion": scale.measure_billion,
    "whatif": whatif.measure_speed,
    "predictions": whatif.measure_accuracy,
    "json": trace_event.measure,
    "chakra": chakra.measure,
    "pytorch": pytorch.measure,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder made with -DFLOWPROF_BENCH=ON")
    parser.add_argument("groups", nargs="*", metavar="group",
                        help=f"any of {', '.join(GROUPS)}; all by default")
    parser.add_argument("--repeats", type=int, default=9, metavar="N",
                        help="rounds of each timing; %(default)s by default")
    parser.add_argument("--check", action="store_true",
                        help="exit with 1 if any target is missed or unknown")
    arguments = parser.parse_intermixed_args()
    for name in arguments.groups:
        if name not in GROUPS:
            parser.error(f"no group `{name}`; there are {', '.join(GROUPS)}")
    if arguments.repeats < 1:
        parser.error("--repeats needs at least 1")
    if not (arguments.build / "bin" / "bench-spans_flowprof").exists():
        parser.error(f"{arguments.build} has no benchmarks; build it with -DFLOWPROF_BENCH=ON")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    build = arguments.build.resolve()
    rows: list[Row] = []
    with tempfile.TemporaryDirectory(dir=build / "bench", prefix="scratch-") as scratch:
        bench = Bench(build, Path(scratch), arguments.repeats)
        for name, measure in GROUPS.items():
            if name in arguments.groups or not arguments.groups:
                print(f"measuring {name}", file=sys.stderr)
                rows += measure(bench)
    print(machine.describe(build), f"Rounds: {arguments.repeats}.", end="\n\n")
    print(table.render(rows))
    all_met = not any(row.verdict in ("missed", "unknown") for row in rows)
    return 1 if arguments.check and not all_met else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
