"""Made-up traces that several suites export."""

import random
import struct

import harness
import tracefile
from tracefile import KEY

AWKWARD = 'a "b" \\N \\ &lt; <c>\n\x1b[1m é \u202e \udcff'


class Case(harness.Case):
    def export(self, trace, to, *flags, **settings):
        """Saves the trace unless it is None, and gives the bytes of its export."""
        if trace:
            trace.save(self.trace)
        self.output = self.folder / f"out.{to}"
        self.flowprof("convert", self.trace, "--to", to, "-o", self.output, *flags, **settings)
        return self.output.read_bytes()


def bits(real):
    return struct.unpack("<Q", struct.pack("<d", real))[0]


def attribute(thread, time, key, value):
    is_real = isinstance(value, float)
    return thread.emit(time, "attribute", key, value=bits(value) if is_real else value,
                       detail=int(is_real), subject_kind=KEY)


def counter(thread, time, key, value):
    return thread.emit(time, "counter", key, value=bits(value), subject_kind=KEY)


def fork_and_join():
    """A frame is split, worked on by two threads and mixed; a second one is dropped."""
    trace = tracefile.Trace()
    a, b, c, d = map(trace.thread, "abcd")
    a.span(0, 1, "camera").born(1, "camera", 1).begin(1, "tee", 1)
    a.derive(2, 2, 1).send(2, "left", 2).derive(2, 3, 1).send(2, "right", 3).release(2, 1).end(3)
    b.span(4, 6, "blur", 2).send(6, "mix.0", 2)
    c.begin(5, "detect", 3).wait(6, 8, "device").end(9).send(9, "mix.1", 3)
    d.begin(10, "mix", 3).receive(10, "mix.0", 2).derive(11, 4, 2, 3).release(11, 2, 3)
    d.begin(12, "screen", 4).done(13, "screen", 4).end(13).end(14)
    a.span(20, 21, "camera").born(21, "camera", 5).send(21, "left", 5)
    a.emit(22, "dropped", "left", 5, detail=1)
    counter(a, 2, "depth", 1.0)
    counter(a, 22, "depth", 0.5)
    return trace


def untimed_ends():
    trace = tracefile.Trace()
    a = trace.thread("a").emit(1, "untimed", "camera", value=1).born(1, "camera", 1)
    a.span(2, 3, "work", 1).emit(4, "untimed", "screen", 1).done(4, "screen", 1)
    return trace


def disorderly(seed, length=400):
    """Every kind of event in any order, with many at the same time."""
    rng, trace, time = random.Random(seed), tracefile.Trace(), 0
    threads = [trace.thread(name) for name in "abc"]
    kinds = (["begin", "end"] * 8 + ["worked", "wait", "resume", "waited", "born", "derived",
             "joined", "sent", "done", "dropped", "async_begin", "async_end"] * 2 +
             ["released", "parted", "gap_begin", "gap_end", "track_end", "break"])
    for kind in rng.choices(kinds, k=length):
        time += rng.choice([0, 0, 1, 2])
        value = rng.randrange(6) * (tracefile.MS if kind in ("worked", "waited") else 1)
        rng.choice(threads).emit(time, kind, rng.choice("wxyz"), rng.randrange(6), value,
                                 rng.choice([0, 0, 0, 1, 2]))
    return trace
