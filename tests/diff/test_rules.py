"""`diff --fail-if`."""

import unittest

from sides import DiffCase, pipeline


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
