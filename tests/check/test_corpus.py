"""Checking, repairing and exporting other people's traces."""

import ast
import collections
import json
import unittest

import graphs
from harness import CORPUS, needs_corpus

CHAKRA = CORPUS / "chakra"


@needs_corpus
class Chakra(graphs.Case):
    def test_the_counts_are_the_oracle_s(self):
        files = json.loads((CHAKRA / "expected.json").read_text())["files"]
        for name, expected in files.items():
            if expected["kind"] != "chakra" or ".0.e" not in name:
                continue
            with self.subTest(name):
                found = collections.Counter(self.check(CHAKRA / name))
                edges = sum(map(collections.Counter, expected["edges"].values()),
                            collections.Counter())
                self.assertEqual(
                    [found[rule] for rule in ("dangling_link", "self_link", "duplicate_id")],
                    [edges["dangling"], edges["self"], expected["duplicate_ids"]])
                self.assertEqual(self.report["checked"]["links"], edges["listed"])

    def test_what_astra_sim_is_known_to_run_has_no_fault(self):
        self.check(CHAKRA / "et/astra_ring_allreduce_8", "--strict", status=0)
        self.check(*CHAKRA.glob("et/astra_micro_4/all_to_all.*"), "--strict", status=0)
        self.assertEqual(set(self.check(CHAKRA / "reference/stg_dp2_tp2_pp2")), {"unusual_member"})

    def test_the_output_of_chakra_s_converter_is_mended(self):
        self.assertEqual(self.check(CHAKRA / "reference/ddp_gloo_small")["dangling_link"], 4)
        self.convert("--repair", CHAKRA / "reference/ddp_gloo_small")
        self.assertEqual(self.check(self.output), {})


@needs_corpus
class Pipelines(graphs.Case):
    def test_each_has_no_fault_and_exports_every_span(self):
        for name in ("mediapipe/sample_trace.binarypb", "mediapipe/profile_opencv_0.binarypb",
                     "trace-event/catapult-flow.json"):
            with self.subTest(name):
                self.check(CORPUS / name, status=0)
                spans = self.report["checked"]["spans"]
                (nodes,) = self.convert(CORPUS / name)
                self.assertEqual(sum(not node["flowprof.part"] for node in nodes), spans)
                self.assertGreater(sum(bool(node.data) for node in nodes), spans / 10)
                self.check(self.output, status=0)


@needs_corpus
class PyTorch(graphs.Case):
    FIGURES = "rank", "span_ns", "busy_ns", "compute_ns", "comm_ns", "overlap_ns"

    def figures(self, *paths):
        ranks = json.loads(self.flowprof("ranks", "--json", *paths).stdout)["ranks"]
        return [[rank[key] for key in self.FIGURES] for rank in ranks]

    def test_every_conversion_passes_the_check(self):
        runs = [[path] for folder in ("pairs", "kineto", "host_only")
                for path in sorted((CHAKRA / folder).iterdir())]
        for paths in [*runs, sorted(CHAKRA.glob("kineto/sampled.*")), [CHAKRA / "generated"]]:
            with self.subTest(paths[0].name):
                self.flowprof("convert", *paths, "--to", "chakra", "-o", "out", status=None)
                written = sorted(self.folder.glob("out.*"))
                found = self.check(*written, status=0)
                self.assertLessEqual(set(found), {"part_of_job", "untold_exchange",
                                                  "unsupported_collective", "unlisted_group",
                                                  "doubtful_match"})
                for path in written:
                    path.unlink()

    def test_megatron_keeps_its_collectives_its_device_figures_and_its_length(self):
        source = CHAKRA / "pairs/megatron_tp8"
        for nodes in self.convert(source):
            self.assertRunsAsRecorded(nodes)
            self.assertEqual(sum(node["comm_type"] == graphs.ALL_REDUCE for node in nodes), 84)
            self.assertLongestPathIsAlmostAll(nodes)
        self.assertEqual(self.figures(self.output), self.figures(source))

    def test_resnet_s_longest_path_is_its_duration(self):
        (nodes,) = self.convert(CHAKRA / "pairs/resnet_crossrun")
        self.assertLongestPathIsAlmostAll(nodes)
        convolution = next(node for node in nodes if node.name == "aten::conv2d")
        self.assertIn("Tensor(float)", convolution.inputs[3])
        inner = next(node for node in nodes if node.name == "aten::convolution")
        self.assertIs(ast.literal_eval(inner.inputs[1])[6], False)
        self.assertIn("aten::conv2d(Tensor input", convolution["op_schema"])

    def test_gloo_s_messages_have_peers_and_tags(self):
        ranks = self.convert(CHAKRA / "generated")
        for nodes, kind in zip(ranks, (graphs.SEND, graphs.RECV)):
            self.assertEqual({(node["comm_src"], node["comm_dst"], node["comm_tag"],
                               node["comm_size"]) for node in nodes if node.type == kind},
                             {(0, 1, 7, 4)})

    def assertLongestPathIsAlmostAll(self, nodes):
        duration = max(node.end for node in nodes) - min(node.start for node in nodes)
        self.assertBetween(graphs.longest_path(nodes) / duration, 0.97, 1)


if __name__ == "__main__":
    unittest.main()
