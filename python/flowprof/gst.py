"""The items of GStreamer buffers, as in <flowprof/gstreamer.h>. The arguments are PyGObject's
Gst.Buffer and Gst.Element. Without the tracer, items are 0."""

from __future__ import annotations

import ctypes
from ctypes import PYFUNCTYPE, c_char_p, c_size_t, c_uint32, c_uint64, c_void_p

from . import Item, recording, release


class _Calls(ctypes.Structure):
    _fields_ = [
        ("item", PYFUNCTYPE(c_uint64, c_void_p)),
        ("take", ctypes.CFUNCTYPE(c_uint64, c_void_p, c_void_p)),
        ("give", ctypes.CFUNCTYPE(None, c_void_p, c_void_p, c_uint64)),
    ]


_calls: _Calls | None = None


def _find_tracer() -> _Calls | None:
    gobject = ctypes.CDLL("libgobject-2.0.so.0")
    find_type = PYFUNCTYPE(c_size_t, c_char_p)(("g_type_from_name", gobject))
    find_quark = PYFUNCTYPE(c_uint32, c_char_p)(("g_quark_try_string", gobject))
    get_data = PYFUNCTYPE(c_void_p, c_size_t, c_uint32)(("g_type_get_qdata", gobject))
    tracer = find_type(b"FlowprofTracer")
    address = tracer and get_data(tracer, find_quark(b"flowprof-calls-1"))
    return _Calls.from_address(address) if address else None


def _tracer() -> _Calls | None:
    global _calls
    if not recording():
        return None
    _calls = _calls or _find_tracer()
    return _calls


def _address(wrapper: object, kind: str) -> int:
    """PyGObject hashes a wrapper as its C address. Anything else's hash would crash the tracer."""
    if not any(base.__name__ == kind and base.__module__.endswith(".Gst")
               for base in type(wrapper).__mro__):
        raise TypeError(f"expected a Gst.{kind}, not {type(wrapper).__name__}")
    return hash(wrapper)


def item(buffer: object) -> Item:
    """In a pad probe: the buffer's item, for spans until the probe returns."""
    address, tracer = _address(buffer, "Buffer"), _tracer()
    return Item(tracer.item(address)) if tracer else 0


def take(appsink: object, buffer: object) -> Item:
    """The item of a buffer pulled from an appsink. End it, or give it to an appsrc."""
    addresses, tracer = (_address(appsink, "Element"), _address(buffer, "Buffer")), _tracer()
    return Item(tracer.take(*addresses)) if tracer else 0


def give(appsrc: object, buffer: object, carried: Item) -> None:
    """The buffer that is about to be pushed to the appsrc carries this item on."""
    addresses, tracer = (_address(appsrc, "Element"), _address(buffer, "Buffer")), _tracer()
    if tracer:
        tracer.give(*addresses, carried)
    else:
        release(carried)
