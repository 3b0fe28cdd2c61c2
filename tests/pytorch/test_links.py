"""The nodes of a Kineto trace, and each rule that links them."""

import graphlib
import random
import unittest

from graph import time_of
from made import (AUTOGRAD, BACKWARD, COMPUTE, MAIN, NCCL, SIDE, WORKER, MadeCase, annotation, call,
                  event, kineto, launch, op, synced, work)


def all_reduce(name, at, start, end, sequence=None, stream=NCCL):
    """What ProcessGroupNCCL records in the 20 us from `at`."""
    args = {} if sequence is None else {"Concrete Inputs": ["", str(sequence), "9", "0", ""]}
    return [op("c10d::allreduce_", at, at + 20),
            op("record_param_comms", at + 1, at + 19, args=args),
            call("cudaEventRecord", at + 2), call("cudaStreamWaitEvent", at + 4),
            annotation("nccl:all_reduce", at + 6, at + 18),
            launch(name, at + 8, start, end, stream)]


def wait(at, sequence=None):
    args = {} if sequence is None else {"Concrete Inputs": [str(sequence), "0", "0", ""]}
    return [op("record_param_comms", at, at + 4, args=args), call("cudaStreamWaitEvent", at + 1)]


class Nodes(MadeCase):
    def test_a_thread_with_the_ids_of_a_stream_makes_no_cycle(self):
        launcher = {**call("cudaLaunchKernel", 2, 9, tid=COMPUTE), "pid": 0}
        trace = kineto(op("add", 0, 1), work(launcher, "gemm", 2, 9), launcher)
        path = self.write("same.json", trace)
        self.assertNotIn("cycle", self.flowprof("check", path).stdout)

    def test_roles(self):
        launcher = call("cudaGraphLaunch", 3)
        graph = self.given(
            annotation("ProfilerStep#1", 0, 90), annotation("forward", 1, 9), op("add", 2, 8),
            launcher,
            event("cuda_driver", "cuInit", 5, 6), work(launcher, "gemm", 10, 20),
            work(launcher, "ncclKernel_AllReduce", 20, 30),
            work(launcher, "rccl_main_kernel", 30, 35),
            work(launcher, "copy", 40, 50, category="gpu_memcpy"),
            work(launcher, "fill", 50, 60, category="gpu_memset"),
            event("gpu_user_annotation", "cover", 10, 60, COMPUTE, 0),
            event("python_function", "train.py(1): main", 0, 99),
            event("Trace", "PyTorch Profiler (0)", 0, 99, "PyTorch Profiler", "Spans"),
            event("cuda_sync", "Context Sync", 70, 80, -1, 0))
        self.assertEqual({node.name: (node.role, node.on_device) for node in graph.nodes}, {
            "ProfilerStep#1": ("step", False), "forward": ("range", False),
            "add": ("compute", False), "cudaGraphLaunch": ("runtime", False),
            "cuInit": ("runtime", False), "gemm": ("compute", True),
            "ncclKernel_AllReduce": ("exchange", True), "rccl_main_kernel": ("exchange", True),
            "copy": ("memory", True), "fill": ("memory", True)})
        self.assertEqual(len(graph.spans), len(graph.nodes) + 4)
        self.assertEqual([node.id for node in graph.nodes], list(range(1, 11)))
        self.assertEqual(graph.metadata["flowprof.execution"], "recorded")

    def test_old_spellings_and_ids_that_are_text(self):
        def old(category, name, start, tid, **args):
            return event(category, name, start, start + 5, tid, "7", args)

        graph = self.given(old("Operator", "ProfilerStep#2", 0, "7"),
                           old("Runtime", "cudaLaunchKernel", 0, "7", correlation=4),
                           old("Kernel", "k", 10, "stream 7", correlation=4),
                           old("Memcpy", "c", 20, "stream 7"), old("Memset", "s", 30, "stream 7"))
        self.assertEqual([node.role for node in graph.nodes],
                         ["step", "runtime", "compute", "memory", "memory"])
        self.assertEqual(graph.links(), ["k launch cudaLaunchKernel"])

    def test_mtia(self):
        graph = self.given(event("mtia_runtime", "run", 0, 1, args={"correlation": 3}),
                           event("mtia_ccp_events", "fc", 2, 5, 4, 9, {"correlation": 3}),
                           event("mtia_ccp_events", "dma_request", 6, 7, 4, 9))
        self.assertEqual([node.role for node in graph.nodes], ["runtime", "compute", "memory"])
        self.assertEqual(graph.links(), ["fc launch run"])

    def test_nineteen_digits_of_time_are_kept(self):
        graph = self.read(self.write("a.json",
                                     '[{"ph": "X", "cat": "cpu_op", "name": "a", "pid": 1,'
                                     '"tid": 1, "ts": 1712195495893236.123, "dur": 0.002}]'))
        self.assertEqual((graph["a"].start, graph["a"].end),
                         (1712195495893236123, 1712195495893236125))

    def test_a_kernel_keeps_its_stream_against_a_longer_span_that_only_covers(self):
        graph = self.given(launch("k", 0, 5, 12), launch("l", 2, 90, 101),
                           event("cuda_sync", "Stream Sync", 10, 100, COMPUTE, 0))
        self.assertEqual([(graph[name].form, graph[name].end) for name in "kl"],
                         [("begin", 12000), ("begin", 101000)])

    def test_kernels_that_overlap_on_a_stream_keep_their_times_and_their_order(self):
        graph = self.given(launch("a", 0, 10, 20), launch("b", 2, 20, 50), launch("c", 4, 48, 60),
                           launch("d", 6, 60, 70))
        self.assertEqual((graph["c"].start, graph["c"].end), (48000, 60000))
        self.assertEqual(graph.links("order", "await"), ["c await? b", "c order a", "d order c"])


class Launches(MadeCase):
    def test_a_graph_launches_many_and_a_call_may_be_missing(self):
        graph_launch, lost = call("cudaGraphLaunch", 0), call("cudaLaunchKernel", 2)
        graph = self.given(work(graph_launch, "b", 20, 30, SIDE), work(graph_launch, "a", 10, 20),
                           work(lost, "c", 30, 40), graph_launch)
        self.assertEqual(graph.links("launch"),
                         ["a launch cudaGraphLaunch", "b launch cudaGraphLaunch"])

    def test_the_external_id_is_not_the_correlation(self):
        first, second = call("first", 0), call("second", 2)
        kernel = work(second, "k", 5, 6, args={"External id": first["args"]["correlation"]})
        self.assertEqual(self.given(first, second, kernel).links(), ["k launch second"])

    def test_args_before_the_name(self):
        backwards = [dict(reversed(one.items())) for one in launch("k", 0, 5, 6)]
        path = self.write("a.json", {"traceEvents": backwards})
        self.assertEqual(self.read(path).links(), ["k launch cudaLaunchKernel"])
        self.trace = path
        self.assertEqual(self.json_of("why")["paths"][0]["parts_ns"]["unknown"], 0)


class Recorded(MadeCase):
    def test_a_stream_waits_for_what_came_before_the_event(self):
        graph = self.given(
            launch("a", 0, 5, 50), record := call("cudaEventRecord", 2), launch("later", 4, 50, 55),
            synced(call("cudaStreamWaitEvent", 6), "Stream Wait Event", SIDE, COMPUTE, record),
            launch("b", 8, 56, 60, SIDE), launch("c", 10, 60, 70, SIDE))
        self.assertEqual(graph.links("order"), ["b order a"])

    def test_a_wait_passes_through_a_stream_that_runs_nothing(self):
        graph = self.given(
            launch("a", 0, 5, 50), first := call("cudaEventRecord", 2),
            synced(call("cudaStreamWaitEvent", 4), "Stream Wait Event", NCCL, COMPUTE, first),
            second := call("cudaEventRecord", 6),
            synced(call("cudaStreamWaitEvent", 8), "Stream Wait Event", SIDE, NCCL, second),
            launch("b", 10, 51, 60, SIDE))
        self.assertEqual(graph.links("order"), ["b order a"])

    def test_calls_that_block(self):
        graph = self.given(
            launch("a", 0, 5, 50), record := call("cudaEventRecord", 2), launch("b", 4, 50, 70),
            launch("c", 6, 8, 90, SIDE),
            synced(call("cudaEventSynchronize", 10, 51), "Event Sync", -1, COMPUTE, record),
            synced(call("cudaEventQuery", 52), "Event Sync", -1, COMPUTE, record),
            synced(call("cudaStreamSynchronize", 54, 71), "Stream Sync", COMPUTE),
            synced(call("cudaDeviceSynchronize", 72, 91), "Context Sync"))
        self.assertEqual(graph.links("await"), [
            "cudaDeviceSynchronize await b", "cudaDeviceSynchronize await c",
            "cudaEventSynchronize await a", "cudaStreamSynchronize await b"])

    def test_an_unknown_event_is_left_to_the_times(self):
        graph = self.given(
            launch("a", 0, 5, 500),
            synced(call("cudaStreamWaitEvent", 4), "Stream Wait Event", SIDE, -1),
            launch("b", 8, 502, 600, SIDE))
        self.assertEqual(graph.links("order"), ["b order? a"])


class Inferred(MadeCase):
    def test_the_protocol_of_nccl(self):
        graph = self.given(launch("a", 0, 5, 50), all_reduce("nccl1", 10, 51, 100), wait(32),
                           launch("b", 40, 101, 110), launch("c", 42, 110, 120))
        self.assertEqual(graph.links("order"), ["b order? nccl1", "nccl1 order? a"])

    def test_links_that_did_not_bind_are_there_too(self):
        graph = self.given(launch("a", 0, 2, 3), all_reduce("nccl1", 10, 20, 25), wait(300),
                           launch("b", 400, 402, 410))
        self.assertEqual(graph.links("order"), ["b order? nccl1", "nccl1 order? a"])

    def test_no_link_that_the_times_contradict(self):
        graph = self.given(launch("a", 0, 5, 50), all_reduce("nccl1", 10, 20, 100), wait(32),
                           launch("b", 40, 50, 60))
        self.assertEqual(graph.links("order"), [])

    def test_a_wait_names_its_exchange_by_number(self):
        graph = self.given(all_reduce("nccl1", 0, 10, 20, 7),
                           all_reduce("nccl2", 30, 40, 50, 8, SIDE),
                           launch("a", 60, 62, 70), wait(70, 9), launch("b", 80, 82, 90),
                           wait(90, 8), launch("c", 100, 102, 110))
        self.assertEqual(graph.links("order"), ["c order? nccl2"])

    def test_futures_are_waited_for_in_turn(self):
        graph = self.given(all_reduce("nccl1", 0, 10, 20), all_reduce("nccl2", 30, 40, 50),
                           launch("a", 60, 62, 70), call("cudaStreamWaitEvent", 70),
                           launch("b", 80, 82, 90), call("cudaStreamWaitEvent", 90),
                           launch("c", 100, 102, 110))
        self.assertEqual(graph.links("order"), ["b order? nccl1", "c order? nccl2"])

    def test_a_kernel_that_starts_late_as_another_stream_ends(self):
        def trace(waits, start):
            return self.given(call("cudaStreamWaitEvent", 0), launch("first", 2, 4, 5),
                              launch("a", 4, 6, 500, SIDE),
                              [call("cudaStreamWaitEvent", 6)] * waits,
                              launch("b", 8, start, 900)).links("order")

        self.assertEqual(trace(True, 502), ["b order? a"])
        self.assertEqual(trace(False, 502), [])
        self.assertEqual(trace(True, 800), [])

    def test_calls_that_block(self):
        graph = self.given(
            launch("a", 0, 5, 50), call("cudaEventRecord", 2), launch("side", 3, 8, 90, SIDE),
            launch("b", 5, 50, 70), call("cudaEventSynchronize", 10, 51),
            call("cudaStreamSynchronize", 54, 71), call("hipDeviceSynchronize", 72, 91))
        self.assertEqual(graph.links("await"), [
            "cudaEventSynchronize await? a", "cudaStreamSynchronize await? b",
            "hipDeviceSynchronize await? b", "hipDeviceSynchronize await? side"])

    def test_the_host_waits_for_an_exchange_through_its_stream(self):
        graph = self.given(all_reduce("nccl1", 0, 10, 20), wait(22),
                           call("cudaStreamSynchronize", 30, 32))
        self.assertEqual(graph.links("await"), ["cudaStreamSynchronize await? nccl1"])

    def test_copies_that_block(self):
        for name, copy, end, expected in (
                ("cudaMemcpy", "Memcpy DtoH (Device -> Pinned)", 61, ["Memcpy"]),
                ("hipMemcpyWithStream", "Memcpy HtoD (Host -> Device)", 61, ["Memcpy"]),
                ("cudaMemcpyAsync", "Memcpy DtoH (Device -> Pageable)", 61, ["Memcpy"]),
                ("cudaMemcpyAsync", "Memcpy HtoD (Pageable -> Device)", 58, ["before"]),
                ("cudaMemcpyAsync", "Memcpy DtoD (Device -> Device)", 61, [])):
            with self.subTest(name=name, copy=copy):
                graph = self.given(launch("before", 0, 2, 50), copier := call(name, 5, end),
                                   work(copier, copy, 50, 60, category="gpu_memcpy"))
                self.assertEqual([node.name[:6] for node in graph[name].linked("await")], expected)

    def test_a_launch_blocks_while_the_queue_is_full(self):
        def trace(count):
            queued = [launch(f"k{n}", 2 * n, 5000 + 100 * n, 5100 + 100 * n) for n in range(count)]
            return self.given(queued, call("cudaLaunchKernelExC", 3000, 5103)).links("await")

        self.assertEqual(trace(1000), ["cudaLaunchKernelExC await? k0"])
        self.assertEqual(trace(10), [])


class Threads(MadeCase):
    def test_autograd_takes_over_and_hands_back(self):
        graph = self.given(
            op("loss", 0, 10), op(BACKWARD + "1", 20, 30, AUTOGRAD),
            op(BACKWARD + "2", 35, 40, AUTOGRAD),
            op("update", 50, 60), annotation("backward", 70, 100),
            op(BACKWARD + "3", 80, 90, AUTOGRAD))
        self.assertEqual([link.replace(BACKWARD, "") for link in graph.links()], [
            "1 order? loss", "3 launch? backward", "backward await? 3", "update order? 2"])

    def test_other_threads_are_left_alone(self):
        graph = self.given(op("a", 0, 10), op("pin", 20, 30, WORKER), op("b", 31, 40),
                           op(BACKWARD + "1", 50, 60))
        self.assertEqual(graph.links(), [])

    def test_a_worker_takes_the_requests_in_turn_and_releases_its_caller(self):
        graph = self.given(
            op("c10d::allreduce_", 0, 5), op("c10d::broadcast_", 6, 9), op("busy", 10, 400),
            annotation("gloo:all_reduce", 20, 100, WORKER), op("more", 402, 410),
            annotation("gloo:broadcast", 100, 500, WORKER), op("next", 503, 510))
        self.assertEqual(graph.links(), [
            "gloo:all_reduce launch? c10d::allreduce_", "gloo:broadcast launch? c10d::broadcast_",
            "next order? gloo:broadcast"])

    def test_the_optimizer_needs_gradients_that_came_in_time(self):
        graph = self.given(
            op(BACKWARD + "1", 0, 10), op("c10d::allreduce_", 2, 5), op(BACKWARD + "2", 10, 400),
            annotation("gloo:all_reduce", 20, 100, WORKER),
            annotation("Optimizer.step#SGD", 402, 410))
        self.assertEqual(graph.links("order"), ["Optimizer.step#SGD order? gloo:all_reduce"])

    def test_a_receive_that_outlasts_its_operator_leaves_the_thread_free(self):
        graph = self.given(annotation("ProfilerStep#1", 0, 502), op("c10d::recv_", 1, 5),
                           annotation("gloo:recv", 3, 500), op("busy", 10, 20))
        self.assertEqual(graph["busy"].parent.name, "ProfilerStep#1")
        self.assertEqual(graph.links(),
                         ["ProfilerStep#1 await? gloo:recv", "gloo:recv launch c10d::recv_"])


class Properties(MadeCase):
    def test_equal_times_never_make_a_cycle(self):
        chance = random.Random(5)

        def something():
            start, length = chance.randrange(12), chance.choice((0, 0, 1, 2, 5))
            thread, later = chance.choice((MAIN, AUTOGRAD, WORKER)), start + chance.randrange(3)
            name = chance.choice(("k", "ncclKernel_AllReduce", BACKWARD, "gloo:all_reduce",
                                  "c10d::allreduce_", "record_param_comms", "Optimizer.step",
                                  "cudaDeviceSynchronize", "cudaStreamSynchronize",
                                  "cudaStreamWaitEvent", "cudaMemcpy"))
            if name[0] not in "kn" and not name.startswith("cuda"):
                return op(name, start, start + length, thread)
            launcher = call(name, start, start + length, thread)
            return [launcher, work(launcher, name, later, later + chance.choice((0, 1, 3)),
                                   chance.choice((COMPUTE, NCCL)),
                                   "gpu_memcpy" if name == "cudaMemcpy" else "kernel")]

        paths = [self.write(f"{rank}.json", kineto([something() for _ in range(25)], rank=rank))
                 for rank in range(200)]
        graph = self.read(*paths)
        follows = graph.points()
        self.assertGreater(len(graph.links("order", "await")), 1000)
        self.assertTrue(all(time_of(before) <= time_of(point)
                            for point, befores in follows.items() for before in befores))
        graphlib.TopologicalSorter(follows).prepare()


if __name__ == "__main__":
    unittest.main()
