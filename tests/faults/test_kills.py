"""SIGKILL at seeded random moments. The truth is what the application itself counted."""

import concurrent.futures
import json
import os
import random
import signal
import struct
import subprocess
import sys
import unittest

from harness import FLOWPROF, MS, TIMEOUT, Case, program, wait_until

KILLS = 200
CLOCK_SLACK = 1 * MS  # stamps reach the clock's scale by interpolation


def last_flush(recording):
    """The watermark of the last whole chunk, read as docs/format.md says."""
    data, at, watermark = recording.read_bytes(), 16, 0
    while at + 48 <= len(data):
        size, mark = struct.unpack_from("<I12xq", data, at + 12)
        at += 48 + size
        watermark = mark if at <= len(data) else watermark
    return watermark


class Kills(Case):
    def start(self, name, rest_us, *flags):
        """The collector, and the application's pid."""
        collector = subprocess.Popen(
            [FLOWPROF, "record", "-q", "-o", name, *flags, program("victim"), f"{name}.truth",
             str(rest_us)], cwd=self.folder, text=True, stdin=subprocess.PIPE,
            stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        return collector, int(collector.stdout.readline())

    def await_events(self, name, count):
        """A moment in the application's own progress is the same on a busy machine."""
        with open(self.folder / f"{name}.truth", "rb") as truth:
            wait_until(lambda: count <= struct.unpack("Q", os.pread(truth.fileno(), 8, 0))[0],
                       "events", rest=0.0001)

    def inquest(self, name, by_time=0):
        found = json.loads(
            self.run_program(program("inquest"), name, f"{name}.truth", by_time).stdout)
        self.assertEqual(found["wrong"], 0, found)
        for path in name, f"{name}.truth":
            (self.folder / path).unlink()
        return found

    def kill_application(self, seed):
        """Every fourth has a pool that overflows."""
        name, overflows = f"{seed}.flowprof", seed % 4 == 0
        collector, pid = self.start(name, 0, *["--pool", "64K"] * overflows)
        with collector:
            self.await_events(name, random.Random(seed).randrange(60_000))
            os.kill(pid, signal.SIGKILL)
            self.assertEqual(collector.wait(TIMEOUT), 128 + signal.SIGKILL)
        found = self.inquest(name)
        self.assertTrue(found["whole"], found)
        started, finished, kept = (sum(worker[key] for worker in found["workers"])
                                   for key in ("started", "finished", "found"))
        self.assertTrue(finished <= kept + found["lost"] <= started, found)
        for worker in found["workers"]:
            self.assertLessEqual(worker["latest"], worker["started"], found)
            if not overflows:
                self.assertEqual(worker["found"], worker["latest"], found)
                self.assertGreaterEqual(worker["found"], worker["finished"], found)
        return {"events": kept, "lost": found["lost"], "inside a call": started > finished}

    def kill_collector(self, seed):
        """Half are flushed by the clock, and half by the flood of events."""
        name, (rest_us, most) = f"{seed}.flowprof", ((0, 400_000), (5000, 15_000))[seed % 2]
        collector, _ = self.start(name, rest_us)
        with collector:
            self.await_events(name, random.Random(seed).randrange(most))
            collector.kill()
            collector.wait()
            self.assertEqual(collector.communicate(timeout=TIMEOUT), ("unharmed\n", ""))
        if (self.folder / name).stat().st_size == 0:
            return {"events": 0, "flushed": False}
        found = self.inquest(name, last_flush(self.folder / name) - CLOCK_SLACK)
        self.assertEqual((found["whole"], found["lost"]), (False, 0), found)
        for worker in found["workers"]:
            self.assertEqual(worker["found"], worker["latest"], found)
            self.assertTrue(worker["by_time"] <= worker["found"] < worker["finished"], found)
        kept = sum(worker["found"] for worker in found["workers"])
        return {"events": kept, "flushed": kept > 0}

    def totals(self, kill, at_once):
        with concurrent.futures.ThreadPoolExecutor(at_once) as pool:
            results = list(pool.map(kill, range(KILLS)))
        totals = {key: sum(result[key] for result in results) for key in results[0]}
        print(f"{kill.__name__}, {KILLS} times: {totals}", file=sys.stderr)
        return totals

    def test_a_killed_application_loses_no_committed_event(self):
        totals = self.totals(self.kill_application, 1)
        self.assertTrue(all(totals.values()), totals)

    def test_a_killed_collector_leaves_an_exact_prefix_and_the_application_unharmed(self):
        totals = self.totals(self.kill_collector, 8)
        self.assertTrue(all(totals.values()), totals)


if __name__ == "__main__":
    unittest.main()
