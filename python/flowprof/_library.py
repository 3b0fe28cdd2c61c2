"""libflowprof through ctypes. Where it cannot be loaded, every call does nothing."""

from __future__ import annotations

import ctypes
import os
from ctypes import c_char_p, c_double, c_int, c_int64, c_size_t, c_uint32, c_uint64, c_void_p
from typing import Any, Callable


class StreamOptions(ctypes.Structure):
    _fields_ = [
        ("size", c_uint64), ("scope", c_char_p), ("from_", c_uint32), ("to", c_uint32),
        ("capacity", c_uint64), ("capacity_bytes", c_uint64), ("capacity_ns", c_uint64),
        ("when_full", c_uint32), ("back_edge", c_uint32),
    ]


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


stage = _bind("stage", c_uint32, c_char_p, c_void_p)
source = _bind("source", c_uint32, c_char_p, c_void_p)
stream = _bind("stream", c_uint32, c_char_p, ctypes.POINTER(StreamOptions))
key = _bind("key", c_uint32, c_char_p)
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
