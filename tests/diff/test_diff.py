"""What `diff` reports."""

import unittest

from harness import MS, named
from sides import DiffCase, pipeline

OLD, NEW = (9.8, 9.9, 10, 10.1, 10.2), (15.8, 15.9, 16, 16.1, 16.2)


class Diff(DiffCase):
    def test_a_slower_stage_is_found_and_blamed(self):
        self.sides(OLD, NEW)
        diff = self.diff()
        path, = diff["paths"]
        mean = path["latency_mean_ns"]
        self.assertEqual((mean["old"], mean["new"], mean["relative"]), (12 * MS, 18 * MS, 0.5))
        self.assertBetween(mean["relative_low"], 0.4, 0.49)
        self.assertEqual((diff["verdict"], path["fps"]["verdict"]), ("worse", "same"))
        cause = path["causes"][0]
        self.assertEqual([cause[key] for key in ("stage", "kind", "change_ns", "share")],
                         ["detect", "work", 6 * MS, 1])
        self.assertEqual([(row["name"], row["mean_ns"]["verdict"]) for row in diff["stages"]],
                         [("detect", "worse"), ("decode", "same")])
        self.assertRegex(self.text(), r"^Worse: .* from 12.0 ms to 18.0 ms \(\+50%.*\n.*`detect`")
        self.assertEqual(self.diff(sides=("new", "old"))["verdict"], "better")

    def test_noise_gives_no_verdict(self):
        self.sides((8, 10, 12), (9, 11, 14))
        self.assertFalse(self.diff()["different"])
        self.assertTrue(self.text().startswith("Cannot tell"))

    def test_summaries_give_the_same_answer(self):
        self.sides([10], [16])
        for side in "old", "new":
            self.flowprof("merge", "--summary-only", side, "-o", f"{side}.flowprof")
        diff, of_summaries = self.diff(), self.diff(sides=("old.flowprof", "new.flowprof"))
        self.assertEqual(diff["verdict"], "worse")
        self.assertEqual(of_summaries["paths"], diff["paths"])
        self.assertIn("noise between runs is unknown", diff["caveats"][0])

    def test_a_few_frames_tell_nothing(self):
        self.side("old", pipeline(10, frames=8))
        self.side("new", pipeline(16, frames=8))
        mean = self.diff()["paths"][0]["latency_mean_ns"]
        self.assertEqual((mean["verdict"], mean["relative_low"]), ("cannot_tell", None))

    def test_a_weight_moves_the_estimate_and_adds_no_evidence(self):
        self.sides((8, 12), (13, 17))
        self.flowprof("merge", "--weighted-input", "3000,old/old0.flowprof",
                      "--weighted-input", "1000,old/old1.flowprof", "-o", "heavy.flowprof")
        mean = self.diff(sides=("heavy.flowprof", "new"))["paths"][0]["latency_mean_ns"]
        self.assertEqual((mean["old"], mean["verdict"]), (11 * MS, "cannot_tell"))

    def test_drops_count_as_a_share_of_all_runs(self):
        self.side("old", pipeline(), pipeline())
        self.side("new", pipeline(drop_every=4), pipeline())
        diff = self.diff()
        for figure in (row["dropped_share"]
                       for row in (diff, named(diff["drops"], "detect", "where"))):
            self.assertEqual((figure["old"], figure["new"]), (0, 0.125))

    def test_a_share_moves_by_no_more_than_the_whole(self):
        self.side("old", pipeline(), pipeline())
        self.side("new", pipeline(drop_every=2), pipeline())
        figure = self.diff()["dropped_share"]
        self.assertEqual((figure["change_low"], figure["change_high"]), (-1, 1))

    def test_the_suffix_of_the_output_sets_its_form(self):
        self.sides(OLD, NEW)
        for name, flag in ("d.json", "--json"), ("d.md", "--markdown"), ("d.html", "--html"):
            self.text("-o", name)
            self.assertEqual((self.folder / name).read_text(), self.text(flag))
        self.text("-o", "d.html", "--json")
        self.assertEqual((self.folder / "d.html").read_text(), self.text("--json"))

    def test_one_fleet_file_is_split_by_metadata(self):
        self.side("fleet", *(pipeline(ms, firmware="1", site="a") for ms in OLD),
                  *(pipeline(ms, firmware="2", site="a") for ms in NEW))
        self.flowprof("merge", "--summary-only", "fleet", "-o", "fleet.flowprof")
        both = ("fleet.flowprof",) * 2
        diff = self.diff("--old-where", "firmware=1", "--new-where", "firmware=2", sides=both)
        self.assertEqual((diff["verdict"], diff["old"]["runs"]), ("worse", 5))
        self.assertEqual([(row["key"], row["old"], row["new"]) for row in diff["metadata"]],
                         [("firmware", ["1"], ["2"])])
        self.assertIn("no run", self.flowprof("diff", *both, "--where", "site=b", status=2).stderr)

    def test_names_that_come_and_go_stay_text(self):
        self.side("old", pipeline())
        self.side("new", pipeline(stage="<b>|`x`\n", **{"flowprof.waits": "unmarked"}))
        diff = self.diff()
        self.assertEqual({row["name"]: row["status"] for row in diff["stages"]},
                         {"decode": "both", "detect": "gone", "<b>|`x`\n": "added"})
        self.assertIn("do not compare well", diff["caveats"][1])
        self.assertIn(r"| \<b\>\|\`x\`\\x0a |", self.text("--markdown"))

    def test_a_job_is_judged_by_its_duration_and_not_by_its_launches(self):
        job = {"flowprof.execution": "recorded"}
        self.side("old", *(pipeline(10, period=period, **job) for period in (49, 50, 51)))
        self.side("new", *(pipeline(5, period=period, **job) for period in (99, 100, 101)))
        diff = self.diff()
        self.assertEqual((diff["verdict"], diff["paths"]), ("worse", []))
        self.assertRegex(self.text(), "^Worse: .*duration")

    def test_damage_is_said(self):
        self.sides([10], [10])
        path = self.folder / "new/new0.flowprof"
        path.write_bytes(path.read_bytes()[:-10])
        self.assertIn("1 new run is damaged", self.text(status=3))


if __name__ == "__main__":
    unittest.main()
