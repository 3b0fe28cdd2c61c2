"""What is known of each exchange, and of the groups, from whichever event tells it."""

import json
import unittest

from made import NCCL, WORKER, MadeCase, annotation, host, kineto, launch, node, op, tensor

SEND_RECV = "ncclDevKernel_SendRecv(ncclDevComm*, unsigned long, ncclWork*)"
ODD = {"pg_name": "5", "pg_size": 2, "ranks": [1, 3]}


def issued(title, kernel=SEND_RECV, request=None, parameters=None, shapes=None, own=None, at=0):
    name, inputs = request or ("c10d::op", None)
    return [op(name, at, at + 10, args={"Concrete Inputs": inputs}),
            op("record_param_comms", at + 1, at + 9, args=parameters),
            annotation(title, at + 2, at + 8, args=shapes),
            launch(kernel, at + 3, at + 100, at + 105, NCCL, args=own)]


def facts(graph):
    return [exchange.facts for exchange in graph.exchanges()]


def groups(graph):
    return {key.removeprefix("flowprof.group."): value for key, value in graph.metadata.items()
            if key.startswith("flowprof.group.")}


class Terms(MadeCase):
    def test_from_the_kernel_the_parameters_or_the_range(self):
        terms = {"Collective name": "_allgather_base", "In msg nelems": 6, "Out msg nelems": 12,
                 "dtype": "BFloat16", "Process Group Name": "0", "Comms Id": 2 ** 64 - 1}
        shapes = {"Input Dims": [[2, 3]], "Input type": ["c10::Half"]}
        graph = self.given(issued("nccl:x", "ncclDevKernel_Generic", own=terms),
                           issued("nccl:x", "ncclDevKernel_Generic", parameters=terms, at=20),
                           issued("nccl:_all_gather_base", shapes=shapes, at=40))
        self.assertEqual(facts(graph), [{"operation": "all_gather", "bytes": 12}] * 3)

    def test_a_peer_that_newer_releases_state(self):
        graph = self.given(issued("nccl:x", own={"Collective name": "send", "Dst Rank": 3}),
                           issued("nccl:x", own={"Collective name": "recv", "Src Rank": 2}, at=20))
        self.assertEqual(facts(graph), [{"operation": "send", "peer": 3, "tag": 0},
                                        {"operation": "receive", "peer": 2, "tag": 0}])

    def test_from_the_kernels_name_alone(self):
        names = {"ncclKernel_ReduceScatter_RING_LL(ncclWork)": {"operation": "reduce_scatter"},
                 "ncclDevKernel_Reduce_Sum_f32": {"operation": "reduce"},
                 "ncclAllReduceRingLLKernel_sum_f32": {"operation": "all_reduce"},
                 "ncclKernel_Broadcast_RING": {"operation": "broadcast"},
                 "ncclDevKernel_Generic": {}, "ncclKernel_SendRecv_RING_SIMPLE_Sum_int8_t": {}}
        graph = self.given([launch(name, at, 10 + at, 11 + at) for at, name in enumerate(names)])
        self.assertEqual(facts(graph), list(names.values()))

    def test_the_range_knows_better_than_the_kernels_name(self):
        self.assertEqual(facts(self.given(issued("nccl:all_to_all"))),
                         [{"operation": "all_to_all"}])

    def test_bytes(self):
        for dims, types, expected in (([[]], ["double"], 8), ([[0]], ["int"], 0),
                                      ([[3], [2, 2]], ["long int", "signed char"], 28),
                                      ([[5]], ["c10::Float8_e4m3fn"], 5), ([[5]], ["Quux"], None),
                                      ([[[5]]], ["TensorList"], None),
                                      ([[2 ** 40, 2 ** 40]], ["float"], None)):
            graph = self.given(annotation("gloo:all_reduce", 0, 1, WORKER,
                                          {"Input Dims": dims, "Input type": types}))
            self.assertEqual(facts(graph)[0].get("bytes"), expected, types)

    def test_from_the_host_trace(self):
        inputs = [[tensor(9, 5, 2), tensor(10, 1, 2)], 3, ["5", "pair"], 0, "allreduce", [], [], 1,
                  2, 2]
        graph = self.given_files(
            kineto(issued("nccl:x"), rank=1, world_size=4),
            host(node(5, "nccl:x", 4), node(4, "record_param_comms", 3, inputs),
                 node(3, "c10d::op")))
        self.assertEqual(facts(graph), [{"operation": "all_reduce", "bytes": 12, "group": "5"}])
        self.assertEqual(groups(graph), {"5": "1,3"})

    def test_a_host_trace_alone(self):
        listed = json.dumps([{"pg_name": "0", "ranks": [], "group_size": 4},
                             {"pg_name": "1", "ranks": [], "group_size": 4},
                             {"pg_name": "2", "ranks": [0, 2], "group_size": 2}])
        graph = self.given_files(host(
            node(3, "## process_group:init ##", inputs=[listed]),
            node(6, "nccl:all_reduce", 5, [tensor(9, 5)]),
            node(5, "record_param_comms", 4,
                 [[tensor(9, 5)], 1, ["0", ""], 2, "allreduce", [], []]),
            node(4, "c10d::allreduce_"),
            node(7, "record_param_comms", 2, [1, ["", ""], 2, "wait", [], []]),
            node(8, "c10d::send", inputs=[[tensor(9, 2)], "<Object>", 3, 7]),
            node(9, "gloo:send", 2, [tensor(9, 2)])))
        self.assertEqual([(one.name, one.rank, one.facts) for one in graph.exchanges()], [
            ("nccl:all_reduce", 2, {"operation": "all_reduce", "bytes": 20}),
            ("gloo:send", 2, {"operation": "send", "bytes": 8, "peer": 3, "tag": 7})])
        self.assertEqual(groups(graph), {"1": "0,1,2,3", "2": "0,2"})
        self.assertEqual(graph.metadata["flowprof.world_size"], "4")


class Messages(MadeCase):
    def test_the_peer_is_a_rank_of_the_whole_job(self):
        group = {"Process Group Name": "5"}
        graph = self.given(
            issued("nccl:send 0->1", parameters=group),
            issued("nccl:recv 0<-1", parameters=group, at=20),
            issued("nccl:x", parameters={"Collective name": "send", "Dst Rank": 3, **group}, at=40),
            issued("nccl:x", parameters={"Collective name": "recv", "Rank": 1, **group}, at=60),
            issued("nccl:x", request=("c10d::send", ["", "", "1", "9"]), parameters=group, at=80),
            rank=1, world_size=4, pg_config=[ODD])
        self.assertEqual(facts(graph), [
            {"operation": operation, "group": "5", "peer": 3, "tag": tag} for operation, tag in
            (("send", 0), ("receive", 0), ("send", 0), ("receive", 0), ("send", 9))])

    def test_a_peer_in_a_group_of_unknown_members_is_unknown(self):
        graph = self.given(issued("nccl:send 0->1", parameters={"Process Group Name": "5"}))
        self.assertEqual(facts(graph), [{"operation": "send", "group": "5", "tag": 0}])

    def test_a_receive_from_any_source(self):
        graph = self.given(op("c10d::recv_any_source_", 0, 5,
                              args={"Concrete Inputs": ["", "", "4"]}),
                           annotation("gloo:recvAnySource", 2, 9))
        self.assertEqual(facts(graph), [{"operation": "receive", "tag": 4}])

    def test_one_kernel_for_a_batch(self):
        def message(name, peer, at):
            return [op(f"c10d::{name}", at, at + 5), op("record_param_comms", at + 1, at + 4, args={
                "Collective name": name, "Rank": peer, "In msg nelems": peer, "dtype": "Int"})]

        graph = self.given(message("send", 1, 0), message("recv", 2, 10), message("send", 3, 20),
                           annotation("nccl:coalesced", 30, 40),
                           launch(SEND_RECV, 32, 50, 60, NCCL),
                           launch(SEND_RECV, 42, 70, 80, NCCL))
        self.assertEqual([(one.end, one.facts) for one in graph.exchanges()], [
            (60000, {"operation": "receive", "bytes": 8, "peer": 2, "tag": 0}),
            (None, {"operation": "send", "bytes": 4, "peer": 1, "tag": 0}),
            (None, {"operation": "send", "bytes": 12, "peer": 3, "tag": 0}), (80000, {})])
        self.assertEqual(self.summary()["spans"], 11)


class Groups(MadeCase):
    def test_members_are_listed_or_spaced(self):
        def group(name, at, **terms):
            terms = {key.replace("_", " "): value for key, value in terms.items()}
            return issued("nccl:all_reduce", parameters={"Process Group Name": name, **terms},
                          at=at)

        graph = self.given(group("a", 0, Process_Group_Ranks="[1, 2, 7]"),
                           group("b", 20, Process_Group_Ranks="[1, 3, ..., 7]", Group_size=4,
                                 Global_rank_start=1, Global_rank_stride=2),
                           group("c", 40, Group_size=8), group("d", 60, Group_size=1),
                           rank=1, world_size=8)
        self.assertEqual(groups(graph),
                         {"a": "1,2,7", "b": "1,3,5,7", "c": "0,1,2,3,4,5,6,7", "d": "1"})

    def test_one_name_for_two_groups(self):
        graph = self.given_files(*(
            kineto(issued("nccl:all_reduce", parameters={"Process Group Name": "5"}), rank=rank,
                   world_size=4, pg_config=[{**ODD, "ranks": [rank % 2, rank % 2 + 2]}])
            for rank in range(4)))
        self.assertEqual({one.rank: groups(graph)[one.facts["group"]] for one in graph.exchanges()},
                         {0: "0,2", 1: "1,3", 2: "0,2", 3: "1,3"})

    def test_an_old_trace_tells_only_the_size(self):
        def trace(rank):
            return kineto([issued("nccl:all_reduce", at=20 * size, parameters={
                "Concrete Inputs": ["", "1", "93825114103440", "0", "", "[]", "[]", str(size)]})
                for size in (2, 4)], rank=rank, world_size=4)

        graph = self.given_files(trace(0), trace(1))
        self.assertEqual([one.facts.get("group") for one in graph.exchanges()],
                         ["2 with rank 0", "2 with rank 1", None, None])
        self.assertIn("in a group of 2 whose members", graph.caveats["unknown_group"])

    def test_an_exchange_that_names_no_group_where_there_are_several(self):
        graph = self.given(issued("nccl:all_reduce"), rank=1, world_size=4, pg_config=[ODD])
        self.assertIn("taken to involve all ranks", graph.caveats["unnamed_group"])

    def test_a_header_with_many_ranks(self):
        everyone = {"pg_name": "0", "pg_size": 30000, "ranks": list(range(30000))}
        graph = self.given(op("a", 0, 1), rank=29999, pg_config=[everyone, ODD])
        self.assertEqual((graph["a"].rank, graph.metadata["flowprof.world_size"], groups(graph)),
                         (29999, "30000", {"5": "1,3"}))


if __name__ == "__main__":
    unittest.main()
