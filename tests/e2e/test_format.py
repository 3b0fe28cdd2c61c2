"""The product against docs/format.md, as tracefile.py implements it."""

import gzip
import json
import struct
import unittest

import tracefile
from harness import Case, program
from tracefile import Trace, chunk, file_header


def ten_spans():
    made = Trace()
    for n in range(10):
        made.thread("main").span(10 * n, 10 * n + 4, "work")
    return made


class Specification(Case):
    def test_a_reader_written_from_it_sees_what_the_product_sees(self):
        self.record(program("workload"), "every-call", "churn=300", "spans=40000", "forks=2")
        events, names = tracefile.read(self.trace.read_bytes())
        dumped = self.dump(*tracefile.KINDS)
        self.assertGreater(len(events), 80_000)
        for event, expected in zip(events, dumped, strict=True):
            kind, value = tracefile.KINDS[event.kind], event.value
            if kind == "counter" or (kind, event.detail) == ("attribute", 1):
                value, = struct.unpack("<d", struct.pack("<q", value))
            self.assertEqual(expected, {
                **event._asdict(), "kind": kind, "subject": names[event.subject],
                "value": value.decode() if isinstance(value, bytes) else value})

    def test_an_idle_recording_is_flushed_at_least_once_a_second(self):
        self.record(program("workload"), "spans=1", "nap=2100")
        chunks = list(tracefile.chunks(self.trace.read_bytes()))
        self.assertGreaterEqual([kind for kind, *_ in chunks].count(b"EVTS"), 3)
        self.assertEqual(chunks[-1][0], b"DONE")

    def test_a_later_version_is_refused(self):
        self.trace.write_bytes(file_header(2) + b"".join(ten_spans().chunks()))
        self.assertIn("version 2 needs a newer", self.flowprof(self.trace, status=2).stderr)


class Damage(Case):
    def spans_left(self, chunks):
        self.trace.write_bytes(file_header() + b"".join(chunks))
        summary = self.summary(status=3)
        self.assertTrue(summary["damaged"])
        self.assertEqual(summary["stages"][0]["max_ns"], 4e6)
        return summary["spans"]

    def test_no_span_is_made_of_the_ends_around_a_missing_chunk(self):
        chunks = ten_spans().chunks(per_chunk=3)
        self.assertEqual(self.spans_left(chunks[:3] + chunks[5:]), 6)

    def test_a_repeated_chunk_counts_once(self):
        chunks = ten_spans().chunks(per_chunk=4)
        self.assertEqual(self.spans_left(chunks[:4] + chunks[3:]), 10)

    def test_foreign_bytes_between_chunks_and_after_the_end(self):
        chunks = ten_spans().chunks(per_chunk=4)
        self.assertEqual(self.spans_left([*chunks[:4], b"\x89FLC" * 50_000, *chunks[4:]]), 10)
        self.assertEqual(self.spans_left([*chunks, b"x"]), 10)

    def test_a_second_recording_behind_the_end_is_left_out(self):
        other = Trace()
        for n in range(10, 20):
            other.thread("main").span(10 * n, 10 * n + 9, "other")
        self.assertEqual(self.spans_left(
            [*ten_spans().chunks(), file_header(), *other.chunks(per_chunk=2)]), 10)

    def test_events_outside_their_chunks_times_are_refused(self):
        chunks = ten_spans().chunks()
        late = tracefile.Event(10**12, 1, 1, 1, 0, 0, 0)
        lie = chunk(b"EVTS", 3, tracefile.encode_events([late], 10**9), 10**9, 10**9)
        self.assertEqual(self.spans_left([*chunks[:3], lie]), 10)

    def test_the_warning_names_the_file_and_the_place(self):
        chunks = ten_spans().chunks()
        self.trace.write_bytes(file_header() + b"".join(chunks)[:-1])
        place = 16 + sum(map(len, chunks[:-1]))
        self.assertIn(f"{self.trace}: byte {place}: the recording is cut short",
                      self.flowprof(self.trace, status=3).stderr)


class Containers(Case):
    def setUp(self):
        super().setUp()
        ten_spans().save(self.trace)
        self.plain, self.expected = self.trace.read_bytes(), self.summary()

    def test_gzip_in_one_member_or_two(self):
        for parts in [self.plain], [self.plain[:99], self.plain[99:]]:
            self.trace.write_bytes(b"".join(map(gzip.compress, parts)))
            self.assertEqual(self.summary(), self.expected)

    def test_zstd_also_with_frames_to_skip(self):
        for tool in "zstd", "pzstd":
            self.run_program(tool, "-q", "run.flowprof", "-o", tool)
            self.trace = self.folder / tool
            self.assertEqual(self.summary(), self.expected)

    def test_gzip_that_is_cut_short(self):
        self.trace.write_bytes(gzip.compress(self.plain)[:-3])
        self.assertEqual(self.summary(status=3)["spans"], 10)

    def test_standard_input(self):
        with self.trace.open("rb") as stream:
            printed = self.flowprof("summary", "--json", "-", stdin=stream).stdout
        self.assertEqual(json.loads(printed), self.expected)

    def test_a_folder_means_the_traces_in_it(self):
        (self.folder / "second").write_bytes(self.plain)
        (self.folder / "notes.txt").write_text("not a trace")
        self.trace = self.folder
        stage, = self.summary()["stages"]
        self.assertEqual((stage["calls"], stage["max_ns"]), (20, 4e6))

    def test_format_overrides_a_ruined_magic_number(self):
        self.trace.write_bytes(b"ruined" + self.plain[6:])
        self.flowprof(self.trace, status=2)
        self.assertEqual(self.summary("--format", "flowprof", status=3)["spans"], 10)


if __name__ == "__main__":
    unittest.main()
