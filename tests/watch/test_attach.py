"""`-p PID` and `--duration`, on running programs whose rates and counts are known."""

import os
import pathlib
import shutil
import signal
import subprocess
import time
import unittest

from harness import BUILD, FLOWPROF, MS, SANITIZERS, named, program, wait_until
from watching import SERVICE, WatchCase, order

WORKLOAD = program("workload")
PLUGINS = BUILD / "lib/flowprof/gstreamer-1.0"


def as_user(uid):
    return ["setpriv", "--reuid", uid, "--regid", uid, "--clear-groups"]


def can_unshare():
    command = ["unshare", "--pid", "--net", "--fork", "--mount-proc", "true"]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


class AttachCase(WatchCase):
    def watch(self, pid, duration="200ms", **settings):
        return self.flowprof("record", "-o", self.trace, "-p", pid, "--duration", duration,
                             **settings)

    def assert_unbroken(self):
        """The service numbers its frames, so a recording must hold a run of them."""
        numbers = [event["value"] for event in self.dump("attribute")]
        self.assertEqual(numbers, list(range(numbers[0], numbers[0] + len(numbers))))
        summary = self.summary()
        self.assertEqual((summary["lost_events"], summary["health"]["stray_ends"]), (0, 0))
        self.assertBetween(named(summary["stages"], "detect")["calls"], len(numbers) - 2,
                           len(numbers))
        return numbers


class Attaching(AttachCase):
    def test_it_sees_the_names_declared_earlier_and_the_known_figures(self):
        service = self.start_service()
        self.assertIn("keeps up", self.watch(service.pid, "1s").stderr)
        summary = self.summary()
        self.assertEqual({(path["source"], path["sink"]) for path in summary["paths"]},
                         {("cam0", "display"), ("cam1", "display")})
        for path in summary["paths"]:
            self.assertBetween(path["fps"], 40, 60)
            self.assertBetween(path["latency_p50_ns"], 2 * MS, 30 * MS)
        self.assertEqual(named(self.dump("metadata"), "site", "key")["value"], "yard")
        self.assertFalse(order(service))

    def test_again_and_again_each_recording_holds_just_its_own_stretch(self):
        service, last = self.start_service(), -1
        for count in range(1, 11):
            order(service, "spans 777")
            watcher = self.attach(service)
            order(service, f"spans {1000 * count}")
            time.sleep(0.05)
            watcher.send_signal(signal.SIGINT if count % 2 else signal.SIGTERM)
            self.finish(watcher)
            self.assertFalse(order(service))
            numbers = self.assert_unbroken()
            self.assertGreater(numbers[0], last)
            self.assertEqual(named(self.summary()["stages"], "burst")["calls"], 1000 * count)
            last = numbers[-1]

    def test_it_ends_with_the_process_even_if_nobody_reaps_that(self):
        service = self.start_service()
        watcher = self.attach(service)
        order(service, "spans 54321")
        service.send_signal(signal.SIGKILL)
        self.finish(watcher)
        self.assertEqual(named(self.summary()["stages"], "burst")["calls"], 54321)

    def test_a_second_watcher_is_told_who_holds_the_process(self):
        service = self.start_service()
        watcher = self.attach(service)
        for command in ["record", "-o", "other.flowprof"], ["top"]:
            self.assertIn(f"process {service.pid} is already being recorded, by process "
                          f"{watcher.pid}", self.flowprof(*command, "-p", service.pid,
                                                          status=2).stderr)
        self.assertTrue(order(service))
        self.assertFalse((self.folder / "other.flowprof").exists())

    def test_so_it_is_of_a_process_that_was_started_recorded_or_records_itself(self):
        recorder = self.start_program(FLOWPROF, "record", WORKLOAD, "nap=100", "prompt",
                                      stdin=subprocess.PIPE)
        self.assertIn(f"by process {recorder.pid}",
                      self.watch(int(recorder.stdout.readline()), status=2).stderr)
        own = self.start_program(WORKLOAD, "start=own.flowprof", "prompt", stdin=subprocess.PIPE)
        self.assertIn(f"by process {own.pid}",
                      self.watch(int(own.stdout.readline()), status=2).stderr)

    def test_a_process_without_the_library_gets_a_hint_and_costs_no_file(self):
        self.trace.write_text("precious")
        sleeper = self.start_program("sleep", "100")
        self.assertIn("has loaded neither libflowprof nor the GStreamer tracer; start a "
                      "GStreamer program with GST_TRACERS=flowprof",
                      self.watch(sleeper.pid, status=2).stderr)
        sleeper.kill()
        sleeper.wait()
        self.assertIn(f"there is no process {sleeper.pid}", self.watch(sleeper.pid,
                                                                       status=2).stderr)
        self.assertEqual(self.trace.read_text(), "precious")

    @unittest.skipUnless(os.path.exists(f"/proc/self/task/{os.getpid()}/children"), "no such list")
    def test_the_pid_of_a_launcher_leads_to_its_child(self):
        shell = self.start_program("sh", "-c", '"$0" prompt; true', WORKLOAD,
                                   stdin=subprocess.PIPE)
        child = int(shell.stdout.readline())
        self.assertIn(f"try -p {child}", self.watch(shell.pid, status=2).stderr)

    def test_stamps_of_two_clocks_are_never_mixed(self):
        service = self.start_service()
        self.watch(service.pid, "50ms")
        if named(self.dump("metadata"), "flowprof.clock", "key")["value"] == "counter":
            done = self.watch(service.pid, env={"FLOWPROF_CLOCK": "monotonic"}, status=2)
            self.assertIn("another clock; unset FLOWPROF_CLOCK", done.stderr)
        self.watch(service.pid)
        self.assert_unbroken()

    def test_wrong_usage(self):
        for flags, complaint in ((["-p", "1", "true"], "not both"), (["-p", "x"], "whole number"),
                                 (["-p", "1", "--pool", "1M"], "FLOWPROF_POOL"),
                                 (["-p", "99999999999"], "there is no process"),
                                 (["--duration", "0", "true"], "above zero")):
            self.assertIn(complaint, self.flowprof("record", *flags, status=2).stderr)


class KilledWatcher(AttachCase):
    def test_the_program_stops_recording_by_itself(self):
        attached = self.start_service()
        watchers = [self.attach(attached), self.start_service(FLOWPROF, "record", "-o", "other")]
        for watcher in watchers:
            watcher.send_signal(signal.SIGKILL)
        for service in attached, watchers[1]:
            wait_until(lambda: not order(service, "spans 100"), "the switch to go off")
        self.watch(attached.pid)
        self.assert_unbroken()

    def test_another_takes_over_at_once_and_gets_nothing_stale(self):
        service = self.start_service()
        for _ in range(3):
            watcher = self.attach(service)
            watcher.send_signal(signal.SIGSTOP)
            order(service, "spans 20000")
            watcher.kill()
            watcher.wait()
            self.watch(service.pid, "100ms")
            self.assert_unbroken()
            self.assertEqual([stage["name"] for stage in self.summary()["stages"]], ["detect"])

    def test_the_program_itself_can_take_over(self):
        process = self.start_program(WORKLOAD, "prompt", "start=own.flowprof", "spans=5", "stop",
                                     stdin=subprocess.PIPE)
        watcher = self.start_program(FLOWPROF, "record", "-p", int(process.stdout.readline()))
        wait_until(lambda: self.trace.exists() and self.trace.stat().st_size, "the start")
        watcher.kill()
        watcher.wait()
        process.stdin.write("\n")
        self.finish(process)
        self.assertIn("5 spans", self.flowprof("own.flowprof").stdout)

    def test_one_that_is_only_held_up_loses_nothing(self):
        service = self.start_service()
        watcher = self.attach(service)
        watcher.send_signal(signal.SIGSTOP)
        for _ in range(4):
            time.sleep(0.3)
            self.assertTrue(order(service, "spans 5000"))
        watcher.send_signal(signal.SIGCONT)
        watcher.terminate()
        self.finish(watcher)
        self.assert_unbroken()
        self.assertEqual(named(self.summary()["stages"], "burst")["calls"], 20000)


@unittest.skipIf(SANITIZERS or os.geteuid() != 0, "needs root, to act as other users")
class Users(AttachCase):
    OWNER, STRANGER = 61001, 61002

    def setUp(self):
        super().setUp()
        for needed in FLOWPROF, SERVICE, WORKLOAD, *BUILD.glob("lib/*.so.0"):
            shutil.copy(needed, self.folder)
        self.folder.chmod(0o777)

    def start_as_owner(self, *argv):
        return self.start_program(*as_user(self.OWNER), *argv, stdin=subprocess.PIPE,
                                  env={"LD_LIBRARY_PATH": "."})

    def watch_as(self, uid, pid, **settings):
        return self.run_program(*as_user(uid), "./flowprof", "record", "-o", f"{uid}.flowprof",
                                "-p", pid, "--duration", "200ms", **settings).stderr

    def test_only_its_own_user_or_root_can_attach(self):
        service = self.start_as_owner("./watch_service")
        order(service)
        self.assertIn("only its own user or root can",
                      self.watch_as(self.STRANGER, service.pid, status=2))
        self.assertFalse(order(service))
        for uid in self.OWNER, 0:
            self.assertIn("cam0", self.watch_as(uid, service.pid))

    @unittest.skipUnless(can_unshare(), "needs CAP_SYS_ADMIN")
    def test_only_root_can_once_the_program_has_closed_every_descriptor(self):
        pid = int(self.start_as_owner("./workload", "close-fds", "prompt").stdout.readline())
        self.assertIn("has closed the descriptor", self.watch_as(self.OWNER, pid, status=2))
        self.assertIn(f"in process {pid} no span began", self.watch_as(0, pid))

    @unittest.skipUnless(can_unshare(), "needs namespaces")
    def test_a_program_in_a_container_is_watched_from_outside(self):
        service = self.start_service("unshare", "--pid", "--net", "--kill-child", "--mount-proc")
        inside = pathlib.Path(f"/proc/{service.pid}/task/{service.pid}/children").read_text()
        watcher = self.start_program(FLOWPROF, "record", "-p", inside.strip())
        wait_until(lambda: order(service), "the recording to start")
        watcher.kill()
        wait_until(lambda: not order(service, "spans 100"), "the switch to go off")
        self.watch(inside.strip())
        self.assert_unbroken()
        self.assertNotIn("flowprof.cores", [row["key"] for row in self.dump("metadata")])


@unittest.skipUnless(PLUGINS.is_dir() and not SANITIZERS, "needs the plain GStreamer tracer")
class GStreamer(AttachCase):
    def launch(self, middle):
        pipeline = self.start_program(
            "gst-launch-1.0", *"videotestsrc name=camera is-live=true ! video/x-raw,width=64,"
            f"height=48,framerate=100/1 ! {middle} ! fakesink name=sink".split(),
            env={"GST_TRACERS": "flowprof", "GST_PLUGIN_PATH": str(PLUGINS)})
        while "PLAYING" not in pipeline.stdout.readline():
            self.assertIsNone(pipeline.poll())
        return pipeline

    def test_frames_that_a_codec_held_are_not_taken_for_later_ones(self):
        pipeline = self.launch("x264enc rc-lookahead=20 bframes=0 threads=1")
        time.sleep(0.4)
        for _ in range(2):
            self.watch(pipeline.pid, "500ms")
            items = self.json_of("why", "--slowest", "1000")["items"]
            self.assertGreater(min(item["latency_ns"] for item in items), 100 * MS)
            self.assertEqual(self.summary()["drops"], [])

    def test_again_and_again_with_frames_in_flight(self):
        """The queue always holds 100 ms of frames, which an earlier watcher may have seen born."""
        pipeline = self.launch("queue min-threshold-buffers=10 ! identity name=slow "
                               "sleep-time=3000")
        for turn in range(4):
            if turn == 2:
                killed = self.start_program(FLOWPROF, "record", "-p", pipeline.pid)
                time.sleep(0.2)
                killed.kill()
                killed.wait()
            self.watch(pipeline.pid, "600ms")
            summary = self.summary()
            path, = summary["paths"]
            self.assertEqual((path["source"], path["sink"]), ("camera", "sink"))
            self.assertBetween(path["fps"], 60, 150)
            self.assertBetween(path["latency_p50_ns"], 70 * MS, 200 * MS)
            self.assertBetween(named(summary["stages"], "slow")["p50_ns"], 3 * MS, 10 * MS)
            self.assertEqual((summary["drops"], summary["health"]["stray_ends"]), ([], 0))
        self.assertIsNone(pipeline.poll())


class Duration(WatchCase):
    def test_it_interrupts_a_command_which_is_then_no_failure(self):
        service = self.start_service(FLOWPROF, "record", "--duration", "300ms")
        self.assertEqual(service.wait(), 0)
        self.assertBetween(self.summary()["duration_ns"], 100 * MS, 1000 * MS)

    def test_a_status_of_the_commands_own_still_counts(self):
        self.record(WORKLOAD, "spans=1", "await-interrupt", "die=9", flags=["--duration", "0.5s"],
                    status=137)


if __name__ == "__main__":
    unittest.main()
