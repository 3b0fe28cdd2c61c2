"""Made-up runs for the tests of `merge`."""

import json
import random

import harness
from tracefile import Trace


def pipeline(items, work, metadata=(), seed=None, scope=""):
    """A camera at 100 fps, a queue, and a stage that takes `work` ms; with a seed, up to twice
    that, and some items are dropped."""
    trace, jitter, free = Trace(), random.Random(seed), 0
    trace.metadata.update(metadata)
    camera, worker = trace.thread("camera"), trace.thread("worker")
    cam, queue, detect, sink = (f"{scope}:{name}" for name in ("cam", "q", "detect", "sink"))
    for item in range(1, items + 1):
        born = item * 10
        camera.born(born, cam, item, due=born)
        if seed is not None and jitter.random() < 0.1:
            camera.drop(born, cam, item, "overflow")
            continue
        camera.send(born, queue, item)
        start = max(born, free)
        free = start + work * (1 if seed is None else 1 + jitter.random())
        worker.receive(start, queue, item).span(start, free, detect, item).done(free, sink, item)
    return trace


class Case(harness.Case):
    def save(self, name, *args, **options):
        pipeline(*args, **options).save(self.folder / name)
        return name

    def merge(self, *argv, output="out.flowprof", **settings):
        self.done = self.flowprof("merge", *argv, "-o", output, **settings)
        return output

    def ask(self, command, *argv, **settings):
        return json.loads(self.flowprof(command, "--json", *argv, **settings).stdout)

    def refused(self, *argv):
        return self.flowprof(*argv, status=2).stderr
