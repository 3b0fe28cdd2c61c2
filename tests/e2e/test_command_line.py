"""Usage, complaints, and text on its way to a terminal."""

import os
import pty
import re
import unittest

from harness import FLOWPROF, Case
from tracefile import Trace


class Usage(Case):
    def setUp(self):
        super().setUp()
        made = Trace()
        made.thread("main").born(0, "camera", 1).span(0, 1, "detect")
        made.save(self.trace)

    def test_help_and_version_work_everywhere(self):
        for command in [], ["record"], ["summary"], ["why"], ["resources"], ["convert"]:
            self.assertIn("Usage: flowprof", self.flowprof(*command, "--help").stdout)
            self.assertRegex(self.flowprof(*command, "--version").stdout, r"^flowprof \d+\.\d+")
        self.assertIn("--pool", self.flowprof("help", "record").stdout)
        self.assertIn("Usage: flowprof", self.flowprof(status=2).stderr)

    def test_a_file_alone_means_summary(self):
        self.assertEqual(self.flowprof("run.flowprof").stdout,
                         self.flowprof("summary", self.trace).stdout)

    def test_a_file_that_is_named_twice_is_read_once(self):
        result = self.summary("run.flowprof", "./run.flowprof", ".")
        self.assertEqual((result["spans"], result["caveats"]), (1, []))

    def test_separate_recordings_that_are_read_as_one_run_get_a_caveat(self):
        (self.folder / "again.flowprof").symlink_to(self.trace)
        result = self.summary("again.flowprof")
        self.assertEqual(result["spans"], 2)
        self.assertIn("Separate recordings were read as one run", " ".join(result["caveats"]))

    def test_the_help_of_every_flag_starts_in_one_column(self):
        rows = re.findall(r"^  (?:-., |    )--\S+(?: \S+)?  +",
                          self.flowprof("diff", "--help").stdout, re.MULTILINE)
        self.assertIn("      --old-where KEY=VALUE  ", rows)
        self.assertEqual(len(set(map(len, rows))), 1)

    def test_each_complaint_is_one_line_that_helps(self):
        (self.folder / "empty").touch()
        (self.folder / "words").write_text("hello, this is no trace\n")
        (self.folder / "bare").mkdir()
        for words, expected in {
            "sumary": "did you mean `summary`?",
            "summary": "needs a file",
            "summary --jsno run.flowprof": "did you mean `--json`?",
            "summary --stage detcet run.flowprof": "did you mean `detect`?",
            "summary --source camra run.flowprof": "did you mean `camera`?",
            "summary --format flowprf run.flowprof": "did you mean `flowprof`?",
            "summary --from 5 run.flowprof": "a time with its unit",
            "summary --from 2s --to-time 1s run.flowprof": "earlier than",
            "summary run.flowprof --stage": "needs a value",
            "summary --json=yes run.flowprof": "takes no value",
            "missing.flowprof": "missing.flowprof: cannot open: No such file",
            "summary empty": "the file is empty",
            "summary words": "not a trace",
            "summary --format flowprof words": "no part of it",
            "summary bare": "holds no trace",
            "record": "needs a command",
            "record --metadata novalue true": "KEY=VALUE",
            "record --metadata flowprof.clock=x true": "flowprof's own",
            "record --pool 1 true": "from 64K to 1G",
            "record -o nowhere/x true": "nowhere/x: cannot create",
        }.items():
            with self.subTest(words):
                done = self.flowprof(*words.split(), status=2)
                self.assertEqual((done.stdout, done.stderr.count("\n")), ("", 1))
                self.assertIn(expected, done.stderr)

    def test_output_that_cannot_be_written_is_a_failure(self):
        with open("/dev/full", "w", encoding="utf-8") as full:
            self.assertIn("No space left", self.flowprof(self.trace, stdout=full, status=2).stderr)


class Text(Case):
    def save(self, *names):
        made = Trace()
        for n, name in enumerate(names, 1):
            made.thread(name).born(0, name, n).span(0, n, name).done(n, name, n)
        made.save(self.trace)

    def on_terminal(self, env):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.run_program(FLOWPROF, self.trace, stdout=theirs, env={"TERM": "xterm", **env})
        os.close(theirs)
        return os.read(ours, 65536)

    def test_names_stay_text(self):
        name = 'a"b\\c\n\x1b[31m%s\u202e é'
        self.save(name, "bad \udcff byte")
        self.assertEqual({stage["name"] for stage in self.summary()["stages"]},
                         {name, "bad \ufffd byte"})
        text = self.flowprof(self.trace).stdout
        self.assertIn('a"b\\c\\x0a\\x1b[31m%s\\u202e é', text)
        self.assertTrue(text.replace("\n", "").isprintable())

    def test_text_fits_the_width(self):
        self.save("a long name " * 9, "short")
        for width in 40, 60, 80:
            text = self.flowprof(self.trace, env={"COLUMNS": str(width)}).stdout
            self.assertLessEqual(max(map(len, text.splitlines())), width, text)

    def test_long_tables_are_cut_unless_all_is_asked_for(self):
        self.save(*(f"stage{n}" for n in range(30)))
        self.assertIn("and 5 more; --all lists them", self.flowprof(self.trace).stdout)
        self.assertNotIn("more;", self.flowprof("--all", self.trace).stdout)

    def test_colour_only_on_a_terminal_and_never_under_no_color(self):
        self.save("work")
        self.assertIn(b"\x1b[1m", self.on_terminal({"NO_COLOR": ""}))
        self.assertNotIn(b"\x1b", self.on_terminal({"NO_COLOR": "1"}))


if __name__ == "__main__":
    unittest.main()
