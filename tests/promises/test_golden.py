"""Files that version 1 wrote must read the same for good. Neither they nor what is expected of them
is ever made anew. The .jsonl beside each comes from content.py, which shares no code with the
product, and the figures of the summary were worked out from the trace that it sums up."""

import json
import re
import unittest

import content
from harness import MS, SOURCE, Case, named, program
from tracefile import KINDS

GOLDEN = SOURCE / "tests/golden"
FILES = sorted(GOLDEN.glob("v*.flowprof"))
SUMMARY = GOLDEN / "v1-summary.flowprof"


def expected_of(path):
    lines = path.with_suffix(".jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def in_order(lines):
    """Only the order of events is promised."""
    rows = [line for line in lines if "time" not in line]
    return [line for line in lines if "time" in line] + sorted(
        rows, key=lambda row: json.dumps(row, sort_keys=True))


def documented(heading, pattern):
    """What matches in the table of docs/format.md that has this heading."""
    page = (SOURCE / "docs/format.md").read_text(encoding="utf-8")
    return re.findall(pattern, page[page.index(heading):].split("\n\n")[0], re.MULTILINE)


class Coverage(unittest.TestCase):
    def test_every_type_of_chunk_is_in_a_golden_file(self):
        page = (SOURCE / "docs/format.md").read_text(encoding="utf-8")
        types = {*documented("| Type | Payload |", r"^\| `(....)`"),
                 *re.findall(r"`([A-Z ]{4})` chunk", page)}
        self.assertEqual(set().union(*(content.chunk_types(path.read_bytes()) for path in FILES)),
                         types)

    def test_so_is_every_kind_of_event_and_of_value(self):
        events = [line for path in FILES for line in expected_of(path) if "time" in line]
        self.assertEqual({KINDS.index(event["kind"]) for event in events},
                         set(map(int, documented("| Kind | Event |", r"^\| (\d+) "))))
        self.assertEqual({event["detail"] for event in events if event["kind"] == "attribute"},
                         {0, 1, 2, 3})

    def test_what_is_expected_follows_from_the_specification(self):
        for path in FILES:
            self.assertEqual(list(content.lines(path.read_bytes())), expected_of(path), path.name)


class Reading(Case):
    def plain(self, path):
        printed = self.run_program(program("dump_trace"), path, "--whole").stdout
        return [json.loads(line) for line in printed.splitlines()]

    def ask(self, command, *words):
        return json.loads(self.flowprof(command, "--json", *words).stdout)

    def test_plain_files(self):
        for path in FILES:
            if not content.is_merged(path.read_bytes()):
                with self.subTest(path.name):
                    expected = expected_of(path)
                    self.assertEqual(in_order(self.plain(path)), in_order(expected))
                    self.assertEqual(self.ask("info", path)["metadata"], {
                        row["key"]: row["value"] for row in expected if row["kind"] == "metadata"})

    def test_merged_files(self):
        for path in GOLDEN / "v1-merged.flowprof", SUMMARY:
            head, *expected = expected_of(path)
            info = self.ask("info", path)
            self.assertEqual((info["metadata"], len(info["runs"])),
                             (head["metadata"], head["runs"]))
            starts = [at for at, line in enumerate(expected) if line["kind"] == "run"]
            for run, start, end in zip(info["runs"], starts, [*starts[1:], None], strict=True):
                self.assertEqual({key: {"kind": "run", **run}[key] for key in expected[start]},
                                 expected[start])
                if not run["summary_only"]:
                    self.flowprof("convert", path, "--run", run["name"], "-o", self.trace)
                    self.assertEqual(*(
                        in_order([line for line in lines if line["kind"] != "metadata"])
                        for lines in (self.plain(self.trace), expected[start + 1:end])))

    def assertHas(self, row, **expected):
        self.assertEqual({key: row[key] for key in expected}, expected)

    def test_the_sums_of_a_summary(self):
        """12 frames are due every 10 ms, and `détect` takes one every 15 ms. The fourth is dropped,
        the others take 18, 23, 28, 38, 43 and six times 48 ms, and the last five lag by 5 to 25."""
        summary = self.ask("summary", SUMMARY, "--run", "north")
        self.assertHas(summary, spans=25, lost_events=0, duration_ns=183 * MS, bottleneck="détect",
                       drops=[{"where": "mix", "reason": "late", "items": 1}])
        self.assertHas(named(summary["stages"], "mix"), calls=13, self_ns=24 * MS, max_ns=2 * MS,
                       open_ns=0, scope="bin", asynchronous=False)
        self.assertHas(named(summary["sources"], "map"), items=2, arrived=1, absorbed=1,
                       silent_ns=182 * MS)
        source, path = named(summary["sources"], "cam"), named(summary["paths"], "cam", "source")
        self.assertHas(source, items=12, arrived=11, dropped=1, lag_max_ns=25 * MS,
                       falls_behind=True)
        self.assertHas(path, items=11, latency_mean_ns=round(438 * MS / 11), latency_max_ns=48 * MS)
        self.assertAlmostEqual(source["fps"], 11 / 0.135)
        self.assertAlmostEqual(path["fps"], 10 / 0.165)
        self.assertHas(named(summary["threads"], "camera"), blocked_ns=105 * MS, paced_ns=45 * MS)
        self.assertHas(named(summary["threads"], "mixer"), busy_ns=24 * MS, idle_ns=159 * MS,
                       top_stage="mix")
        self.assertHas(named(summary["counters"], "depth"), samples=1, min=0.5, max=0.5, last=0.5)

    def test_its_causes(self):
        why = self.ask("why", SUMMARY, "--run", "north")
        path = named(why["paths"], "cam", "source")
        self.assertHas(path, latency_total_ns=438 * MS, lag_mean_ns=round(75 * MS / 11))
        self.assertEqual(
            [(row["stage"], row["kind"], row["total_ns"] / MS,
              *(stream["name"] for stream in row["streams"])) for row in path["causes"]],
            [("détect", "queue", 240, "raw"), ("détect", "work", 165), ("mix", "work", 22),
             ("mix", "wake", 11, "found")])
        self.assertHas(why["repeats"][0], source="map", stage="mix", uses=11, repeats=10)
        self.assertAlmostEqual(why["cpu"][0]["running_share"], 9 / 15)
        self.assertAlmostEqual(why["cpu"][0]["waiting_for_core_share"], 1 / 15)

    def test_its_weights_and_histograms(self):
        """The other run is that of v1-histograms, with a weight of 1 to the first one's 3."""
        summary = self.ask("summary", SUMMARY)
        self.assertHas(named(summary["stages"], "détect"), calls=36, total_ns=540 * MS)
        self.assertHas(named(summary["stages"], "Show"), calls=2, total_ns=100_000, open_ns=7000)
        self.assertHas(named(summary["latencies"], "boxes", "stream"), samples=2, total_ns=8000)


if __name__ == "__main__":
    unittest.main()
