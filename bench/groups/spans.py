"""What an empty span costs, beside the CPU's counter, Tracy and LTTng-UST."""

from functools import partial
from typing import Callable

from harness import lttng, tracy
from harness.figures import Row, Sample, interleave
from harness.flowprof import Bench, require, require_spans
from harness.process import run

SPANS = 4_000_000
SPANS_FOR_LTTNG = 2_000_000
SPANS_WHILE_OFF = 100_000_000

Cost = Callable[[Bench, int], Sample]


def counter_cost(bench: Bench, spans: int) -> Sample:
    return {"thread_ns": run([bench.program("spans_counter"), spans]).fact("thread_ns")}


def off_cost(bench: Bench, spans: int) -> Sample:
    outcome = run([bench.program("spans_flowprof"), spans])
    require("recordings", outcome.fact("recording"), 0)
    return {"thread_ns": outcome.fact("thread_ns")}


def flowprof_cost(bench: Bench, spans: int) -> Sample:
    recording = bench.record([bench.program("spans_flowprof"), spans])
    require_spans(recording.summary, spans)
    return {"thread_ns": recording.outcome.fact("thread_ns"), "all_ns": recording.outcome.cpu_ns}


def per_span(bench: Bench, cost: Cost, spans: int) -> Sample:
    """Less a run of one span, so that no recorder is charged for starting up."""
    one, many = cost(bench, 1), cost(bench, spans + 1)
    return {field: (many[field] - one[field]) / spans for field in many}


def measure(bench: Bench) -> list[Row]:
    off, counter, ours, by_tracy, by_lttng = interleave(
        bench.rounds,
        partial(per_span, bench, off_cost, SPANS_WHILE_OFF),
        partial(per_span, bench, counter_cost, SPANS),
        partial(per_span, bench, flowprof_cost, SPANS),
        partial(per_span, bench, tracy.cost, SPANS),
        partial(per_span, bench, lttng.cost, SPANS_FOR_LTTNG))
    thread = ours["thread_ns"]
    return [
        Row("Span on its thread: flowprof", thread, "ns"),
        Row("Span on its thread: two counter reads", counter["thread_ns"], "ns"),
        Row("Span on its thread: Tracy", by_tracy["thread_ns"], "ns"),
        Row("Span on its thread: LTTng", by_lttng["thread_ns"], "ns"),
        Row("Span on its thread: flowprof / counter reads", thread / counter["thread_ns"], "x",
            at_most=1.3),
        Row("Span on its thread: Tracy / counter reads",
            by_tracy["thread_ns"] / counter["thread_ns"], "x"),
        Row("Span on its thread: Tracy / flowprof", by_tracy["thread_ns"] / thread, "x",
            at_least=1.8),
        Row("Span on its thread: LTTng / flowprof", by_lttng["thread_ns"] / thread, "x",
            at_least=8),
        Row("Span, all CPU: flowprof", ours["all_ns"], "ns"),
        Row("Span, all CPU: LTTng", by_lttng["all_ns"], "ns"),
        Row("Span, all CPU: LTTng / flowprof", by_lttng["all_ns"] / ours["all_ns"], "x",
            at_least=5),
        Row("Span while nothing records", off["thread_ns"], "ns", at_most=2),
    ]
