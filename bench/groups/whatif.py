"""Records a pipeline, predicts a change, really makes it, and compares."""

import json
import statistics
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from groups.analysis import SHORT, STAGES, synthetic_file
from groups.scenarios import SCENARIOS, Scenario, cpus
from harness import table
from harness.figures import Figure, Row, Sample, Unknown, interleave
from harness.flowprof import Bench, require_items
from harness.process import run

MOST_ROUNDS = 5
FIGURES = ("fps", "latency_p50_ns", "latency_p99_ns")
HEADINGS = ("Scenario", "Rate", "Median latency", "Its spread", "p99", "Its spread", "Caveat")


@dataclass(frozen=True)
class Trial:
    """Shares, by figure, on the path that is furthest off."""

    scenario: Scenario
    errors: dict[str, float]  # of the median prediction against the median re-run
    spreads: dict[str, float]  # of the re-runs, from the least to the most
    has_caveat: bool  # in most rounds


def record(bench: Bench, scenario: Scenario, value: str, cores: int, path: Path) -> Any:
    first, *rest = scenario.command.replace("{}", value).split()
    program = ["gst-launch-1.0", "-q"] if first == "gst" else [str(bench.program("chain")), first]
    pinning = ["taskset", "-c", cpus(cores)] if cores else []
    run([bench.flowprof, "record", "-q", "-o", path, "--", *pinning, *program, *rest])
    return json.loads(run([bench.flowprof, "summary", "--json", path]).output)


def encoding_ns(summary: Any) -> int:
    return sum(stage["self_ns"] for stage in summary["stages"] if stage["name"] == "encode")


def predict_and_rerun(bench: Bench, scenario: Scenario) -> tuple[Any, Any]:
    recording = bench.scratch / "before.flowprof"
    before = record(bench, scenario, scenario.before, scenario.cores, recording)
    after = record(bench, scenario, scenario.after, scenario.cores_after,
                   bench.scratch / "after.flowprof")
    flags = scenario.flags.format(encoding_ns(before) / (encoding_ns(after) or 1)).split()
    return json.loads(run([bench.flowprof, "whatif", "--json", recording, *flags]).output), after


def values_of(results: list[Any], like: Any, figure: str) -> list[float]:
    values = [path[figure] for result in results for path in result["paths"]
              if (path["source"], path["sink"]) == (like["source"], like["sink"])]
    if len(values) < len(results) or None in values:
        raise Unknown(f"a run has no {figure} from {like['source']} to {like['sink']}")
    return values


def try_out(bench: Bench, scenario: Scenario) -> Trial:
    rounds = [predict_and_rerun(bench, scenario) for _ in range(min(bench.rounds, MOST_ROUNDS))]
    predictions = [forecast["predicted"] for forecast, _ in rounds]
    reruns = [rerun for _, rerun in rounds]
    errors, spreads = {}, {}
    for figure in FIGURES:
        by_path = []
        for path in reruns[0]["paths"]:
            real = values_of(reruns, path, figure)
            truth = statistics.median(real)
            by_path.append((statistics.median(values_of(predictions, path, figure)) / truth - 1,
                            (max(real) - min(real)) / truth))
        errors[figure], spreads[figure] = max(by_path, key=lambda pair: abs(pair[0]))
    warned = sum(bool(forecast["caveats"]) for forecast, _ in rounds)
    return Trial(scenario, errors, spreads, warned * 2 > len(rounds))


def cells(trial: Trial) -> tuple[str, ...]:
    fps, p50, p99 = (f"{trial.errors[figure]:+.1%}" for figure in FIGURES)
    p50_spread, p99_spread = (f"{trial.spreads[figure]:.0%}" for figure in FIGURES[1:])
    return (trial.scenario.name, fps, p50, p50_spread, p99, p99_spread,
            "yes" if trial.has_caveat else "")


def percent_errors(trials: list[Trial], figure: str) -> Figure:
    errors = tuple(abs(trial.errors[figure]) * 100 for trial in trials)
    return Figure(errors, None if errors else "every scenario had a caveat")


def worst(trials: list[Trial], figure: str) -> Figure:
    errors = percent_errors(trials, figure)
    return errors if errors.why_unknown else Figure((max(errors.values),))


def measure_accuracy(bench: Bench) -> list[Row]:
    try:
        trials = [try_out(bench, scenario) for scenario in SCENARIOS]
    except Unknown as reason:
        return [Row("`whatif`, errors", Figure(why_unknown=str(reason)), "%", at_most=3)]
    print("Errors of `whatif` against real re-runs:", end="\n\n")
    print(table.lay_out(HEADINGS, [cells(trial) for trial in trials]), end="\n\n")
    saturated = [trial for trial in trials if trial.scenario.saturates]
    others = [trial for trial in trials if not trial.scenario.saturates]
    confident = [trial for trial in trials if not trial.has_caveat]
    return [
        Row("`whatif`, worst error in rate", worst(others, "fps"), "%", at_most=3),
        Row("`whatif`, the same on a saturated CPU", worst(saturated, "fps"), "%", at_most=5),
        Row("`whatif`, error in median latency", percent_errors(trials, "latency_p50_ns"), "%",
            at_most=5),
        Row("`whatif`, the worst with no caveat", worst(confident, "latency_p50_ns"), "%",
            at_most=10),
    ]


def predict_once(bench: Bench) -> Sample:
    outcome = run([bench.flowprof, "whatif", "--json", synthetic_file(bench, "items", SHORT),
                   "--speedup", "decode=2"])
    require_items(json.loads(outcome.output)["predicted"], SHORT // STAGES)
    return {"seconds": outcome.cpu_ns / 1e9, "mib": outcome.peak_mib["VmHWM"]}


def measure_speed(bench: Bench) -> list[Row]:
    samples, = interleave(bench.rounds, partial(predict_once, bench))
    return [Row("`whatif`, time: 1 M spans", samples["seconds"], "s", at_most=1),
            Row("`whatif`, memory: 1 M spans", samples["mib"], "MiB")]
