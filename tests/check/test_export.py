"""Traces of other origins, written as Chakra. Made-up times are in milliseconds."""

import ast
import collections
import json
import random
import unittest

import graphs
from harness import named
from jobfile import DEVICE, Job
from tracefile import KEY, Trace

GAP = "(between operators)"


class Case(graphs.Case):
    def export(self, trace):
        trace.save(self.trace)
        ranks = self.convert(self.trace)
        for nodes in ranks:
            self.assertRunsAsRecorded(nodes)
        return ranks

    def outline(self, nodes):
        """For each node its name and its start: its end, and the same of what its data needs."""
        keys = {node.id: (node.name.replace(" (continued)", "+"), node.start / 1000)
                for node in nodes}
        return {keys[node.id]: (node.end / 1000, *sorted(keys[other] for other in node.data))
                for node in nodes}


class Jobs(Case):
    def test_nesting_and_gaps_become_a_chain(self):
        job = Job()
        host = job.lane(0, "main")
        host.node(1, 10, "linear"), host.node(2, 4, "t"), host.node(4, 7, "mm")
        host.node(12, 13, "relu")
        (nodes,) = self.export(job)
        self.assertEqual(self.outline(nodes), {
            ("linear", 1): (2,), ("t", 2): (4, ("linear", 1)), ("mm", 4): (7, ("t", 2)),
            ("linear+", 7): (10, ("mm", 4)), (GAP, 10): (12, ("linear+", 7)),
            ("relu", 12): (13, (GAP, 10))})
        self.assertEqual([(node["flowprof.part"], node.ctrl) for node in nodes], [
            (None, []), (None, [1]), (None, [1]), ("rest", [1]), ("gap", []), (None, [])])

    def test_a_blocking_call_lasts_what_remains_after_its_kernel(self):
        job = Job()
        host, gpu = job.lane(0, "main"), job.lane(0, "stream", DEVICE)
        gpu.node(3, 20, "gemm", launch=host.node(1, 2, "launch", "runtime"))
        copy = gpu.node(21, 30, "copy", "memory", launch=host.node(2, 4, "async", "runtime"))
        host.node(4, 31, "sync", "runtime", awaits=copy)
        (nodes,) = self.export(job)
        self.assertEqual(self.outline(nodes), {
            ("launch", 1): (2,), ("async", 2): (4, ("launch", 1)),
            ("gemm", 3): (20, ("launch", 1)), ("copy", 21): (30, ("async", 2), ("gemm", 3)),
            ("sync", 30): (31, ("async", 2), ("copy", 21))})
        self.assertEqual({node.name: (node["is_cpu_op"], node["flowprof.role"]) for node in nodes
                          if node["stream"]}, {"gemm": (0, None), "copy": (0, "memory")})

    def test_a_call_that_awaits_what_it_launched(self):
        job = Job()
        host, gpu = job.lane(0, "main"), job.lane(0, "stream", DEVICE)
        gpu.node(2, 8, "copy", "memory", node_id=50, launch=host.node(1, 9, "memcpy", awaits=50))
        self.assertEqual(self.outline(*self.export(job)), {
            ("memcpy", 1): (1,), ("copy", 2): (8, ("memcpy", 1)),
            ("memcpy+", 8): (9, ("copy", 2), ("memcpy", 1))})

    def test_waiting_for_another_thread_is_no_gap(self):
        job = Job()
        main, autograd = job.lane(0, "main"), job.lane(0, "autograd")
        backward = autograd.node(6, 20, "backward", order=main.node(1, 5, "forward"))
        main.node(22, 23, "optimizer", order=backward)
        (nodes,) = self.export(job)
        self.assertEqual([(node.start, node.end) for node in nodes if node.name == GAP],
                         [(5000, 6000), (20000, 22000)])
        self.assertEqual(graphs.longest_path(nodes), 22000)

    def test_attributes_go_to_the_node_they_are_of(self):
        trace = Trace()
        trace.metadata["flowprof.execution"] = "recorded"
        a = trace.thread("a").begin(1, "outer").emit(1, "node", value=1)
        for time, kind, key in ((1, None, "first"), (2, "instant", "stray"), (3, None, "second"),
                                (4, "untimed", "unowned"), (5, None, "third")):
            if kind:
                a.emit(time, kind, "mark")
            a.emit(time, "attribute", key, value=time, subject_kind=KEY)
        a.end(6)
        ((node,),) = self.export(trace)
        self.assertEqual(list(node.attrs)[2:], ["first", "second", "third"])

    def test_rounding_does_not_add_up(self):
        job = Job()
        host = job.lane(0, "main")
        for i in range(1000):
            host.node(1 + i * 0.0017, 1 + i * 0.0017 + 0.0014, "op")
        (nodes,) = self.export(job)
        self.assertEqual(graphs.longest_path(nodes), 1700)
        self.assertEqual({node.duration for node in nodes if node.name == GAP}, {1})

    def test_exchanges_are_as_a_simulator_needs_them(self):
        job = Job(world_size=2, **{"group.beef": "0,1", "group.3": "0,1"})
        for rank in 0, 1:
            worker = job.lane(rank, "gloo")
            worker.node(1, 5, "gloo:all_gather", operation="all_gather", size=80, group="beef")
            worker.node(2, 3, "copy")
            worker.node(6, 7, "p2p", operation=["send", "receive"][rank], size=4, peer=1 - rank,
                        tag=7, group="3")
            worker.node(8, 9, "mystery", operation="all_reduce")
        for rank, nodes in enumerate(self.export(job)):
            self.assertEqual(json.loads(nodes[0].inputs[1][2:-2]), [
                {"pg_name": "4", "ranks": [0, 1]}, {"pg_name": "3", "ranks": [0, 1]}])
            gather, message = [node for node in nodes if node.type > graphs.COMP]
            self.assertEqual((nodes[0].type, gather.type, message.type, gather.duration),
                             (graphs.METADATA, graphs.COLL, graphs.SEND + rank, 4000))
            self.assertLessEqual({
                "is_cpu_op": (graphs.BOOL, 0), "comm_type": (graphs.INT64, graphs.ALL_GATHER),
                "comm_size": (graphs.INT64, 80), "pg_name": (graphs.STRING, "4")}.items(),
                gather.attrs.items())
            self.assertEqual([message.attrs[f"comm_{key}"] for key in ("src", "dst", "tag")],
                             [(graphs.INT32, 0), (graphs.INT32, 1), (graphs.INT32, 7)])
            self.assertEqual((nodes[-1].type, nodes[-1]["comm_size"]), (graphs.COMP, None))
        self.assertEqual(self.check(self.output, status=0), {"untold_exchange": 2})

    def test_the_device_figures_survive(self):
        job = Job()
        host, a, b = job.lane(0, "main"), job.lane(0, "a", DEVICE), job.lane(0, "b", DEVICE)
        call = host.node(1, 2, "launch", "runtime")
        a.node(2, 6, "gemm", launch=call), a.node(9, 10, "fill", "memory", launch=call)
        b.node(5, 8, "nccl", operation="all_reduce", size=8, launch=call)
        self.export(job)
        (rank,) = json.loads(self.flowprof("ranks", "--json", self.output).stdout)["ranks"]
        self.assertEqual([rank[f"{key}_ns"] / 1e6
                          for key in ("span", "busy", "compute", "comm", "overlap")],
                         [8, 7, 4, 3, 1])

    def test_a_job_without_devices_gains_none(self):
        job = Job()
        job.lane(0, "main").node(1, 5, "mm")
        job.lane(0, "gloo").node(4, 7, "gloo:all_reduce", operation="all_reduce", size=8)
        self.export(job)
        (rank,) = json.loads(self.flowprof("ranks", "--json", self.output).stdout)["ranks"]
        self.assertEqual([rank[f"{key}_ns"] / 1e6 for key in ("compute", "comm")], [4, 3])

    def test_a_host_trace_s_inputs_become_python(self):
        values = [True, 'a "true" \\', "null", None, [False]]
        operator = {"id": 3, "name": "aten::op", "ctrl_deps": 1, "attrs": [],
                    "inputs": {"values": values, "shapes": [[]] * 5, "types": ["Any"] * 5},
                    "outputs": {"values": [], "shapes": [], "types": []}}
        path = self.folder / "host.json"
        path.write_text(json.dumps({"schema": "1.0.2-chakra.0.0.4", "pid": 1, "time": "now",
                                    "start_ts": 1, "nodes": [operator], "finish_ts": 2}))
        ((node,),) = self.convert(path)
        self.assertEqual(ast.literal_eval(node.inputs[1]), values)
        self.assertEqual((node.start, node["flowprof.duration"]), (0, "unknown"))

    def test_the_longest_path_is_the_duration_of_any_job(self):
        for seed in range(20):
            job, end, count = random_job(random.Random(seed))
            (nodes,) = self.export(job)
            self.assertEqual(graphs.longest_path(nodes), (end - 1) * 1000, seed)
            self.assertEqual(sum(not node["flowprof.part"] for node in nodes), count)
            self.assertEqual(self.check(self.output), {})


def random_job(rng):
    """Operators that nest, launch kernels with no latency, and now and then wait for one."""
    job = Job()
    host, streams = job.lane(0, "main"), [job.lane(0, name, DEVICE) for name in "ab"]
    free, kernels = [0, 0], []

    def operator(start, depth):
        now, more, node_id = start + rng.randrange(3), {}, next(job.ids)
        children = rng.randrange(4) if depth < 3 else 0
        for _ in range(children):
            now = operator(now, depth + 1) + rng.randrange(2)
        if kernels and rng.random() < 0.2:
            more["awaits"], until = rng.choice(kernels)
            now = max(now, until)
        end = now + 1
        host.node(start, end, f"op{depth}", node_id=node_id, **more)
        if not children and not more and rng.random() < 0.5:
            which = rng.randrange(2)
            begun = max(free[which], rng.randint(start, end))
            free[which] = begun + rng.randint(1, 9)
            kernels.append((streams[which].node(begun, free[which], "kernel", launch=node_id),
                            free[which]))
        return end

    end = operator(1, 0)
    for _ in range(8):
        end = operator(end + rng.randrange(3), 0)
    return job, max(end, *free), next(job.ids) - 1


class Pipelines(Case):
    def test_data_edges_follow_items_through_forks_queues_and_joins(self):
        trace = Trace()
        a, b, c, d = map(trace.thread, "abcd")
        a.span(1, 2, "camera").born(2, "camera", 1).begin(2, "tee", 1).derive(3, 2, 1)
        a.send(3, "left", 2).derive(4, 3, 1).send(4, "right", 3).release(4, 1).end(7)
        b.span(4, 6, "blur", 2).send(6, "mix.0", 2)
        c.begin(5, "detect", 3).wait(6, 8, "device").end(9).send(9, "mix.1", 3)
        d.begin(10, "mix", 3).receive(10, "mix.0", 2).derive(11, 4, 2, 3).release(11, 2, 3)
        d.span(12, 13, "screen", 4).end(14)
        a.span(20, 21, "camera")
        (nodes,) = self.export(trace)
        self.assertEqual(self.outline(nodes), {
            ("camera", 1): (2,), ("tee", 2): (3, ("camera", 1)), ("tee+", 3): (4, ("tee", 2)),
            ("tee+", 4): (7, ("tee+", 3)), ("blur", 4): (6, ("tee", 2)),
            ("detect", 5): (6, ("tee+", 3)), ("detect+", 8): (9, ("detect", 5)),
            ("mix", 10): (12, ("blur", 4), ("detect+", 8)), ("screen", 12): (13, ("mix", 10)),
            ("mix+", 13): (14, ("mix", 10)), ("camera", 20): (21,)})
        before, = [node for node in nodes if [node.id] == nodes[-1].ctrl]
        self.assertEqual((nodes[-1].name, before.end), ("camera", 7000))

    def test_an_item_that_comes_during_a_span_is_needed_by_its_rest(self):
        trace = Trace()
        trace.thread("a").span(1, 5, "make", 1).send(5, "queue", 1)
        trace.thread("b").begin(2, "loop").wait(3, 6, "empty", "queue").receive(6, "queue", 1) \
            .derive(8, 2, 1).end(9)
        self.assertEqual(self.outline(*self.export(trace))["loop+", 6],
                         (8, ("loop", 2), ("make", 1)))

    def test_what_is_told_afterwards_takes_its_time_back(self):
        trace = Trace()
        a = trace.thread("a").begin(1, "outer", 1).send(4, "queue", 1).waited(6, "clock", 4)
        a.worked(8, "inner", 2).end(9)
        times = collections.Counter()
        for node in self.export(trace)[0]:
            times[node.name.split()[0]] += node.duration
        self.assertEqual(times, {"outer": 2000, "inner": 2000})

    def test_spans_of_every_sort_and_their_attributes(self):
        trace = Trace()
        a = trace.thread("a").begin(1, "model", kind=1).end(2).emit(3, "untimed", "camera", 9)
        a.emit(4, "async_begin", "infer", 9, value=1)
        a.emit(4, "attribute", "batch", value=8, subject_kind=KEY).emit(6, "async_end", value=1)
        a.begin(7, "b\udcffd", 9).emit(8, "attribute", "comm_size", value=3, subject_kind=KEY)
        (nodes,) = self.export(trace)
        self.assertEqual([(node.name, node.duration, node["flowprof.duration"], node["is_cpu_op"])
                          for node in nodes],
                         [("model (open)", 1000, None, 1), ("camera", 0, "unknown", 1),
                          ("infer", 2000, None, 0), ("b\ufffdd", 1000, "unfinished", 1)])
        self.assertEqual((nodes[2]["batch"], nodes[2]["flowprof.item"], nodes[3].data), (8, 9, [3]))
        self.assertEqual((nodes[3]["comm_size"], nodes[3]["source.comm_size"]), (None, 3))

    def test_a_real_recording_keeps_its_calls_and_self_times(self):
        self.record(graphs.harness.program("example-pipeline"), flags=["-q"])
        (nodes,) = self.convert(self.trace)
        self.assertRunsAsRecorded(nodes)
        for name in {node.name.split()[0] for node in nodes}:
            stage = named(self.summary()["stages"], name)
            pieces = [node for node in nodes if node.name in (name, f"{name} (continued)")]
            self.assertEqual(sum(node.name == name for node in pieces), stage["calls"])
            self.assertAlmostEqual(sum(node.duration for node in pieces), stage["self_ns"] / 1000,
                                   delta=len(pieces))
        self.assertEqual(self.check(self.output), {})


if __name__ == "__main__":
    unittest.main()
