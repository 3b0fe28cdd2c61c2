"""Chakra traces given back, and the set of files that they go into."""

import gzip
import resource
import unittest

from etfile import HEADER, Case, attribute, every_attribute, field, file_of, node, varint

STRANGERS = (field(99, 5) + field(11, field(1, "later")) + varint(12 << 3 | 1) + bytes(8)
             + varint(2**28 << 3 | 5) + bytes(4))


class GivingBack(Case):
    def check(self, *nodes, header=HEADER):
        content = self.save(*nodes, header=header).read_bytes()
        for steps in [], ["flowprof"], ["chakra-json"], ["flowprof", "chakra-json", "flowprof"]:
            self.assertEqual(self.given_back(*steps), content, steps)

    def test_all_thirty_kinds_of_attribute(self):
        self.check(node(1, more=every_attribute()), header=HEADER + every_attribute(2))

    def test_every_field_and_the_order_of_the_nodes(self):
        io = field(8, field(1, "[1]") + field(2, "[[]]") + field(3, "['Int']")) + field(9, b"")
        doc = field(10, field(1, "name") + field(2, "what it means") + field(9, 0))
        self.check(node(2**64 - 1, "last", 3, ctrl=[5, 5, 2**64 - 1], data=[0, 77], start=9),
                   node(5, more=io + doc + attribute("twice", 1), twice=2, bare=None),
                   node(0, "first", 1, data=[5]), node(5, "namesake", -1, start=-1))

    def test_unknown_fields_and_types(self):
        self.check(node(1, kind=10, more=field(8, field(1, "x") + STRANGERS)
                        + field(10, field(1, "a") + field(10, field(1, b"\1") + STRANGERS)
                                + field(33, "any"))) + STRANGERS,
                   node(2, kind=-1) + field(1, "an id of the wrong wire type"),
                   header=HEADER + STRANGERS)

    def test_text_that_is_not_text(self):
        self.check(node(1, more=field(10, field(29, b"\xff\0")),
                        a=("string", [b"fine", b"\xc3", b"after"])))
        self.save(node(1, b"a\0b\xff"))
        self.assertEqual(self.given_back("chakra-json"), self.trace.read_bytes())

    def test_an_attribute_cannot_pass_for_a_record(self):
        self.check(node(1, more=attribute("chakra.record", ("bytes", b"\7"))
                        + attribute("chakra.header", ("bytes", b"\7"))))

    def test_a_rank_without_nodes(self):
        self.check()

    def test_no_record_is_empty(self):
        self.save(b"\x08\x00", b"", node(1), header=b"")
        self.assertEqual(self.given_back(), file_of(b"\x08\x00", b"\x08\x00", node(1)))

    def test_two_runs_are_not_mixed(self):
        for name in "a", "b":
            self.convert(self.save(node(1)), "flowprof", name)
        done = self.flowprof("convert", "a", "b", "--to", "chakra", "-o", "out", status=2)
        self.assertIn("rank 0 is in the input twice", done.stderr)


class Files(Case):
    def make(self, ranks):
        return {rank: self.save(node(1, f"on {rank}", 1), name=f"in/job.{rank}.et",
                                header=attribute("rank", rank, 2)).read_bytes() for rank in ranks}

    def written(self):
        return {path.name: path.read_bytes() for path in self.folder.iterdir() if path.is_file()}

    def test_each_rank_keeps_its_number_and_its_header(self):
        files = self.make([0, 2, 11])
        self.assertEqual(self.convert("in", "chakra", "out").stderr, "")
        self.assertEqual(self.written(), {f"out.{rank}.et": files[rank] for rank in files})

    def test_gzip_on_request(self):
        files = self.make([0, 1])
        self.convert("in", "chakra", "a", "--gzip")
        self.assertIn("wrote b.0.et.gz", self.flowprof("convert", "in", "-o", "b.et.gz").stderr)
        self.assertEqual({name: gzip.decompress(data) for name, data in self.written().items()},
                         {f"{set}.{rank}.et.gz": files[rank] for set in "ab" for rank in files})
        self.assertIn("--gzip", self.convert("in", "dot", "c", "--gzip", status=2).stderr)

    def test_the_name_of_one_file_stands_for_its_set(self):
        self.make([0, 1])
        self.flowprof("convert", "in", "-o", "v1.2.0.et")
        self.assertEqual(sorted(self.written()), ["v1.2.0.et", "v1.2.1.et"])

    def test_standard_output_takes_one_rank(self):
        files = self.make([0, 1])
        self.assertEqual(self.convert("in/job.1.et", "chakra", "-", encoding=None).stdout, files[1])
        self.assertIn("only one rank", self.convert("in", "chakra", "-", status=2).stderr)

    def test_many_ranks_need_few_descriptors(self):
        self.make(range(100))
        self.convert("in", "chakra", "out",
                     preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (20, 20)))
        self.assertEqual(len(self.written()), 100)

    def test_a_failure_leaves_the_old_set_alone(self):
        self.make(range(3))
        self.save_bytes(b"old", "out.0.et")
        (self.folder / "out.2.et").mkdir()
        self.assertIn("out.2.et: cannot create",
                      self.convert("in", "chakra", "out", status=2).stderr)
        self.assertEqual(self.written(), {"out.0.et": b"old"})

    def test_a_full_disk_leaves_nothing(self):
        self.make([0, 2])
        self.save(node(1, a=("bytes", bytes(range(256)) * 100)), name="in/job.1.et")
        for flags in [], ["--gzip"]:
            done = self.convert(
                "in", "chakra", "out", *flags, status=2,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200)))
            self.assertRegex(done.stderr, "out.1.et.*cannot write")
            self.assertEqual(self.written(), {})

    def test_stale_files_are_named_and_kept(self):
        self.make([0, 1])
        for name in "out.2.et", "out.10.et", "out.0.et.gz", "outer.5.et", "out.notes":
            self.save_bytes(b"old", name)
        self.assertIn("out.0.et.gz and 2 more were there before",
                      self.convert("in", "chakra", "out").stderr)
        self.assertEqual(len(self.written()), 7)

    def test_bad_prefixes(self):
        self.make([0])
        for prefix, message in (("in/job", "in/job.0.et is also an input"), ("in/", "-o in/job"),
                                (".", "-o ./job"), ("nowhere/job", "No such file")):
            self.assertIn(message, self.convert("in/job.0.et", "chakra", prefix, status=2).stderr)


if __name__ == "__main__":
    unittest.main()
