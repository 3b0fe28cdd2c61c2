"""Made-up runs that take several large chunks."""

import functools
import random

import tracefile

PER_CHUNK = 5000


@functools.cache
def chunks_of(items, seed=0):
    """An item each 10 ms, which takes 1 to 3 ms."""
    trace, dice = tracefile.Trace(), random.Random(seed)
    thread = trace.thread("main")
    for item in range(1, items + 1):
        start, end = 10 * item, 10 * item + 1 + 2 * dice.random()
        thread.born(start, "cam", item).span(start, end, "detect", item).done(end, "out", item)
    return tuple(trace.chunks(per_chunk=PER_CHUNK))


def save(path, chunks):
    path.write_bytes(tracefile.file_header() + b"".join(chunks))


def ruined(chunks, *indices):
    """With a byte of those chunks' payloads changed."""
    return [chunk[:60] + bytes([chunk[60] ^ 1]) + chunk[61:] if index in indices else chunk
            for index, chunk in enumerate(chunks)]
