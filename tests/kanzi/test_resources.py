"""`flowprof resources`, and `summary` and `why` on the same traces."""

import unittest

from dumps import (LOADER, MAIN, SCENE, DumpCase, acquire, context, deploy, dump, figures, load,
                   loop, scene)
from harness import named
from tracefile import Trace


class Scene(DumpCase):
    def setUp(self):
        super().setUp()
        self.save(scene())

    def test_resources_and_their_dependencies(self):
        report = self.report()
        self.assertEqual(figures(report), SCENE)
        self.assertEqual(
            [(row["success"], row["asynchronous"], row["queued_ns"], row["needed_by"],
              row["dependencies"]) for row in report["resources"]],
            [(True, True, 30, None, [2]), (True, True, 520, None, []), (True, False, None, 0, [3]),
             (True, False, None, 2, []), (False, False, None, None, []),
             (True, False, None, None, [])])
        self.assertEqual(report["resources"][0]["deployed_in"],
                         {"thread": MAIN, "iteration": 3, "context": "FinishingQueue::processTask",
                          "description": "Task index 0, queue size 1"})

    def test_a_type_counts_a_deployment_inside_its_own_kind_once(self):
        types = self.report()["types"]
        self.assertEqual([row["type"] for row in types], ["Texture", "Mesh", "Material", "Font"])
        self.assertEqual(types[2], {"type": "Material", "resources": 3, "failed": 0, "load_ns": 53,
                                    "wait_ns": 30, "deploy_self_ns": 310, "deploy_total_ns": 318})
        self.assertEqual((types[3]["failed"], types[3]["deploy_self_ns"]), (1, None))

    def test_the_main_thread_by_iteration(self):
        first, second, third = self.report()["iterations"]
        self.assertEqual(second, {
            "iteration": 4, "duration_ns": 1300, "held_up_ns": 930, "load_ns": 35, "stall_ns": 800,
            "deploy_ns": 95, "deployments": 1,
            "stalls": [{"url": "kzb://a/Sky", "duration_ns": 800}],
            "synchronous_loads": [{"url": "kzb://a/Font", "duration_ns": 35}]})
        self.assertEqual([(row["iteration"], row["held_up_ns"]) for row in (first, third)],
                         [(3, 443), (9, 70)])

    def test_repeats_and_loaders(self):
        report = self.report()
        self.assertEqual(report["reloads"], [{"url": "kzb://a/Paint", "loads": 2, "extra_ns": 70}])
        busy, idle = report["loaders"]
        self.assertEqual(idle, {"thread": LOADER + "0", "loads": 0, "busy_ns": 0, "busy_share": 0})
        self.assertEqual((busy["loads"], busy["busy_ns"]), (2, 2940))
        self.assertAlmostEqual(busy["busy_share"], 2940 / (9220 - 1010))

    def test_the_order_of_threads_means_nothing(self):
        tree, before = scene(), self.report()
        tree["ThreadContexts"] = dict(reversed(tree["ThreadContexts"].items()))
        self.assertEqual(self.report(tree), before)

    def test_everything_survives_a_trip(self):
        before = self.report()
        self.convert("flowprof")
        self.assertEqual({**self.report(), "format": "kanzi"}, before)

    def test_filters(self):
        self.assertEqual(figures(self.report(None, "--source", "async-request")), SCENE[:2])
        self.assertNotIn(SCENE[4], figures(self.report(None, "--stage", "ResourceDeployment")))

    def test_a_time_window_is_refused(self):
        for flag in "--from", "--to-time":
            done = self.flowprof("resources", flag, "2us", self.trace, status=2)
            self.assertEqual(done.stdout, "")
            self.assertIn(f"takes no {flag}, as", done.stderr)

    def test_the_text_opens_with_the_answer_and_fits(self):
        text = self.flowprof("resources", self.trace).stdout
        self.assertEqual(text.splitlines()[:3], [
            "`kzb://a/Sky` took longest: it was ready after 3.09 us, and spent 2.40 us of that "
            "loading.",
            "Resources held up the main loop most in iteration 4: for 930 ns, with 1 deployment, "
            "1 synchronous load and 1 stall.",
            "`kzb://a/Font` failed."])
        self.assertRegex(text, r"\nkzb://a/Mesh.*\n  kzb://a/Paint .*\n    kzb://a/Base +yes")
        narrow = self.flowprof("resources", self.trace, env={"COLUMNS": "72"}).stdout
        self.assertLessEqual(max(map(len, narrow.splitlines())), 72)

    def test_summary_takes_a_stall_for_waiting_and_a_failure_for_a_drop(self):
        summary = self.summary()
        stall = named(summary["stages"], "WaitingLoadingQueueTaskCompletion")
        self.assertEqual(stall["self_ns"], 0)
        self.assertEqual(summary["drops"],
                         [{"where": "ResourceLoading", "reason": "error", "items": 1}])
        path = named(summary["paths"], "async-request", "source")
        self.assertEqual((path["sink"], path["items"], path["latency_max_ns"]), ("ready", 2, 3090))
        self.assertEqual(named(summary["threads"], LOADER + "1")["idle_ns"], 8300 - 2940)

    def test_why_charges_the_wait_for_a_loader_to_the_load_before(self):
        sky, = self.json_of("why", "--item", "async-request:1")["items"]
        parts = {(part["stage"], part["kind"], part["stream"]): part["duration_ns"]
                 for part in sky["parts"]}
        self.assertEqual(sky["latency_ns"], 3090)
        self.assertEqual(parts["ResourceLoading", "queue", "load-queue"], 500)
        self.assertEqual(parts["ResourceLoading", "work", None], 2440)


class Others(DumpCase):
    def test_a_trace_without_resources_says_so(self):
        trace = Trace()
        trace.thread("main").span(0, 5, "load")
        trace.save(self.trace)
        self.assertEqual(self.report()["resources"], [])
        self.assertIn("tells of no resource", self.flowprof("resources", self.trace).stdout)

    def test_a_stall_that_never_ends_has_no_length(self):
        stall = context("WaitingLoadingQueueTaskCompletion", 5, 5)
        del stall["Duration"]
        row, = self.report(dump({MAIN: [loop(0, 0, 0, stall)]}))["iterations"]
        self.assertEqual((row["stall_ns"], row["held_up_ns"], row["stalls"]),
                         (None, None, [{"url": None, "duration_ns": None}]))

    def test_long_tables_are_cut_unless_all_is_asked_for(self):
        self.save(dump({MAIN: [
            loop(n, n * 100, n * 100 + 99, acquire(f"u{n}", n * 100, n * 100 + 99,
                                                   load((n, "T", f"u{n}"), n * 100, n * 100 + 9, 5),
                                                   deploy((n, "T", f"u{n}"), n * 100 + 10,
                                                          n * 100 + 20 + n, n)))
            for n in range(40)]}))
        text = self.flowprof("resources", self.trace).stdout
        self.assertRegex(text, r"\nu39 (.*\n){30}and 10 more; --all")
        self.assertNotIn("more;", self.flowprof("resources", "--all", self.trace).stdout)

    def test_a_url_cannot_steer_the_terminal(self):
        self.save(dump({MAIN: [load((8, "\x1b[2J", "\x1b[2J%n"), 0, 9, 5)]}))
        text = self.flowprof("resources", self.trace).stdout
        self.assertIn("[2J%n", text)
        self.assertNotIn("\x1b", text)


if __name__ == "__main__":
    unittest.main()
