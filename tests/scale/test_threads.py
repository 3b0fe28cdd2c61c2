"""The number of threads changes nothing that a command prints or writes."""

import unittest

from harness import CORPUS, FLOWPROF, Case, needs_corpus
from long_runs import chunks_of, ruined, save


class Threads(Case):
    def same_for_any(self, *argv, status=0):
        outcomes = [self.flowprof(*argv, "-j", jobs, status=status, encoding=None)
                    for jobs in (1, 2, 7)]
        for other in outcomes[1:]:
            self.assertEqual((other.stdout, other.stderr), (outcomes[0].stdout, outcomes[0].stderr))
        return outcomes[0]

    def fleet(self, damaged=()):
        (self.folder / "fleet").mkdir()
        for index in range(24):
            chunks = chunks_of(3000 if index % 8 == 0 else 50, index % 8)
            save(self.folder / f"fleet/{index}.flowprof",
                 chunks[:-1] if index in damaged else chunks)

    def test_the_chunks_of_one_file(self):
        save(self.trace, chunks_of(10_000))
        self.assertIn(b'"items": 10000', self.same_for_any("summary", "--json", self.trace).stdout)
        self.same_for_any("why", self.trace, "--from", "20s", "--to-time", "70s")
        self.same_for_any("convert", self.trace, "--to", "flowprof", "-o", "-")

    def test_damaged_chunks(self):
        whole = chunks_of(10_000)
        for chunks in ruined(whole, 4, 5, 8), [*whole[:5], whole[5][:999], *whole[6:]], [
                *whole[:5], whole[3], *whole[5:]]:
            save(self.trace, chunks)
            self.same_for_any("summary", "--json", self.trace, status=3)

    def test_many_files_and_their_warnings(self):
        self.fleet(damaged=(0, 1, 17))
        for flags in [], ["--summary-only"]:
            done = self.same_for_any("merge", *flags, "fleet", "-o", "-", status=3)
            self.assertRegex(done.stderr, rb"(?s)/0\.flow.*/1\.flow.*/17\.flow.*24 runs")
        self.same_for_any("diff", "--json", "fleet", "fleet", status=3)

    def test_many_threads_stay_within_the_limit_on_open_files(self):
        """The others finish, and wait with their copies, while the first is still read."""
        save(self.folder / "long", chunks_of(10_000))
        save(self.folder / "short", chunks_of(5))
        done = self.run_program("bash", "-c", 'ulimit -n 32 && exec "$@"', "-", FLOWPROF, "merge",
                                "-j", "64", "long", *["short"] * 200, "-o", "out")
        self.assertIn("201 runs", done.stdout + done.stderr)

    def test_the_first_failure_is_the_one_reported(self):
        self.fleet()
        for index in 9, 10:
            (self.folder / f"fleet/{index}.flowprof").write_text("?")
        [line] = self.same_for_any("merge", "fleet", "-o", "out", status=2).stderr.splitlines()
        self.assertIn(b"/9.flowprof", line)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["fleet"])

    @needs_corpus
    def test_other_formats(self):
        self.same_for_any(
            "merge", "-o", "-", *(CORPUS / "mediapipe").glob("profile_opencv*"),
            *(CORPUS / "kanzi").glob("*.json"), *sorted((CORPUS / "chakra/kineto").iterdir(),
                                                        key=lambda path: path.stat().st_size)[:2])


if __name__ == "__main__":
    unittest.main()
