"""Made-up recordings of chains of threads. Times are in milliseconds.

They follow from the recurrence for a line with blocking, which shares nothing with the simulation.
"""

import itertools

from harness import MS
from tracefile import KINDS, Trace

BLOCKS, DROPS_OLDEST = 0, 1


def chain(lengths, items=100, capacity=2, period=None, declared=True, cpu=False, **features):
    """`lengths` maps each stage to its time for an item, or to a function of the item's number.
    The first is the source; the last ends each item as its span begins."""
    trace, names = Trace(), list(lengths)
    trace.metadata = {f"flowprof.{key}": str(value) for key, value in features.items()}
    threads = [trace.thread(name) for name in names]
    free, used, starts = [0] * len(names), [0] * len(names), [[] for _ in names]
    for number, (index, name) in itertools.product(range(items), enumerate(names)):
        thread, item, stream = threads[index], number + 1, f"to_{name}"
        length = lengths[name](number) if callable(lengths[name]) else lengths[name]
        ready = number * (period or 0) if index == 0 else free[index - 1]
        start = max(free[index], ready)
        starts[index].append(start)
        if start > free[index]:
            thread.wait(free[index], start, *(("empty", stream) if index else ("clock",)))
        if index:
            trace.bounds[stream] = BLOCKS, capacity * declared
            thread.receive(start, stream, item)
        end = start + length
        if cpu:
            thread.emit(start, "cpu", value=round(used[index] * MS))
        thread.begin(start, name, item if index else 0)
        if index + 1 == len(names):
            thread.done(end, name, item)
        thread.end(end)
        used[index] += length
        if cpu:
            thread.emit(end, "cpu", value=round(used[index] * MS))
        if index == 0:
            thread.born(end, name, item, due=period and ready + length)
        free[index] = end
        if index + 1 < len(names):
            room = starts[index + 1][number - capacity] if number >= capacity else 0
            free[index] = max(end, room)
            thread.send(end, f"to_{names[index + 1]}", item)
            thread.wait(end, free[index], "full", f"to_{names[index + 1]}")
    return trace


def without(trace, *kinds):
    trace.events = [event for event in trace.events if KINDS[event.kind] not in kinds]
    return trace


def unmarked(trace):
    return without(trace, "wait", "resume")


def undated(trace):
    trace.events = [event._replace(value=0, detail=0) if KINDS[event.kind] == "born" else event
                    for event in trace.events]
    return trace


def leaky(length, period=10, items=100, declared=True):
    """A camera, a queue of one that drops its oldest, and a detector that is also the sink."""
    trace = Trace()
    trace.bounds["q"] = (DROPS_OLDEST, 1) if declared else (BLOCKS, 0)
    camera, detector = trace.thread("camera"), trace.thread("detect")
    free = 0
    for number in range(items):
        born, item = 1 + number * period, number + 1
        camera.wait(max(0, born - period), born, "clock").born(born, "cam", item, due=born)
        camera.send(born, "q", item)
        if free >= born + period and number + 1 < items:
            camera.drop(born + period, "q", item, "overflow")
            continue
        start = max(free, born)
        free = start + length
        detector.receive(start, "q", item).span(start, free, "detect", item).done(free, "out", item)
    return trace
