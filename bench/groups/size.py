"""The bytes that a span takes in a real recording of stages with jitter."""

from functools import partial

from harness.figures import Row, Sample, interleave
from harness.flowprof import Bench, require_items, require_spans

FRAMES = 8_000
STAGES = 8


def record_stages(bench: Bench, mode: str) -> Sample:
    recording = bench.record([bench.program("stages"), mode, FRAMES])
    require_spans(recording.summary, FRAMES * STAGES)
    require_items(recording.summary, FRAMES if mode == "items" else 0)
    return {"bytes": recording.size / recording.summary["spans"]}


def measure(bench: Bench) -> list[Row]:
    plain, with_items = interleave(1, partial(record_stages, bench, "spans"),
                                   partial(record_stages, bench, "items"))
    return [
        Row("File size per span: spans alone", plain["bytes"], "bytes", at_most=4),
        Row("File size per span: with items and links", with_items["bytes"], "bytes"),
    ]
