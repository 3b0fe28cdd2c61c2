"""Real traces against the figures that an independent script found in them."""

import decimal
import gzip
import json
import unittest

from harness import CORPUS, Case, named, needs_corpus

TRACES = CORPUS / "trace-event"
KINETO = CORPUS / "chakra" / "kineto"


@needs_corpus
class Corpus(Case):
    def figures(self, path):
        summary = json.loads(self.flowprof("summary", "--json", "--all", path).stdout)
        stages = [row for row in summary["stages"] if row["scope"] != "async"]
        spans = sum(row["calls"] for row in stages)
        stages.sort(key=lambda row: (-row["total_ns"], row["name"]))
        return {
            "spans": spans, "async_pairs": summary["spans"] - spans,
            "total_ns": sum(row["total_ns"] for row in stages),
            "top5": [{"name": row["name"], "count": row["calls"], "total_ns": row["total_ns"]}
                     for row in stages[:5]],
        }

    def counts(self):
        notes = {row["key"].removeprefix("trace_event."): int(row["value"])
                 for row in self.dump("metadata") if row["key"].startswith("trace_event.")}
        return {
            "events": notes["events"],
            "phases": {key[-1]: count for key, count in notes.items() if key.startswith("phase.")},
            "unclosed_B": notes.get("unclosed_begins", 0), "stray_E": notes.get("stray_ends", 0),
            "x_without_valid_dur": notes.get("without_dur", 0),
        }

    def test_every_file_gives_its_figures_also_after_a_trip_through_the_native_format(self):
        for name, expected in json.loads((TRACES / "expected.json").read_text()).items():
            with self.subTest(name):
                self.trace = TRACES / name
                self.assertEqual({**self.figures(self.trace), **self.counts()}, expected)
                self.trace = self.folder / "trip.flowprof"
                self.flowprof("convert", TRACES / name, "-o", self.trace)
                self.assertEqual({**self.figures(self.trace), **self.counts()}, expected)
                self.assertNotEqual(self.summary()["verdict"], "stalled")

    def test_launch_latencies_are_those_between_correlated_spans(self):
        """The correlation ids in `args` say what the flows do, and flowprof does not read them."""
        self.trace = KINETO / "cp_alexnet.json.gz"
        text = gzip.decompress(self.trace.read_bytes())
        spans = [event for event in json.loads(text, parse_float=decimal.Decimal)["traceEvents"]
                 if "correlation" in event.get("args", {})]
        launched = {span["args"]["correlation"]: span["ts"]
                    for span in spans if span["cat"] == "cuda_runtime"}
        waits = [(span["ts"] - launched[span["args"]["correlation"]]) * 1000
                 for span in spans if span["cat"] == "kernel"]
        path = named(self.summary()["paths"], "(any kernel)", key="sink")
        self.assertEqual((path["items"], path["latency_max_ns"]), (len(waits), max(waits)))
        path = named(self.json_of("why", "--format", "trace-event")["paths"], "(any kernel)",
                     key="sink")
        self.assertEqual(path["latency_total_ns"], sum(waits))

    def test_other_json_is_not_claimed(self):
        for path in [*CORPUS.glob("kanzi/*.json"), *CORPUS.glob("chakra/host_only/*"),
                     *CORPUS.glob("chakra/json_graph/*"), TRACES / "expected.json"]:
            done = self.flowprof("summary", "--json", path, status=None)
            self.assertNotIn('"format": "trace-event"', done.stdout, path)
            self.assertNotIn("traceEvents", done.stderr, path)


if __name__ == "__main__":
    unittest.main()
