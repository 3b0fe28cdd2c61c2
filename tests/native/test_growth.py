"""A file with all that docs/format.md lets a later release add gives every command what the same
file gives without it."""

import unittest

import samples
import specimens
import tracefile
from harness import Case
from tracefile import Cursor, Event, chunk, file_header, row, sized, varint

VERDICTS, BLOCKS = 1, 15
MORE = sized(b"a later field") + varint(2**63)


def rows_of(payload):
    rows = Cursor(payload)
    while not rows.at_end():
        yield Cursor(rows.sized())


def later_name(fields):
    head = varint(fields.varint()) + varint(fields.varint())
    texts = b"".join(sized(fields.sized()) for _ in range(3))
    return sized(head + texts + varint(fields.varint() | 1 << 20) + fields.read() + MORE)


def later_track(fields):
    head = b"".join(varint(fields.varint()) for _ in range(3))
    texts = sized(fields.sized()) + sized(fields.sized())
    rank, flags = (0, 0) if fields.at_end() else (fields.varint(), fields.varint())
    return sized(head + texts + varint(rank) + varint(flags | 1 << 20) + MORE)


def later_events(payload, start):
    """A new kind comes between any two events, and so do new details where they may."""
    events = []
    for n, event in enumerate(tracefile.decode_events(payload, start)):
        stranger = Event(event.time, event.track, 32 + n % 224, 2**31, 2**63 + n, b"data", 9)
        events += [event, stranger, stranger._replace(kind=0, track=n, value=n)]
        if tracefile.KINDS[event.kind] in ("link", "fact"):
            events.append(event._replace(detail=77))
    return tracefile.encode_events(events, start, more_fields=128) + sized(b"a later column")


def later_payload(kind, start, payload):
    if kind == b"EVTS":
        return later_events(payload, start)
    if kind == b"NAME":
        return b"".join(map(later_name, rows_of(payload))) + row(999, 77, "odd", "", "", *[0] * 7)
    if kind == b"TRAK":
        return b"".join(map(later_track, rows_of(payload)))
    if kind in (b"META", b"HIST"):
        new_measure = row(999, 1, 77, 0, 5, 1, 1, 1) * (kind == b"HIST")
        return b"".join(sized(fields.read() + MORE) for fields in rows_of(payload)) + new_measure
    return payload and payload + MORE


def later(data):
    parts = []
    for kind, start, watermark, payload in tracefile.chunks(data):
        parts.append((b"NEXT", b"anything", start, start))
        if kind == b"SUMM":
            parts.append((kind, varint(99) + varint(1) + sized(b"\1"), start, start))
        if kind == b"SUMM" and payload[0] in (VERDICTS, BLOCKS):
            parts.append((kind, payload[:1] + varint(1) + sized(varint(77)), start, start))
        parts.append((kind, b"" if kind == b"DONE" else later_payload(kind, start, payload),
                      start, watermark))
    return file_header() + b"".join(
        chunk(kind, sequence, *rest) for sequence, (kind, *rest) in enumerate(parts))


def later_merged(data):
    (_, head), *runs = tracefile.merged_parts(data)
    out = data[:16] + chunk(b"MRGE", 0, head + MORE, 0, 0) + chunk(b"NEXT", 0, b"anything", 0, 0)
    for number, (run, payload) in enumerate(runs, 1):
        fields, run = Cursor(payload), later(run)
        _, weight, flags = (fields.varint() for _ in range(3))
        payload = b"".join(map(varint, (len(run), weight, flags | 1 << 20))) + fields.read() + MORE
        out += chunk(b"RUN ", number, payload, 0, 0) + run
    return out


class Growth(Case):
    def results(self, data, commands):
        results = {}
        for command in commands:
            self.trace.write_bytes(data)
            first, *rest = command.split()
            done = self.flowprof(first, self.trace, *rest, encoding="latin-1")
            results[command] = done.stdout, done.stderr
        return results

    def check(self, old, new, *commands):
        self.assertNotEqual(old, new)
        expected, found = self.results(old, commands), self.results(new, commands)
        for command in commands:
            with self.subTest(command):
                self.assertEqual(found[command], expected[command])

    def check_plain(self, chunks, *commands):
        old = file_header() + b"".join(chunks)
        exports = [f"convert --to {to} -o -"
                   for to in ("trace-event", "perfetto", "pprof", "dot", "mediapipe")]
        self.check(old, later(old), "summary", "why --json", "whatif --json", "check", "info",
                   *exports, *commands)

    def test_a_pipeline(self):
        self.check_plain(samples.pipeline(), "summary --json", "summary --from 150ms")

    def test_a_job(self):
        job = specimens.job()
        job.metadata["flowprof.world_size"] = "2"
        self.check_plain(job.chunks(), "ranks --json")

    def test_a_later_detail_is_taken_as_the_specification_says(self):
        def with_detail(made, kind, stage, detail):
            data = file_header() + b"".join(made.chunks())
            events, names = tracefile.read(data)
            events = [each._replace(detail=detail) if tracefile.KINDS[each.kind] == kind
                      and stage in (None, names[each.subject]) else each for each in events]
            end = events[-1].time
            parts = [(*table, 0, 0) for table in made.tables()] + [
                (b"EVTS", tracefile.encode_events(events, 0), 0, end), (b"DONE", b"", end, end)]
            return file_header() + b"".join(
                chunk(name, number, *rest) for number, (name, *rest) in enumerate(parts))

        commands = "summary --json", "why --json", "whatif --json", "convert --to trace-event -o -"
        for made, kind, stage, known in (
                (specimens.pipeline(), "begin", "détect", 2),
                (specimens.pipeline(), "wait", None, 0), (specimens.pipeline(), "dropped", None, 0),
                (specimens.pipeline(), "attribute", None, 3), (specimens.job(), "node", None, 0)):
            with self.subTest(kind):
                self.check(with_detail(made, kind, stage, known),
                           with_detail(made, kind, stage, 77), *commands)

    def test_merged_runs_and_summaries(self):
        (self.folder / "one").write_bytes(file_header() + b"".join(samples.pipeline()))
        for flags in [], ["--summary-only"]:
            self.flowprof("merge", "one", "--weighted-input", "3,one", *flags, "-o", self.trace)
            old = self.trace.read_bytes()
            self.check(old, later_merged(old), "summary --json", "why --json", "info",
                       "summary --run 2", f"diff {self.trace} --json")

    def test_tagging_keeps_what_it_does_not_know(self):
        self.trace.write_bytes(later(file_header() + b"".join(samples.pipeline())))
        before = [each for each in tracefile.chunks(self.trace.read_bytes())
                  if each[0] not in (b"META", b"DONE")]
        self.flowprof("tag", self.trace, "key=value")
        self.assertEqual([each for each in tracefile.chunks(self.trace.read_bytes())
                          if each[0] not in (b"META", b"DONE")], before)
        self.assertEqual(self.json_of("info")["metadata"], {"site": "lab", "key": "value"})


if __name__ == "__main__":
    unittest.main()
