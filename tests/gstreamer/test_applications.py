"""The tracer as a guest: in applications that join in, that know nothing of it, and in Python."""

import ctypes
import re
import signal
import subprocess
import unittest

import harness
from pipelines import HERE, TO_THE_END, Case, host

PLUGINS = harness.BUILD / "lib" / "flowprof" / "gstreamer-1.0"
TRACER = {"GST_PLUGIN_PATH": str(PLUGINS), "GST_TRACERS": "flowprof"}
SYSTEM_PYTHON = "/usr/bin/python3"  # the one that distributions install PyGObject for
HOOKS_OF_1_16 = (r"(pad-(push|push-list|pull-range|push-event|query|link|unlink)|bin-(add|remove)"
                 r"|element-(change-state|post-message|query))-(pre|post)"
                 r"|element-(new|add-pad|remove-pad)")


class Applications(Case):
    def needs_uninstrumented_host(self):
        if harness.SANITIZERS:
            self.skipTest("the host is not built with the sanitizers")

    def needs_python_with(self, namespace):
        self.needs_uninstrumented_host()
        check = f"import gi; gi.require_version('{namespace}', '1.0')"
        if subprocess.run([SYSTEM_PYTHON, "-c", check], capture_output=True).returncode:
            self.skipTest(f"Python cannot import {namespace}")

    def assertWorkIsOnThePath(self, run, frames):
        births = run.births()
        worked_on = [births[event["item"]] for event in run.events
                     if event["kind"] == "begin" and event["subject"] == "postprocess"]
        born = [{event["item"]} for event in run.events if event["kind"] == "born"]
        self.assertEqual(len(born), frames)
        self.assertEqual(worked_on, born)

    def test_gst_launch(self):
        self.needs_uninstrumented_host()
        done = self.record("gst-launch-1.0", "-q", *"fakesrc num-buffers=7 ! fakesink".split(),
                           flags=["-q"], env={"GST_TRACERS": "flowprof;flowprof"})
        self.assertEqual((done.stdout, done.stderr), ("", ""))
        self.assertEqual(self.load().paths(), {("fakesrc0", "fakesink0"): 7})

    def test_the_plugin_asks_nothing_that_gstreamer_1_16_lacks(self):
        self.needs_uninstrumented_host()
        plugin = ctypes.CDLL(str(PLUGINS / "libgstflowprof.so"))
        plugin.gst_plugin_flowprof_get_desc.restype = ctypes.POINTER(ctypes.c_int)
        self.assertEqual(plugin.gst_plugin_flowprof_get_desc()[:2], [1, 16])
        # A hook that GStreamer does not know would be called for every hook, with their arguments.
        log = self.run_program("gst-launch-1.0", "--version",
                               env={**TRACER, "GST_DEBUG": "default:5"}).stderr
        hooks = re.findall(r"registering tracer for '(.*)'", log)
        self.assertIn("pad-push-pre", hooks)
        self.assertEqual([hook for hook in hooks if not re.fullmatch(HOOKS_OF_1_16, hook)], [])

    def test_a_host_that_never_shuts_gstreamer_down_loses_nothing(self):
        self.record(*host("gst_drive", "fakesrc num-buffers=7 ! fakesink", *TO_THE_END[:-1],
                          "terminate"), flags=["-q"], status=128 + signal.SIGTERM)
        self.assertEqual(self.load().paths(), {("fakesrc0", "fakesink0"): 7})

    def test_buffers_are_neither_kept_nor_changed(self):
        self.assertEqual(list(self.scenario("untouched").paths().values()), [100])

    def test_span_in_a_probe(self):
        run = self.scenario("probe-with-span")
        self.assertWorkIsOnThePath(run, 30)
        self.assertMs(run.stage("postprocess")["p50_ns"], 5, 20)
        self.assertMs(run.stage("probed")["p50_ns"], 0, 3)
        self.assertNotIn("pad probe", [row["type"] for row in run.summary["stages"]])
        self.assertFirstCause("postprocess", "work", sink="fakesink0")

    def test_probe_before_a_queue_is_not_waiting(self):
        probe = self.scenario("probe-without-span").stage("q.probe")
        self.assertEqual(probe["calls"], 30)
        self.assertMs(probe["p50_ns"], 4.5, 20)
        self.assertFirstCause("q.probe", "work", sink="fakesink0")

    def test_span_in_the_callback_of_an_appsink_that_keeps_time(self):
        run = self.scenario("sample-callback")
        self.assertWorkIsOnThePath(run, 30)
        self.assertEqual(run.paths(), {("camera", "out"): 30, ("camera", "results"): 30})
        self.assertMs(run.stage("out")["p50_ns"], 0, 5)

    def test_work_between_appsink_and_appsrc(self):
        run = self.scenario("bridge")
        self.assertWorkIsOnThePath(run, 100)
        self.assertEqual(run.paths(), {("camera", "out"): 100, ("camera", "end"): 100})
        self.assertEqual(run.summary["bottleneck"], "postprocess")
        self.assertEqual(run.stream("out.queue")["capacity"], 2)
        self.assertEqual(run.stream("in.queue")["capacity_bytes"], 9000000)
        self.assertMs(run.path()["latency_p50_ns"], 12, 100)
        self.assertFirstCause("postprocess", "queue")

    def test_calls_are_harmless_while_nothing_records(self):
        for env in ({}, TRACER):
            done = self.run_program(*host("gst_scenarios", "bridge"), env=env)
            self.assertEqual((done.stdout, done.stderr), ("", ""))

    def test_recording_starts_and_stops_in_mid_run(self):
        self.run_program(*host("gst_scenarios", "attach-twice"), env=TRACER)
        for name in ("first", "second"):
            with self.subTest(name):
                self.trace = self.folder / f"{name}.flowprof"
                run = self.load()
                self.assertBetween(run.path()["items"], 10, 55)
                self.assertMs(run.path()["latency_max_ns"], 50, 190)
                self.assertEqual(run.summary["bottleneck"], "slow")
                self.assertEqual(run.drops(), {})
                self.assertLessEqual(run.summary["health"]["untraced_items"], 7)

    def test_python_through_ctypes(self):
        self.needs_python_with("Gst")
        run = self.trace_command(SYSTEM_PYTHON, HERE / "python_host.py", "probe")
        self.assertWorkIsOnThePath(run, 10)

    def test_rtsp_cameras(self):
        self.needs_python_with("GstRtspServer")
        server = self.start_program(SYSTEM_PYTHON, HERE / "python_host.py", "serve")
        address = server.stdout.readline().strip()
        run = self.drive(" ".join(
            f"rtspsrc name={name} location={address} protocols=tcp latency=100 ! rtpjpegdepay "
            f"! jpegdec ! fakesink name={name}-end" for name in ("gate", "yard")),
            "watch:arrivals", "state:playing", "sleep:1000", "state:null")
        self.assertEqual(set(run.paths()), {("gate", "gate-end"), ("yard", "yard-end")})
        self.assertNotIn("internalsink_0", [row["name"] for row in run.summary["stages"]])
        self.assertGreater(len(run.arrivals()), 10)
        self.assertTrue(all(row["item"] for row in run.arrivals()))
        # The shutdown may flush a frame that the probe at a sink has seen.
        self.assertBetween(len(run.arrivals()) - sum(run.paths().values()), 0, 2)
        self.assertLessEqual({reason for _, reason in run.drops()}, {"flush"})
        self.assertIsNone(run.summary["bottleneck"])


if __name__ == "__main__":
    unittest.main()
