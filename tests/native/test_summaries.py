"""A stored summary, decoded by the table of fields that docs/format.md has."""

import collections
import re
import struct
import unittest

import samples
import tracefile
from harness import MS, SOURCE, Case
from tracefile import Cursor

HISTOGRAMS = "self_histogram", "lag_histogram", "latency_histogram"
TABLES = {int(number): re.findall(r"[*\w]+", fields) for number, fields in re.findall(
    r"^\| (\d+) \| [^|]+ \| ([^|]*;[^|]*) \|$",
    (SOURCE / "docs/format.md").read_text().partition("## Summaries")[2], re.MULTILINE)}


def histogram(column):
    used, bucket, counts = column.varint(), 0, {}
    figures = [column.varint() for _ in range(3 * bool(used))]
    for _ in range(used):
        bucket += column.varint()
        counts[bucket] = column.varint()
    return (*figures, counts)


def bucket_of(value):
    shift = max(value.bit_length() - 7, 0)
    return 64 * shift + (value >> shift)


class Summaries(Case):
    def decode(self, run):
        tables, names = collections.defaultdict(list), tracefile.read(run)[1]
        for payload in (Cursor(each[3]) for each in tracefile.chunks(run) if each[0] == b"SUMM"):
            number, count = payload.varint(), payload.varint()
            rows = [{} for _ in range(count)]
            for field in TABLES[number]:
                column = Cursor(payload.sized())
                for row in rows:
                    value = histogram(column) if field in HISTOGRAMS else column.varint()
                    is_name = field.startswith("*") and field != "*track*"
                    row[field.strip("*")] = names[value] if is_name else value
                self.assertTrue(column.at_end(), field)
            self.assertTrue(payload.at_end(), f"docs/format.md lacks a field of table {number}")
            tables[number] += rows
        return tables

    def test_the_figures_are_where_the_specification_says(self):
        self.trace.write_bytes(tracefile.file_header() + b"".join(samples.pipeline()))
        self.flowprof("merge", "--summary-only", self.trace, "-o", "merged")
        _, (run, _) = tracefile.merged_parts((self.folder / "merged").read_bytes())
        tables = self.decode(run)
        self.assertEqual(list(TABLES), list(range(max(tables) + 1)))

        def check(number, **wanted):
            self.assertIn(wanted, [{key: row[key] for key in wanted} for row in tables[number]])

        check(0, runs=1, spans=32, lost_events=0)
        check(1, verdict=5, runs=1, falling_behind=1)
        check(2, stage="detect", calls=16, self_ns=48 * MS,
              self_histogram=(48 * MS, 3 * MS, 3 * MS, {bucket_of(3 * MS): 16}))
        check(3, stage="detect", stream="frames", measure=5, samples=16, total_ns=16 * MS)
        check(4, source="cam", items=20, intervals=19, interval_ns=190 * MS, dropped=4, arrived=16,
              lag_histogram=(20 * MS, MS, MS, {bucket_of(MS): 20}))
        check(5, source="cam", sink="sink", items=16, explained=16, explained_ns=96 * MS)
        check(6, where="cam", reason=1, items=4)
        check(7, top_stage="detect", busy_ns=48 * MS)
        check(8, key="level", samples=20, sum=struct.unpack("<Q", struct.pack("<d", 40))[0])
        check(9, band=bucket_of(6 * MS), items=16)
        check(9, band=65_536, items=16)
        check(10, stage="detect", kind=0, band=bucket_of(6 * MS), ns=48 * MS)
        check(11, kind=4, is_awaited=0, place="frames", ns=16 * MS)
        check(14, stage="detect", measured_ns=48 * MS, ready_is_unknown=1)
        check(15, series=2, name="detect", block=0, p50_ns=3 * MS, over_p50=0)


if __name__ == "__main__":
    unittest.main()
