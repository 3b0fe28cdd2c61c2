"""A pipeline with round figures, and with every type of row."""

from tracefile import KEY, Trace, row


def pipeline():
    """20 frames, of which every fifth is dropped; `detect` takes 3 ms for each of the others."""
    trace = Trace()
    trace.metadata["site"] = "lab"
    camera, worker = trace.thread("camera"), trace.thread("worker")
    for item in range(1, 21):
        time = 10 * item
        camera.born(time, "cam", item, due=time - 1)
        camera.emit(time, "instant", "tick", subject_kind=KEY)
        camera.emit(time, "attribute", "note", value=b"text", detail=2, subject_kind=KEY)
        camera.emit(time, "counter", "level", value=0x4000 << 48, subject_kind=KEY)
        if item % 5 == 0:
            camera.drop(time, "cam", item, "overflow")
            continue
        camera.send(time, "frames", item)
        worker.wait(time, time + 1, "empty", "frames").receive(time + 1, "frames", item)
        worker.emit(time + 1, "cpu", value=2_000_000 * item)
        worker.span(time + 1, time + 4, "detect", item)
        worker.emit(time + 4, "cpu", value=2_000_000 * (item + 1))
        worker.emit(time + 4, "async_begin", "upload", item, item)
        worker.emit(time + 4, "attribute", "bytes", value=item, subject_kind=KEY)
        worker.emit(time + 6, "async_end", value=item).done(time + 6, "sink", item)
    waits = row(1, trace.declare("detect"), 5, trace.declare("frames"), 16_000_000, 1000, 2, 0, 16)
    return trace.chunks(per_chunk=100, extra=[(b"HIST", waits)])
