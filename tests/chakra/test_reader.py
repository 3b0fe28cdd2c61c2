"""One Chakra graph, on its way into the model."""

import collections
import json
import random
import struct
import unittest

from etfile import (COLL, COMP, INVALID, MEM_LOAD, MEM_STORE, METADATA, RECV, SEND, US, Case,
                    attribute, field, file_of, node, varint)
from harness import named


class Nodes(Case):
    def test_links_are_as_listed(self):
        self.save(node(0, duration=1), node(9, ctrl=[9, 77], data=[0, 0, 2**63]))
        self.assertEqual([(each["id"], each["links"]) for each in self.nodes()], [
            (0, []), (9, [("ctrl", 9), ("ctrl", 77), ("data", 0), ("data", 0), ("data", -2**63)])])

    def test_dependencies_need_not_be_packed(self):
        self.save(node(1, more=field(5, 7) + field(5, b"\x08\x09") + field(4, 3)))
        self.assertEqual(self.nodes()[0]["links"],
                         [("ctrl", 3), ("data", 7), ("data", 8), ("data", 9)])

    def test_types_give_roles(self):
        kinds = INVALID, METADATA, MEM_LOAD, MEM_STORE, COMP, SEND, RECV, COLL, 9
        self.save(*(node(i + 1, kind=kind) for i, kind in enumerate(kinds)),
                  node(20, more=attribute("flowprof.role", "runtime")))
        self.assertEqual([each["role"] for each in self.nodes()], [6, 6, 1, 1, 0, 2, 2, 2, 0, 3])

    def test_facts(self):
        self.save(node(1, kind=COLL, comm_type=0, comm_size=2**40, pg_name="5"),
                  node(2, kind=COLL, comm_type=("sint32", 9), pg_name="0"),
                  node(3, kind=COLL, comm_type=77, pg_name=""),
                  node(4, kind=SEND, comm_type=5, comm_src=0, comm_dst=3, comm_tag=0),
                  node(5, kind=RECV, comm_type=6, comm_src=2, comm_tag=-1, pg_name=12),
                  node(6, kind=SEND, tensor_size=1024),
                  node(7, more=attribute("flowprof.role", "exchange"), comm_dst=1))
        self.assertEqual([each["facts"] for each in self.nodes()], [
            {"operation": 0, "bytes": 2**40, "group": "5"}, {"operation": 9}, {},
            {"operation": 32, "peer": 3, "tag": 0},
            {"operation": 33, "peer": 2, "tag": -1, "group": "12"}, {"operation": 32},
            {"operation": 32, "peer": 1}])

    def test_attributes_keep_their_types(self):
        self.save(node(1, more=field(8, field(1, "[1]") + field(3, "['Int']")),
                       a=("sint64", -5), b=("sfixed32", -6), c=("float", 0.5), d=True, e="text",
                       f=("uint64", 2**64 - 1), g=("bool", [True, False]), h=("string", ["x", "y"]),
                       i=("double", [0.1]), j=None, k=("uint32", 2**32 - 1), m=""))
        self.assertEqual(self.nodes()[0]["attributes"], {
            "chakra.type": "COMP_NODE", "inputs.values": "[1]", "inputs.types": "['Int']", "a": -5,
            "b": -6, "c": 0.5, "d": 1, "e": "text", "f": str(2**64 - 1), "g": "[true, false]",
            "h": "[x, y]", "i": "[0.1]", "k": 2**32 - 1, "m": ""})

    def test_tracks(self):
        self.save(node(1, "a", 1, is_cpu_op=True, tid=2, stream=0),
                  node(2, "b", 1, is_cpu_op=False, tid=2, stream=7),
                  node(3, "c", 1, is_cpu_op=("int32", 0), tid=14), node(4, "d", 1),
                  node(5, "e", 1, is_cpu_op=("int32", 1)), node(6, "f", 1, pid=1, stream=7),
                  node(7, "g", 1, stream=7), name="job.3.et")
        self.assertEqual({row["top_stage"]: row["name"] for row in self.summary()["threads"]}, {
            "a": "rank 3 thread 2", "b": "rank 3 stream 7", "c": "rank 3 stream 14",
            "d": "rank 3 device", "e": "rank 3 host", "f": "rank 3 device 1 stream 7",
            "g": "rank 3 stream 7 (2)"})

    def test_a_node_without_a_name_goes_by_its_type(self):
        self.save(node(1, "", 1, COLL))
        self.assertEqual(self.nodes()[0]["name"], "COMM_COLL_NODE")

    def test_the_header_is_metadata(self):
        self.save(node(1), header=field(1, "0.0.4") + attribute("pid", ("uint64", 7), 2)
                  + attribute("flowprof.world_size", 16, 2))
        self.assertLessEqual({"chakra.header.version": "0.0.4", "chakra.header.pid": "7",
                              "flowprof.world_size": "16", "chakra.layout": "current"}.items(),
                             self.metadata().items())

    def test_groups_of_a_metadata_node(self):
        groups = [{"pg_name": "0", "ranks": [], "group_size": 4}, {"ranks": [1, 3], "pg_name": "2"}]
        self.save(node(1, kind=METADATA, more=field(8, field(1, repr([json.dumps(groups)])))),
                  node(2, kind=METADATA, more=field(8, field(1, "['no groups']"))))
        self.assertLessEqual({"flowprof.group.0": "0,1,2,3", "flowprof.group.2": "1,3",
                              "flowprof.world_size": "4"}.items(), self.metadata().items())

    def test_too_many_names_lose_their_numbers(self):
        nodes = [node(i + 1, f"layer{i}.{'ab'[i % 2]}", 1 + i % 2, data=[i])
                 for i in range(100_010)]
        self.save(*nodes)
        self.assertEqual([(row["name"], row["calls"], row["total_ns"])
                          for row in self.summary()["stages"]],
                         [("layer#.b", 50_005, 100_010 * US), ("layer#.a", 50_005, 50_005 * US)])
        self.assertIn("differ only in their numbers", self.caveats())
        self.assertEqual(self.given_back(), file_of(*nodes))

    def test_too_many_names_without_numbers_go_by_type(self):
        letters = str.maketrans("0123456789", "abcdefghij")
        self.save(*(node(i + 1, str(i).translate(letters), 1, data=[i]) for i in range(100_050)))
        text = self.flowprof("summary", self.trace).stdout
        self.assertIn("`COMP_NODE`: 49.0 us in 49 calls", text)
        self.assertIn("100,050 spans", text)


class Times(Case):
    def test_both_kinds_of_edge_hold_and_may_point_ahead(self):
        self.save(node(30, duration=5, ctrl=[10], data=[20]), node(10, duration=7),
                  node(20, duration=3), node(0, duration=1, data=[30]))
        self.assertEqual(self.times(), {10: (0, 7), 20: (0, 3), 30: (7, 12), 0: (12, 13)})
        self.assertEqual(self.metadata()["flowprof.execution"], "scheduled")
        self.assertIn("no start times", self.flowprof("summary", self.trace).stdout)

    def test_dangling_and_self_links_are_no_cycle(self):
        self.save(node(1, duration=2, ctrl=[0, 1]), node(2, duration=2, data=[1, 2, 99]))
        self.assertEqual(self.times(), {1: (0, 2), 2: (2, 4)})
        self.assertNotIn("cycle", self.caveats())
        self.assertIn("4 of the Chakra dependencies named no node", self.caveats())

    def test_kernels_that_fan_out_on_one_stream_are_owned_up_to(self):
        def fan(**place):
            self.save(node(1, duration=1, is_cpu_op=True, tid=1),
                      *(node(number, duration=5, data=[1], **place) for number in (2, 3, 4)))
            return self.caveats()

        self.assertIn("2 nodes run beside another of the same stream", fan(stream=7))
        self.assertNotIn("same stream", fan())
        self.assertNotIn("same stream", fan(is_cpu_op=True, tid=2))

    def test_a_cycle_gives_way_at_its_control_dependency(self):
        self.save(node(1, duration=1, ctrl=[3, 5]), node(2, duration=2, data=[1]),
                  node(3, duration=4, data=[2]), node(4, duration=8, ctrl=[3]),
                  node(5, duration=16))
        self.assertEqual(self.times(),
                         {5: (0, 16), 1: (16, 17), 2: (17, 19), 3: (19, 23), 4: (23, 31)})
        self.assertIn("cycle", self.caveats())

    def test_a_cycle_of_data_loses_no_node(self):
        self.save(*(node(i, duration=1, data=[(i + 1) % 5]) for i in range(5)))
        self.assertEqual(sorted(self.times().values()), [(i, i + 1) for i in range(5)])

    def test_both_nodes_of_one_id_are_kept(self):
        self.save(node(1, duration=2), node(1, duration=9), node(2, duration=1, data=[1]))
        self.assertEqual([(each["id"], each["end"]) for each in self.nodes()],
                         [(1, 2), (1, 9), (2, 3)])

    def test_no_durations_are_unknown_ones(self):
        self.save(node(1, "late", data=[2]), node(2, "early"))
        self.assertEqual([(each["name"], each["end"]) for each in self.nodes()],
                         [("early", None), ("late", None)])
        summary = self.summary()
        self.assertEqual([summary["duration_ns"], *(row["total_ns"] for row in summary["stages"])],
                         [None] * 3)
        self.assertEqual(self.metadata()["flowprof.execution"], "none")
        self.assertNotIn("0 ns", self.flowprof("summary", self.trace).stdout)

    def test_an_exchange_without_a_duration_is_owned_up_to(self):
        self.save(node(1, duration=5), node(2, kind=COLL))
        self.assertIn("1 exchange has no duration", self.caveats())

    def test_start_times_are_kept(self):
        self.save(node(1, duration=10), node(2, duration=5, start=4, data=[1]))
        self.assertEqual(self.times(), {1: (0, 10), 2: (4, 9)})
        self.assertEqual((self.metadata()["flowprof.execution"], self.caveats()), ("recorded", ""))

    def test_a_missing_start_among_clock_readings_is_not_1970(self):
        now = 1_700_000_000_000_000
        self.save(node(1), node(2, duration=5, start=now), node(3, duration=1, data=[2]))
        self.assertEqual(self.times(), {1: (now, now), 2: (now, now + 5), 3: (now + 5, now + 6)})
        self.assertIn("2 nodes have no start time", self.caveats())

    def test_times_that_cannot_be_are_unknown(self):
        self.save(node(1, duration=-3), node(2, duration=2, start=-1),
                  *(node(i, duration=2**61 // US, data=[i - 1]) for i in (3, 4)))
        self.assertEqual({i: end for i, (_, end) in self.times().items()},
                         {1: None, 2: 2, 3: 2 + 2**61 // US, 4: None})
        self.assertIn("3 nodes have a start or a duration of over a century", self.caveats())

    def test_a_deep_chain_needs_no_stack(self):
        self.save(*(node(i, duration=1, data=[i + 1]) for i in range(150_000)))
        self.assertEqual(self.summary()["duration_ns"], 150_000 * US)

    def test_random_graphs(self):
        for seed in range(20):
            chance = random.Random(seed)
            ids = chance.sample(range(2**40) if seed % 2 else range(70), 60)
            ends, totals, nodes = {}, collections.Counter(), []
            for own in ids:
                deps = chance.sample(sorted(ends), min(len(ends), chance.randrange(4)))
                duration, name = chance.randrange(5000), chance.choice("abc")
                start = max((ends[dep][1] for dep in deps), default=0)
                ends[own] = start, start + duration
                totals[name] += duration * US
                nodes.append((own, node(own, name, duration, ctrl=deps[:1], data=deps[1:])))
            self.save(*(record for _, record in (sorted(nodes) if seed % 4 < 2 else nodes)))
            self.assertEqual(self.times(), ends, seed)
            for name, total in totals.items():
                row = named(self.summary()["stages"], name)
                self.assertEqual((row["total_ns"], row["self_ns"]), (total, total), seed)


def old(node_id, kind, *fields):
    return field(1, node_id) + field(2, "op") + field(3, kind) + b"".join(
        field(*pair) for pair in fields)


def typed(name, kind, *values):
    return field(1, name) + field(2, kind) + b"".join(
        varint((4 + kind) << 3 | 5) + struct.pack("<f", value) if isinstance(value, float)
        else field(4 + kind, value) for value in values)


class OlderLayouts(Case):
    def check(self, layout, expected):
        self.assertEqual(self.metadata()["chakra.layout"], layout)
        self.assertEqual(self.given_back("flowprof"), expected)

    def test_without_a_header_the_first_node_is_kept(self):
        nodes = node(0, "first", 3), node(1, "second", 4, ctrl=[0])
        self.save(*nodes, header=None)
        self.check("headerless", file_of(*nodes))

    def test_flat(self):
        self.save(old(0, 3, (6, 64), (7, 5), (12, 10)), old(1, 1, (5, 2), (21, 9)),
                  old(2, 6, (4, 0), (4, 1), (13, 2), (14, 1), (14, 0), (18, 4096)),
                  old(3, 4, (16, 0), (17, 1), (19, 7)), header=None, name="job.0.eg")
        self.check("flat", file_of(
            node(0, duration=5, tensor_size=64, num_ops=10),
            node(1, kind=MEM_LOAD, tensor_loc=("uint64", 2)) + field(21, 9),
            node(2, kind=COLL, data=[0, 1], comm_type=6, comm_size=4096,
                 involved_dim=("bool", [True, False])),
            node(3, kind=SEND, comm_src=0, comm_dst=1, comm_tag=7)))

    def test_typed(self):
        values = [("b", 0, 1), ("f", 1, 0.5), ("u", 2, 9), ("i", 3, -9), ("s", 4, "x"),
                  ("bs", 5, 1), ("fs", 6, 0.5, 2.0), ("us", 7), ("ns", 8, -1, 1), ("ss", 9, "y")]
        self.save(old(1, 4, (5, "[1]"), (6, "[[]]"), (10, "['Int']"), (11, typed("runtime", 3, 5)),
                      *((11, typed(*each)) for each in values)),
                  old(2, 7, (4, 1), (11, typed("comm_type", 3, 3))),
                  old(3, 5, (11, typed("src", 3, 0)), (11, typed("dst", 3, 1))),
                  header=field(1, typed("schema", 4, "1.0.1")))
        io = field(8, field(1, "[1]") + field(2, "[[]]")) + field(9, field(3, "['Int']"))
        self.check("typed", file_of(
            node(1, duration=5, more=io, b=True, f=("float", 0.5), u=("uint64", 9), i=-9, s="x",
                 bs=("bool", [True]), fs=("float", [0.5, 2.0]), us=("uint64", []),
                 ns=("int64", [-1, 1]), ss=("string", ["y"])),
            node(2, kind=COLL, data=[1], comm_type=7), node(3, kind=SEND, comm_src=0, comm_dst=1),
            header=attribute("schema", "1.0.1", 2)))

    def test_typed_before_the_metadata_node(self):
        self.save(old(1, 3, (11, typed("runtime", 3, 5))),
                  old(2, 6, (11, typed("comm_type", 3, 4))), header=None)
        self.check("typed", file_of(node(1, duration=5), node(2, kind=COLL, comm_type=5)))

    def test_a_later_field_11_is_not_the_typed_layout(self):
        later = node(1, kind=8) + field(11, field(1, "disk") + field(2, 3))
        self.save(later)
        self.check("current", file_of(later))


if __name__ == "__main__":
    unittest.main()
