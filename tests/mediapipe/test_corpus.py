"""Real profiles against expected.json, which an independent reader, oracle.py, made."""

import json
import sys
import unittest

import profiles as p
import test_writer
from harness import CORPUS, named, needs_corpus
from profiles import US

DATA = CORPUS / "mediapipe"
KEPT = ["events", "events_by_type", "process_records", "threads", "calculator_names",
        "config_nodes", "config_back_edges", "reporter_graph"]


def expected():
    return json.loads((DATA / "expected.json").read_text())["files"]


def single_files():
    return [(name, figures) for name, figures in expected().items() if "+" not in name]


def reporter(figures):
    return {name: {**row, "stated_by_reporter_test": None}
            for name, row in figures["reporter"].items()}


@needs_corpus
class Corpus(p.Case):
    def oracle(self):
        done = self.run_program(sys.executable, DATA / "oracle.py", "json", self.trace)
        return json.loads(done.stdout)

    def check_stages(self, figures):
        stages = self.summary()["stages"]
        sums = figures["process_runtime_summed_over_chunks"]
        for name, sum_ in sums.items():
            row = named(stages, name)
            self.assertEqual((row["calls"], row["total_ns"]), (sum_["count"], sum_["total"] * US))
        for name, reported in figures["reporter"].items():
            row = named(stages, name)
            self.assertEqual(row["timed_calls"], reported["completed"], name)
            if not sums:
                self.assertEqual(row["total_ns"], reported["time_total"] * US)

    def test_each_file_gives_its_figures_also_after_both_trips(self):
        for name, figures in single_files():
            with self.subTest(name):
                self.trace = DATA / name
                self.check_stages(figures)
                summary, why = self.figures(), self.json_of("why")["paths"]
                self.convert("trip.flowprof")
                self.assertEqual((self.figures(), self.json_of("why")["paths"]), (summary, why))
                self.convert("trip.binarypb")
                self.check_stages(figures)
                self.assertEqual(self.json_of("why")["paths"], why)
                again = self.oracle()
                self.assertEqual(reporter(again), reporter(figures))
                self.assertEqual([again[key] for key in KEPT], [figures[key] for key in KEPT])
                if figures["calculator_profiles"]:
                    self.assertEqual(self.figures(), summary)
                    key = "process_runtime_summed_over_chunks"
                    self.assertEqual(again[key], figures[key])

    def test_the_text_forms_give_what_protoc_made_of_them(self):
        texts = sorted(DATA.glob("*.pbtxt"))
        self.assertEqual(len(texts), 4)
        for self.trace in texts:
            from_text = self.summary()
            self.trace = self.trace.with_suffix(".binarypb")
            self.assertEqual(from_text, self.summary())

    def test_threads_keep_their_numbers_through_the_writer(self):
        original, copy = DATA / "sample_trace.binarypb", self.folder / "copy.binarypb"
        self.flowprof("convert", original, "-o", copy)
        threads = []
        for self.trace in original, copy:
            threads.append({row["name"]: row["top_stage"] for row in self.summary()["threads"]})
        self.assertEqual(*threads)

    def test_the_verdict_gives_no_time_for_a_call_that_has_none(self):
        text = self.flowprof("summary", "--from", "1s", DATA / "profile_opencv_0.binarypb").stdout
        self.assertIn("limits the pipeline: it keeps its thread 100% busy.", text)

    def test_two_rotated_files_in_either_order(self):
        names = ["profile_opencv_0.binarypb", "profile_opencv_1.binarypb"]
        self.trace = DATA / names[1]
        stages = self.summary(DATA / names[0])["stages"]
        for row in stages:
            sums = [expected()[n]["process_runtime_summed_over_chunks"][row["name"]] for n in names]
            self.assertEqual(row["total_ns"], sum(each["total"] for each in sums) * US)
        # The reporter loses the call that straddles the two; the histograms count it.
        text = named(stages, "OpenCvWriteTextCalculator")
        self.assertEqual(expected()["+".join(names)]["reporter"][text["name"]]["completed"], 204)
        self.assertEqual((text["timed_calls"], text["calls"]), (205, 205))

    def test_why_agrees_with_the_wait_that_mediapipe_measured(self):
        self.trace = DATA / "profile_opencv_0.binarypb"
        summary = self.summary()
        self.assertEqual(summary["bottleneck"], "OpenCvVideoEncoderCalculator")
        measured = named(summary["latencies"], "output_video", "stream")["mean_ns"]
        first = self.json_of("why")["paths"][0]["causes"][0]
        self.assertEqual((first["stage"], first["kind"]), (summary["bottleneck"], "queue"))
        self.assertAlmostEqual(first["mean_ns"] / measured, 1, delta=0.01)

    def test_a_frame_in_which_nobody_is_found_is_late_for_its_inferences(self):
        """They reach its overlay only as timestamp bounds. Their times are the histograms'."""
        self.trace = DATA / "juimdpp_0.binarypb"
        sums = expected()[self.trace.name]["process_runtime_summed_over_chunks"]
        for cause in self.json_of("why")["paths"][0]["causes"][:2]:
            self.assertRegex(f"{cause['stage']} {cause['kind']}", "__InferenceCalculator work$")
            measured = sums[cause["stage"]]
            self.assertAlmostEqual(cause["mean_ns"] / US / (measured["total"] / measured["count"]),
                                   1, delta=0.02)

    def test_long_names_are_told_apart_in_a_table(self):
        text = self.flowprof(DATA / "juimdpp_0.binarypb", env={"COLUMNS": "100"}).stdout
        self.assertRegex(text, r"roicpu__InferenceCalculator +9 .*\n.*ioncpu__InferenceCalculator ")

    def test_the_end_of_a_long_name_gets_a_suggestion(self):
        done = self.flowprof(DATA / "juimdpp_0.binarypb", "--stage", "NonMaxSuppressionCalculator",
                             status=2)
        self.assertIn("did you mean `holisticlandmarkcpu__", done.stderr)

    def test_whatif_says_nothing_of_a_cpu_that_the_file_does_not_tell_of(self):
        text = self.flowprof("whatif", "--json", DATA / "sample_trace.binarypb").stdout
        self.assertNotIn("off the CPU", text)

    def test_the_oracle_reads_a_trace_of_another_origin(self):
        test_writer.pipeline().save(self.trace)
        self.convert("out.binarypb")
        figures = self.oracle()
        self.assertEqual(figures["process_runtime_summed_over_chunks"]["detect"],
                         {"count": 4, "total": 10_000})
        self.assertEqual([[figures["reporter"][name][key] for name in ("detect", "show")]
                          for key in ("completed", "time_total", "input_latency_total")],
                         [[4, 4], [10_000, 4000], [4000, 14_000]])


if __name__ == "__main__":
    unittest.main()
