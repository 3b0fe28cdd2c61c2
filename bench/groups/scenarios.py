"""Pipelines that `whatif` is tried on: each as it is recorded, and with the change really made."""

import os
from dataclasses import dataclass


@dataclass(frozen=True)
class Scenario:
    name: str
    command: str  # bench-chain's arguments, or "gst" and a pipeline; {} stands for what changes
    before: str
    after: str
    flags: str  # {} stands for the factor by which the re-run's `encode` is faster
    cores: int = 0  # that it runs on; 0 for all
    cores_after: int = 0
    saturates: bool = False


def camera(name: str = "cam", frames: int = 120, live: bool = True, fps: int = 60) -> str:
    return (f"videotestsrc name={name} num-buffers={frames} is-live={live} pattern=ball"
            f" ! video/x-raw,format=I420,width=160,height=120,framerate={fps}/1")


def stage(name: str, microseconds: object, queue: str = "max-size-buffers=4") -> str:
    return f"queue name=to_{name} {queue} ! identity name={name} sleep-time={microseconds}"


def cpus(count: int) -> str:
    return ",".join(map(str, sorted(os.sched_getaffinity(0))[:count]))


FOUR = "cam:items=400,ms={0},cpu=1 a:ms={1},cpu=1 b:ms={2},cpu=1 c:ms={3},cpu=1 out"
X264 = ("gst videotestsrc name=cam num-buffers=150 pattern=smpte horizontal-speed=3"
        " ! video/x-raw,format=I420,width=640,height=360 ! queue max-size-buffers=4"
        " ! x264enc name=encode threads=1 tune=zerolatency speed-preset={} ! queue ! fakesink")

SCENARIOS = [
    Scenario("C: the bottleneck moves", "cam:items=240,ms=1 a:ms={} b:ms=6 out:ms=1",
             "10", "4", "--speedup a=2.5"),
    Scenario("C: a useless speed-up", "cam:items=240,ms=1 a:ms=8 b:ms={} out:ms=1",
             "4", "2", "--speedup b=2"),
    Scenario("C: a slow-down", "cam:items=200,fps=100 a:ms=4 b:ms={} out:ms=1",
             "6", "12", "--speedup b=0.5"),
    Scenario("C: bursts", "cam:items=240,fps=100,burst=8 a:ms={},queue=16 b:ms=3 out",
             "8", "4", "--speedup a=2"),
    Scenario("C: a batch", "cam:items=240,ms=1 a:ms=4 infer:ms={},batch=4 out:ms=1",
             "40", "20", "--speedup infer=2"),
    Scenario("C: a larger queue", "cam:items=240,fps=100,burst=8 a:ms=8,leaky=1,queue={} out",
             "2", "12", "--capacity to_a=12"),
    Scenario("C: more workers", "cam:items=240,ms=1 a:ms=12,workers={} b:ms=3 out",
             "1", "3", "--workers a=3"),
    Scenario("C: more workers behind a lock",
             "cam:items=240,ms=1 a:ms=8,locked=1,workers={} b:ms=3 out", "1", "3", "--workers a=3"),
    Scenario("C: a faster source", "cam:items=240,fps={} a:ms=8,leaky=1 b:ms=3 out",
             "100", "160", "--rate cam=160"),
    Scenario("C: four threads on two cores", FOUR.format(2, 3, "{}", 3), "6", "2",
             "--speedup b=3", 2, 2, True),
    Scenario("C: four threads on two cores, nearly even", FOUR.format(3, "{}", 3, 3.5), "6", "3",
             "--speedup a=2", 2, 2, True),
    Scenario("C: four threads on two cores, one slowed", FOUR.format(1, 4, "{}", 2), "1", "5",
             "--speedup b=0.2", 2, 2, True),
    Scenario("C: two cores for one", FOUR.format(0.5, 1, 3, 1), "", "", "--cores 2", 1, 2, True),
    Scenario("GStreamer: the bottleneck moves",
             f"gst {camera(frames=200, live=False)} ! {stage('a', '{}')} ! {stage('b', 7000)}"
             " ! fakesink", "12000", "4000", "--speedup a=3"),
    Scenario("GStreamer: overload ends",
             f"gst {camera()} ! {stage('a', '{}')} ! {stage('b', 5000)} ! fakesink",
             "24000", "12000", "--speedup a=2"),
    Scenario("GStreamer: a leaky queue",
             f"gst {camera(frames=180)} ! {stage('a', '{}', 'max-size-buffers=3 leaky=2')}"
             " ! fakesink", "50000", "25000", "--speedup a=2"),
    Scenario("GStreamer: a tee",
             f"gst {camera(frames=160, live=False)} ! tee name=t t. ! {stage('a', '{}')} ! fakesink"
             f" t. ! {stage('b', 6000)} ! fakesink", "16000", "8000", "--speedup a=2"),
    Scenario("GStreamer: a mixer",
             f"gst compositor name=mix ! {stage('b', 4000)} ! fakesink"
             f" {camera('cam0', 150, False)} ! {stage('a', '{}')} ! mix."
             f" {camera('cam1', 150, False)} ! {stage('c', 6000)} ! mix.",
             "16000", "8000", "--speedup a=2"),
    Scenario("GStreamer: a live mixer that gives up on a camera",
             f"gst compositor name=mix ! fakesink {camera('cam0', 90, fps=30)} ! queue ! mix."
             f" {camera('cam1', 90, fps=30)} ! {stage('a', '{}', 'max-size-buffers=4 leaky=2')}"
             " ! mix.", "45000", "15000", "--speedup a=3"),
    Scenario("GStreamer: x264 at two presets", X264, "medium", "veryfast", "--speedup encode={}"),
]
