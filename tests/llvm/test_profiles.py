"""`info`, `tag` and `record` on LLVM profiles, without LLVM."""

import gzip
import struct
import unittest

from harness import CORPUS, needs_corpus
from profiles import SEEDS, Case, own

KINDS = ["fe-14.profraw", "ir-19.profraw", "fe-14.profdata", "ir-19.profdata", "ir-19.proftext"]
ODD = 'line\nbreak\r "quoted" \\ # \u00e9\u4e16\U0001f600 \x1b[2J'
TOTALS = ["total_functions", "maximum_function_count", "maximum_internal_block_count",
          "total_blocks", "total_count"]


class Describing(Case):
    def totals(self, path, **settings):
        metadata = self.info(path, **settings)["metadata"]
        return [int(metadata[f"llvm.{key}"]) for key in TOTALS if f"llvm.{key}" in metadata]

    def totals_of_text(self, text, **settings):
        (self.folder / "p").write_bytes(text.encode())
        return self.totals("p", **settings)

    @needs_corpus
    def test_the_corpus_has_the_totals_that_llvm_shows(self):
        files = [path for kind in ("raw", "data", "text")
                 for path in (CORPUS / "llvm").glob(f"*.prof{kind}")]
        self.assertGreater(len(files), 40)
        for path in files:
            shown = path.with_name(path.name + ".show").read_text()
            self.assertShows(path, shown)
            copy = self.folder / "copy"
            copy.write_bytes(path.read_bytes())
            self.flowprof("tag", copy, "a=b")
            self.assertShows(copy, shown)

    def test_a_known_workload(self):
        # main is entered once, loops 100 times and picks odd() 50 times; each is called 50 times.
        for name in "fe-14.profraw", "fe-19.profraw", "fe-14.profdata", "fe-19.proftext":
            self.assertEqual(self.totals(SEEDS / name), [3, 50, 100, 5, 251], name)
            self.assertEqual(self.info(SEEDS / name)["format"], name.split(".")[1])

    def test_bit_60_of_a_hash_marks_a_context_only_in_ir(self):
        functions = f"f\n1\n2\n7\n3\n\ng\n{1 << 60}\n2\n90\n80\n"
        self.assertEqual(self.totals_of_text(functions), [2, 90, 80, 4, 180])
        self.assertEqual(self.totals_of_text(":csir\n" + functions), [1, 7, 3, 2, 10])

    def test_text_as_people_write_it(self):
        text = "\ufeff# note\r\n:IR\r\n\r\nf\r\n0x1F\r\n2\r\n7\r\n# between\r\n9"
        self.assertEqual(self.totals_of_text(text), [1, 7, 9, 2, 16])

    def test_a_hot_marker_is_no_count_and_a_sum_that_overflows_is_unknown(self):
        hot = f"f\n1\n1\n{2**64 - 1}\n"
        self.assertEqual(self.totals_of_text(hot + "g\n1\n1\n4\n"), [1, 4, 0, 1, 4])
        self.assertEqual(self.totals_of_text(f"f\n1\n2\n{2**63}\n{2**63}\n"), [1, 2**63, 2**63, 2])

    def test_a_cut_profile_has_no_totals(self):
        for name in "ir-19.profraw", "fe-14.profdata":
            whole = (SEEDS / name).read_bytes()
            for size in 12, 100, len(whole) - 8:
                (self.folder / "cut").write_bytes(whole[:size])
                self.assertEqual(self.totals("cut", status=3), [], (name, size))
                self.assertIn("cut short", self.refusal("tag", "cut", "a=b"))
        self.assertEqual(self.totals_of_text(":ir\nf\n1\n3\n7\nx\n", status=3), [])
        self.assertIn("line 6: expected a count", self.flowprof("info", "p", status=3).stderr)

    def test_what_cannot_be_read_is_named(self):
        whole = (SEEDS / "ir-19.profraw").read_bytes()
        for content, words in [(whole[:8] + struct.pack("<Q", 99) + whole[16:], "version 99"),
                               (whole[7::-1] + whole[8:], "big-endian"), (b"", "exit normally")]:
            (self.folder / "p.profraw").write_bytes(content)
            self.assertIn(words, self.refusal("info", "p.profraw"))

    def test_commands_for_traces_say_what_takes_a_profile(self):
        for name in KINDS:
            self.assertIn("`flowprof info`", self.refusal("summary", SEEDS / name))


class Tagging(Case):
    def test_pairs_are_set_replaced_and_removed_without_a_trace(self):
        for name in KINDS:
            path = self.seed(name)
            before = self.info(path)["metadata"]
            self.flowprof("tag", path, "a=1", "llvm.profile_duration=5s", f"k\u00e9y={ODD}")
            self.flowprof("tag", path, "a=2", "--remove", "llvm.profile_duration")
            self.assertEqual(self.info(path)["metadata"], {**before, "a": "2", "k\u00e9y": ODD})
            self.assertNotIn(b"llvm.", path.read_bytes())
            self.flowprof("tag", path, "--remove", "a", "--remove", "k\u00e9y")
            self.assertEqual(path.read_bytes(), (SEEDS / name).read_bytes())

    def test_a_derived_key_cannot_be_changed(self):
        path = self.seed("fe-14.profdata")
        self.assertIn("cannot be set", self.refusal("tag", path, "llvm.total_functions=9"))
        self.assertIn("cannot be removed",
                      self.refusal("tag", path, "--remove", "llvm.total_functions"))

    def test_a_folder_of_them_is_told_from_an_empty_one(self):
        self.seed("fe-14.profdata")
        for argv in ["merge", ".", "-o", "all"], ["info", "."], ["summary", "."]:
            self.assertIn("but LLVM profiles", self.refusal(*argv))

    def test_a_file_that_its_program_merges_into_is_refused(self):
        path = self.seed("ir-19.profraw", "default_15822678448124319226_0.profraw")
        self.assertIn("%m", self.refusal("tag", path, "a=b"))
        self.assertEqual(path.read_bytes(), (SEEDS / "ir-19.profraw").read_bytes())
        self.flowprof("tag", self.seed("ir-19.profraw", "20240101120000_1.profraw"), "a=b")

    def test_joined_files_keep_the_pairs_of_each(self):
        for name in "fe-19.profraw", "fe-19.proftext":
            parts = [self.seed(name, part) for part in "ab"]
            for part in parts:
                self.flowprof("tag", part, f"from={part.name}")
            (self.folder / "both").write_bytes(b"".join(part.read_bytes() for part in parts))
            self.flowprof("tag", "both", "joined=yes")
            self.assertEqual([run[2]["from"] for run in self.runs("both")], ["a", "b"])
            self.assertEqual(self.info("both")["metadata"]["llvm.total_functions"], "6")

    def test_a_changed_label_is_noticed(self):
        for name in "ir-19.profraw", "ir-19.profdata":
            path = self.seed(name)
            self.flowprof("tag", path, "revision=1234")
            path.write_bytes(path.read_bytes().replace(b'"1234"', b'"1235"'))
            metadata = self.info(path, status=3)["metadata"]
            self.assertEqual((own(metadata), metadata["llvm.total_functions"]), ({}, "3"))

    def test_a_compressed_profile_stays_so(self):
        path = self.folder / "p.profdata.gz"
        path.write_bytes(gzip.compress((SEEDS / "fe-14.profdata").read_bytes()))
        self.flowprof("tag", path, "a=b")
        self.assertIn(b'"a":"b"', gzip.decompress(path.read_bytes()))


class Recording(Case):
    """A shell stands in for LLVM's runtime."""

    WRITE = 'cd / && cp "$0" "$(printf %s "$LLVM_PROFILE_FILE" | sed s/%p/$$/)"'

    def record_profile(self, pattern, script=WRITE, **settings):
        return self.record("sh", "-c", script, SEEDS / "ir-19.profraw", **settings,
                           flags=["--llvm-profile", pattern, "--metadata", "load=small"])

    def test_only_what_the_command_wrote_is_tagged(self):
        old = self.seed("ir-19.profraw", "[a] 1.profraw")
        self.assertNotIn("nothing was recorded", self.record_profile("[a] %p.profraw").stderr)
        self.assertEqual(own(self.info(old)["metadata"]), {})
        (new,) = set(self.folder.glob("*.profraw")) - {old}
        metadata = self.info(new)["metadata"]
        self.assertEqual(metadata["load"], "small")
        self.assertLessEqual({"context.start", "context.duration", "context.executable"},
                             set(metadata))
        self.assertEqual([key for key in metadata if key.startswith("flowprof.")], [])

    def test_no_profile_is_a_failure_that_yields_to_the_commands_own(self):
        self.assertIn("did not write", self.record_profile("p.profraw", ":", status=2).stderr)
        self.record_profile("p.profraw", "exit 7", status=7)

    def test_merging_and_continuous_modes_are_refused_before_the_command_runs(self):
        for pattern in "%m.profraw", "%4m.profraw", "%c.profraw", "p%":
            self.record_profile(pattern, "touch ran", status=2)
        self.assertEqual(list(self.folder.iterdir()), [])


if __name__ == "__main__":
    unittest.main()
