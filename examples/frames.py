"""A Python application's own work on the path of GStreamer's frames: once in a pad probe, and
once between an appsink and an appsrc.

    flowprof record -- python3 examples/frames.py && flowprof why run.flowprof
"""

import time
from typing import Any

import flowprof
import flowprof.gst
import gi

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

CAPS = "video/x-raw,format=I420,width=320,height=240,framerate=30/1"


def on_frame(pad: Any, info: Any) -> Any:
    with flowprof.span("preprocess", flowprof.gst.item(info.get_buffer())):
        time.sleep(0.004)
    return Gst.PadProbeReturn.OK


def main() -> None:
    Gst.init(None)
    pipeline = Gst.parse_launch(
        f"videotestsrc name=camera is-live=true num-buffers=45 ! {CAPS} ! identity name=tap"
        f" ! appsink name=out sync=false  appsrc name=back format=time is-live=true caps={CAPS}"
        " ! fakesink name=screen sync=false async=false")
    out, back = pipeline.get_by_name("out"), pipeline.get_by_name("back")
    pipeline.get_by_name("tap").get_static_pad("src").add_probe(Gst.PadProbeType.BUFFER, on_frame)
    pipeline.set_state(Gst.State.PLAYING)
    while sample := out.emit("pull-sample"):
        buffer = sample.get_buffer()
        item = flowprof.gst.take(out, buffer)
        with flowprof.span("postprocess", item):
            time.sleep(0.012)
        flowprof.gst.give(back, buffer, item)
        back.emit("push-buffer", buffer)
    back.emit("end-of-stream")
    pipeline.get_bus().timed_pop_filtered(Gst.CLOCK_TIME_NONE,
                                          Gst.MessageType.EOS | Gst.MessageType.ERROR)
    pipeline.set_state(Gst.State.NULL)


if __name__ == "__main__":
    main()
