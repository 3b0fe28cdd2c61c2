"""What tracing adds to a GStreamer push, beside empty hooks and GStreamer's latency tracer."""

from dataclasses import dataclass
from functools import partial
from typing import Callable

from harness.figures import Row, Sample, Unknown, interleave
from harness.flowprof import Bench, require, require_items
from harness.process import Command, Outcome, run

BUFFERS = 12_000
BUFFERS_FOR_LATENCY = 800
ROUNDS_FACTOR = 3  # a small difference of large times needs many short runs, close together
IDENTITIES = 10


@dataclass(frozen=True)
class Pipeline:
    name: str
    queues_after: tuple[int, ...]  # which of the identity elements

    @property
    def pushes_per_buffer(self) -> int:
        return IDENTITIES + len(self.queues_after) + 1

    def describe(self, buffers: int) -> str:
        middle = ("identity ! queue" if number in self.queues_after else "identity"
                  for number in range(1, IDENTITIES + 1))
        return " ! ".join([f"fakesrc num-buffers={buffers}", *middle, "fakesink"])


PIPELINES = (Pipeline("chain", ()), Pipeline("queues", (3, 6, 9)))

Tracer = Callable[[Bench, Command, int], Outcome]


def settings(bench: Bench, tracer: str, **others: str) -> dict[str, str]:
    """A registry for each, since plugin paths that come and go would have it rebuilt each time."""
    return {"GST_REGISTRY": str(bench.scratch / f"registry-{tracer}"), **others}


def untraced(bench: Bench, command: Command, _buffers: int) -> Outcome:
    return run(command, settings(bench, "stock"))


def empty_hooks(bench: Bench, command: Command, _buffers: int) -> Outcome:
    outcome = run(command, settings(bench, "empty", GST_TRACERS="emptyhooks",
                                    GST_PLUGIN_PATH=str(bench.build / "bench" / "plugins")))
    outcome.fact("empty_hooks")
    return outcome


def flowprof(bench: Bench, command: Command, buffers: int) -> Outcome:
    recording = bench.record(command, settings(bench, "flowprof"))
    require("lost events", recording.summary["lost_events"], 0)
    require_items(recording.summary, buffers)
    return recording.outcome


def latency(bench: Bench, command: Command, buffers: int) -> Outcome:
    log = bench.scratch / "latency.log"
    outcome = run(command, settings(bench, "stock", GST_TRACERS="latency(flags=pipeline+element)",
                                    GST_DEBUG="GST_TRACER:7", GST_DEBUG_NO_COLOR="1",
                                    GST_DEBUG_FILE=str(log)))
    samples = log.read_bytes().count(b"element-latency, element-id=(string)")
    log.unlink()
    if samples < buffers:
        raise Unknown(f"the latency tracer logged {samples:,} samples of {buffers:,} buffers")
    return outcome


def per_push(bench: Bench, pipeline: Pipeline, tracer: Tracer, buffers: int) -> Sample:
    """Less a run of one buffer, so that no tracer is charged for starting up."""
    if not bench.program("pushes").exists():
        raise Unknown("the build found no GStreamer (libgstreamer1.0-dev)")
    one, many = (tracer(bench, [bench.program("pushes"), pipeline.describe(count)], count)
                 for count in (1, buffers + 1))
    pushes = buffers * pipeline.pushes_per_buffer
    return {"thread_ns": (many.fact("thread_ns") - one.fact("thread_ns")) / pushes,
            "all_ns": (many.cpu_ns - one.cpu_ns) / pushes}


def measure_pipeline(bench: Bench, pipeline: Pipeline) -> list[Row]:
    cost = partial(per_push, bench, pipeline)
    # The first runs build the registries, which would count as starting up.
    interleave(1, *(partial(cost, tracer, 1) for tracer in (untraced, empty_hooks, flowprof)))
    bare, empty, ours, stock = interleave(
        bench.rounds * ROUNDS_FACTOR,
        partial(cost, untraced, BUFFERS), partial(cost, empty_hooks, BUFFERS),
        partial(cost, flowprof, BUFFERS), partial(cost, latency, BUFFERS_FOR_LATENCY))
    we_add, stock_adds = ours["all_ns"] - bare["all_ns"], stock["all_ns"] - bare["all_ns"]
    push = f"Push, {pipeline.name}"
    return [
        Row(f"{push}: untraced", bare["all_ns"], "ns"),
        Row(f"{push}: CPU added by empty hooks", empty["all_ns"] - bare["all_ns"], "ns"),
        Row(f"{push}: CPU added by flowprof", we_add, "ns"),
        Row(f"{push}: CPU added by `latency`", stock_adds, "ns"),
        Row(f"{push}: `latency` / flowprof", stock_adds / we_add, "x", at_least=20),
        Row(f"{push}: streaming threads, above empty hooks",
            ours["thread_ns"] - empty["thread_ns"], "ns", at_most=250),
    ]


def measure(bench: Bench) -> list[Row]:
    return [row for pipeline in PIPELINES for row in measure_pipeline(bench, pipeline)]
