"""`ranks` and `why` on other people's traces, against independent figures."""

import gzip
import json
import re
import unittest

from harness import CORPUS, MS, SOURCE, Case, needs_corpus

DATA = CORPUS / "chakra"
MEGATRON = DATA / "pairs/megatron_tp8"


@needs_corpus
class Corpus(Case):
    def result(self, command, *paths):
        return json.loads(self.flowprof(command, "--json", *paths).stdout)

    def expected(self, key):
        files = json.loads((DATA / "expected.json").read_text())["files"]
        found = {name: values for name, values in files.items() if values.get(key)}
        self.assertGreater(len(found), 10)
        return found.items()

    def test_device_figures_equal_the_oracles(self):
        for name, values in self.expected("gpu"):
            with self.subTest(name):
                rank, = self.result("ranks", DATA / name)["ranks"]
                keys = "span_ns", "busy_ns", "compute_ns", "comm_ns", "overlap_ns"
                self.assertEqual([rank[key] for key in keys], [values["gpu"][key] for key in keys])
                self.assertEqual(rank["rank"], values["rank"] or 0)

    def test_megatron_equals_holistic_trace_analysis(self):
        observed = dict(self.expected("hta_observed"))
        for rank in self.result("ranks", MEGATRON)["ranks"]:
            theirs = observed[f"pairs/megatron_tp8/kineto.{rank['rank']}.json.gz"]["hta_observed"]
            self.assertEqual([rank[key] / 1000 for key in ("span_ns", "idle_ns", "compute_ns")],
                             [theirs["temporal_breakdown"][f"{key}_time(us)"]
                              for key in ("kernel", "idle", "compute")])

    def test_megatron_waits_for_ranks_0_and_6(self):
        for folder in MEGATRON, DATA / "reference/megatron_tp8":
            result = self.result("ranks", folder)
            self.assertEqual([row["operation"] for row in result["collectives"]],
                             ["all_reduce"] * 84)
            self.assertEqual(result["stragglers"], [0, 6])
            caused = [result["ranks"][rank]["wait_caused_ns"] for rank in (0, 6)]
            self.assertEqual([round(ns / MS) for ns in caused], [1534, 1219])
            self.assertEqual(round(100 * sum(caused) / result["wait_ns"]), 94)
            self.assertBetween(result["ranks"][0]["transfer_ns"], 48 * MS, 52 * MS)

    def test_megatrons_critical_path_explains_its_step(self):
        path = (result := self.result("why", MEGATRON))["paths"][0]
        step, = result["steps"]
        with gzip.open(MEGATRON / f"kineto.{step['rank']}.json.gz") as file:
            stated, = (event["dur"] for event in json.load(file)["traceEvents"]
                       if event["name"] == "ProfilerStep#3")
        self.assertBetween(step["step_ns"], stated * 1000, stated * 1010)
        self.assertEqual(sum(cause["total_ns"] for cause in path["causes"]), step["step_ns"])
        self.assertLess(path["parts_ns"]["unknown"], 0.01 * step["step_ns"])

    def test_a_rank_that_only_waits_ends_a_path_through_the_stragglers(self):
        path, = self.result("why", MEGATRON, "--rank", "4")["paths"]
        on_stragglers = sum(row["total_ns"] for row in path["ranks"] if row["rank"] in (0, 6))
        self.assertGreater(on_stragglers, 0.8 * path["latency_total_ns"])

    def test_the_guide_shows_what_the_commands_print(self):
        guide = (SOURCE / "docs/pytorch.md").read_text()
        sessions = re.findall(r"\$ flowprof (\w+) traces/\n(.*?)```", guide, re.DOTALL)
        self.assertEqual([command for command, _ in sessions], ["ranks", "why"])
        for command, shown in sessions:
            printed = self.flowprof(command, MEGATRON, env={"COLUMNS": "100"}).stdout
            for stretch in shown.split("...\n"):
                self.assertIn(stretch, printed)

    def test_a_missing_rank_is_named(self):
        result = self.result("ranks", *(MEGATRON / f"kineto.{rank}.json.gz" for rank in range(7)))
        self.assertEqual((result["missing_ranks"], result["stragglers"]), ([7], [0, 6]))

    def test_a_scheduled_graphs_path_is_its_longest_chain(self):
        for name, values in self.expected("longest_path_data_ctrl"):
            longest = values["longest_path_data_ctrl"]["micros"]
            if longest and not values["nonzero_start"]:
                with self.subTest(name):
                    step, = self.result("why", DATA / name)["steps"]
                    self.assertEqual((step["step_ns"], step["parts_ns"]["unknown"]),
                                     (longest * 1000, 0))


if __name__ == "__main__":
    unittest.main()
