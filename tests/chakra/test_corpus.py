"""Other people's Chakra files, against independent figures."""

import collections
import gzip
import json
import unittest

from etfile import US, Case
from harness import CORPUS, needs_corpus

DATA = CORPUS / "chakra"
COLLECTIVES = ("ALL_REDUCE REDUCE ALL_GATHER GATHER SCATTER BROADCAST ALL_TO_ALL REDUCE_SCATTER "
               "REDUCE_SCATTER_BLOCK BARRIER").split()


def camel(name):
    first, *others = name.split("_")
    return first + "".join(word.capitalize() for word in others)


def member_of(attribute):
    return next(((key, value) for key, value in attribute.items()
                 if key not in ("name", "docString")), ("None", None))


def figures_of(nodes):
    """Under the names that the expected values have."""
    out = collections.defaultdict(collections.Counter)
    for node in nodes:
        kind = node["type"].removesuffix("_NODE")
        out["nodes_by_type"][kind] += 1
        out["duration_by_type"][kind] += int(node.get("durationMicros", 0))
        values = {each["name"]: member_of(each)[1] for each in node.get("attr", [])}
        out["attributes"].update(f"{each['name']}:{member_of(each)[0]}"
                                 for each in node.get("attr", []))
        if kind.startswith("COMM") and "comm_size" in values:
            is_named = kind == "COMM_COLL" and "comm_type" in values
            kind = COLLECTIVES[int(values["comm_type"])] if is_named else kind
            out["comm_count"][kind] += 1
            out["comm_bytes"][kind] += int(values["comm_size"])
    return out


def edges_of(nodes, key):
    deps = {node.get("id", "0"): node.get(key, []) for node in nodes}
    return {"listed": sum(map(len, deps.values())),
            "distinct": sum(len(set(each)) for each in deps.values()),
            "dangling": sum(dep not in deps for each in deps.values() for dep in set(each)),
            "self": sum(own in each for own, each in deps.items())}


class CorpusCase(Case):
    def each_file(self, check):
        files = json.loads((DATA / "expected.json").read_text())["files"]
        ours = {name: values for name, values in files.items() if values["kind"] == "chakra"}
        self.assertGreater(len(ours), 70)
        for name, values in ours.items():
            with self.subTest(name):
                check(DATA / name, values)


@needs_corpus
class Reading(CorpusCase):
    def check_summary(self, path, expected):
        summary = self.result("summary", path)
        self.assertEqual(sum(row["calls"] for row in summary["stages"]), expected["nodes"])
        totals = [row["total_ns"] for row in summary["stages"]]
        if expected["zero_duration"] == expected["nodes"]:
            self.assertEqual({*totals, summary["duration_ns"]}, {None})
            return
        self.assertEqual(sum(totals), expected["duration_sum_micros"] * US)
        longest = expected["longest_path_data_ctrl"]["micros"]
        if longest is None:
            self.assertIn("cycle", " ".join(summary["caveats"]))
            self.assertGreaterEqual(summary["duration_ns"],
                                    expected["longest_path_data"]["micros"] * US)
        else:
            self.assertEqual(summary["duration_ns"], longest * US)
        if expected["device_nodes"] and "is_cpu_op:bool_val" in expected["attributes"]:
            self.assertEqual(sum(row["busy_ns"] for row in summary["threads"]
                                 if " stream" in row["name"] or " device" in row["name"]),
                             expected["device_duration_micros"] * US)

    def test_summaries(self):
        self.each_file(self.check_summary)

    def test_json_is_the_jsonizers(self):
        paths = list((DATA / "reference/chakra_generator").glob("*.jsonizer.txt"))
        self.assertEqual(len(paths), 2)
        for path in paths:
            binary = path.with_name(path.name.replace("jsonizer.txt", "et"))
            rank, = json.loads(self.convert(binary, "chakra-json", "-").stdout)["ranks"]
            self.assertEqual([rank["metadata"], *rank["nodes"]],
                             json.loads("[" + path.read_text().replace("}{", "},{") + "]"))
            self.assertEqual(self.given_back(source=path), binary.read_bytes())

    def test_the_workload_graph(self):
        self.trace = DATA / "json_graph/small_chakra.0.json"
        self.assertEqual(self.times(), {216: (0, 318), 217: (318, 346), 430: (318, 322),
                                        432: (0, 85), 433: (85, 164), 435: (346, 374),
                                        541: (0, 153)})

    def test_groups_beside_the_files(self):
        folder = DATA / "reference/stg_dp2_tp2_pp2"
        self.assertEqual(json.loads(self.convert(folder, "chakra-json", "-").stdout)["groups"],
                         json.loads((folder / "workload.json").read_text()))

    def test_four_sets_in_a_folder(self):
        self.assertIn("4 sets of ranks (all_gather, all_reduce, all_to_all, reduce_scatter)",
                      self.flowprof("summary", DATA / "et/astra_micro_4", status=2).stderr)


@needs_corpus
class Writing(CorpusCase):
    def check_content(self, path, expected):
        rank, = json.loads(self.convert(path, "chakra-json", "-").stdout)["ranks"]
        self.assertIn(f".{rank['rank']}.e", path.name)
        figures = figures_of(rank["nodes"])
        for key in "nodes_by_type", "duration_by_type":
            self.assertEqual(figures[key], expected[key])
        for kind, edges in expected["edges"].items():
            self.assertEqual(edges_of(rank["nodes"], f"{kind}Deps"), edges)
        if expected["layout"] != "current":
            return  # the expected values leave out the older layouts' attributes
        for key in "comm_count", "comm_bytes":
            self.assertEqual(figures[key], expected[key])
        self.assertEqual(figures["attributes"], {
            key.split(":")[0] + ":" + camel(key.split(":")[1]): count
            for key, count in expected["attributes"].items()})

    def test_content(self):
        self.each_file(self.check_content)

    def check_round_trip(self, path, expected):
        if not expected["header"]:
            return
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        for step in "flowprof", "chakra-json":
            between = self.convert(path, step, "-", encoding=None).stdout
            back = self.convert("-", "chakra", "-", input=between, encoding=None).stdout
            self.assertTrue(back == content, step)

    def test_round_trips_keep_every_byte(self):
        self.each_file(self.check_round_trip)


if __name__ == "__main__":
    unittest.main()
