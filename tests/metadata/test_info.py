"""`flowprof info`, and metadata on its way through other formats."""

import gzip
import json
import unittest

import tracefile
import yaml
from described import AWKWARD, Described, made_up
from harness import program

PAIRS = {f"value{index}": text for index, text in enumerate(AWKWARD)}


class Info(Described):
    def test_a_file_never_merged_is_its_own_run(self):
        made_up(site="lab").save(self.trace)
        self.assertEqual(self.info("run.flowprof"), {
            "format": "flowprof", "metadata": {"site": "lab"},
            "runs": [{"name": "run.flowprof", "format": "flowprof", "weight": 1,
                      "summary_only": False, "metadata": {"site": "lab"}}]})

    def test_yaml_and_json_give_back_any_text(self):
        for pairs in ({}, {**PAIRS, **{text: "key" for text in AWKWARD}}):
            made_up(**pairs).save(self.trace)
            self.assertEqual(self.metadata(), pairs)
            self.flowprof("merge", self.trace, "-o", "no")
            for path in (self.trace, "no"):
                text = self.flowprof("info", path).stdout
                self.assertEqual(yaml.safe_load(text), self.info(path))

    def test_no_event_is_decoded(self):
        made_up(site="lab").save(self.trace, extra=[(b"EVTS", b"\xff" * 9)])
        self.summary(status=3)
        self.assertEqual(self.metadata(), {"site": "lab"})

    def test_nothing_between_the_header_and_the_last_copy_is_read(self):
        self.record(program("workload"), "spans=100000")
        whole, data = self.metadata(), self.trace.read_bytes()
        self.trace.write_bytes(data[:16] + bytes(5000) + data[5016:])
        self.assertEqual(self.metadata(), whole)

    def test_compressed_files_and_pipes(self):
        self.record(program("workload"), "spans=100000")
        (self.folder / "packed").write_bytes(gzip.compress(self.trace.read_bytes()))
        self.assertEqual(self.metadata("packed"), self.metadata())
        source = self.start_program("cat", self.trace)
        self.assertEqual(self.metadata("-", stdin=source.stdout), self.metadata())

    def test_a_cut_or_damaged_file_gives_what_it_has(self):
        self.record(program("workload"), "spans=100000", flags=["--metadata", "site=lab"])
        data = self.trace.read_bytes()
        last_copy = data.rindex(b"\x89FLCMETA") + 60
        for broken in (data[:len(data) // 2], data[:-1], data + b"more",
                       data[:last_copy] + b"ruin" + data[last_copy + 4:]):
            self.trace.write_bytes(broken)
            self.assertEqual(self.metadata(status=3)["site"], "lab")

    def test_a_later_version_is_refused(self):
        self.trace.write_bytes(tracefile.file_header(2) + b"".join(made_up().chunks()))
        self.assertIn("needs a newer", self.flowprof("info", self.trace, status=2).stderr)

    def test_several_recordings_are_listed_and_selected(self):
        for site in ("a", "b"):
            made_up(site=site).save(self.folder / f"{site}.flowprof")
        for argv, sites in ((["."], "ab"), (["b.flowprof", "a.flowprof"], "ba"),
                            ([".", "--where", "site=b"], "b")):
            self.assertEqual([run["metadata"]["site"] for run in self.info(*argv)["runs"]],
                             list(sites))


class OtherFormats(Described):
    def export(self, to, output="out"):
        made_up(**PAIRS).save(self.trace)
        self.flowprof("convert", self.trace, "--to", to, "-o", output)
        return next(self.folder.glob(f"{output}*"))

    def test_an_import_keeps_its_own(self):
        (self.folder / "t.json").write_text(json.dumps({
            "traceEvents": [{"ph": "X", "name": "a", "ts": 1, "dur": 1, "pid": 1, "tid": 1}],
            "otherData": {"app": "viewer 2"}}))
        self.flowprof("convert", "t.json", "-o", self.trace)
        self.assertEqual(self.metadata("t.json")["app"], "viewer 2")
        self.assertEqual(self.metadata(), self.metadata("t.json"))

    def test_formats_that_are_also_read_give_it_back(self):
        for to in ("flowprof", "trace-event", "chakra", "chakra-json"):
            with self.subTest(to):
                found = self.metadata(self.export(to, f"as-{to}-"))
                self.assertEqual({key: found.get(key) for key in PAIRS}, PAIRS)

    def test_the_others_hold_it(self):
        for to, sign in (("perfetto", None), ("pprof", "="), ("dot", "=")):
            data = self.export(to, f"as-{to}").read_bytes()
            data = gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
            self.assertIn(f"{'value24=' if sign else ''}{PAIRS['value24']}".encode(), data, to)

    def test_no_value_leaves_its_comment_in_a_drawing(self):
        lines = self.export("dot").read_text(encoding="utf-8").splitlines()
        self.assertEqual(sum(line.startswith("  // value") for line in lines), len(PAIRS))
        self.assertFalse([line for line in lines if line.startswith("lines")])


if __name__ == "__main__":
    unittest.main()
