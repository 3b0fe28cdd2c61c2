"""What the end-to-end tests share: running the built programs in a scratch folder."""

import json
import os
import pathlib
import subprocess
import tempfile
import time
import unittest

BUILD = pathlib.Path(os.environ["FLOWPROF_BUILD"])
SOURCE = pathlib.Path(__file__).resolve().parents[2]
SANITIZERS = os.environ.get("FLOWPROF_SANITIZE", "")
CORPUS = pathlib.Path(os.environ.get("FLOWPROF_CORPUS", SOURCE / "../shared/data")).resolve()
MS = 1_000_000
TIMEOUT = 120


needs_corpus = unittest.skipUnless(CORPUS.is_dir(), f"no corpus at {CORPUS}")


def program(name):
    return str(BUILD / "bin" / name)


FLOWPROF = program("flowprof")


def named(rows, name, key="name"):
    """The one row of a JSON table with that name."""
    found = [row for row in rows if row[key] == name]
    assert len(found) == 1, f"{len(found)} rows have {key} {name!r} in {rows}"
    return found[0]


def wait_until(condition, what, rest=0.01):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(rest)


class Case(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="flowprof-test-")
        self.addCleanup(scratch.cleanup)
        self.folder = pathlib.Path(scratch.name)
        self.trace = self.folder / "run.flowprof"

    def _settings(self, env, settings):
        base = {key: value for key, value in os.environ.items() if key != "COLUMNS"}
        return {
            "cwd": self.folder, "env": {**base, **(env or {})}, "encoding": "utf-8",
            "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **settings,
        }

    def run_program(self, *argv, status=0, env=None, **settings):
        """Runs to the end and checks the exit status, unless that is None."""
        done = subprocess.run([str(word) for word in argv], timeout=TIMEOUT, check=False,
                              **self._settings(env, settings))
        if status is not None:
            self.assertEqual(done.returncode, status, f"{argv}\n{done.stdout}\n{done.stderr}")
        return done

    def start_program(self, *argv, env=None, **settings):
        process = subprocess.Popen([str(word) for word in argv], **self._settings(env, settings))
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def flowprof(self, *argv, **settings):
        return self.run_program(FLOWPROF, *argv, **settings)

    def record(self, *command, flags=(), **settings):
        """Records into self.trace."""
        return self.flowprof("record", "-o", self.trace, *flags, "--", *command, **settings)

    def json_of(self, command, *flags, **settings):
        return json.loads(self.flowprof(command, "--json", self.trace, *flags, **settings).stdout)

    def summary(self, *flags, **settings):
        return self.json_of("summary", *flags, **settings)

    def dump(self, *kinds, **settings):
        """The trace's events, then its stages, streams, keys and metadata; or some kinds."""
        lines = self.run_program(program("dump_trace"), self.trace, **settings).stdout.splitlines()
        return [row for row in map(json.loads, lines) if not kinds or row["kind"] in kinds]

    def assertBetween(self, value, low, high):
        self.assertTrue(low <= value <= high, f"{value} is not between {low} and {high}")
