"""Chakra files as they come: in sets, compressed, misnamed, cut short or among others."""

import gzip
import json
import random
import unittest

from etfile import COLL, Case, attribute, field, file_of, node, varint
from harness import SOURCE

CHAIN = [node(i, "op", 10, data=[i - 1]) for i in range(1, 6)]


class Sets(Case):
    def ranks(self, *paths, **settings):
        result = self.result("ranks", *paths, **settings)
        return {row["rank"]: row["span_ns"] // 1000 for row in result["ranks"]}

    def test_the_name_gives_the_rank_or_else_the_lowest_free_one(self):
        names = "a.et", "b.et", "v1.5.0.et", "v1.5.10.et.gz", "other.2.eg", "x.1700000000.et"
        for i, name in enumerate(names):
            self.save(node(1, duration=i + 1), name=name)
        self.assertEqual(self.ranks("."), {1: 1, 3: 2, 0: 3, 10: 4, 2: 5, 4: 6})

    def test_ids_stay_within_their_file(self):
        self.save(node(1, duration=50))
        self.save(node(2, duration=1, data=[1]), name="job.1.et")
        self.assertEqual(self.result("summary", ".")["duration_ns"], 50_000)

    def test_two_sets_are_named_with_what_to_type(self):
        for name in "big.0.et", "big.1.et", "small.0.et":
            self.save(*CHAIN, name=f"runs/{name}")
        self.assertEqual(self.flowprof("summary", "runs", status=2).stderr,
                         "flowprof: these files are 2 sets of ranks (big, small); name one set, "
                         "as in `runs/big.*.et`\n")

    def test_one_rank_twice(self):
        self.save_bytes(gzip.compress(self.save(*CHAIN).read_bytes()), "job.0.et.gz")
        self.assertIn("./job.0.et and ./job.0.et.gz both hold rank 0",
                      self.flowprof("summary", ".", status=2).stderr)

    def test_a_file_of_groups(self):
        for rank in range(4):
            self.save(node(1, "reduce", 5, COLL, comm_type=0, pg_name=str(1 + rank % 2)),
                      name=f"in/job.{rank}.et")
        self.save_bytes(b'{"1": [0, 2], "2": [1, 3], "3": []}', "in/comm_group.json")
        self.assertIn("only groups", self.flowprof("summary", self.trace, status=2).stderr)
        self.convert("in", "flowprof", "run.flowprof")
        self.convert("run.flowprof", "chakra", "out")
        self.assertEqual(json.loads((self.folder / "out.comm_groups.json").read_text()),
                         {"1": [0, 2], "2": [1, 3], "3": [0, 1, 2, 3]})
        self.save_bytes(b'{"1": [0, "two"]}', "in/comm_group.json")
        self.assertRegex(self.flowprof("summary", "in", status=2).stderr,
                         "comm_group.json: line 1.*array of ranks")


class Detection(Case):
    def format_of(self, content, name="nameless"):
        done = self.flowprof("summary", "--json", self.save_bytes(content, name), status=None)
        return json.loads(done.stdout)["format"] if done.stdout else None

    def test_content_decides(self):
        content = file_of(*CHAIN)
        self.assertEqual(self.format_of(gzip.compress(content)), "chakra")
        self.assertEqual(self.format_of(file_of()), "chakra")
        self.assertEqual(self.format_of(file_of(CHAIN[0], header=None)), "chakra")
        self.assertEqual(self.format_of(file_of(*CHAIN, header=b"")), "chakra")
        with self.save_bytes(content).open("rb") as file:
            self.assertEqual(self.result("summary", "-", stdin=file)["spans"], 5)

    def test_a_headers_size_may_look_like_any_other_start(self):
        """Such as a brace, a field of a MediaPipe profile, or the mark of UTF-16."""
        for size in *range(10, 128), 0x7f7f, 0x7ffe, 300_000:
            header = next(header for spare in range(6, 20) if len(
                header := attribute("n", ("bytes", b"{" * max(size - spare, 0)), 2)) == size)
            self.assertEqual(self.format_of(file_of(*CHAIN, header=header)), "chakra", size)

    def test_other_formats_stay_theirs_whatever_their_name(self):
        seeds = SOURCE / "tests/fuzz/seeds"
        for path, expected in (("mediapipe_binary/graph.binarypb", "mediapipe"),
                               ("mediapipe_text/graph.pbtxt", "mediapipe"),
                               ("trace_event/phases.json", "trace-event"),
                               ("kanzi/compact.json", "kanzi")):
            self.assertEqual(self.format_of((seeds / path).read_bytes(), "job.0.et"), expected)
        self.assertEqual(self.format_of(b'{"version": "1.0.0", "traceEvents": []}'), "trace-event")

    def test_what_is_no_trace_is_not_taken(self):
        chance = random.Random(1)
        self.save(*CHAIN)
        own_output = self.flowprof("summary", "--json", self.trace).stdout.encode()
        self.trace.unlink()
        for content in (own_output, b'{"1": [0, 1]}', b'{"version": "1.0.0"}', bytes(100),
                        b"\n\n1.0.0 notes\n", *(chance.randbytes(300) for _ in range(30))):
            self.assertIsNone(self.format_of(content), content)


class Damage(Case):
    def damaged(self, content, spans, message):
        done = self.flowprof("summary", "--json", self.save_bytes(content), status=3)
        self.assertEqual(json.loads(done.stdout)["spans"], spans)
        self.assertRegex(done.stderr, message)

    def test_every_cut_gives_the_whole_nodes(self):
        whole = file_of(*CHAIN)
        ends = [len(file_of(*CHAIN[:count])) for count in range(6)]
        for size in sorted(set(range(ends[0], len(whole))) - set(ends)):
            count = sum(end <= size for end in ends) - 1
            self.damaged(whole[:size], count, f"job.0.et: byte {ends[count]}: .*cut short")

    def test_cut_gzip(self):
        self.damaged(gzip.compress(file_of(*CHAIN))[:-4], 5, "cut short")

    def test_malformed_records(self):
        for bad in (b"\x0f", field(5, b"\x80"), field(10, b"\x0a\x7f"), b"\x12\x09ab", b"\0\0"):
            self.damaged(file_of(*CHAIN, bad, node(9)), 5, "malformed; .* the 5 nodes before it")

    def test_a_size_over_the_limit(self):
        self.damaged(file_of(*CHAIN) + varint(2**32) + b"\x08\x01", 5, "limit of 256 MiB")

    def test_zeros_after_a_crash_are_no_nodes(self):
        self.damaged(file_of(*CHAIN) + bytes(4096), 5, "zeros")

    def test_a_ruined_rank_is_named_and_the_rest_is_read(self):
        self.save(*CHAIN)
        for content, cause in ((b"", "is empty"), (b"\x07\x0a\x05", "cut short"),
                               (b"\x02??", "malformed")):
            self.save_bytes(content, "job.1.et")
            done = self.flowprof("summary", "--json", ".", status=3)
            self.assertEqual(json.loads(done.stdout)["spans"], 5)
            self.assertRegex(done.stderr, f"job.1.et: byte 0: .*{cause}")
            self.flowprof("summary", "job.1.et", status=2)


if __name__ == "__main__":
    unittest.main()
