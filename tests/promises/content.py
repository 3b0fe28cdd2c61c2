"""All that a .flowprof file holds, read by docs/format.md alone, in the lines of dump_trace.c.

Run on a new golden file, this writes the .jsonl that goes beside it."""

import json
import math
import pathlib
import struct
import sys

import tracefile
from tracefile import KINDS, MERGED_MAGIC, Cursor

TEXT, NUMBER = (lambda row: row.sized().decode()), Cursor.varint
LAYOUTS = {
    b"META": {"key": TEXT, "value": TEXT},
    b"NAME": {"id": NUMBER, "kind": NUMBER, "name": TEXT, "scope": TEXT, "type": TEXT,
              **dict.fromkeys(("flags", "from", "to", "when_full", "capacity", "capacity_bytes",
                               "capacity_ns"), NUMBER)},
    b"TRAK": {"id": NUMBER, "pid": NUMBER, "tid": NUMBER, "name": TEXT, "process": TEXT,
              **dict.fromkeys(("rank", "flags"), lambda row: 0 if row.at_end() else row.varint())},
    b"HIST": {**dict.fromkeys(("id", "stage", "measure", "stream", "sum_ns", "bucket_ns"), NUMBER),
              "buckets": lambda row: [row.varint() for _ in range(row.varint())]},
}
REAL, BYTES = 1, 3


def table(data, wanted):
    """The last row of each id or key."""
    rows = {}
    for kind, _, _, payload in tracefile.chunks(data):
        rest = Cursor(payload if kind == wanted else b"")
        while not rest.at_end():
            fields = Cursor(rest.sized())
            row = {name: read(fields) for name, read in LAYOUTS[wanted].items()}
            rows[row.get("id", row.get("key"))] = row
    return list(rows.values())


def value_of(event):
    kind = KINDS[event.kind]
    if isinstance(event.value, bytes):
        return event.value.hex() if event.detail == BYTES else event.value.decode()
    is_real = kind == "counter" or (kind, event.detail) == ("attribute", REAL)
    value, = struct.unpack("<d" if is_real else "<q",
                           struct.pack("<Q", event.value & tracefile.MASK))
    return value if math.isfinite(value) else None


def plain(data):
    events, names = tracefile.read(data)
    for event in events:
        yield {**event._asdict(), "kind": KINDS[event.kind], "subject": names[event.subject],
               "value": value_of(event)}
    for row in table(data, b"NAME"):
        del row["id"]
        yield {**row, "kind": (None, "stage", "stream", "key")[row["kind"]],
               "from": names[row["from"]], "to": names[row["to"]]}
    yield from ({"kind": "metadata", **row} for row in table(data, b"META"))
    yield from ({"kind": "track", **row} for row in table(data, b"TRAK"))
    for row in table(data, b"HIST"):
        del row["id"]
        yield {"kind": "histogram", **row, "stage": names[row["stage"]],
               "stream": names[row["stream"]]}


def pairs(fields):
    return dict((TEXT(fields), TEXT(fields)) for _ in range(fields.varint()))


def is_merged(data):
    return data[:16] == tracefile.file_header(magic=MERGED_MAGIC)


def parts(data):
    """For each chunk of a merged file: its type, its fields, and the plain file behind it."""
    (_, head), *runs = tracefile.merged_parts(data)
    fields = Cursor(head)
    yield b"MRGE", {"kind": "merged", "runs": fields.varint(), "metadata": pairs(fields)}, b""
    for run, payload in runs:
        fields = Cursor(payload)
        fields.varint()
        yield b"RUN ", {"kind": "run", "weight": fields.varint(),
                        "summary_only": fields.varint() == 1, "name": TEXT(fields),
                        "format": TEXT(fields), "metadata": pairs(fields)}, run


def chunk_types(data):
    if not is_merged(data):
        return {kind.decode() for kind, *_ in tracefile.chunks(data)} if data else set()
    return {found for kind, _, run in parts(data) for found in (kind.decode(), *chunk_types(run))}


def lines(data):
    """Of a summary's sums it says nothing."""
    if not is_merged(data):
        yield from plain(data)
        return
    for _, head, run in parts(data):
        yield head
        if run and not head["summary_only"]:
            yield from plain(run)


if __name__ == "__main__":
    for path in map(pathlib.Path, sys.argv[1:]):
        with path.with_suffix(".jsonl").open("x", encoding="utf-8") as out:
            for line in lines(path.read_bytes()):
                print(json.dumps(line, ensure_ascii=False), file=out)
