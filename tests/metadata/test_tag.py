"""`flowprof tag`."""

import gzip
import os
import resource
import unittest

import tracefile
from described import AWKWARD, Described, made_up, unpacked
from harness import FLOWPROF, program


class Tag(Described):
    def setUp(self):
        super().setUp()
        made_up(site="lab", owner="somebody").save(self.trace)

    def assert_refused(self, words, *argv, **settings):
        before = self.trace.read_bytes()
        self.assertIn(words, self.tag(*argv, status=2, **settings).stderr)
        self.assertEqual((self.trace.read_bytes(), os.listdir(self.folder)),
                         (before, [self.trace.name]))

    def test_set_replace_and_remove(self):
        before = self.summary()["stages"]
        self.tag("site=yard", "model=a=b", "--remove", "owner")
        self.assertEqual(self.metadata(), {"site": "yard", "model": "a=b"})
        self.assertEqual(self.summary()["stages"], before)
        self.assertNotIn(b"somebody", unpacked(self.trace))
        self.tag("--remove", "site", "--remove", "model")
        self.assertEqual(self.metadata(), {})

    def test_any_text_survives(self):
        pairs = {f"k{index}": text for index, text in enumerate(AWKWARD)}
        self.tag(*(f"{key}={value}" for key, value in pairs.items()))
        self.assertEqual(self.metadata(), {"site": "lab", "owner": "somebody", **pairs})

    def test_a_recording_keeps_its_events_and_its_place_in_a_series(self):
        self.record(program("workload"), "every-call", "spans=70000", flags=["--rotate", "9M"])
        self.trace, = self.folder.glob("run.*.flowprof")
        before = self.trace.read_bytes()
        self.tag("site=yard")
        after = self.trace.read_bytes()
        self.assertEqual(tracefile.read(after), tracefile.read(before))
        self.assertEqual(next(tracefile.chunks(after)), next(tracefile.chunks(before)))
        self.trace.write_bytes(after[:16] + bytes(500) + after[516:])
        self.assertEqual(self.metadata()["site"], "yard")

    def test_mode_and_links_stay(self):
        self.trace.chmod(0o640)
        (self.folder / "link").symlink_to(self.trace.name)
        self.flowprof("tag", "link", "a=b")
        self.assertEqual((self.metadata()["a"], self.trace.stat().st_mode & 0o777), ("b", 0o640))
        self.assertTrue((self.folder / "link").is_symlink())

    def test_a_compressed_file_stays_so(self):
        self.trace.write_bytes(gzip.compress(self.trace.read_bytes()))
        self.tag("a=b")
        self.trace.write_bytes(gzip.decompress(self.trace.read_bytes()))
        self.assertEqual(self.metadata()["a"], "b")
        self.trace.write_bytes(tracefile.chunk(b"ZSTD", 0, self.trace.read_bytes(), 0, 0)[48:])
        self.tag("a=c")
        self.assertEqual((self.metadata()["a"], self.trace.read_bytes()[:4]),
                         ("c", b"\x28\xb5\x2f\xfd"))
        self.assertIn("XXH64", self.run_program("zstd", "--list", self.trace).stdout)

    def test_taggers_at_the_same_time_lose_nothing(self):
        taggers = [self.start_program(FLOWPROF, "tag", self.trace, f"k{i}=v") for i in range(12)]
        self.assertEqual([tagger.wait() for tagger in taggers], [0] * 12)
        self.assertEqual(len(self.metadata()), 2 + 12)

    def test_a_write_that_fails_leaves_the_old_file(self):
        self.assert_refused("cannot write", "a=b", preexec_fn=lambda: resource.setrlimit(
            resource.RLIMIT_FSIZE, (100, 100)))

    def test_features_are_not_the_users(self):
        self.assert_refused("flowprof's own", "flowprof.clock=sundial")
        self.assert_refused("flowprof's own", "--remove", "flowprof.clock")

    def test_mistakes(self):
        self.assert_refused("needs a file and a change")
        self.assert_refused("KEY=VALUE", "a=b", "c")
        self.assertIn("did you mean `owner`", self.tag("--remove", "ownr").stderr)

    def test_only_a_whole_file_of_a_format_with_room_is_changed(self):
        self.tag("a=b")
        data = self.trace.read_bytes()
        events = data.index(b"\x89FLCEVTS") + 60
        for broken, words in ((data[:-5], "still being written"),
                              (data[:events] + b"ruin" + data[events + 4:], "damaged"),
                              (b'[{"ph":"i","name":"a","ts":1}]', "flowprof convert"),
                              (b"some notes", "any known format")):
            self.trace.write_bytes(broken)
            self.assert_refused(words, "a=c")


if __name__ == "__main__":
    unittest.main()
