"""`flowprof convert` itself: its arguments, its input and its output file."""

import json
import os
import pty
import resource
import signal
import subprocess
import unittest

import decoders
import harness
import samples
from tracefile import MS, Trace, chunk, encode_events, file_header

READERS = {
    "trace-event": decoders.read_trace_event, "perfetto": decoders.read_perfetto,
    "pprof": decoders.read_pprof, "dot": decoders.read_dot,
}
FORMATS = ["flowprof", *READERS]


def frames(count, start=0, stage="work"):
    trace = Trace()
    for number in range(count):
        trace.thread("a").span(start + 10 * number, start + 10 * number + 4, stage)
    return trace


class Convert(samples.Case):
    def setUp(self):
        super().setUp()
        samples.fork_and_join().save(self.trace)

    def refusal(self, *argv, **settings):
        """Checks that nothing is left behind, and gives the one line of complaint."""
        before = sorted(self.folder.iterdir())
        done = self.flowprof("convert", *argv, status=2, **settings)
        self.assertEqual(sorted(self.folder.iterdir()), before)
        self.assertEqual(len(done.stderr.splitlines()), 1, done.stderr)
        return done.stderr

    def figures(self, command, *paths):
        return json.loads(self.flowprof(command, "--json", *paths).stdout)

    def test_the_suffix_selects_the_format_unless_a_flag_does(self):
        for to, suffixes in [
                ("flowprof", [".flowprof"]), ("trace-event", [".json"]), ("dot", [".dot", ".gv"]),
                ("perfetto", [".pftrace", ".perfetto-trace"]), ("pprof", [".pprof", ".pb.gz"])]:
            for suffix in suffixes:
                self.flowprof("convert", self.trace, "-o", "named" + suffix)
                self.assertEqual((self.folder / f"named{suffix}").read_bytes(),
                                 self.export(None, to))
        self.flowprof("convert", self.trace, "--to", "dot", "-o", "named.json")
        self.assertRegex((self.folder / "named.json").read_text(), "^digraph")

    def test_mistakes_are_explained(self):
        (self.folder / "loop").symlink_to("loop")
        for argv, complaint in [
                (["--to", "perfeto", "-o", "x"], "did you mean `perfetto`"),
                (["--to", "spreadsheet", "-o", "x"], "the formats are flowprof, .*pprof, dot"),
                (["-o", "x.txt"], "needs --to FORMAT; the formats are"),
                (["--to", "dot"], "needs -o FILE"),
                (["-o", "x.dot", "--stage", "mix"], "takes no --stage"),
                (["-o", "x.dot", "--json"], "takes no --json"),
                (["-o", "loop", "--to", "dot"], "Too many levels of symbolic links"),
                (["-o", "nowhere/x.dot"], "nowhere/x.dot: cannot create: No such file"),
                (["-o", ".", "--to", "dot"], "cannot create: Is a directory"),
                (["-o", "", "--to", "dot"], "needs -o FILE"),
                (["missing", "-o", "x.dot"], "missing: .*No such file")]:
            self.assertRegex(self.refusal(self.trace, *argv), complaint)

    def test_help_lists_every_format(self):
        self.assertRegex(self.flowprof("convert", "--help").stdout,
                         r"(?s)Formats:.*trace-event +\w.*perfetto +\w.*pprof +\w.*dot +\w")

    def test_pipes_work_at_both_ends(self):
        for to in FORMATS:
            done = self.flowprof("convert", "-", "--to", to, "-o", "-", encoding=None,
                                 input=self.trace.read_bytes())
            self.assertEqual((done.stdout, done.stderr), (self.export(None, to), b""))

    def test_a_terminal_gets_text_but_no_binary_format(self):
        frames(1).save(self.trace)
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        for argv in [["merge"], *(["convert", "--to", to] for to in (
                "flowprof", "perfetto", "pprof", "mediapipe", "chakra"))]:
            done = self.flowprof(*argv, self.trace, "-o", "-", stdout=theirs, status=2)
            self.assertIn("standard output is a terminal", done.stderr)
        self.assertIn("is a terminal",
                      self.refusal(self.trace, "--to", "pprof", "-o", os.ttyname(theirs)))
        self.flowprof("convert", self.trace, "--to", "dot", "-o", "-", stdout=theirs)
        self.assertEqual(os.read(ours, 1), b"d")  # of "digraph", and nothing came before it
        self.flowprof("convert", self.trace, "--to", "trace-event", "-o", "-", stdout=theirs)

    def test_a_full_disk_is_reported(self):
        frames(5000).save(self.trace)
        for to in FORMATS:
            self.assertIn("/dev/full: cannot write: No space left on device",
                          self.refusal(self.trace, "--to", to, "-o", "/dev/full"))

    def test_a_failed_write_leaves_the_old_file(self):
        old = self.folder / "old"
        old.write_text("precious")
        for to in FORMATS:
            self.assertIn("old: cannot write: File too large", self.refusal(
                self.trace, "--to", to, "-o", "old",
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))))
            self.assertEqual(old.read_text(), "precious")

    def test_an_interruption_leaves_nothing(self):
        process = self.start_program(harness.FLOWPROF, "convert", "-", "-o", "x.json",
                                     stdin=subprocess.PIPE)
        harness.wait_until(lambda: list(self.folder.glob(".flowprof-part-*")), "the temporary file")
        self.assertFalse((self.folder / "x.json").exists())
        process.terminate()
        self.assertEqual(process.wait(), -signal.SIGTERM)
        self.assertEqual(list(self.folder.iterdir()), [self.trace])

    def test_links_and_modes_are_kept(self):
        link, target = self.folder / "link.dot", self.folder / "target"
        link.symlink_to("target")
        self.flowprof("convert", self.trace, "-o", link, preexec_fn=lambda: os.umask(0o027))
        self.assertEqual((link.is_symlink(), target.stat().st_mode & 0o777), (True, 0o640))
        target.chmod(0o604)
        self.flowprof("convert", self.trace, "-o", link)
        self.assertEqual((link.is_symlink(), target.stat().st_mode & 0o777), (True, 0o604))

    def test_a_long_file_name_will_do(self):
        self.flowprof("convert", self.trace, "-o", "x" * 251 + ".dot")
        self.assertEqual(len(list(self.folder.glob("x*"))), 1)

    def test_the_input_is_not_overwritten(self):
        before = self.trace.read_bytes()
        self.assertIn("is also an input", self.refusal(self.trace, "--to", "dot", "-o",
                                                       self.trace.name))
        self.assertEqual(self.trace.read_bytes(), before)

    def test_a_folder_can_take_its_own_conversion(self):
        frames(70_000).save(self.folder / "a.flowprof")
        self.flowprof("convert", ".", "-o", "z.flowprof")
        stages = self.figures("summary", "z.flowprof")["stages"]
        self.assertEqual(harness.named(stages, "work")["calls"], 70_000)

    def test_damaged_input_gives_its_whole_part_and_exit_3(self):
        chunks = frames(30).chunks(per_chunk=20)
        self.trace.write_bytes(file_header() + b"".join(chunks[:-2]) + chunks[-2][:-3])
        read = {to: READERS[to](self.export(None, to, status=3)) for to in READERS}
        self.assertEqual(len(read["trace-event"].named("work")), 20)
        self.assertEqual(len(read["perfetto"].named("work")), 20)
        self.assertEqual(read["pprof"].samples["a", "work"][0], 20)
        self.assertRegex(read["dot"].nodes["work"][0], "^20 calls")

    def test_a_window_has_the_calls_that_the_summary_counts_in_it(self):
        window = "--from", "12ms", "--to-time", "42ms"
        timeline = decoders.read_trace_event(self.export(frames(9), "trace-event", *window))
        self.assertEqual([(str(one), one.category) for one in timeline.named("work")], [
            ("work@20", "flowprof"), ("work@30", "flowprof"), ("work@40", "flowprof.unfinished")])
        self.export(None, "flowprof", *window)
        self.assertEqual(self.figures("summary", self.output), self.summary(*window))

    def test_parts_follow_one_another(self):
        for name, start in ("first", 100), ("later", 200), ("earlier", 0):
            trace, times = frames(2, start, name), (start * MS, (start + 14) * MS)
            parts = [*trace.tables(), (b"EVTS", encode_events(trace.events, times[0]))]
            (self.folder / name).write_bytes(file_header() + b"".join(
                chunk(kind, number, payload, *times) for number, (kind, payload) in enumerate(parts)
            ) + chunk(b"DONE", 3, b"", times[1], times[1]))
        parts = "first", "later", "earlier"
        self.flowprof("convert", *parts, "-o", "all.json")
        timeline = decoders.read_trace_event((self.folder / "all.json").read_bytes())
        self.assertEqual([str(one) for one in timeline.slices if one.category == "flowprof"], [
            "first@100", "first@110", "later@200", "later@210", "earlier@214", "earlier@224"])
        self.flowprof("convert", *parts, "-o", "all.flowprof")
        self.assertEqual(self.figures("summary", "all.flowprof"), self.figures("summary", *parts))

    def test_our_own_format_keeps_every_figure(self):
        def check():
            self.export(None, "flowprof")
            for command in "summary", "why":
                self.assertEqual(self.figures(command, self.output), self.json_of(command))
            self.assertEqual(
                *(self.run_program(harness.program("dump_trace"), path).stdout
                  for path in (self.output, self.trace)))

        for seed in range(5):
            samples.disorderly(seed).save(self.trace)
            check()
        self.record(harness.program("example-pipeline"))
        check()


if __name__ == "__main__":
    unittest.main()
