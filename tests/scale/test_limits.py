"""Windows, the limit on memory, and the progress bar."""

import gzip
import json
import os
import pty
import re
import select
import subprocess
import time
import unittest

from harness import FLOWPROF, TIMEOUT, Case
from long_runs import chunks_of, ruined, save


class Windows(Case):
    """The events are in chunks 2 to 9, of 12.5 s each."""

    def test_a_window_reads_only_its_own_chunks(self):
        window = "--from", "30s", "--to-time", "45s"
        save(self.trace, chunks_of(10_000))
        expected = self.summary(*window)
        self.assertEqual(expected["paths"][0]["items"], 1500)
        save(self.trace, ruined(chunks_of(10_000), 2, 3, 6, 7, 8, 9))
        self.assertEqual(self.summary(*window), expected)
        self.trace.write_bytes(gzip.compress(self.trace.read_bytes()))
        self.assertEqual(self.summary(*window), expected)

    def test_damage_within_it_shows(self):
        save(self.trace, ruined(chunks_of(10_000), 5))
        self.flowprof(self.trace, "--from", "30s", "--to-time", "45s", status=3)

    def test_a_cut_beyond_it_is_placed_as_without_it(self):
        chunks = chunks_of(10_000)
        save(self.trace, [*chunks[:8], chunks[8][:999]])
        self.assertEqual(self.flowprof(self.trace, "--to-time", "1s", status=3).stderr,
                         self.flowprof(self.trace, status=3).stderr)

    def test_its_edges_may_be_those_of_chunks(self):
        save(self.trace, chunks_of(10_000))
        found = self.summary("--from", "12.5s", "--to-time", "25.004s")
        self.assertEqual(found["paths"][0]["items"], 1251)


class Watch(Case):
    """The input is a pipe that stays open, so that no test depends on speed."""

    def test_a_command_stops_before_it_takes_too_much(self):
        process = self.start_program(FLOWPROF, "convert", "-", "-o", "out.flowprof", "--memory",
                                     "16M", stdin=subprocess.PIPE, bufsize=0, encoding=None)
        event = json.dumps({"ph": "X", "name": "a", "ts": 1, "dur": 1, "pid": 1, "tid": 1}) + ","
        with self.assertRaises(BrokenPipeError):
            process.stdin.write(b"[")
            for _ in range(2000):
                process.stdin.write(event.encode() * 5000)
        self.assertEqual(process.wait(TIMEOUT), 2)
        self.assertRegex(process.stderr.read(), rb"needs more than .* only 16\.8 MB; "
                                                rb"this format is held whole, so raise --memory")
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_it_suggests_a_window_where_that_helps(self):
        process = self.start_program(FLOWPROF, "whatif", "-", "--memory", "1M",
                                     stdin=subprocess.PIPE)
        self.assertEqual(process.wait(TIMEOUT), 2)
        self.assertIn("--from and --to-time", process.stderr.read())

    def test_and_fewer_threads_where_several_read(self):
        save(self.trace, chunks_of(100))
        for jobs, advice in ("-j2", "lower -j"), ("-j1", "--from and --to-time"):
            process = self.start_program(FLOWPROF, "merge", "-", self.trace, "-o", "out", jobs,
                                         "--memory", "1M", stdin=subprocess.PIPE)
            self.assertEqual(process.wait(TIMEOUT), 2)
            self.assertRegex(process.stderr.read(), f"needs more than .*{advice}, or raise")

    def start_on_terminal(self, *argv, **settings):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        return screen, self.start_program(FLOWPROF, *argv, stderr=terminal, encoding=None,
                                          env={"TERM": "xterm"}, **settings)

    def await_text(self, screen, pattern):
        shown = b""
        while not re.search(pattern, shown):
            self.assertTrue(select.select([screen], [], [], TIMEOUT)[0], shown)
            shown += os.read(screen, 999)

    def test_a_bar_follows_the_rows_once_all_is_read(self):
        save(self.trace, chunks_of(10_000))
        screen, _ = self.start_on_terminal("convert", self.trace, "--to", "csv", "--tables",
                                           "spans", "-o", "-")
        self.await_text(screen, rb"Writing rows \[#* +\] +\d\d?%")

    def test_a_long_query_shows_its_time(self):
        save(self.trace, chunks_of(100))
        if self.flowprof("sql", self.trace, "select 1", status=None).returncode:
            self.skipTest("built without SQLite")
        screen, _ = self.start_on_terminal(
            "sql", self.trace, "with n(x) as (select 1 union all select x from n) "
            "select count(*) from n")
        self.await_text(screen, rb"Querying \d+ s")

    def test_a_bar_shows_on_a_terminal_and_is_wiped(self):
        save(self.trace, chunks_of(100))
        screen, process = self.start_on_terminal("summary", "-", stdin=subprocess.PIPE)
        self.assertTrue(os.read(screen, 9).startswith(b"\rReading"))
        self.assertIn(b"detect", process.communicate(self.trace.read_bytes(), TIMEOUT)[0])
        self.assertTrue(os.read(screen, 9999).endswith(b"\r\x1b[K"))

    def test_and_nowhere_else(self):
        save(self.trace, chunks_of(100))
        process = self.start_program(FLOWPROF, "summary", "-", stdin=subprocess.PIPE, encoding=None)
        time.sleep(1.3)
        self.assertEqual(process.communicate(self.trace.read_bytes(), TIMEOUT)[1], b"")


if __name__ == "__main__":
    unittest.main()
