"""`flowprof record` on real programs whose counts are known."""

import fcntl
import os
import pty
import signal
import termios
import unittest

from harness import BUILD, FLOWPROF, MS, TIMEOUT, Case, named, program

WORKLOAD = program("workload")


class Recording(Case):
    def test_the_example_pipeline(self):
        done = self.record(program("example-pipeline"))
        self.assertIn(self.flowprof(self.trace).stdout, done.stderr)
        self.assertEqual(done.stdout, "")
        summary = self.summary()
        self.assertEqual(summary["bottleneck"], "detect")
        self.assertEqual([stage["calls"] for stage in summary["stages"]], [100] * 3)
        path, = summary["paths"]
        self.assertEqual((path["source"], path["sink"], path["items"]), ("camera", "display", 100))
        self.assertBetween(path["latency_p50_ns"], 40 * MS, 300 * MS)

    def test_every_call_reaches_the_file(self):
        self.record(WORKLOAD, "every-call", flags=["--metadata", "who=a=b"])
        rows = self.dump()
        events = [row for row in rows if "time" in row and row["kind"] != "scheduled"]
        self.assertEqual([(event["kind"], event["subject"], event["detail"]) for event in events], [
            ("born", "camera", 0), ("born", "camera", 1), ("sent", "frames", 0),
            ("received", "frames", 0), ("begin", "work", 1), ("attribute", "key", 0),
            ("attribute", "key", 1), ("attribute", "key", 2), ("wait", "work", 5),
            ("resume", None, 0), ("waited", "frames", 2), ("end", None, 0), ("worked", "work", 0),
            ("joined", None, 0), ("joined", None, 1), ("async_begin", "work", 0),
            ("async_end", None, 0), ("parted", None, 1), ("done", "work", 0), ("derived", None, 0),
            ("dropped", "frames", 2), ("released", None, 0), ("counter", "key", 0),
            ("cpu", None, 0), ("track_end", None, 0)])
        self.assertEqual([events[i]["value"] for i in (5, 6, 7, 10, 12, 22)],
                         [-5, 2.5, "héllo", 7, 9, 0.25])
        self.assertEqual([event["value"] for event in events[13:15]],
                         [event["item"] for event in events[:2]])
        self.assertBetween(events[1]["value"], 999 * MS, 3000 * MS)
        self.assertEqual(named(self.dump("stream"), "frames"), {
            "kind": "stream", "name": "frames", "scope": "yard", "type": "", "flags": 2,
            "from": "camera", "to": "work", "when_full": 1, "capacity": 4, "capacity_bytes": 500,
            "capacity_ns": 6000})
        metadata = {row["key"]: row["value"] for row in self.dump("metadata")}
        self.assertEqual((metadata["site"], metadata["who"]), ("Zürich", "a=b"))

    def test_a_span_lasts_as_long_as_the_program_measured_by_either_clock(self):
        for clock in "counter", "monotonic":
            done = self.record(WORKLOAD, "timed=250", env={"FLOWPROF_CLOCK": clock})
            inner, outer = map(int, done.stdout.split())
            self.assertBetween(self.summary()["stages"][0]["self_ns"], inner - 20_000,
                               outer + 20_000)
        self.assertEqual(named(self.dump("metadata"), "flowprof.clock", "key")["value"], clock)

    def test_children_land_in_the_same_file(self):
        self.record("sh", "-c", '"$0" spans=5 & "$0" spans=7 exec spans=11; wait', WORKLOAD)
        self.assertEqual([(stage["name"], stage["calls"]) for stage in self.summary()["stages"]],
                         [("work", 23)])

    def test_items_and_handles_cross_a_fork(self):
        self.record(WORKLOAD, "spans=3", "close-fds", "forks=50", "spans=4")
        summary = self.summary()
        self.assertEqual(named(summary["stages"], "work")["calls"], 507)
        self.assertEqual({path["sink"]: path["items"] for path in summary["paths"]},
                         {"child": 50, "work": 50})
        self.assertEqual(len({event["item"] for event in self.dump("born")}), 100)

    def test_a_thousand_quiet_threads_beside_a_busy_one(self):
        self.record(WORKLOAD, "crowd=1000")
        summary = self.summary()
        self.assertEqual((summary["spans"], summary["lost_events"]), (201_000, 0))

    def test_ten_thousand_short_lived_threads_share_two_thousand_blocks(self):
        self.record(WORKLOAD, *["churn=500", "nap=20"] * 20)
        summary = self.summary()
        self.assertEqual((summary["spans"], summary["lost_events"]), (10_000, 0))

    def test_the_library_can_be_loaded_and_unloaded(self):
        self.record(program("plugin_host"), BUILD / "lib/libflowprof.so")
        self.assertEqual(named(self.summary()["stages"], "plugin")["calls"], 3)

    def test_unrecorded_the_library_is_off_and_silent(self):
        for env in {}, {"FLOWPROF_COLLECTOR": f"flowprof.test.gone.{os.getpid()}"}:
            done = self.run_program(WORKLOAD, "every-call", "misuse", "forks=2", "is-on", env=env)
            self.assertEqual((done.stdout, done.stderr), ("off\n", ""))
        self.assertEqual(list(self.folder.iterdir()), [])


class Command(Case):
    def test_its_status_and_streams_pass_through(self):
        script = '"$0" spans=1; cat; echo err >&2; exit 7'
        done = self.record("sh", "-c", script, WORKLOAD, flags=["-q"], input="in", status=7)
        self.assertEqual((done.stdout, done.stderr), ("in", "err\n"))

    def test_flags_after_it_are_its_own(self):
        self.assertEqual(self.flowprof("record", "echo", "-q", "--help").stdout, "-q --help\n")
        self.assertEqual(self.summary()["spans"], 0)

    def test_one_that_cannot_run_costs_no_earlier_recording(self):
        self.assertIn("cannot run `no-such`", self.record("no-such", status=2).stderr)
        self.assertFalse(self.trace.exists())
        self.trace.write_text("precious")
        self.record("no-such", status=2)
        self.assertEqual(self.trace.read_text(), "precious")

    def test_silence_gets_a_hint(self):
        self.assertIn("nothing was recorded: `true`", self.record("true").stderr)
        self.assertIn("loaded flowprof, but", self.record(WORKLOAD).stderr)

    @unittest.skipUnless(any(BUILD.glob("lib/flowprof/*/*.so")), "built without GStreamer")
    def test_the_users_gstreamer_settings_are_kept(self):
        script = 'echo "$GST_TRACERS|$GST_PLUGIN_PATH|$GST_PLUGIN_PATH_1_0"'
        plugins = (BUILD / "lib/flowprof/gstreamer-1.0").resolve()
        env = {"GST_TRACERS": "latency(flags=element)", "GST_PLUGIN_PATH": "/mine"}
        self.assertEqual(self.record("sh", "-c", script, env=env).stdout,
                         f"latency(flags=element);flowprof|/mine:{plugins}|\n")
        env = {"GST_TRACERS": "flowprof", "GST_PLUGIN_PATH": "", "GST_PLUGIN_PATH_1_0": "/v"}
        self.assertEqual(self.record("sh", "-c", script, env=env).stdout,
                         f"flowprof||/v:{plugins}\n")


class Interrupts(Case):
    def start(self, *steps, **settings):
        process = self.start_program(FLOWPROF, "record", WORKLOAD, "spans=2", "await-interrupt",
                                     *steps, "spans=3", start_new_session=True, **settings)
        process.stdout.readline()
        return process

    def assert_ends(self, process, status, spans):
        _, errors = process.communicate(timeout=TIMEOUT)
        self.assertEqual(process.returncode, status, errors)
        self.assertIn(f"{spans} spans on 1 thread", errors)
        self.assertEqual(self.summary()["spans"], spans)

    def test_ctrl_c_reaches_the_command_once_and_its_shutdown_is_recorded(self):
        keyboard, terminal = pty.openpty()
        self.addCleanup(os.close, keyboard)
        self.addCleanup(os.close, terminal)
        process = self.start("nap=500", stdin=terminal,
                             preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0))
        os.write(keyboard, b"\x03")
        self.assert_ends(process, 0, 5)

    def test_a_signal_to_flowprof_alone_is_passed_on(self):
        for number, status, spans in (signal.SIGINT, 0, 5), (signal.SIGTERM, 143, 2):
            process = self.start()
            process.send_signal(number)
            self.assert_ends(process, status, spans)


if __name__ == "__main__":
    unittest.main()
