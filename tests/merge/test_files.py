"""Merged files as docs/format.md has them, and what damage does to them."""

import gzip
import json
import struct
import unittest

import tracefile
from runs import Case

RUN = b"\x89FLCRUN "


class Files(Case):
    def setUp(self):
        super().setUp()
        for name, items in ("a", 1), ("b", 10), ("c", 100):
            self.save(name, items, 2)

    def bytes_of(self, *flags):
        return (self.folder / self.merge(*flags, "a", "b", "c")).read_bytes()

    def items_in(self, data, status):
        self.trace.write_bytes(data)
        done = self.flowprof("summary", "--json", self.trace, status=status)
        return json.loads(done.stdout)["paths"][0]["items"]

    def test_each_run_is_a_plain_file(self):
        data = self.bytes_of()
        self.assertEqual(data[:8], b"\x89FLOWM\r\n")
        runs = [part[40 + struct.unpack_from("<I", part, 4)[0]:] for part in data.split(RUN)[1:]]
        self.assertEqual([tracefile.read(run) for run in runs],
                         [tracefile.read((self.folder / name).read_bytes()) for name in "abc"])

    def test_summaries_pass_through_a_merge_unchanged(self):
        self.save("a", 30, 2, {"site": "lab"}, seed=1)
        first = self.bytes_of("--summary-only")
        self.assertEqual((self.folder / self.merge("out.flowprof")).read_bytes(), first)

    def test_gzip_on_standard_input(self):
        (self.folder / "packed").write_bytes(gzip.compress(self.bytes_of()))
        with open(self.folder / "packed", "rb") as packed:
            self.assertEqual(self.ask("summary", "-", "--run", "3", stdin=packed)["spans"], 100)

    def test_a_ruined_run_spares_the_others(self):
        for flags in [], ["--summary-only"]:
            data = self.bytes_of(*flags)
            second = data.index(RUN, data.index(RUN) + 1)
            self.assertEqual(self.items_in(data[:second] + b"?" + data[second + 1:], 3), 101)
            self.assertEqual(self.items_in(data[:second + 50] + data[second + 60:], 3), 101)
            self.assertEqual(self.items_in(data[:second], 3), 1)
            self.assertEqual(self.items_in(data[:20] + data[24:], 3), 111)
            self.assertEqual(self.items_in(data + data, 3), 111)

    def test_a_damaged_summary_is_left_out_whole(self):
        data = bytearray(self.bytes_of("--summary-only"))
        data[data.rindex(b"\x89FLCSUMM") + 50] ^= 1
        self.assertEqual(self.items_in(data, 3), 11)

    def test_damage_before_a_merge_leaves_a_caveat(self):
        (self.folder / "cut").write_bytes((self.folder / "c").read_bytes()[:-10])
        for flags in [], ["--summary-only"]:
            out = self.merge(*flags, "a", "cut", status=3)
            self.assertIn("cut short", self.flowprof(out).stdout)
            self.assertIn("cut short", self.flowprof(out, "--run", "cut").stdout)


if __name__ == "__main__":
    unittest.main()
