"""Stages that run under a lock. The answers follow by hand: a round takes the longer of one
thread's own work and all threads' turns at the lock."""

import unittest

from forecasts import Forecast
from harness import named
from tracefile import Trace


def locked(threads=3, pre=8, db=5, items=600, locks=1):
    """Each thread makes an item, works on it in `pre`, and then in `db` under a lock."""
    trace = Trace()
    workers = [trace.thread(f"worker{n}") for n in range(threads)]
    free, lock_free = [n * db for n in range(threads)], [0] * locks
    for item in range(1, items + 1):
        n = (item - 1) % threads
        start = free[n]
        turn = max(start + pre, lock_free[n % locks])
        free[n] = lock_free[n % locks] = turn + db
        workers[n].born(start, "src", item).span(start, start + pre, "pre", item)
        workers[n].wait(start + pre, turn, "lock", "db").span(turn, turn + db, "db", item)
        workers[n].done(turn + db, "db", item)
    return trace


class Locks(Forecast):
    def test_the_replay_queues_as_the_recording_did(self):
        result = self.whatif(locked(), "--speedup", "db=1")
        self.assertPath(result["recorded"], 200, 15)
        self.assertEqual(result["replayed"]["paths"], result["recorded"]["paths"])

    def test_work_outside_a_full_lock_gains_nothing(self):
        result = self.whatif(locked(), "--speedup", "pre=2")
        self.assertPath(result["predicted"], 200, 15)
        self.assertEqual(result["predicted"]["bottleneck"], "db")
        self.assertCaveat(result, "`db` has threads queueing at its lock")

    def test_work_under_it_gains_until_the_threads_are_the_limit(self):
        self.assertPath(self.predicted(locked(), "--speedup", "db=2"), 3000 / 10.5, 10.5)
        gains = self.whatif(locked())["gains"]
        self.assertEqual(gains[0]["stage"], "db")
        self.assertFalse(named(gains, "pre", "stage")["raises_fps"])

    def test_a_lock_that_nobody_waited_for_may_become_the_limit(self):
        self.assertPath(self.whatif(locked(pre=20), "--speedup", "pre=10")["predicted"], 200, 15)

    def test_calls_that_overlapped_keep_their_waits(self):
        result = self.whatif(locked(threads=6, pre=2, locks=2), "--speedup", "db=2")
        self.assertCaveat(result, "Waits for locks")
        self.assertIn("This is a guess", self.text("--speedup", "db=2"))

    def test_a_call_that_never_ends_does_not_keep_the_lock(self):
        trace = locked()
        trace.thread("late").wait(0, 0, "lock", "db").begin(0, "db")
        self.assertPath(self.whatif(trace, "--speedup", "pre=2")["predicted"], 200)


if __name__ == "__main__":
    unittest.main()
