"""A made-up fleet, in which firmware 2.0 slows `detect` on three devices; and a few real runs."""

import itertools
import json
import random
import struct
import subprocess

import harness
import tracefile

DEVICES = [f"dev-{number:02}" for number in range(20)]
SLOWED = ["dev-03", "dev-07", "dev-12"]
REPEATS, FRAMES, REAL_RUNS = 5, 40, 4
FIRST_ID = 2**63 - FRAMES // 2  # so that no double holds an id, and half of them are negative
CUT, RUINED, ROTATED = "dev-01/1.0-0.flowprof", "dev-05/2.0-4.flowprof", "dev-09/1.0-2.*.flowprof"
ODD_NAMES = ["=1+1", "'=quoted", 'a,"b"\nc', "NULL", "007", "größe", "''twice", "a\r\nb"]


def bits_of(real):
    return struct.unpack("<q", struct.pack("<d", real))[0]


def recording(metadata, detect, frames, jitter):
    trace = tracefile.Trace()
    trace.metadata.update(metadata)
    camera, worker = trace.thread("camera"), trace.thread("worker")
    for frame in frames:
        born, item = frame * 40, FIRST_ID + frame
        decoded = born + 3 * jitter.uniform(0.98, 1.02)
        done = decoded + detect * jitter.uniform(0.98, 1.02)
        camera.born(born, "cam", item, due=born).send(born, "queue", item)
        worker.receive(born, "queue", item).span(born, decoded, "decode", item)
        worker.span(decoded, done, "detect", item).done(done, "sink", item)
        worker.emit(done, "counter", "load", value=bits_of(frame / 3), subject_kind=tracefile.KEY)
    return trace


def save_rotated(path, metadata, jitter):
    for number, frames in enumerate([range(1, 11), range(11, FRAMES + 1)]):
        trace = recording(metadata, 5, frames, jitter)
        tables = [(b"PART", tracefile.varint(7) + tracefile.varint(number)), *trace.tables()]
        trace.tables = lambda: tables
        trace.save(path.with_suffix(f".{number}.flowprof"))


def save_recordings(folder):
    """Two hundred runs: one is cut short, one is ruined, and one lies in two files."""
    jitter = random.Random(10)
    for device, firmware, repeat in itertools.product(DEVICES, ["1.0", "2.0"], range(REPEATS)):
        name, metadata = f"{device}/{firmware}-{repeat}", {"device": device, "firmware": firmware}
        path = folder / f"{name}.flowprof"
        path.parent.mkdir(parents=True, exist_ok=True)
        if ROTATED.startswith(name):
            save_rotated(path, metadata, jitter)
            continue
        detect = 10 if firmware == "2.0" and device in SLOWED else 5
        recording(metadata, detect, range(1, FRAMES + 1), jitter).save(path, per_chunk=50)
    whole = (folder / CUT).read_bytes()
    (folder / CUT).write_bytes(whole[:len(whole) // 2])
    (folder / RUINED).write_bytes(bytes(999))


def record_example(folder):
    """With all the metadata, process ids and threads that the recorder gives."""
    folder.mkdir()
    recorders = [subprocess.Popen([
        harness.FLOWPROF, "record", "-q", "-o", folder / f"{number}.flowprof", "--metadata",
        "firmware=0.9", "--", harness.program("example-pipeline")]) for number in range(REAL_RUNS)]
    assert not any([recorder.wait(harness.TIMEOUT) for recorder in recorders])


def save_imports(folder):
    """Two runs in other formats: a job of two ranks, and a trace with awkward names."""
    folder.mkdir()
    for rank in 0, 1:
        events = [{"ph": "X", "cat": "cpu_op", "name": "add", "pid": 1, "tid": 1, "ts": 9 * at,
                   "dur": 1 + rank, "args": {"note": ""}} for at in range(3)]
        (folder / f"rank{rank}.json").write_text(json.dumps({
            "schemaVersion": 1, "deviceProperties": [], "traceEvents": events,
            "distributedInfo": {"rank": rank, "world_size": 2}}))
    (folder / "odd, 100%.json").write_text(json.dumps({
        "metadata": {"empty": "", "formula": "=A1"},
        "traceEvents": [{"ph": "X", "name": name, "pid": 1, "tid": 1, "ts": 9 * at, "dur": 2,
                         "args": {"text": name, "whole": -at, "real": at / 3}}
                        for at, name in enumerate(ODD_NAMES)]}))
    (folder / "notes.txt").write_text("no trace")
