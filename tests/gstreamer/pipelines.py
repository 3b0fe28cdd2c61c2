"""Records pipelines, and checks the rules that every recording of the tracer must keep."""

import collections
import json
import os
import pathlib

import harness

HERE = pathlib.Path(__file__).resolve().parent

RAW = "video/x-raw,format=I420,width=320,height=240"
VIDEO = f"{RAW},framerate=30/1"
X264 = "x264enc speed-preset=veryfast threads=1"
B_FRAMES = f"{X264} bframes=2 b-adapt=false b-pyramid=false rc-lookahead=10 sync-lookahead=0"

# Quitting without a shutdown leaves in flight whatever the EOS did not end.
TO_THE_END = ("state:playing", "eos:await", "quit")

WAITS = ("other", "clock", "full", "empty", "pool", "device", "join", "paused", "lock")
DERIVATIONS = ("derived", "joined", "parted")
ENDINGS = ("done", "dropped", "released")

# A registry of the build's own keeps the tests out of the user's cache.
os.environ.setdefault("GST_REGISTRY", str(harness.BUILD / "gst-registry.bin"))
os.environ["G_DEBUG"] = "fatal-criticals"
os.environ["G_SLICE"] = "always-malloc"

# Set by test_newest.py: another GStreamer for the pipelines, though not for flowprof itself.
LIBRARIES = os.environ.get("FLOWPROF_TEST_LIBRARIES")
VERSION = os.environ.get("FLOWPROF_TEST_GSTREAMER")


def sanitizer_settings(checks_leaks):
    # GLib has no frame pointers, so telling its leaks from ours takes the slow unwinder.
    unwinder = f"fast_unwind_on_malloc={int(not checks_leaks)}"
    return [
        "GST_REGISTRY_FORK=no",  # GStreamer's scanner cannot load a sanitized plugin
        f"ASAN_OPTIONS={unwinder}:intercept_tls_get_addr=0",  # gcc 12 misreads a plugin's TLS
        f"LSAN_OPTIONS=suppressions={HERE / 'leaks.supp'}:print_suppressions=0",
        "TSAN_OPTIONS=ignore_noninstrumented_modules=1",
    ]


def host(program, *arguments):
    """The command that runs one of the test programs."""
    settings = sanitizer_settings("quit" not in arguments) if harness.SANITIZERS else []
    if LIBRARIES:
        settings.append(f"LD_LIBRARY_PATH={LIBRARIES}")
    return ["env", *settings, harness.program(program), *arguments]


def camera(frames, name="camera", live=True, fps=30, extra=""):
    return (f"videotestsrc name={name} is-live={live} num-buffers={frames} {extra} "
            f"! {RAW},framerate={fps}/1")


class Recording:
    """A summary, with the events behind it."""

    def __init__(self, summary, rows, output):
        self.summary = summary
        self.events = [row for row in rows if "time" in row]
        self.declared = [row for row in rows if "scope" in row]
        self.metadata = {row["key"]: row["value"] for row in rows if row["kind"] == "metadata"}
        self.output = output

    def stage(self, name):
        return harness.named(self.summary["stages"], name)

    def source(self, name="camera"):
        return harness.named(self.summary["sources"], name)

    def stream(self, name):
        return harness.named([row for row in self.declared if row["kind"] == "stream"], name)

    def path(self, source="camera", sink="end"):
        return harness.named([row for row in self.summary["paths"] if row["source"] == source],
                             sink, "sink")

    def paths(self):
        return {(row["source"], row["sink"]): row["items"] for row in self.summary["paths"]}

    def drops(self):
        return {(row["where"], row["reason"]): row["items"] for row in self.summary["drops"]}

    def waited(self, reason, on):
        """All the time that threads spent in such waits."""
        total, waiting = 0, {}
        for event in self.events:
            if event["kind"] in ("resume", "begin", "end") and event["track"] in waiting:
                total += event["time"] - waiting.pop(event["track"])
            if event["subject"] == on and event["kind"] in ("wait", "waited") \
                    and WAITS[event["detail"]] == reason:
                if event["kind"] == "wait":
                    waiting[event["track"]] = event["time"]
                else:
                    total += event["value"]
        return total

    def births(self):
        """For each item, the born items that it descends from."""
        births = collections.defaultdict(set)
        for event in self.events:
            if event["kind"] == "born":
                births[event["item"]].add(event["item"])
            elif event["kind"] in DERIVATIONS:
                births[event["item"]] |= births[event["value"]]
        return births

    def arrivals(self):
        """What the oracle saw at the sinks."""
        return [json.loads(line) for line in self.output.splitlines()]


class Case(harness.Case):
    def load(self, output=""):
        return Recording(self.summary(), self.dump(), output)

    def trace_command(self, *command, untraced=0):
        recording = self.load(self.record(*command, flags=["-q"]).stdout)
        self.assertItemsAreLinear(recording)
        self.flowprof("check", "--strict", self.trace)
        health = recording.summary["health"]
        self.assertEqual((health["stray_ends"], health["unfinished_spans"]), (0, 0))
        self.assertEqual(recording.summary["lost_events"], 0)
        self.assertLessEqual(health["untraced_items"], untraced)
        self.assertRegex(recording.metadata["context.gstreamer"], VERSION or r"GStreamer 1\.\d+")
        return recording

    def drive(self, pipeline, *steps, **limits):
        return self.trace_command(*host("gst_drive", pipeline, *(steps or TO_THE_END)), **limits)

    def scenario(self, name, **limits):
        return self.trace_command(*host("gst_scenarios", name), **limits)

    def make_movie(self, frames, muxer="mp4mux", file="movie"):
        """Video and about as much audio, written without the tracer."""
        self.run_program(*host(
            "gst_drive",
            f"{camera(frames, live=False)} ! {X264} key-int-max=15 ! h264parse ! queue "
            f"! {muxer} name=mux ! filesink location={file} "
            f"audiotestsrc num-buffers={frames * 43 // 30} ! audioconvert ! avenc_aac ! aacparse "
            "! queue ! mux.", *TO_THE_END))

    def assertItemsAreLinear(self, recording):
        """Each item is used only while it lives, and ends exactly once."""
        alive, made = set(), set()
        for event in recording.events:
            item = event["item"]
            if event["kind"] in DERIVATIONS:
                self.assertIn(event["value"], alive, event)
            if event["kind"] in ("born", *DERIVATIONS) and item not in made:
                made.add(item)
                alive.add(item)
            if item:
                self.assertIn(item, alive, event)
            if event["kind"] in ENDINGS:
                alive.remove(item)
        self.assertEqual([event for event in recording.events if event["item"] in alive][-3:], [])

    def assertFates(self, source, born, **fates):
        counts = {fate: source[fate]
                  for fate in ("arrived", "dropped", "flushed", "absorbed", "in_flight")}
        self.assertEqual(source["items"], born)
        self.assertEqual(sum(counts.values()), born)
        self.assertEqual({fate: count for fate, count in counts.items() if count},
                         {fate: count for fate, count in fates.items() if count})

    def assertFirstCause(self, stage, kind, source="camera", sink="end"):
        """Of the latest recording. Waking is left out: a loaded machine can make it the first."""
        paths = [row for row in self.json_of("why")["paths"] if row["source"] == source]
        causes = [cause for cause in harness.named(paths, sink, "sink")["causes"]
                  if cause["kind"] != "wake"]
        self.assertEqual(causes[0]["stage"], stage, causes)
        self.assertIn(causes[0]["kind"], kind.split(" or "), causes)

    def assertMs(self, ns, low, high):
        self.assertBetween(ns / harness.MS, low, high)
