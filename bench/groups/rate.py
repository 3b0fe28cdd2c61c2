"""Whether the collector keeps up with one very busy thread, and in how much memory."""

from functools import partial

from harness.figures import Figure, Row, Sample, interleave
from harness.flowprof import Bench, require

SPANS_PER_SECOND = 10_000_000
SHORT, LONG = 5_000_000, 50_000_000
ROUNDS = 3


def record_paced(bench: Bench, spans: int) -> Sample:
    recording = bench.record([bench.program("paced"), spans, SPANS_PER_SECOND])
    lost = recording.summary["lost_events"]
    require("events written or lost", recording.summary["events"] + lost, 2 * spans)
    return {"lost": lost,
            "millions_per_s": spans / recording.outcome.fact("wall_ns") * 1e3,
            "private_mib": recording.outcome.peak_mib["RssAnon"],
            "pool_mib": recording.outcome.peak_mib["RssShmem"]}


def worst(figure: Figure) -> Figure:
    return Figure((max(figure.values),)) if figure.values else figure


def measure(bench: Bench) -> list[Row]:
    short, long = interleave(min(bench.rounds, ROUNDS), partial(record_paced, bench, SHORT),
                             partial(record_paced, bench, LONG))
    return [
        # The pace is never ahead of its schedule, so it can only come close to it.
        Row("Paced at 10 M spans/s: rate reached", long["millions_per_s"], "M/s", at_least=9.9),
        Row("Paced at 10 M spans/s: most events lost in a round", worst(long["lost"]), "",
            at_most=0),
        Row("Paced at 10 M spans/s: shared memory in use", long["pool_mib"], "MiB"),
        Row("Collector's own memory: 50 M spans", long["private_mib"], "MiB"),
        Row("Collector's own memory: 50 M / 5 M spans", long["private_mib"] / short["private_mib"],
            "x", at_most=1.25),
    ]
