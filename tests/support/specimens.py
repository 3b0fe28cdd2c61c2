"""Small traces of every format that between them give each analysis something to say."""

import functools
import gzip
import struct

from harness import MS, SOURCE
from jobfile import DEVICE, Job
from tracefile import KEY, Trace, compress, file_header

SEEDS = {
    "graph.binarypb": "mediapipe_binary/graph.binarypb",
    "graph.pbtxt": "mediapipe_text/graph.pbtxt",
    "chakra.et": "chakra/members.et",
    "chakra.eg": "chakra/flat.eg",
    "chakra.json": "chakra/document.json",
    "kineto.json": "pytorch/streams.json",
    "host.json": "pytorch/host.json",
    "kanzi.json": "kanzi/compact.json",
    "kanzi.log": "kanzi/logged.txt",
    "events.json": "trace_event/phases.json",
    "llvm.profraw": "llvm/ir-19.profraw",
    "llvm.profdata": "llvm/merged.profdata",
    "llvm.proftext": "llvm/merged.proftext",
}
GPU_COUNTERS = {"utilization_pct": 41.5, "decoder_pct": 7.5, "encoder_pct": 2.5,
                "memory_used_bytes": 2.0**30, "memory_total_bytes": 2.0**33}


def seed(path):
    return (SOURCE / "tests/fuzz/seeds" / path).read_bytes()


def bytes_of(trace):
    return file_header() + b"".join(trace.chunks())


def count(thread, time, key, value):
    bits, = struct.unpack("<Q", struct.pack("<d", value))
    thread.emit(time, "counter", key, value=bits, subject_kind=KEY)


def pipeline(work=15, frames=12, **metadata):
    """A camera is due every 10 ms, and is pushed back by `détect`, which takes `work` ms. `mix`
    joins its frames to a map that comes twice, and drops the fourth."""
    trace = Trace()
    trace.metadata = {"flowprof.gpu.0": "Made up", **metadata}
    trace.bounds["raw"] = 0, 1
    camera, detector, mixer, maps = map(trace.thread, ("camera", "detector", "mixer", "maps"))
    maps.born(0, "map", 99, due=0).born(1, "map", 100, due=1).release(1, 99)
    mixer.span(0, 0, "bin:mix")
    detector.emit(1, "scheduled")
    free = taken = sent = 0
    for n in range(frames):
        frame, result, born = n + 1, n + 1001, max(10 * n, sent)
        camera.wait(sent, born, "clock").born(born, "cam", frame, due=10 * n)
        sent = max(born, taken)
        camera.send(born, "raw", frame).wait(born, sent, "full", "raw")
        taken = max(sent, free)
        free = taken + work
        detector.receive(taken, "raw", frame).begin(taken, "détect", frame)
        detector.emit(taken, "cpu", value=n * 9 * MS)
        detector.emit(taken, "attribute", "objects", value=n, subject_kind=KEY)
        detector.emit(free, "cpu", value=(n + 1) * 9 * MS).end(free).send(free, "found", frame)
        end = free + 3
        mixer.waited(end, "join", 1, "bin:mix").worked(end, "bin:mix", 2)
        mixer.receive(end, "found", frame)
        if n == 3:
            mixer.drop(end, "bin:mix", frame, "late")
        else:
            mixer.derive(end, result, frame, 100).release(end, frame).done(end, "out", result)
    detector.emit(free, "scheduled", value=frames * MS, detail=frames * 9000)
    count(camera, 1, "depth", 0.5)
    for name, value in GPU_COUNTERS.items():
        count(trace.thread(None), 1, f"gpu0.{name}", value)
    return trace


def job():
    """Two steps on two ranks of three. Rank 1 computes for longer, and rank 0 waits for it."""
    made = Job(world_size=3)
    for rank in 0, 1:
        host, device = made.lane(rank, "host"), made.lane(rank, "stream", DEVICE)
        for step, start in enumerate((0, 100)):
            host.node(start, start + 99, f"ProfilerStep#{step}", "step")
            launch = host.node(start + 1, start + 2, "cudaLaunchKernel", "runtime")
            ready = start + 30 + 30 * rank
            kernel = device.node(start + 3, ready, "gemm", launch=launch)
            device.node(ready, start + 70, "reduce", operation="all_reduce", size=4096,
                        group="0,1", data=kernel)
            device.node(start + 71, start + 75, "pass", operation=("send", "receive")[rank],
                        size=64, peer=1 - rank, tag=7)
            last = device.node(start + 76, start + 80, "copy", "memory")
            host.node(start + 4, start + 81, "cudaDeviceSynchronize", "runtime", awaits=last)
    return made


@functools.cache
def files():
    """The bytes of each, by a name that fits it."""
    made = {name: seed(path) for name, path in SEEDS.items()}
    made["pair.host.json"], made["pair.kineto.json"] = seed("pytorch/pair.json").split(b"\f")
    made["pipeline.flowprof"] = bytes_of(pipeline(site="north"))
    made["slower.flowprof"] = bytes_of(pipeline(21, site="south"))
    made["job.flowprof"] = bytes_of(job())
    made["cut.flowprof"] = made["pipeline.flowprof"][:-20]
    made["pipeline.flowprof.gz"] = gzip.compress(made["pipeline.flowprof"], mtime=0)
    made["pipeline.flowprof.zst"] = compress(made["pipeline.flowprof"])
    for name in "merged", "summary":
        made[f"{name}.flowprof"] = (SOURCE / f"tests/golden/v1-{name}.flowprof").read_bytes()
    return made
