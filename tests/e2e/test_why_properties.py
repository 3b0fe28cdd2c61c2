"""`flowprof why` on random pipelines, simulated with one slow stage planted in each."""

import collections
import heapq
import itertools
import random
import unittest

from harness import MS, Case, program
from tracefile import Trace


class Simulation:
    """Threads are generators that yield a time to sleep, or a condition to wait for."""

    def __init__(self, seed, items):
        self.random, self.items = random.Random(seed), items
        self.trace, self.now, self.ids = Trace(), 0, itertools.count(1)
        self.threads, self.queues, self.costs = [], {}, {}
        self.latencies = collections.defaultdict(list)
        self.work = collections.Counter()  # by (source, sink, stage), along each item's way

    def run(self):
        order = itertools.count()
        timers, waiting = [(0, next(order), thread) for thread in self.threads], []
        while timers:
            self.now, _, thread = heapq.heappop(timers)
            wish = next(thread, None)
            if callable(wish):
                waiting.append((wish, thread))
            elif wish is not None:
                heapq.heappush(timers, (self.now + wish, next(order), thread))
            for ready in [entry for entry in waiting if entry[0]()]:
                waiting.remove(ready)
                wake_up = self.random.randrange(1, 50) / 1000
                heapq.heappush(timers, (self.now + wake_up, next(order), ready[1]))
        assert not waiting

    def new_queue(self):
        name = f"queue{len(self.queues)}"
        self.queues[name] = (collections.deque(), self.random.randint(1, 4))
        return name

    def push(self, track, name, item):
        queue, capacity = self.queues[name]
        track.send(self.now, name, item["id"])
        if len(queue) == capacity:
            start = self.now
            track.emit(start, "wait", name, detail=2)
            yield lambda: len(queue) < capacity
            track.emit(self.now, "resume")
        queue.append(item)

    def pop(self, track, name):
        queue, _ = self.queues[name]
        if not queue:
            track.emit(self.now, "wait", name, detail=3, subject_kind=2)
            yield lambda: bool(queue)
            track.emit(self.now, "resume")
        track.receive(self.now, name, queue[0]["id"])
        return queue.popleft()

    def derive(self, track, parents):
        child = {"id": next(self.ids), "origins": [o for p in parents for o in p["origins"]]}
        track.derive(self.now, child["id"], *(parent["id"] for parent in parents))
        return child

    def process(self, track, stage, item):
        length = round(self.costs[stage] * self.random.uniform(0.7, 1.3), 3)
        track.begin(self.now, stage, item["id"])
        yield length
        track.end(self.now)
        item["origins"] = [(*birth, {**work, stage: length}) for *birth, work in item["origins"]]

    def source(self, name, output):
        track = self.trace.thread(name)
        for _ in range(self.items):
            item = {"id": next(self.ids), "origins": [(name, self.now, {})]}
            track.born(self.now, name, item["id"])
            yield from self.push(track, output, item)
            yield 0.1

    def arrive(self, track, sink, item):
        track.done(self.now, sink, item["id"])
        for source, born, work in item["origins"]:
            self.latencies[source, sink].append(round(self.now * MS) - round(born * MS))
            self.work.update({(source, sink, stage): ms for stage, ms in work.items()})

    def worker(self, name, inputs, stages, outputs):
        track = self.trace.thread(name)
        for _ in range(self.items):
            taken = []
            for queue in inputs:
                taken.append((yield from self.pop(track, queue)))
            item = self.derive(track, taken) if len(taken) > 1 else taken[0]
            track.release(self.now, *(parent["id"] for parent in taken if parent is not item))
            for stage in stages:
                yield from self.process(track, stage, item)
            for queue in outputs:
                yield from self.push(track, queue, self.derive(track, [item]))
            if outputs:
                track.release(self.now, item["id"])
            else:
                self.arrive(track, f"sink of {name}", item)

    def add_worker(self, inputs, output_count):
        stages = [f"stage{len(self.costs) + n}" for n in range(self.random.randint(1, 3))]
        self.costs.update({stage: self.random.uniform(0.1, 1) for stage in stages})
        outputs = [self.new_queue() for _ in range(output_count)]
        self.threads.append(self.worker(f"worker{len(self.threads)}", inputs, stages, outputs))
        return outputs, stages

    def add_chain(self, queue):
        stages = []
        for _ in range(self.random.randint(0, 2)):
            (queue,), more = self.add_worker([queue], 1)
            stages += more
        return queue, stages

    def build(self):
        """Sources that join, a trunk, and branches. Returns the slow stage and its sinks."""
        inputs = []
        for n in range(self.random.randint(1, 3)):
            queue = self.new_queue()
            self.threads.append(self.source(f"source{n}", queue))
            inputs.append(self.add_chain(queue)[0])
        branches, trunk = self.add_worker(inputs, self.random.randint(1, 3))
        sinks_after = collections.defaultdict(list)
        for branch in branches:
            queue, stages = self.add_chain(branch)
            sink = f"sink of worker{len(self.threads)}"
            for stage in trunk + stages + self.add_worker([queue], 0)[1]:
                sinks_after[stage].append(sink)
        slow = self.random.choice(sorted(sinks_after))
        self.costs[slow] = 30
        return slow, sinks_after[slow]


class Properties(Case):
    def check(self, seed, items):
        simulation = Simulation(seed, items)
        slow, sinks = simulation.build()
        simulation.run()
        simulation.trace.save(self.trace, per_chunk=1000)
        why = self.json_of("why", "--slowest", "100000")
        self.assertEqual(self.summary()["bottleneck"], slow)
        self.assertEqual(len(why["paths"]), len(simulation.latencies))
        for path in why["paths"]:
            self.check_path(simulation, path)
            if path["sink"] in sinks:
                self.assertEqual(path["causes"][0]["stage"], slow)
        latencies = collections.defaultdict(list)
        for item in why["items"]:
            latencies[item["source"], item["sink"]].append(
                sum(part["duration_ns"] for part in item["parts"]))
        self.assertEqual(latencies, {path: sorted(truth, reverse=True)
                                     for path, truth in simulation.latencies.items()})

    def check_path(self, simulation, path):
        key, causes = (path["source"], path["sink"]), path["causes"]
        self.assertEqual(sum(c["total_ns"] for c in causes), sum(simulation.latencies[key]))
        self.assertEqual(sum(c["mean_ns"] for c in causes), path["latency_mean_ns"])
        self.assertNotIn("unknown", [cause["kind"] for cause in causes])
        work = {c["stage"]: c["total_ns"] for c in causes if c["kind"] == "work"}
        truth = {stage: ms * MS for (*where, stage), ms in simulation.work.items()
                 if tuple(where) == key}
        self.assertEqual(work.keys(), truth.keys())
        for stage, ns in truth.items():
            self.assertAlmostEqual(work[stage], ns, delta=path["items"])

    def test_the_parts_sum_to_the_latency_and_the_planted_cause_ranks_first(self):
        for seed in range(40):
            with self.subTest(seed=seed):
                self.check(seed, 60)

    def test_also_in_a_trace_long_enough_for_the_past_to_be_forgotten(self):
        self.check(3, 3000)

    def test_and_in_a_real_program(self):
        self.record(program("example-pipeline"))
        why = self.json_of("why")
        first, second = why["paths"][0]["causes"][:2]
        self.assertEqual((first["stage"], first["kind"], first["streams"][0]["name"]),
                         ("detect", "queue", "captured"))
        self.assertEqual((second["stage"], second["kind"]), ("detect", "work"))
        for stage in why["cpu"]:  # they only sleep; some kernels keep no figures
            self.assertLess(stage["running_share"], 0.5)


if __name__ == "__main__":
    unittest.main()
