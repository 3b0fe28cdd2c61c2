"""Google's protobuf library as the judge of the binary form and of the JSON."""

import importlib
import json
import os
import pathlib
import random
import struct
import sys
import unittest

import etfile

SYSTEM_PYTHON = "/usr/bin/python3"  # the one that has the distribution's protobuf
try:
    from google.protobuf import json_format
except ImportError:
    if sys.executable == SYSTEM_PYTHON:
        sys.exit(77)
    os.execv(SYSTEM_PYTHON, [SYSTEM_PYTHON, "-B", *sys.argv])


def random_value(chance, kind):
    if kind in ("double", "float") and chance.randrange(2):
        code = etfile.FIXED[kind]
        value, = struct.unpack(code, chance.randbytes(struct.calcsize(code)))
        return value if abs(value) < 3e38 else 1.0  # the library's JSON has no other floats
    return chance.choice(etfile.EXTREMES[kind])


def add_attributes(chance, message):
    for kind in chance.sample(etfile.KINDS, chance.randrange(6)):
        setattr(message.attr.add(name=kind, doc_string=chance.choice(["", "doc"])), f"{kind}_val",
                random_value(chance, kind))
        values = getattr(message.attr.add(name="list"), f"{kind}_list")
        values.SetInParent()
        values.values.extend(random_value(chance, kind) for _ in range(chance.randrange(40)))
    return message


class Protobuf(etfile.Case):
    def setUp(self):
        super().setUp()
        self.run_program("protoc", f"--proto_path={pathlib.Path(__file__).resolve().parent}",
                         "--python_out=.", "et.proto")
        sys.path.insert(0, str(self.folder))
        self.schema = importlib.import_module("et_pb2")

    def random_node(self, chance):
        def ids():
            return [chance.getrandbits(chance.choice([3, 64])) for _ in range(chance.randrange(3))]
        node = self.schema.Node(
            id=chance.getrandbits(chance.choice([3, 64])), name=chance.choice(["a", "\u00e9\t"]),
            type=chance.randrange(11), ctrl_deps=ids(), data_deps=ids(),
            start_time_micros=chance.randrange(3), duration_micros=chance.randrange(300))
        if chance.randrange(2):
            node.inputs.values, node.inputs.shapes, node.outputs.types = "[1]" * 99, "", "['x']"
        return add_attributes(chance, node)

    def random_trace(self, seed):
        chance = random.Random(seed)
        header = add_attributes(chance, self.schema.Header(version="0.0.4"))
        return [header, *(self.random_node(chance) for _ in range(200))]

    def file_of(self, messages):
        return etfile.file_of(*(each.SerializeToString() for each in messages), header=None)

    def test_its_bytes_come_back(self):
        for seed in range(5):
            content = self.file_of(self.random_trace(seed))
            self.assertEqual(self.given_back("flowprof", source=self.save_bytes(content)), content)

    def test_it_reads_our_json(self):
        for seed in range(5):
            content = self.file_of(self.random_trace(seed))
            rank, = json.loads(
                self.convert(self.save_bytes(content), "chakra-json", "-").stdout)["ranks"]
            self.assertEqual(self.file_of([
                json_format.ParseDict(rank["metadata"], self.schema.Header()),
                *(json_format.ParseDict(each, self.schema.Node()) for each in rank["nodes"])]),
                content)

    def test_we_read_its_json(self):
        for seed in range(5):
            messages = self.random_trace(seed)
            text = "".join(json_format.MessageToJson(each, preserving_proto_field_name=seed % 2)
                           for each in messages)
            self.assertEqual(self.given_back(source=self.save_bytes(text.encode(), "job.json")),
                             self.file_of(messages))

    def test_it_agrees_with_the_other_tests_encoder(self):
        record = etfile.node(1, "op", 2, ctrl=[3], data=[4], start=5, more=etfile.every_attribute())
        node = self.schema.Node.FromString(record)
        node.DiscardUnknownFields()
        self.assertEqual(node.SerializeToString(), record)
        self.assertEqual(len({each.WhichOneof("value") for each in node.attr}), 30)
        for each in node.attr:
            if each.WhichOneof("value").endswith("_val"):
                self.assertIn(getattr(each, f"{each.name}_val"), etfile.EXTREMES[each.name])


if __name__ == "__main__":
    unittest.main()
