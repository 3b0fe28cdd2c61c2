"""The figures of merged runs, their metadata, and the flags that select them."""

import random
import unittest

from harness import CORPUS, MS, named, needs_corpus
from runs import Case, pipeline
from tracefile import Trace

MODES = ([], ["--summary-only"])


class Figures(Case):
    def test_weights_multiply_counts_and_histograms(self):
        self.save("fast", 30, 2), self.save("slow", 20, 8)
        for mode in MODES:
            out = self.merge(*mode, "fast", "--weighted-input", "3,slow")
            summary, [why] = self.ask("summary", out), self.ask("why", out)["paths"]
            detect, [path] = named(summary["stages"], "detect"), summary["paths"]
            self.assertEqual((summary["runs"], summary["weight"]), (2, 4))
            self.assertEqual((detect["calls"], detect["self_ns"]), (90, (60 + 3 * 160) * MS))
            self.assertEqual((path["items"], path["fps"]), (90, 100))
            self.assertAlmostEqual(path["latency_p50_ns"], 8 * MS, delta=0.08 * MS)
            self.assertEqual(why["latency_mean_ns"], 6 * MS)
            self.assertEqual([(cause["stage"], cause["kind"], cause["mean_ns"])
                              for cause in why["causes"]], [("detect", "work", 6 * MS)])

    def test_a_summary_answers_as_its_events_did(self):
        for seed, work in enumerate((3, 7, 20)):
            self.save("run", 300, work, seed=seed)
            out = self.merge("--summary-only", "run")
            for command in "summary", "why":
                self.assertEqual(self.ask(command, out), self.ask(command, "run"))
                self.assertEqual(self.flowprof(command, out).stdout,
                                 self.flowprof(command, "run").stdout)

    @needs_corpus
    def test_so_does_that_of_an_import(self):
        for path in sorted((CORPUS / "mediapipe").rglob("*.binarypb"))[:4]:
            out = self.merge("--summary-only", path, status=None)
            for command, key in ("summary", "paths"), ("summary", "spans"), ("why", "paths"):
                self.assertEqual(self.ask(command, out)[key],
                                 self.ask(command, path, status=None)[key], path)

    def test_order_and_grouping_change_nothing(self):
        names = [self.save(f"r{seed}", 40 + seed, 2 + 3 * seed, seed=seed) for seed in range(5)]
        weights = dict(zip(names, (2, 6, 4, 2, 10)))
        flat = self.merge(*(f"--weighted-input={weights[name]},{name}" for name in names))
        expected = [self.ask(command, flat) for command in ("summary", "why")]
        for seed in range(8):
            dice = random.Random(seed)
            dice.shuffle(names)
            cut = dice.randint(1, 4)
            left = self.merge(*dice.choice(MODES), output="left", *(
                f"--weighted-input={weights[name] // 2},{name}" for name in names[:cut]))
            both = self.merge(*dice.choice(MODES), f"--weighted-input=2,{left}", output="both", *(
                f"--weighted-input={weights[name]},{name}" for name in names[cut:]))
            self.assertEqual([self.ask(command, both) for command in ("summary", "why")], expected)

    def test_no_item_crosses_between_runs(self):
        first, second = Trace(), Trace()
        first.thread("a").born(1, "cam", 7).begin(2, "open", 7)
        second.thread("a").end(8).done(9, "sink", 7)
        first.save(self.folder / "first"), second.save(self.folder / "second")
        summary = self.ask("summary", self.merge("first", "second"))
        self.assertEqual((summary["paths"], summary["spans"]), ([], 0))
        self.assertEqual(summary["health"]["orphaned_items"], 1)

    def test_process_ids_do_not_set_runs_apart(self):
        self.save("a", 10, 2, scope="app-1[41]/bin"), self.save("b", 5, 2, scope="app-2[97]/bin")
        summary = self.ask("summary", self.merge("a", "b"))
        self.assertEqual(named(summary["stages"], "detect")["calls"], 15)

    def test_two_processes_of_a_run_stay_apart(self):
        for name, pids in ("a", (11, 12)), ("b", (95, 21)):
            trace = Trace()
            for length, pid in enumerate(pids, 1):
                trace.thread(str(pid)).span(0, length, f"app[{pid}]:work")
            trace.save(self.folder / name)
        stages = self.ask("summary", self.merge("a", "b"))["stages"]
        self.assertEqual({stage["name"]: stage["self_ns"] for stage in stages},
                         {"work": 2 * MS, "[#2]/work": 4 * MS})

    def test_a_program_is_named_only_beside_another_that_works(self):
        def stages(*runs):
            for index, processes in enumerate(runs):
                trace = Trace()
                trace.declare("probe[7]:work"), trace.declare("old[8]:work")
                for process in processes:
                    trace.thread(process).span(0, 1, f"{process}:work")
                trace.save(self.folder / str(index))
            rows = self.ask("summary", self.merge(*map(str, range(len(runs)))))["stages"]
            return {row["name"]: row["calls"] for row in rows}

        self.assertEqual(stages(["old[11]"], ["new[12]", "new[13]"]), {"work": 2, "[#2]/work": 1})
        self.assertEqual(stages(["cam[11]", "enc[12]"], ["enc[21]", "cam[22]"]),
                         {"cam/work": 2, "enc/work": 2})

    def test_a_run_that_is_given_twice_is_warned_of(self):
        self.merge(self.save("a", 10, 2), self.save("b", 10, 2))
        self.assertEqual(self.done.stderr, "")
        self.merge("a", "out.flowprof", output="again.flowprof")
        self.assertIn("a is the same as an earlier run; repeats count again", self.done.stderr)

    def test_a_pair_that_a_run_overrules_is_warned_of(self):
        self.merge(self.save("a", 10, 2, {"fw": "1"}), "--metadata", "fw=9")
        self.assertIn("a keeps its own fw=1", self.done.stderr)

    def test_what_would_mislead_is_refused(self):
        self.save("a", 10, 2, {"fw": "1", "site": "x"})
        self.assertIn("--group-by is given twice", self.refused(
            "merge", "a", "--group-by", "fw", "--group-by", "site", "-o", "out.flowprof"))
        for name in "out.sqlite", "out.csv":
            self.assertIn("merge into a .flowprof", self.refused("merge", "a", "-o", name))

    def test_the_verdict_is_that_of_most_runs(self):
        self.save("easy", 50, 2), self.save("hard", 50, 20)
        out = self.merge("easy", "--weighted-input", "3,hard")
        summary = self.ask("summary", out)
        self.assertEqual((summary["bottleneck"], summary["dissent_share"]), ("detect", 0.25))
        self.assertIn("does not hold for 25%", self.flowprof(out).stdout)

    def test_sums_saturate_with_a_warning(self):
        out = self.merge("--weighted-input", f"{2**60},{self.save('run', 100, 2)}")
        self.assertIn("saturate", self.done.stderr)
        self.assertIn("saturate", self.flowprof(out).stdout)
        [path] = self.ask("summary", out)["paths"]
        self.assertEqual((path["fps"], path["latency_p50_ns"]), (None, None))

    def test_nothing_is_made_of_saturated_sums(self):
        out = self.merge("--weighted-input", f"{2**60},{self.save('run', 100, 20)}")
        summary, why = (self.flowprof(command, out).stdout for command in ("summary", "why"))
        self.assertIn("`detect` limits the pipeline.\n", summary)
        self.assertRegex(summary, r"\nworker +- ")
        self.assertIn("causes of latency are unknown", why)
        self.assertNotIn("gap", why)

    def test_a_deadline_counts_in_a_summary(self):
        self.save("fast", 30, 2), self.save("slow", 20, 8)
        answers = [self.ask("why", self.merge(*mode, "fast", "slow"), "--deadline", "5ms")["paths"]
                   for mode in MODES]
        self.assertEqual(answers[0], answers[1])
        self.assertEqual(answers[0][0]["misses"], 20)

    def test_a_summary_does_not_grow_with_its_events(self):
        sizes = [(self.folder / self.merge("--summary-only", self.save("run", items, 2))).stat()
                 .st_size for items in (50, 5000)]
        self.assertLess(sizes[1], sizes[0] + 100)


class Provenance(Case):
    def setUp(self):
        super().setUp()
        (self.folder / "fleet").mkdir()
        for items, firmware in (10, "1.0"), (20, "2/0"), (40, "2/0"), (80, None):
            self.save(f"fleet/{items}.flowprof", items, 2, {"fw": firmware} if firmware else {})

    def items(self, *argv):
        return self.ask("summary", *argv)["paths"][0]["items"]

    def test_weights_multiply_through_merges_of_merges(self):
        self.merge("--weighted-input", "3,fleet/10.flowprof", "fleet/20.flowprof",
                   "--metadata", "site=Tromsø", output="inner")
        out = self.merge("-weighted-input=5,inner", "fleet/80.flowprof", "-metadata=by,ci")
        info = self.ask("info", out)
        self.assertEqual(info["metadata"]["by"], "ci")
        self.assertEqual(
            [(run["name"], run["weight"], run["metadata"].get("fw"), run["metadata"].get("site"))
             for run in info["runs"]],
            [("fleet/10.flowprof", 15, "1.0", "Tromsø"), ("fleet/20.flowprof", 5, "2/0", "Tromsø"),
             ("fleet/80.flowprof", 1, None, None)])

    def test_a_tag_leaves_the_runs_alone(self):
        out = self.merge("fleet")
        self.flowprof("tag", out, "site=oslo")
        self.assertEqual(self.items(out, "--where", "site=oslo"), 150)
        self.assertIn("belongs to its runs", self.refused("tag", out, "--remove", "fw"))
        self.flowprof("tag", out, "fw=9")
        self.assertIn("keep their own", self.flowprof("tag", out, "--remove", "fw").stderr)

    def test_where_selects(self):
        for mode in MODES:
            self.assertEqual(self.items(self.merge(*mode, "fleet", "--where", "fw=2/0")), 60)
            out = self.merge(*mode, "fleet")
            self.assertEqual(self.items(out, "--where", "fw=1.0", "--where", "fw=2/0"), 70)
            self.assertIn("no run", self.refused("summary", out, "--where", "fw=3"))
        self.assertEqual(self.items("fleet", "--where", "fw=2/0"), 60)

    def test_group_by_splits(self):
        self.merge("fleet", "--group-by", "fw")
        self.assertEqual({path.name: self.items(path) for path in self.folder.glob("out*")},
                         {"out.1.0.flowprof": 10, "out.2%2F0.flowprof": 60,
                          "out.@none.flowprof": 80})
        self.assertIn("no run has the key", self.refused("merge", "fleet", "--group-by=x", "-oy"))

    def test_run_gives_one_as_it_was(self):
        out = self.merge("--weighted-input", "2,fleet")
        for command in ["summary"], ["why", "--slowest", "2"], ["whatif"]:
            expected = self.ask(*command, "fleet/20.flowprof")
            for name in "2", "fleet/20.flowprof":
                self.assertEqual(self.ask(*command, out, "--run", name), expected)

    def test_what_needs_events_says_so(self):
        self.assertIn("--run", self.refused("whatif", self.merge("fleet")))
        self.assertIn("--run", self.refused("whatif", "out.flowprof", "--where", "fw=2/0"))
        self.assertIn("merged", self.refused("summary", "out.flowprof", "fleet/10.flowprof"))
        out = self.merge("--summary-only", "fleet")
        self.assertIn("only a summary", self.refused("why", out, "--run", "1", "--slowest", "1"))
        self.assertIn("only a summary", self.refused("summary", out, "--from", "1ms"))

    def test_runs_that_do_not_mix_are_warned_of(self):
        pipeline(5, 2, {"flowprof.waits": "unmarked"}).save(self.folder / "other")
        out = self.merge("fleet", "other")
        self.assertIn("do not mix", self.done.stderr)
        self.assertIn("do not mix", self.flowprof(out).stdout)

    def test_bad_weights_are_refused(self):
        for weight in "0", "-1", "1.5", "", "x", "1e3", str(2**64):
            self.assertIn("whole number", self.refused(
                "merge", f"--weighted-input={weight},fleet", "-o", "out.flowprof"))
        self.assertFalse((self.folder / "out.flowprof").exists())

    def test_the_output_may_be_an_input(self):
        out = self.merge("fleet/10.flowprof")
        self.assertEqual(self.items(self.merge(out, "fleet/20.flowprof")), 30)
        self.refused("merge", out, "missing", "-o", out)
        self.assertEqual(self.items(out), 30)

    def test_the_output_is_not_named_as_another_format(self):
        for name in "all.json", "all.flowprof.gz":
            self.assertIn("into a .flowprof", self.refused("merge", "fleet", "-o", name))

    def test_an_earlier_output_in_the_folder_does_not_count_twice(self):
        for flags, written in ([], "all"), (["--group-by", "fw"], "all.1.0"):
            self.merge(*flags, "fleet", output="fleet/all")
            before = self.items(f"fleet/{written}")
            self.assertIn("twice", self.refused("merge", *flags, "fleet/", "-o", "./fleet/all"))
            self.assertEqual(self.items(f"fleet/{written}"), before)
            (self.folder / "fleet" / written).unlink()


if __name__ == "__main__":
    unittest.main()
