"""Real traces against the figures that an independent script found in them."""

import collections
import graphlib
import gzip
import json
import unittest

from graph import GraphCase, time_of
from harness import CORPUS, needs_corpus

FILES = CORPUS / "chakra"
US = 1000


def union(nodes):
    total = edge = 0
    for node in sorted(nodes, key=lambda node: node.start):
        total += max(node.end - max(node.start, edge), 0)
        edge = max(edge, node.end)
    return total


def device_figures(graph):
    every = [node for node in graph.nodes if node.on_device]
    compute, comm = ([node for node in every if node.role == role]
                     for role in ("compute", "exchange"))
    return {"events": len(every), "comm_kernels": len(comm),
            "without_launch": sum(not node.linked("launch") for node in every),
            "span_ns": max(node.end for node in every) - every[0].start, "busy_ns": union(every),
            "compute_ns": union(compute), "comm_ns": union(comm),
            "overlap_ns": union(compute) + union(comm) - union(compute + comm)}


class Checks:
    """For the small files, and again for the large."""

    def expected_of(self, kind):
        files = json.loads((FILES / "expected.json").read_text())["files"]
        return {name: figures for name, figures in files.items() if figures.get("kind") == kind
                and ((FILES / name).stat().st_size > 130_000) == self.is_large}

    def check_kineto(self, name, expected):
        graph = self.read(FILES / name, attributes=False)
        counts = collections.Counter(expected["events_by_ph_cat"])
        covers = sum(counts[f"X:{category}"] for category in
                     ("Trace", "cuda_sync", "gpu_user_annotation"))
        spans = sum(count for key, count in counts.items() if key.startswith("X:"))
        self.assertEqual((len(graph.spans), len(graph.nodes)), (spans, spans - covers))
        self.assertEqual(int(graph.metadata["trace_event.events"]), expected["events"])
        self.assertEqual({node.rank for node in graph.nodes}, {expected["rank"] or 0})
        stubs = "amd_mi250" in name  # its last is empty
        self.assertEqual(sum(node.role == "step" for node in graph.nodes),
                         expected["profiler_steps"] - stubs)
        if "gpu" in expected:
            self.assertEqual(device_figures(graph), expected["gpu"])
            self.assertEqual({node.form for node in graph.nodes if node.on_device}, {"begin"})

    def test_every_kineto_trace(self):
        for name, expected in self.expected_of("kineto").items():
            with self.subTest(name):
                self.check_kineto(name, expected)

    def test_every_host_trace(self):
        for name, expected in self.expected_of("host").items():
            with self.subTest(name):
                graph = self.read(FILES / name, attributes=False)
                names = collections.Counter(node.name for node in graph.nodes)
                self.assertEqual(
                    (graph.metadata[f"pytorch.host.{graph.nodes[0].rank}.schema"], len(graph.nodes),
                     sum(count for name, count in names.items() if name.endswith("|thread]")),
                     names["record_param_comms"]),
                    tuple(expected[key]
                          for key in ("schema", "nodes", "threads", "record_param_comms")))

    def test_the_summary_counts_what_plain_trace_events_give(self):
        def figures(*flags):
            summary = self.summary("--all", *flags)
            return summary["paths"], {row["name"]: (row["calls"], row["total_ns"])
                                      for row in summary["stages"]}

        for name in self.expected_of("kineto"):
            self.trace = FILES / name
            self.assertEqual(figures(), figures("--format", "trace-event"), name)

    def test_pairs_join_operator_for_operator_and_have_no_cycle(self):
        for pair in self.pairs:
            with self.subTest(pair):
                graph = self.read(FILES / "pairs" / pair)
                with gzip.open(FILES / "pairs" / pair / "host.0.json.gz") as file:
                    names = {node["id"]: node["name"] for node in json.load(file)["nodes"]
                             if not node["name"].startswith("[pytorch|")}
                joined = [node for node in graph.nodes if "host_id" in node.attributes]
                self.assertEqual({node.attributes["host_id"]: node.name for node in joined}, names)
                self.assertTrue(all(node.attributes["seq_id"] in (-1, node.attributes.get(
                    "Sequence number", node.attributes["seq_id"])) for node in joined))
                self.assertEqual(list(graph.caveats), ["different_runs"] * ("crossrun" in pair))
                graphlib.TopologicalSorter(graph.points()).prepare()

    def test_megatron_leaves_no_wait_of_a_kernel_unexplained(self):
        graph = self.read(*((FILES / "pairs" / "megatron_tp8").glob(f"*.{self.ranks}.json.gz")),
                          attributes=False)
        ranks = len({node.rank for node in graph.nodes})
        self.assertEqual(graph.caveats, {})
        self.assertEqual(
            collections.Counter(tuple(node.facts.items()) for node in graph.exchanges()),
            {(("operation", "all_reduce"), ("bytes", 2048 * 4 * 4096 * 2)): ranks * 81,
             (("operation", "all_reduce"), ("bytes", 2048 * 4 * 4)): ranks * 3})
        follows = graph.points()
        for node in (node for node in graph.nodes if node.on_device):
            ready = max(*map(time_of, follows[node, False]), node.linked("launch")[0].end)
            self.assertLess(node.start - ready, 10 * US, node.name)
        awaited = {other for node in graph.nodes for other in node.linked("order")}
        self.assertTrue(awaited.issuperset(graph.exchanges()))


@needs_corpus
class Large(Checks, GraphCase):
    is_large, pairs, ranks = True, ["param_linear", "param_resnet", "resnet_crossrun"], "?"


@needs_corpus
class Small(Checks, GraphCase):
    is_large, pairs, ranks = False, ["hta_simple_add"], "4"

    def test_gloo(self):
        graph = self.read(FILES / "generated")
        self.assertEqual(graph.caveats, {})
        self.assertEqual({node.rank: node.facts for node in graph.nodes if "peer" in node.facts}, {
            0: {"operation": "send", "bytes": 4, "peer": 1, "tag": 7},
            1: {"operation": "receive", "bytes": 4, "peer": 0, "tag": 7}})
        for node in graph.exchanges():
            request, = node.linked("launch")
            self.assertEqual(request.attributes["rf_id"] + 1, node.attributes["rf_id"])


if __name__ == "__main__":
    unittest.main()
