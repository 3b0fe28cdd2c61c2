"""`flowprof convert --repair`."""

import unittest

import graphs
from graphs import Member, Node, collective, receive, send
from jobfile import Job
from tracefile import Trace


class Repair(graphs.Case):
    def repair(self, *ranks, **more):
        return self.convert("--repair", self.save(*ranks, **more))

    def test_a_sound_trace_is_as_without_it(self):
        self.repair([Node(2, data=[1]), collective(1)], [collective(1)])
        self.assertEqual(self.said, "Made no repair; no fault is left.\n")
        repaired = self.output
        self.convert(self.input)
        for path in self.output.iterdir():
            self.assertEqual(path.read_bytes(), (repaired / path.name).read_bytes())

    def test_edges(self):
        (nodes,) = self.repair([Node(2, data=[3, 9, 3, 2, 1], ctrl=[0, 1]), Node(1), Node(3)])
        self.assertEqual([(node.id, node.data, node.ctrl) for node in nodes],
                         [(2, [3, 1], [1]), (1, [], []), (3, [], [])])
        self.assertRegex(self.said, r"(?s)^Made 4 repairs; no fault is left.*not exist.* \(2\)")
        self.assertEqual(self.check(self.output), {})

    def test_what_is_in_doubt_is_left_and_listed(self):
        (nodes,) = self.repair([Node(1, data=[2]), Node(2, data=[1]), Node(5), Node(5),
                                Node(6), Node(6), Node(7, data=[6])])
        self.assertEqual([(node.id, node.data) for node in nodes],
                         [(1, [2]), (2, [1]), (5, []), (8, []), (6, []), (6, []), (7, [6])])
        self.assertRegex(self.said, "(?s)^Made 1 repair; 2 faults are left.*Left: cycles")
        self.assertEqual(self.check(self.output), {"cycle": 1, "duplicate_id": 1})

    def test_attributes_change_in_place_and_all_else_stays(self):
        node = collective(1, is_cpu_op=Member(graphs.INT32, 1), comm_size=Member(graphs.UINT64, 8),
                          other=Member(graphs.UINT64, 5))
        node.tail = graphs.field(99, "unknown")
        ((mended,),) = self.repair([node])
        self.assertEqual(list(mended.attrs.items()), [
            ("comm_type", (graphs.INT64, 0)), ("comm_size", (graphs.INT64, 8)),
            ("is_cpu_op", (graphs.BOOL, 0)), ("other", (graphs.UINT64, 5))])
        self.assertEqual(mended.tail, node.tail)

    def test_the_only_possible_peer_and_tag(self):
        ranks = self.repair([send(1, None, comm_tag=None)], [Node(1)],
                            [receive(1, None, comm_tag=4, comm_size=None)])
        self.assertEqual([ranks[0][0].attrs[key] for key in ("comm_dst", "comm_tag")],
                         [(graphs.INT32, 2), (graphs.INT32, 4)])
        self.assertEqual((ranks[2][0]["comm_src"], ranks[2][0]["comm_size"]), (0, 64))
        self.assertEqual(self.check(self.output), {})

    def test_a_group_of_two_tells_the_peer(self):
        ranks = self.repair(*[[make(1, None, comm_tag=None, pg_name=group)]
                              for group in "12" for make in (send, receive)],
                            groups={"1": [0, 1], "2": [2, 3]})
        self.assertEqual([(node["comm_src"], node["comm_dst"], node["comm_tag"])
                          for node, in ranks], [(None, 1, 0), (0, None, 0), (None, 3, 0),
                                                (2, None, 0)])

    def test_no_guess_among_peers_or_tags(self):
        for ranks in ([[send(1, None)], [receive(1, None)], [receive(1, None)]],
                      [[send(1, None)], None, [receive(1, None)]],
                      [[send(1, None)], [send(1, None)]]):
            self.assertIsNone(self.repair(*ranks)[0][0]["comm_dst"])
        ranks = self.repair([send(1, 1, comm_tag=None), send(2, 1, comm_tag=None)],
                            [receive(1, 0, comm_tag=1), receive(2, 0, comm_tag=2)])
        self.assertEqual([node["comm_tag"] for node in ranks[0]], [None, None])

    def test_a_collective_takes_what_the_others_agree_on(self):
        blank = [collective(1, comm_type=None, comm_size=None)]
        for operation, size in (graphs.ALL_GATHER, 64), (graphs.ALL_TO_ALL, None):
            (node,), _ = self.repair(blank, [collective(1, comm_type=operation)])
            self.assertEqual((node["comm_type"], node["comm_size"]), (operation, size))
        (node,), _ = self.repair(blank, [collective(1), collective(2, [1])])
        self.assertEqual(node.attrs, {})

    def test_any_format_gets_it(self):
        job = Job()
        lane = job.lane(0, "main")
        lane.node(1, 2, "b", data=[lane.node(0, 1, "a"), 99])
        job.save(self.trace)
        done = self.flowprof("convert", "--repair", "-", "--to", "flowprof", "-o", "-",
                             input=self.trace.read_bytes(), encoding=None)
        self.assertIn(b"Made 1 repair", done.stderr)
        self.trace.write_bytes(done.stdout)
        self.assertEqual([event["value"] for event in self.dump("link")], [1])

    def test_a_recording_loses_its_stray_ends_and_gains_no_invented_ones(self):
        trace = Trace()
        trace.thread("a").end(0).span(1, 2, "x").end(3).begin(4, "y")
        trace.save(self.trace)
        self.flowprof("convert", "--repair", self.trace, "-o", "mended.flowprof")
        self.assertEqual(self.check("mended.flowprof"), {"unfinished_span": 1})
        self.assertEqual(self.report["checked"]["spans"], 2)


if __name__ == "__main__":
    unittest.main()
