"""`diff --fail-if`."""

import unittest

from sides import DiffCase, pipeline
from tracefile import Trace


class Rules(DiffCase):
    def outcomes(self, rule, status):
        return [row["outcome"] for row in self.diff("--fail-if", rule, status=status)["rules"]]

    def test_each_kind_of_limit(self):
        self.side("old", *(pipeline(ms, 200) for ms in (9.9, 10, 10.1)))
        self.side("new", *(pipeline(ms, 200, drop_every=4) for ms in (15.9, 16, 16.1)))
        for tripped, passed in [
                ("p99>+40%", "p99>+60%"), ("p50 > 40%", "p50<-1%"), ("mean>+5ms", "mean>+7ms"),
                ("fps<-20%", "fps<-30%"), ("fps(cam)<-4", "fps(sink)<-6"),
                ("mean(detect)>+55%", "mean(decode)>+1%"), ("p99(stage:det*)", "mean(cam)>+55%"),
                ("drops>+15pp", "drops>+35pp"), ("drops(cam)>+30", "drops(detect)>+70"),
                ("drops", "drops(decode)"), ("drops>+10%", "duration>+1%")]:
            with self.subTest(tripped):
                self.assertEqual(self.outcomes(tripped, 1), ["tripped"])
                self.assertEqual(self.outcomes(passed, 0), ["passed"])

    def test_the_bounds_are_welchs(self):
        """Shares of 10%, 25% and 50% against none: 0.2833 -+ t(0.1, 2) * 0.2021 / sqrt(3)."""
        self.side("old", *[pipeline()] * 3)
        self.side("new", *(pipeline(drop_every=every) for every in (10, 4, 2)))
        rule, = self.diff("--fail-if", "drops")["rules"]
        self.assertAlmostEqual(rule["figure"]["change_high"], 0.2833 + 1.886 * 0.11667, 3)
        self.assertIn("Rule `drops`: cannot tell", self.text("--fail-if", "drops"))

    def test_a_path_that_is_gone_fails(self):
        self.side("old", pipeline(cameras=("cam", "cam2")))
        self.side("new", pipeline())
        self.assertEqual(self.outcomes("p99>+10%", 1), ["passed", "gone"])
        self.assertTrue(self.text().startswith("The path from `cam2` to `sink` is gone"))

    def test_a_path_that_some_runs_lost_does_not_pass(self):
        self.side("old", *[pipeline(cameras=("cam", "cam2"))] * 3)
        self.side("new", pipeline(), *[pipeline(cameras=("cam", "cam2"))] * 2)
        self.assertEqual(self.outcomes("p99(cam2)>+10%", 0), ["cannot_tell"])

    def test_a_pattern_passes_where_nothing_drops(self):
        self.sides([10], [10])
        for rule in "drops(stage:*)", "drops(det*)":
            self.assertEqual(self.outcomes(rule, 0), ["passed"])
        self.flowprof("diff", "old", "new", "--fail-if", "drops(x*)", status=2)

    def test_a_baseline_with_no_path_is_refused(self):
        old = Trace()
        old.thread("cam").born(0, "cam", 1).span(0, 2, "decode", 1).drop(2, "decode", 1, "late")
        self.side("old", old)
        self.side("new", pipeline())
        done = self.flowprof("diff", "old", "new", "--fail-if", "p99>+10%", status=2)
        self.assertIn("old has no such figure", done.stderr)
        self.assertEqual(self.outcomes("mean(detect)>+10%", 0), ["cannot_tell"])

    def test_drops_from_the_warm_up_are_left_out_with_it(self):
        new = pipeline()
        early = new.thread("early")
        for item in range(1000, 1030):
            early.born(1, "cam", item)
        for item in range(1000, 1030):
            early.drop(600, "decode", item, "late")
        self.side("old", *[pipeline()] * 3)
        self.side("new", *[new] * 3)
        self.assertEqual(self.outcomes("drops", 1), ["tripped"])
        self.assertEqual(self.diff("--from", "500ms")["dropped_share"]["new"], 0)
        rows = self.flowprof("sql", "--csv", "new/new0.flowprof", "--from", "500ms",
                             "select count(*) from items").stdout
        self.assertEqual(rows.split()[1], "30")

    def test_a_camera_that_dies_trips_its_rate(self):
        def cameras(last_frame):
            trace = Trace()
            for first, (name, frames) in enumerate([("cam", 201), ("cam2", last_frame + 1)], 1):
                thread = trace.thread(name)
                for frame in range(frames):
                    at, item = 50 * frame, 1000 * first + frame
                    thread.born(at, name, item, due=at).done(at, "sink", item)
            return trace

        self.side("old", *[cameras(200)] * 3)
        self.side("new", *[cameras(50)] * 3)
        result = self.diff("--fail-if", "fps(cam2)<-10%", status=1)
        self.assertAlmostEqual(result["rules"][0]["figure"]["new"], 5)  # 50 intervals in 10 s
        self.assertIn("`cam2` fell silent before the end of 3 new runs", *result["caveats"])

    def test_a_slow_shutdown_is_no_loss_of_rate(self):
        def camera(closing):
            trace = Trace()
            thread = trace.thread("cam")
            for item in range(1, 101):
                thread.born(10 * item, "cam", item, due=10 * item).done(10 * item, "sink", item)
            thread.span(1000, 1000 + closing, "close")
            return trace

        self.side("old", *[camera(1)] * 3)
        self.side("new", *[camera(900)] * 3)
        self.assertEqual(self.outcomes("fps<-5%", 0), ["passed"])

    def test_a_recording_is_known_again_under_another_name(self):
        runs = [pipeline(ms, **{"flowprof.clock": "counter"}) for ms in (10, 11)]
        self.side("old", *runs, runs[0])
        self.side("new", *runs)
        for flags in [], ["--from", "500ms"]:
            self.assertEqual(self.diff(*flags)["old"]["runs"], 2)

    def test_repeats_of_a_run_are_no_evidence(self):
        self.sides([10, 11], [12, 13])
        self.flowprof("merge", "--summary-only", "old", "-o", "old/all.flowprof")
        self.assertEqual(self.diff()["old"]["runs"], 2)
        self.assertIn("repeats are left out", self.flowprof("diff", "old", "new").stderr)

    def test_new_drops_do_not_hide_the_cause_of_latency(self):
        self.side("old", *(pipeline(ms, 200) for ms in (9.9, 10, 10.1)))
        self.side("new", *(pipeline(ms, 200, drop_every=4) for ms in (15.9, 16, 16.1)))
        text = " ".join(self.text().split())
        self.assertTrue(text.startswith("Worse: the share of items dropped"), text)
        self.assertIn("the main cause, with +6.00 ms, is work at `detect`", text)

    def test_mistakes_are_refused(self):
        self.sides([10], [10])
        for rule, complaint in [
                ("p99(detct)>+1%", "did you mean `detect`"), ("fps(decode)<-1%", "nothing called"),
                ("p95>+1%", "not a rule"), ("p99>33ms", "needs a sign"), ("p99>+2", "an amount"),
                ("fps>-5%", "nothing has changed"), ("p99>+nan%", "an amount"), ("p99(", "name")]:
            done = self.flowprof("diff", "old", "new", "--fail-if", rule, status=2)
            self.assertIn(complaint, done.stderr)


if __name__ == "__main__":
    unittest.main()
