"""`convert --to dot` on execution traces, as Graphviz reads it."""

import json
import shutil
import unittest

import graphs
from graphs import Node, collective
from jobfile import DEVICE, Job


@unittest.skipUnless(shutil.which("dot"), "no Graphviz")
class Drawing(graphs.Case):
    def draw(self, path, *flags):
        """The lines of each box by cluster, and the arrows between their first lines."""
        self.flowprof("convert", path, "-o", "graph.dot", *flags)
        done = self.run_program("dot", "-Tjson", "graph.dot")
        self.assertEqual(done.stderr, "")
        drawn = json.loads(done.stdout)
        self.caption = drawn["label"]
        lines = [[step["text"] for step in thing["_ldraw_"] if step["op"] == "T"]
                 for thing in drawn["objects"]]
        clusters = {thing["label"]: sorted(lines[at] for at in thing["nodes"])
                    for thing in drawn["objects"] if "nodes" in thing}
        return clusters, sorted(
            (lines[edge["tail"]][0], lines[edge["head"]][0], edge["dependency"],
             edge.get("style", "") + edge.get("label", "")) for edge in drawn.get("edges", []))

    def test_nodes_edges_and_ranks(self):
        name = 'a "b" \\N &lt; <c>\\'
        self.save([Node(1, name, duration=5), collective(2, [1]), Node(3, "c", ctrl=[1, 7])],
                  [collective(1)])
        clusters, arrows = self.draw(self.input)
        self.assertEqual(clusters, {
            "rank 0": [[name, "id 1, 5.00 us self"], ["c", "id 3, 0 ns self"],
                       ["sync", "id 2, 1.00 us self", "all_reduce, 64 bytes"]],
            "rank 1": [["sync", "id 1, 1.00 us self", "all_reduce, 64 bytes"]]})
        self.assertEqual(arrows, [(name, "c", "control", "dashed"), (name, "sync", "data", ""),
                                  ("no node 7", "c", "control", "dashed")])

    def test_what_the_tracks_imply_is_drawn_too(self):
        job = Job()
        host, gpu = job.lane(0, "main"), job.lane(0, "stream", DEVICE)
        host.node(0, 4, "op")
        host.node(5, 9, "sync", awaits=gpu.node(2, 8, "gemm", launch=host.node(1, 2, "launch")))
        job.save(self.trace)
        clusters, arrows = self.draw(self.trace)
        self.assertIn(["op", "id 1, 3.00 ms self"], clusters["rank 0"])
        self.assertEqual([arrow[:3] for arrow in arrows], [
            ("gemm", "sync", "await"), ("launch", "gemm", "launch"), ("op", "launch", "call"),
            ("op", "sync", "next")])

    def test_a_large_job_is_folded_by_name(self):
        nodes = [Node(i, "ab"[i % 2], data=[i - 1] * (i > 0), duration=1) for i in range(200)]
        clusters, arrows = self.draw(self.save(*[nodes] * 6))
        self.assertEqual(clusters, {f"rank {rank}": [[name, "100 nodes, 100 us self"]
                                                     for name in "ab"] for rank in range(4)})
        self.assertEqual(set(arrows), {("a", "b", "data", " 100"), ("b", "a", "data", " 99")})
        self.assertIn("2 later ranks", self.caption)
        clusters, _ = self.draw(self.input, "--nodes", "1200")
        self.assertEqual([len(boxes) for boxes in clusters.values()], [200] * 6)


if __name__ == "__main__":
    unittest.main()
