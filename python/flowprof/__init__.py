"""Record a Python program's stages and items for flowprof.

    with flowprof.span("postprocess", item):
        ...

Run the program under `flowprof record`. Otherwise these calls do nothing, and items are 0;
only meters and gpus() work either way. Each call means what its namesake in the C headers does.
"""

from __future__ import annotations

import ctypes
import dataclasses
import enum
import functools
import inspect
import numbers
from typing import Any, Callable, TypeVar, cast

from . import _library as _c
from ._gpu import Gpu, gpus
from ._library import available, recording
from ._library import utf8 as _utf8
from ._meters import FrameCounter, Meter, Reading, State

__all__ = [
    "Drop", "FrameCounter", "Gpu", "Item", "Kind", "Meter", "Reading", "Stage", "State", "Stream",
    "Wait", "WhenFull", "async_span", "attribute", "available", "born", "counter", "derive",
    "derive_part", "done", "drop", "gpus", "metadata", "recording", "release", "sample_cpu", "span",
    "wait", "waited", "worked",
]

Item = int
_Function = TypeVar("_Function", bound=Callable[..., Any])


class Kind(enum.IntEnum):
    PROCESS = 0
    OPEN = 1
    CLOSE = 2


class Wait(enum.IntEnum):
    OTHER = 0
    CLOCK = 1
    FULL = 2
    EMPTY = 3
    POOL = 4
    DEVICE = 5
    JOIN = 6
    PAUSED = 7
    LOCK = 8


class Drop(enum.IntEnum):
    OTHER = 0
    OVERFLOW = 1
    LATE = 2
    RATE = 3
    FILTER = 4
    FLUSH = 5
    ERROR = 6


class WhenFull(enum.IntEnum):
    BLOCKS = 0
    DROPS_OLDEST = 1
    DROPS_NEWEST = 2


@dataclasses.dataclass(frozen=True)
class Stage:
    """A stage or a source of which there is more to say. It goes wherever a stage's name does."""

    name: str
    scope: str = ""  # where it lives, which tells namesakes apart
    type: str = ""


def _declare(declare: Callable[..., int], stage: str | Stage) -> int:
    if not isinstance(stage, Stage):
        return declare(_utf8(stage), None)
    options = _c.StageOptions(ctypes.sizeof(_c.StageOptions), _utf8(stage.scope), _utf8(stage.type))
    return declare(_utf8(stage.name), options)


@functools.lru_cache(maxsize=4096)
def _stage(stage: str | Stage) -> int:
    return _declare(_c.stage, stage)


@functools.lru_cache(maxsize=4096)
def _source(source: str | Stage) -> int:
    return _declare(_c.source, source)


@functools.lru_cache(maxsize=4096)
def _key(name: str) -> int:
    return _c.key(_utf8(name))


class Stream:
    """A queue between stages."""

    def __init__(self, name: str, capacity: int = 0, when_full: WhenFull = WhenFull.BLOCKS,
                 back_edge: bool = False, *, scope: str = "", producer: str | Stage | None = None,
                 consumer: str | Stage | None = None, capacity_bytes: int = 0,
                 capacity_ns: int = 0) -> None:
        options = _c.StreamOptions(
            size=ctypes.sizeof(_c.StreamOptions), scope=_utf8(scope), from_=_place(producer),
            to=_place(consumer), capacity=capacity, capacity_bytes=capacity_bytes,
            capacity_ns=capacity_ns, when_full=when_full, back_edge=back_edge)
        self._handle = _c.stream(_utf8(name), options)

    def send(self, item: Item) -> None:
        """Call this before putting the item in the queue."""
        if recording():
            _c.send(self._handle, item)

    def receive(self, item: Item) -> None:
        if recording():
            _c.receive(self._handle, item)


def _place(where: str | Stage | Stream | None) -> int:
    if isinstance(where, Stream):
        return where._handle
    return 0 if where is None else _stage(where)


class span:
    """Work of a stage on this thread, as a `with` block or a decorator. Across an `await`, other
    tasks share the thread: use async_span there. A decorated `async def` does so by itself."""

    def __init__(self, stage: str | Stage, item: Item = 0, kind: Kind = Kind.PROCESS) -> None:
        self._name, self._stage, self._item, self._kind = stage, _stage(stage), item, kind

    def __enter__(self) -> None:
        if recording():
            _c.begin_kind(self._stage, self._item, self._kind)

    def __exit__(self, *exception: object) -> None:
        if recording():
            _c.end()

    def __call__(self, function: _Function) -> _Function:
        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
            raise TypeError("a span around a generator would time only its creation; "
                            "put a `with` block between its yields")

        async def awaited(*args: Any, **kwargs: Any) -> Any:
            with async_span(self._name, self._item):
                return await function(*args, **kwargs)

        def called(*args: Any, **kwargs: Any) -> Any:
            with self:
                return function(*args, **kwargs)

        wrapper = awaited if inspect.iscoroutinefunction(function) else called
        return cast(_Function, functools.wraps(function)(wrapper))


class async_span:
    """A `with` block of work that occupies no thread, such as an awaited request."""

    def __init__(self, stage: str | Stage, item: Item = 0) -> None:
        self._stage, self._item, self._span = _stage(stage), item, 0

    def __enter__(self) -> None:
        self._span = _c.async_begin(self._stage, self._item) if recording() else 0

    def __exit__(self, *exception: object) -> None:
        _c.async_end(self._span)


class wait:
    """A `with` block that is waiting, not work. `on` is a stream or a stage's name.

    A span or another wait inside it ends it early."""

    def __init__(self, reason: Wait, on: str | Stage | Stream | None = None) -> None:
        self._reason, self._on = reason, _place(on)

    def __enter__(self) -> None:
        if recording():
            _c.wait(self._reason, self._on)

    def __exit__(self, *exception: object) -> None:
        if recording():
            _c.resume()


def worked(stage: str | Stage, ns: int, item: Item = 0) -> None:
    """A span known only afterwards: the stage worked on this thread for the last `ns`."""
    if recording():
        _c.worked(_stage(stage), item, max(ns, 0))


def waited(reason: Wait, ns: int, on: str | Stage | Stream | None = None) -> None:
    """A wait known only afterwards: the first `ns` since this thread's last span or wait."""
    if recording():
        _c.waited(reason, _place(on), max(ns, 0))


def sample_cpu() -> None:
    """Notes this thread's CPU time. On both sides of a span, it tells running from sleeping."""
    if recording():
        _c.sample_cpu()


def born(source: str | Stage, due_ns: int | None = None) -> Item:
    """A new item. `due_ns` is when a paced source should have had it, by time.monotonic_ns()."""
    if not recording():
        return 0
    return _c.born(_source(source)) if due_ns is None else _c.born_due(_source(source), due_ns)


def derive(*parents: Item) -> Item:
    """An item made from others, which live on until they are released."""
    if not recording():
        return 0
    return _c.derive((ctypes.c_uint64 * len(parents))(*parents), len(parents))


def derive_part(whole: Item, index: int) -> Item:
    """The part of a batch that came from its parent of that index."""
    return _c.derive_part(whole, index) if recording() else 0


def done(sink: str | Stage, item: Item) -> None:
    if recording():
        _c.done(_stage(sink), item)


def drop(where: str | Stage | Stream, item: Item, reason: Drop = Drop.OTHER) -> None:
    if recording():
        _c.drop(_place(where), item, reason)


def release(*items: Item) -> None:
    for item in items if recording() else ():
        _c.release(item)


def attribute(key: str, value: object) -> None:
    """Describes this thread's innermost span. What is not a number is stored as text."""
    if not recording():
        return
    if isinstance(value, numbers.Integral) and -2**63 <= int(value) < 2**63:
        _c.attribute_int(_key(key), int(value))
    elif isinstance(value, numbers.Real) and not isinstance(value, numbers.Integral):
        _c.attribute_real(_key(key), float(value))
    else:
        _c.attribute_text(_key(key), _utf8(str(value)))


def counter(name: str, value: float) -> None:
    if recording():
        _c.counter(_key(name), float(value))


def metadata(key: str, value: object) -> None:
    """Describes the whole run."""
    _c.metadata(_utf8(key), _utf8(str(value)))
