"""What a meter costs: a frame marked out with its share of marking the batch in, and a tick."""

from functools import partial

from harness.figures import Row, Sample, interleave
from harness.flowprof import Bench, require
from harness.process import run

FRAMES = 16_000_000


def cost(bench: Bench, sources: int, batch_size: int) -> Sample:
    outcome = run([bench.program("marks"), FRAMES, sources, batch_size])
    require("latency samples", outcome.fact("samples"), FRAMES)
    return {"frame_ns": outcome.fact("thread_ns") / FRAMES,
            "tick_ms": outcome.fact("tick_ns") / 1e6}


def measure(bench: Bench) -> list[Row]:
    few, many, most, alone = interleave(
        bench.rounds, partial(cost, bench, 32, 32), partial(cost, bench, 256, 32),
        partial(cost, bench, 4096, 32), partial(cost, bench, 1, 1))
    return [
        Row("Marking a frame: 32 sources, batches of 32", few["frame_ns"], "ns", at_most=10),
        Row("Marking a frame: 256 sources, batches of 32", many["frame_ns"], "ns", at_most=10),
        Row("Marking a frame: 4096 sources, batches of 32", most["frame_ns"], "ns"),
        Row("Marking a batch of 1 in and its frame out", alone["frame_ns"], "ns"),
        Row("Closing a window: 256 sources", many["tick_ms"], "ms"),
        Row("Closing a window: 4096 sources", most["tick_ms"], "ms"),
    ]
