"""The three forms of a Chakra trace in JSON."""

import json
import unittest

from etfile import COLL, SEND, Case, attribute, field, file_of, node

NODES = [node(0, "first", 5, is_cpu_op=False, f=("float", 1.2345), b=("bytes", b"12345")),
         node(2**63, "second", 7, COLL, ctrl=[0], data=[0, 3], start=9,
              more=field(8, field(1, "[1]")), n=("int32", [-1, 2]), d=("double", float("inf")))]
AS_JSON = [
    {"name": "first", "type": "COMP_NODE", "durationMicros": "5",
     "attr": [{"name": "is_cpu_op", "boolVal": False}, {"name": "f", "floatVal": 1.2345},
              {"name": "b", "bytesVal": "MTIzNDU="}]},
    {"id": str(2**63), "name": "second", "type": "COMM_COLL_NODE", "ctrlDeps": ["0"],
     "dataDeps": ["0", "3"], "startTimeMicros": "9", "durationMicros": "7",
     "inputs": {"values": "[1]"},
     "attr": [{"name": "n", "int32List": {"values": [-1, 2]}},
              {"name": "d", "doubleVal": "Infinity"}]}]
HEADER = {"version": "1.0.0"}
DOCUMENT = {"chakraJson": 1, "ranks": [{"rank": 0, "metadata": HEADER, "nodes": AS_JSON},
                                       {"rank": 7, "metadata": HEADER, "nodes": []}]}


def document_of(*nodes):
    return json.dumps({"chakraJson": 1, "ranks": [{"nodes": nodes}]}).encode()


class Json(Case):
    def test_one_document_holds_all_ranks(self):
        self.save(*NODES)
        self.save(name="job.7.et")
        self.assertEqual(json.loads(self.convert(".", "chakra-json", "-").stdout), DOCUMENT)

    def test_another_program_may_have_rewritten_it(self):
        document = {**DOCUMENT, "groups": {"1": [0, 7]}}
        text = json.dumps(document, sort_keys=True, indent=2).replace("\n", "\r\n")
        self.save_bytes(text.encode("utf-8-sig"), "job.3.json")
        self.assertEqual(json.loads(self.convert(self.trace, "chakra-json", "-").stdout), document)

    def test_the_jsonizers_objects(self):
        text = "".join(json.dumps(each, indent=2) for each in [HEADER, *AS_JSON])
        self.assertEqual(self.given_back(source=self.save_bytes(text.encode(), "job.0.json")),
                         file_of(*NODES))

    def test_what_protobuf_also_accepts(self):
        self.save_bytes(document_of({"id": 1, "type": 4, "data_deps": [2], "duration_micros": 3,
                                     "inputs": None, "attr": [{"name": "b", "bytes_val": "-_8"}]}))
        self.assertEqual(self.given_back(),
                         file_of(node(1, "", 3, data=[2], b=("bytes", b"\xfb\xff"))))

    def test_the_feeders_workload_graph(self):
        self.save_bytes(json.dumps({"ngpus": 8, "workload_graph": [
            {"Id": 216, "Name": "op", "NodeType": 5, "ctrlDeps": [3], "data_deps": [], "runtime": 9,
             "is_cpu_op": True, "comm_dst": 1, "involved_dim": [True], "rate": 0.5, "more": [1]},
        ], "soc": "chip"}).encode(), "job.0.json")
        self.assertEqual(self.given_back(), file_of(
            node(216, "op", 9, SEND, ctrl=[3], is_cpu_op=True, comm_dst=1,
                 involved_dim=("bool", [True]), rate=("double", 0.5)) + attribute("more", "[1]"),
            header=attribute("ngpus", 8, 2) + attribute("soc", "chip", 2)))

    def test_a_cut_document_gives_its_whole_nodes(self):
        text = json.dumps(DOCUMENT)
        self.save_bytes(text[:text.index("int32List")].encode(), "job.json")
        self.assertEqual(self.summary(status=3)["spans"], 1)

    def test_mistakes_are_pointed_to(self):
        for bad, message in (({"id": -1}, "no value for `id`"), ({"type": "FAST"}, "`type`"),
                             ({"attr": [{"int32Val": 2**31}]}, "`int32Val`"), (5, "an object"),
                             ({"attr": [{"floatVal": 1e39}]}, "`floatVal`"),
                             ({"attr": [{"intVal": 1}]}, "no `intVal`"), ({"attr": [1]}, "objects"),
                             ({"dataDeps": 1}, "`dataDeps`"),
                             ({"unknownFields": "Dw=="}, "base64")):
            self.save_bytes(document_of(bad), "job.json")
            self.assertRegex(self.flowprof("summary", self.trace, status=2).stderr,
                             rf"^flowprof: .*job.json: line 1, byte \d+: .*{message}.*\n$")

    def test_a_later_version_is_refused(self):
        self.save_bytes(b'{"chakraJson": 2, "ranks": []}', "job.json")
        self.assertIn("newer flowprof", self.flowprof("summary", self.trace, status=2).stderr)


if __name__ == "__main__":
    unittest.main()
