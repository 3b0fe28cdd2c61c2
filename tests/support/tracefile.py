"""A reader and a writer of .flowprof files that follow docs/format.md and share no code with the
product. Tests make up traces with exact times through Trace."""

import collections
import ctypes
import io
import struct

MS = 1_000_000
MASK = 2**64 - 1
MAGIC, MERGED_MAGIC = b"\x89FLOWP\r\n", b"\x89FLOWM\r\n"
KINDS = ["?", "begin", "end", "worked", "async_begin", "async_end", "wait", "resume", "waited",
         "born", "derived", "joined", "parted", "sent", "received", "done", "dropped", "released",
         "attribute", "counter", "cpu", "gap_begin", "gap_end", "track_end", "break",
         "scheduled", "instant", "untimed", "ready", "node", "link", "fact"]
WAITS = ["other", "clock", "full", "empty", "pool", "device", "join", "paused", "lock"]
DROPS = ["other", "overflow", "late", "rate", "filter", "flush", "error"]
STAGE, STREAM, KEY = 1, 2, 3

Event = collections.namedtuple("Event", "time track kind subject item value detail")

_zstd = ctypes.CDLL("libzstd.so.1")
_xxhash = ctypes.CDLL("libxxhash.so.0")
_xxhash.XXH64.restype = ctypes.c_uint64


def checksum(data):
    return _xxhash.XXH64(data, ctypes.c_size_t(len(data)), ctypes.c_uint64(0))


def _through_zstd(function, data, room, *more):
    out = ctypes.create_string_buffer(room)
    size = function(out, ctypes.c_size_t(room), data, ctypes.c_size_t(len(data)), *more)
    assert size >= 0
    return out.raw[:size]


def compress(data):
    return _through_zstd(_zstd.ZSTD_compress, data, len(data) * 2 + 99, 1)


def varint(value):
    out = bytearray()
    while value >= 128:
        out.append(value & 127 | 128)
        value >>= 7
    return bytes(out) + bytes([value])


def signed(value):
    value &= MASK
    return varint((value << 1 ^ -(value >> 63)) & MASK)


def sized(data):
    return varint(len(data)) + data


def row(*fields):
    return sized(b"".join(
        sized(field.encode(errors="surrogateescape")) if isinstance(field, str) else varint(field)
        for field in fields))


def _sealed(header):
    return header + struct.pack("<I", checksum(header) & 0xFFFFFFFF)


def file_header(version=1, magic=MAGIC):
    return _sealed(magic + struct.pack("<I", version))


def chunk(kind, sequence, payload, start, watermark):
    stored = payload and compress(payload)
    fields = sequence, len(stored), len(payload), start, watermark, checksum(stored)
    return _sealed(b"\x89FLC" + kind + struct.pack("<IIIqqQ", *fields)) + stored


class _State:
    def __init__(self, start):
        self.slots = collections.defaultdict(lambda: {"time": start, "item": 0, "site": 0})
        self.delay = collections.defaultdict(int)

    def predict(self, slot):
        return slot["time"] + self.delay[slot["site"]]

    def learn(self, slot, event):
        estimate, delay = self.delay[slot["site"]], event.time - slot["time"]
        self.delay[slot["site"]] = estimate - (estimate >> 2) + (delay >> 2) if estimate else delay
        slot.update(time=event.time, site=(event.subject * 32 + event.kind) % 4096)


def encode_events(events, start, more_fields=0):
    """Writes every field of every event, which the format allows."""
    state, (shape, times, items, values, data) = _State(start), ([], [], [], [], [])
    for event in events:
        slot = state.slots[event.track % 256]
        has_data = isinstance(event.value, bytes)
        shape.append(bytes([event.kind, 15 | (32 if has_data else 16) | more_fields]))
        shape += map(varint, (event.track, event.subject, event.detail))
        items.append(signed(event.item - slot["item"]))
        (data if has_data else values).append((sized if has_data else signed)(event.value))
        times.append(signed(event.time - state.predict(slot)))
        slot["item"] = event.item
        state.learn(slot, event)
    return b"".join(sized(b"".join(column)) for column in (shape, times, items, values, data))


class Cursor(io.BytesIO):
    def at_end(self):
        return self.tell() == len(self.getbuffer())

    def varint(self):
        value = shift = 0
        while True:
            byte = self.read(1)[0]
            value, shift = value | (byte & 127) << shift, shift + 7
            if byte < 128:
                return value

    def signed(self):
        value = self.varint()
        return value >> 1 ^ -(value & 1)

    def sized(self):
        return self.read(self.varint())


def decode_events(payload, start):
    whole = Cursor(payload)
    shape, times, items, values, data = (Cursor(whole.sized()) for _ in range(5))
    state, track = _State(start), 0
    while not shape.at_end():
        kind, fields = shape.read(2)
        track = shape.varint() if fields & 1 else track
        slot = state.slots[track % 256]
        subject, detail = (shape.varint() if fields & bit else 0 for bit in (2, 4))
        slot["item"] = slot["item"] + (items.signed() if fields & 8 else 0) & MASK
        value = data.sized() if fields & 32 else 0
        if fields & 48 == 16:
            value = values.signed() + (slot["item"] if fields & 64 else 0)
        event = Event(state.predict(slot) + times.signed() & MASK, track, kind, subject,
                      slot["item"] if fields & 8 else 0, value, detail)
        state.learn(slot, event)
        yield event


def chunk_at(data, at):
    """An undamaged chunk's sequence number, its (type, start, watermark, payload) and its end."""
    assert _sealed(data[at:at + 44]) == data[at:at + 48]
    sync, kind, sequence, size, raw_size, start, watermark, check = struct.unpack_from(
        "<4s4sIIIqqQ", data, at)
    stored = data[at + 48:at + 48 + size]
    assert (sync, check) == (b"\x89FLC", checksum(stored))
    payload = stored and _through_zstd(_zstd.ZSTD_decompress, stored, raw_size)
    return sequence, (kind, start, watermark, payload), at + 48 + size


def chunks(data):
    """Each chunk of an undamaged file, as (type, start, watermark, payload)."""
    assert data[:16] == file_header()
    at, count = 16, 0
    while at < len(data):
        sequence, found, at = chunk_at(data, at)
        assert sequence == count
        yield found
        count += 1


def merged_parts(data):
    """A merged file's head and then each run, as (the run's file, its chunk's payload)."""
    assert data[:16] == file_header(magic=MAGIC.replace(b"P", b"M"))
    at, count = 16, 0
    while at < len(data):
        sequence, (kind, _, _, payload), start = chunk_at(data, at)
        assert (kind, sequence) == (b"RUN " if count else b"MRGE", count)
        at, count = start + (Cursor(payload).varint() if count else 0), count + 1
        yield data[start:at], payload


def read(data):
    """A file's events, and its names by id."""
    events, names = [], {0: None}
    for kind, start, _, payload in chunks(data):
        if kind == b"EVTS" and payload:
            events += decode_events(payload, start)
        rows = Cursor(payload if kind == b"NAME" else b"")
        while not rows.at_end():
            fields = Cursor(rows.sized())
            name_id, _ = fields.varint(), fields.varint()
            names[name_id] = fields.sized().decode()
    return events, names


class Trace:
    """Times and lengths are in milliseconds. Events at the same time keep the order of the calls.
    A name such as "bin:a" is `a` in the scope `bin`."""

    def __init__(self):
        self.events, self.names, self.tracks = [], {}, {}
        self.sources, self.back_edges, self.leads_to = set(), set(), {}
        self.places, self.metadata, self.bounds = {}, {}, {}

    def declare(self, name, kind=STAGE):
        if name is None:
            return 0
        return self.names.setdefault(name, (len(self.names) + 1, kind))[0]

    def thread(self, name):
        return Thread(self, self.tracks.setdefault(name, len(self.tracks) + 1) if name else 0)

    def tables(self):
        names = b"".join(
            row(name_id, kind, name.rpartition(":")[2], name.rpartition(":")[0], "",
                (name in self.sources) + 2 * (name in self.back_edges), 0,
                self.declare(self.leads_to.get(name)), *self.bounds.get(name, (0, 0)), 0, 0)
            for name, (name_id, kind) in self.names.items())
        tracks = b"".join(row(track, 1, track, name, "test", *self.places.get(name, ()))
                          for name, track in self.tracks.items())
        metadata = b"".join(row(*pair) for pair in self.metadata.items())
        return [(b"NAME", names), (b"TRAK", tracks)] + [(b"META", metadata)] * bool(metadata)

    def chunks(self, per_chunk=50_000, extra=()):
        events = sorted(self.events, key=lambda event: event.time)
        parts, start = [(*table, 0, 0) for table in [*self.tables(), *extra]], 0
        for first in range(0, len(events), per_chunk):
            some = events[first:first + per_chunk]
            parts.append((b"EVTS", encode_events(some, start), start, some[-1].time))
            start = some[-1].time
        parts.append((b"DONE", b"", start, start))
        return [chunk(part[0], sequence, *part[1:]) for sequence, part in enumerate(parts)]

    def save(self, path, **options):
        path.write_bytes(file_header() + b"".join(self.chunks(**options)))


class Thread:
    def __init__(self, trace, track):
        self.trace, self.track = trace, track

    def emit(self, time, kind, subject=None, item=0, value=0, detail=0, subject_kind=STAGE):
        self.trace.events.append(Event(
            round(time * MS), self.track, KINDS.index(kind) if kind in KINDS else kind,
            self.trace.declare(subject, subject_kind), item, value, detail))
        return self

    def begin(self, time, stage, item=0, kind=0):
        return self.emit(time, "begin", stage, item, detail=kind)

    def end(self, time):
        return self.emit(time, "end")

    def span(self, start, end, stage, item=0):
        return self.begin(start, stage, item).end(end)

    def worked(self, time, stage, length, item=0):
        return self.emit(time, "worked", stage, item, round(length * MS))

    def wait(self, start, end, reason, on=None):
        self.emit(start, "wait", on, detail=WAITS.index(reason),
                  subject_kind=STREAM if reason in ("full", "empty") else STAGE)
        return self.emit(end, "resume")

    def waited(self, time, reason, length, on=None):
        return self.emit(time, "waited", on, value=round(length * MS), detail=WAITS.index(reason))

    def born(self, time, source, item, due=None):
        self.trace.sources.add(source)
        lag = 0 if due is None else round((time - due) * MS)
        return self.emit(time, "born", source, item, lag, int(due is not None))

    def derive(self, time, child, *parents):
        for index, parent in enumerate(parents):
            self.emit(time, "joined" if len(parents) > 1 else "derived", None, child, parent, index)
        return self

    def part(self, time, child, whole, index):
        return self.emit(time, "parted", None, child, whole, index)

    def send(self, time, stream, item):
        return self.emit(time, "sent", stream, item, subject_kind=STREAM)

    def receive(self, time, stream, item):
        return self.emit(time, "received", stream, item, subject_kind=STREAM)

    def done(self, time, sink, item):
        return self.emit(time, "done", sink, item)

    def drop(self, time, where, item, reason):
        return self.emit(time, "dropped", where, item, detail=DROPS.index(reason))

    def release(self, time, *items):
        for item in items:
            self.emit(time, "released", item=item)
        return self

    def gap(self, start, end, lost):
        return self.emit(start, "gap_begin").emit(end, "gap_end", value=lost)
