"""python_host.py probe | serve: a PyGObject application, and an RTSP camera on loopback."""

import ctypes
import importlib
import sys

import gi


def load(namespace, version="1.0"):
    gi.require_version(namespace, version)
    return importlib.import_module(f"gi.repository.{namespace}")


Gst = load("Gst")


def probe():
    # The plugin links libflowprof, so one handle finds the functions of both.
    tracer = ctypes.CDLL(Gst.Registry.get().find_plugin("flowprof").get_filename())
    tracer.flp_tracer_item.argtypes = [ctypes.c_void_p]
    tracer.flp_tracer_item.restype = ctypes.c_uint64
    tracer.flp_record_begin.argtypes = [ctypes.c_uint32, ctypes.c_uint64]
    stage = tracer.flp_record_declare_stage(b"postprocess", None)

    def on_buffer(_pad, info):
        tracer.flp_record_begin(stage, tracer.flp_tracer_item(hash(info.get_buffer())))
        tracer.flp_record_end()
        return Gst.PadProbeReturn.OK

    pipeline = Gst.parse_launch("videotestsrc num-buffers=10 ! jpegenc ! fakesink name=end")
    pipeline.get_by_name("end").get_static_pad("sink").add_probe(Gst.PadProbeType.BUFFER, on_buffer)
    pipeline.set_state(Gst.State.PLAYING)
    pipeline.get_bus().timed_pop_filtered(60 * Gst.SECOND, Gst.MessageType.EOS)
    pipeline.set_state(Gst.State.NULL)


def serve():
    rtsp = load("GstRtspServer")
    factory = rtsp.RTSPMediaFactory()
    factory.set_launch("videotestsrc is-live=true ! video/x-raw,format=I420 ! jpegenc "
                       "! rtpjpegpay name=pay0")
    factory.set_protocols(load("GstRtsp").RTSPLowerTrans.TCP)
    server = rtsp.RTSPServer(address="127.0.0.1", service="0")
    server.get_mount_points().add_factory("/camera", factory)
    server.attach(None)
    print(f"rtsp://127.0.0.1:{server.get_bound_port()}/camera", flush=True)
    load("GLib", "2.0").MainLoop().run()


Gst.init(None)
{"probe": probe, "serve": serve}[sys.argv[1]]()
