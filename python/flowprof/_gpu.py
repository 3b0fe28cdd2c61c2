"""The GPUs' figures, as in <flowprof/gpu.h>."""

from __future__ import annotations

import ctypes
import dataclasses
import functools
import math
import os
from ctypes import c_char, c_double, c_int64, c_size_t, c_uint32
from typing import Callable

from . import _library as _c

_MAX_GPUS = 64
_LIBRARY = "libflowprof-trace.so.0"


class _Gpu(ctypes.Structure):
    _fields_ = [
        ("index", c_uint32), ("name", c_char * 96), ("uuid", c_char * 96),
        ("utilization_pct", c_double), ("decoder_pct", c_double), ("encoder_pct", c_double),
        ("memory_used_bytes", c_int64), ("memory_total_bytes", c_int64),
    ]


@dataclasses.dataclass(frozen=True)
class Gpu:
    """What the driver does not give is None."""

    index: int
    name: str | None
    uuid: str | None
    utilization_pct: float | None
    decoder_pct: float | None
    encoder_pct: float | None
    memory_used_bytes: int | None
    memory_total_bytes: int | None


@functools.lru_cache(maxsize=None)
def _load() -> Callable[..., int]:
    folder = os.path.dirname(os.environ.get("FLOWPROF_LIBRARY", ""))
    for name in os.path.join(folder, _LIBRARY), _LIBRARY:
        try:
            function = ctypes.CDLL(name).flp_trace_gpu_read  # slow, so it gives up the GIL
        except OSError:
            continue
        function.restype, function.argtypes = c_size_t, (ctypes.POINTER(_Gpu), c_size_t, c_size_t)
        return function
    return lambda *_: 0


def gpus() -> list[Gpu]:
    """This machine's GPUs, if any. It takes milliseconds: keep it off the frames' threads."""
    unknown = _Gpu(0, b"", b"", math.nan, math.nan, math.nan, _c.UNKNOWN, _c.UNKNOWN)
    found = (_Gpu * _MAX_GPUS)(*[unknown] * _MAX_GPUS)
    count = _load()(found, _MAX_GPUS, ctypes.sizeof(_Gpu))
    return [Gpu(**_c.known_fields(gpu)) for gpu in found[:count]]
