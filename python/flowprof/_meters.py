"""Meters, as in <flowprof/meter.h>. They count whether or not anything records.

Every `now_ns` is by time.monotonic_ns(), which is also its default.
"""

from __future__ import annotations

import ctypes
import dataclasses
import enum
import itertools
import mmap

from . import _library as _c

_NOW = -1
_SOURCES = 4096
_ALL_SOURCES = 2**32 - 1
_NO_BATCH = 2**64 - 1

_batches = itertools.count(2**63)  # clear of the addresses and counts that callers choose


class State(enum.IntEnum):
    UNKNOWN = 0
    STARTING = 1
    FLOWING = 2
    STALLED = 3


@dataclasses.dataclass(frozen=True)
class Reading:
    """The figures of one window. What is not known is None, never zero."""

    state: State
    fps: float | None
    frames: int
    samples: int
    total_frames: int
    overflow_frames: int
    window_ns: int | None
    end_ns: int | None
    silent_ns: int | None
    latency_mean_ns: int | None
    latency_p50_ns: int | None
    latency_p95_ns: int | None
    latency_p99_ns: int | None
    latency_max_ns: int | None


def _reading(raw: _c.Reading) -> Reading:
    return Reading(**{**_c.known_fields(raw), "state": State(raw.state)})


def _time(now_ns: int | None) -> int:
    return _NOW if now_ns is None else now_ns


def _source(source: int) -> int:
    """Keeps ctypes from wrapping a negative or huge id around to some other source's."""
    return source if 0 <= source < _SOURCES else _SOURCES


class Meter:
    """The frame rate and latency of a model, and of each source that feeds it."""

    def __init__(self, model: str, window_ns: int | None = None, version: int = 1) -> None:
        options = _c.MeterOptions(ctypes.sizeof(_c.MeterOptions), window_ns or 0, version)
        self._handle = _c.meter(_c.utf8(model), options)

    def mark_in(self, batch: int | None = None, now_ns: int | None = None) -> int:
        """A batch enters. Returns its number, which is made up unless it is given."""
        number = next(_batches) if batch is None else batch
        _c.meter_in(self._handle, number, _time(now_ns))
        return number

    def mark_out(self, batch: int | None, source: int = 0, now_ns: int | None = None) -> None:
        """One frame of that batch leaves. Without a batch it counts as a frame only."""
        number = _NO_BATCH if batch is None else batch
        _c.meter_out(self._handle, number, _source(source), _time(now_ns))

    def add(self, source: int = 0, latency_ns: int | None = None,
            now_ns: int | None = None) -> None:
        """A frame whose latency the caller knows, or that has none."""
        _c.meter_add(self._handle, _source(source), latency_ns or 0, _time(now_ns))

    def tick(self, now_ns: int | None = None) -> bool:
        """Closes the window if it has run its length, and says whether it did."""
        return bool(_c.meter_tick(self._handle, _time(now_ns)))

    def read(self, source: int | None = None) -> Reading:
        """The last window that closed, for a source or the whole model."""
        raw = _c.Reading.unknown()
        which = _ALL_SOURCES if source is None else _source(source)
        _c.meter_read(self._handle, which, raw, ctypes.sizeof(raw))
        return _reading(raw)

    def sources(self) -> list[int]:
        ids = (ctypes.c_uint32 * _SOURCES)()
        return list(ids[:_c.meter_sources(self._handle, ids, _SOURCES)])

    def clear(self, source: int | None = None) -> None:
        """Forgets a source, or everything."""
        _c.meter_clear(self._handle, _ALL_SOURCES if source is None else _source(source))


class FrameCounter:
    """The counter underneath a meter. Given `memory` of SIZE zeroed bytes, it counts there, and
    another process can read it through a FrameCounter of its own. Only one may add."""

    SIZE = ctypes.sizeof(_c.FrameCounter)

    def __init__(self, memory: mmap.mmap | memoryview | bytearray | None = None) -> None:
        self._counter = _c.FrameCounter() if memory is None else _c.FrameCounter.from_buffer(memory)
        if ctypes.addressof(self._counter) % ctypes.alignment(self._counter):
            raise ValueError("a counter's memory must begin at a multiple of 8 bytes")
        self._cursor = _c.FrameCursor()

    def add(self, latency_ns: int | None = None, now_ns: int | None = None) -> None:
        _c.frame_counter_add(self._counter, latency_ns or 0, _time(now_ns))

    def read(self, now_ns: int | None = None) -> Reading:
        """The figures since the previous reading. Within a second of that, the same again."""
        raw = _c.Reading.unknown()
        _c.frame_counter_read(self._counter, self._cursor, _time(now_ns), raw, ctypes.sizeof(raw))
        return _reading(raw)
