"""Whatever goes wrong, the application is unharmed and the counts are honest."""

import os
import resource
import shutil
import signal
import subprocess
import unittest

from harness import BUILD, FLOWPROF, SANITIZERS, TIMEOUT, Case, named, program, wait_until

WORKLOAD = program("workload")


def can_mount():
    command = ["unshare", "--mount", "mount", "-t", "tmpfs", "none", "/dev/shm"]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


class Faults(Case):
    def start(self, *steps, flags=()):
        """Returns once the workload has reached its first prompt."""
        process = self.start_program(FLOWPROF, "record", *flags, WORKLOAD, *steps,
                                     stdin=subprocess.PIPE)
        process.stdout.readline()
        return process

    def go_on(self, process):
        process.stdin.write("\n")
        process.stdin.flush()
        return process.stdout.readline()

    def test_a_killed_or_crashed_application_loses_nothing(self):
        for number in signal.SIGKILL, signal.SIGSEGV:
            done = self.record(WORKLOAD, "spans=123457", f"die={number}", status=128 + number)
            self.assertIn(f"ended by signal {number}", done.stderr)
            summary = self.summary()
            self.assertEqual((summary["spans"], summary["lost_events"]), (123457, 0))

    def test_a_killed_collector_leaves_the_application_running_and_the_file_readable(self):
        process = self.start("spans=1000", "prompt", "spans=5000000", "forks=1", "prompt")
        wait_until(lambda: "1,000 spans" in self.flowprof(self.trace, status=None).stdout, "flush")
        process.kill()
        process.wait()
        self.assertTrue(self.go_on(process).strip().isdigit())
        self.go_on(process)
        self.assertEqual(self.summary(status=3)["spans"], 1000)

    def overflow(self, *later_steps):
        process = self.start("spans=10", "prompt", "spans=50000", "prompt", *later_steps,
                             flags=["--pool", "64K"])
        process.send_signal(signal.SIGSTOP)
        self.go_on(process)
        process.send_signal(signal.SIGCONT)
        _, errors = process.communicate("\n", timeout=TIMEOUT)
        summary = self.summary()
        self.assertGreater(summary["lost_events"], 50_000)
        self.assertIn(f"{summary['lost_events']:,} events were lost in 1 gap", errors)
        self.assertFalse(summary["health"]["ends_in_gap"])
        return summary["events"] + summary["lost_events"]

    def test_written_and_lost_add_up_when_the_pool_fills(self):
        self.assertEqual(self.overflow("nap=1000", "spans=20"), 2 * 50_030)
        kinds = [event["kind"] for event in self.dump("begin", "gap_begin", "gap_end")]
        self.assertEqual(kinds[-23:], ["gap_begin", "gap_end", "gap_end"] + ["begin"] * 20)

    def test_a_gap_ends_even_if_its_thread_never_writes_again(self):
        self.overflow("nap=1000")
        gap_end, = self.dump("gap_end")
        self.assertGreater(self.dump("track_end")[0]["time"] - gap_end["time"], 300_000_000)

    def test_they_add_up_even_if_the_application_dies_inside_the_gap(self):
        self.assertEqual(self.overflow("die=9"), 2 * 50_010)

    def test_a_full_disk_ends_the_recording_and_not_the_command(self):
        self.trace = "/dev/full"
        done = self.record(WORKLOAD, "spans=100000", "nap=500", "is-on", status=2)
        self.assertIn("/dev/full: cannot write: No space left on device", done.stderr)
        self.assertEqual(done.stdout, "off\n")
        self.record("sh", "-c", "exit 5", status=5)

    def test_a_file_that_stops_growing_keeps_what_it_has(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (2000, resource.RLIM_INFINITY))
        script = 'ulimit -S -f unlimited; exec "$0" spans=9 nap=1500 spans=200000 nap=1000 is-on'
        done = self.record("sh", "-c", script, WORKLOAD, preexec_fn=limit, status=2)
        self.assertIn("cannot write: File too large", done.stderr)
        self.assertEqual(done.stdout, "off\n")
        self.assertEqual(self.summary(status=3)["spans"], 9)

    def test_a_process_without_shared_memory_runs_on_and_is_reported(self):
        script = 'ulimit -f 100; exec "$0" every-call is-on'
        done = self.record("sh", "-c", script, WORKLOAD, status=2)
        self.assertIn("could not get shared memory", done.stderr)
        self.assertEqual(done.stdout, "off\n")

    def test_misuse_does_no_harm_and_is_reported(self):
        self.record(WORKLOAD, "misuse")
        summary = self.summary()
        self.assertEqual({stage["name"] for stage in summary["stages"]},
                         {"(unnamed)", "n" * 1023, "no size", "(unknown)"})
        health = summary["health"]
        self.assertEqual(
            (health["stray_ends"], health["unfinished_spans"], health["spans_too_deep"]),
            (1, 4096, 904))

    def test_a_full_table_of_names_is_reported(self):
        done = self.record(WORKLOAD, "names=10000", "spans=4")
        self.assertRegex(done.stderr, r"table of names was full for 1\d\d\d declarations")
        self.assertEqual(named(self.summary()["stages"], "work")["calls"], 4)

    @unittest.skipIf(SANITIZERS or not can_mount(), "needs a mount namespace")
    def test_it_needs_no_privileges_and_no_room_in_dev_shm_and_leaves_nothing(self):
        for needed in FLOWPROF, WORKLOAD, *BUILD.glob("lib/*.so.0"):
            shutil.copy(needed, self.folder)
        self.folder.chmod(0o777)
        script = ("mount -t tmpfs -o size=4k none /dev/shm && setpriv --reuid 65534 --regid 65534 "
                  "--clear-groups --no-new-privs ./flowprof record ./workload spans=500000 "
                  "&& ls -A /dev/shm")
        before = set(os.listdir(self.folder))
        done = self.run_program("unshare", "--mount", "sh", "-c", script,
                                env={"LD_LIBRARY_PATH": "."})
        self.assertEqual((done.stdout, self.summary()["spans"]), ("", 500_000))
        self.assertEqual(set(os.listdir(self.folder)) - before, {"run.flowprof"})


if __name__ == "__main__":
    unittest.main()
