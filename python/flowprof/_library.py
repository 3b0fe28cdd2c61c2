"""libflowprof through ctypes. Where it cannot be loaded, every call does nothing."""

from __future__ import annotations

import ctypes
import math
import os
from ctypes import c_bool, c_char_p, c_double, c_int, c_int64, c_size_t, c_uint32, c_uint64
from typing import Any, Callable

UNKNOWN = -2**63


class StageOptions(ctypes.Structure):
    _fields_ = [("size", c_uint64), ("scope", c_char_p), ("type", c_char_p)]


class StreamOptions(ctypes.Structure):
    _fields_ = [
        ("size", c_uint64), ("scope", c_char_p), ("from_", c_uint32), ("to", c_uint32),
        ("capacity", c_uint64), ("capacity_bytes", c_uint64), ("capacity_ns", c_uint64),
        ("when_full", c_uint32), ("back_edge", c_uint32),
    ]


class MeterOptions(ctypes.Structure):
    _fields_ = [("size", c_uint64), ("window_ns", c_int64), ("version", c_uint64)]


class Reading(ctypes.Structure):
    _fields_ = [
        ("state", c_int), ("fps", c_double), ("frames", c_uint64), ("samples", c_uint64),
        ("total_frames", c_uint64), ("overflow_frames", c_uint64), ("window_ns", c_int64),
        ("end_ns", c_int64), ("silent_ns", c_int64), ("latency_mean_ns", c_int64),
        ("latency_p50_ns", c_int64), ("latency_p95_ns", c_int64), ("latency_p99_ns", c_int64),
        ("latency_max_ns", c_int64),
    ]

    @classmethod
    def unknown(cls) -> Reading:
        times = {field[0]: UNKNOWN for field in cls._fields_ if field[0].endswith("_ns")}
        return cls(fps=math.nan, **times)


FrameCounter = c_uint64 * 1280
FrameCursor = c_uint64 * 1280


def utf8(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")


def _known(value: Any) -> Any:
    if isinstance(value, bytes):
        return value.decode("utf-8", "replace") or None
    return None if value == UNKNOWN or math.isnan(value) else value


def known_fields(struct: ctypes.Structure) -> dict[str, Any]:
    """A struct's fields, with None for each that is marked as unknown."""
    return {field[0]: _known(getattr(struct, field[0])) for field in struct._fields_}


def _load() -> ctypes.PyDLL | None:
    # The calls are short, and giving up the GIL would put a wait for it inside every span.
    for name in filter(None, (os.environ.get("FLOWPROF_LIBRARY"), "libflowprof.so.0")):
        try:
            return ctypes.PyDLL(name)
        except OSError:
            continue
    return None


_library = _load()
available = _library is not None
# A view of the library's own pointer, which a fork moves to the child's control page.
_switch: Any = ctypes.POINTER(c_uint32).in_dll(_library, "flp_switch") if _library else [0]


def recording() -> bool:
    """True while a collector is listening."""
    return bool(_switch[0])


def _bind(name: str, result: Any, *arguments: Any) -> Callable[..., int]:
    if _library is None:
        return lambda *_: 0
    function = getattr(_library, "flp_record_" + name)
    function.restype, function.argtypes = result, arguments
    bound: Callable[..., int] = function
    return bound


stage = _bind("declare_stage", c_uint32, c_char_p, ctypes.POINTER(StageOptions))
source = _bind("declare_source", c_uint32, c_char_p, ctypes.POINTER(StageOptions))
stream = _bind("declare_stream", c_uint32, c_char_p, ctypes.POINTER(StreamOptions))
key = _bind("declare_key", c_uint32, c_char_p)
metadata = _bind("metadata", None, c_char_p, c_char_p)
born = _bind("born", c_uint64, c_uint32)
born_due = _bind("born_due", c_uint64, c_uint32, c_int64)
derive = _bind("derive", c_uint64, ctypes.POINTER(c_uint64), c_size_t)
derive_part = _bind("derive_part", c_uint64, c_uint64, c_uint32)
send = _bind("send", None, c_uint32, c_uint64)
receive = _bind("receive", None, c_uint32, c_uint64)
done = _bind("done", None, c_uint32, c_uint64)
drop = _bind("drop", None, c_uint32, c_uint64, c_int)
release = _bind("release", None, c_uint64)
begin_kind = _bind("begin_kind", None, c_uint32, c_uint64, c_int)
end = _bind("end", None)
async_begin = _bind("async_begin", c_uint64, c_uint32, c_uint64)
async_end = _bind("async_end", None, c_uint64)
wait = _bind("wait", None, c_int, c_uint32)
resume = _bind("resume", None)
attribute_int = _bind("attribute_int", None, c_uint32, c_int64)
attribute_real = _bind("attribute_real", None, c_uint32, c_double)
attribute_text = _bind("attribute_text", None, c_uint32, c_char_p)
counter = _bind("counter", None, c_uint32, c_double)
worked = _bind("worked", None, c_uint32, c_uint64, c_uint64)
waited = _bind("waited", None, c_int, c_uint32, c_uint64)
sample_cpu = _bind("sample_cpu", None)
meter = _bind("declare_meter", c_uint32, c_char_p, ctypes.POINTER(MeterOptions))
meter_in = _bind("meter_in", None, c_uint32, c_uint64, c_int64)
meter_out = _bind("meter_out", None, c_uint32, c_uint64, c_uint32, c_int64)
meter_add = _bind("meter_add", None, c_uint32, c_uint32, c_int64, c_int64)
meter_tick = _bind("meter_tick", c_bool, c_uint32, c_int64)
meter_read = _bind("meter_read", None, c_uint32, c_uint32, ctypes.POINTER(Reading), c_size_t)
meter_sources = _bind("meter_sources", c_size_t, c_uint32, ctypes.POINTER(c_uint32), c_size_t)
meter_clear = _bind("meter_clear", None, c_uint32, c_uint32)
frame_counter_add = _bind("frame_counter_add", None, FrameCounter, c_int64, c_int64)
frame_counter_read = _bind("frame_counter_read", None, FrameCounter, FrameCursor, c_int64,
                           ctypes.POINTER(Reading), c_size_t)
