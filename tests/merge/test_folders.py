"""Which of a folder's files make up a run."""

import json
import unittest

import tracefile
from jobfile import Job
from runs import Case, pipeline


class Folders(Case):
    def put(self, name, data):
        path = self.folder / "in" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data if isinstance(data, bytes) else json.dumps(data).encode())

    def recording(self, name, items, part=None):
        """`part` is a recording's id and the file's number in it."""
        trace = pipeline(items, 2)
        if part:
            tables = [(b"PART", b"".join(map(tracefile.varint, part))), *trace.tables()]
            trace.tables = lambda: tables
        self.put(name, tracefile.file_header() + b"".join(trace.chunks()))

    def kineto(self, name, operators, pid=1, **info):
        events = [{"ph": "X", "cat": "cpu_op", "name": "add", "pid": pid, "tid": pid, "ts": 9 * at,
                   "dur": 1} for at in range(operators)]
        self.put(name, {"schemaVersion": 1, "deviceProperties": [],
                        **({"distributedInfo": info} if info else {}), "traceEvents": events})

    def host(self, name, pid):
        self.put(name, {"schema": "1.0.1", "pid": pid, "time": "", "start_ts": 0, "nodes": [
            {"name": "[pytorch|profiler|execution_trace|process]", "id": 1, "parent": 1}]})

    def listed(self, *inputs):
        return json.loads(self.flowprof("merge", "--list", *inputs).stdout)["runs"]

    def runs(self):
        """Their names, on which `info` and `merge` must agree, and the spans of each."""
        out = self.merge("in")
        names = [run["name"] for run in self.ask("info", out)["runs"]]
        self.assertEqual([run["name"] for run in self.ask("info", "in")["runs"]], names)
        self.assertEqual([run["name"] for run in self.listed("in")], names)
        return [(name.removeprefix("in/"), self.ask("summary", out, "--run", str(place))["spans"])
                for place, name in enumerate(names, 1)]

    def test_each_recording_is_a_run_and_other_files_are_none(self):
        self.recording("10.flowprof", 1), self.recording("9", 2), self.recording("a/b/deep", 4)
        self.recording(".hidden", 8), self.put("notes.txt", b"notes")
        self.put("plot.py", b'{"traceEvents": []}')
        self.assertEqual(self.runs(), [("9", 2), ("10.flowprof", 1), ("a/b/deep", 4)])

    def test_a_link_to_a_folder_neither_loops_nor_counts_twice(self):
        self.recording("day/run", 1)
        (self.folder / "in/latest").symlink_to("day")
        (self.folder / "in/day/up").symlink_to("..")
        self.assertEqual(self.runs(), [("day/run", 1)])

    def test_rotated_files_go_by_their_recording_and_not_their_names(self):
        self.recording("r.9.flowprof", 1, (7, 0)), self.recording("r.10.flowprof", 2, (7, 1))
        self.recording("r.11.flowprof", 4, (8, 2))
        self.assertEqual(self.runs(), [("r.*.flowprof", 3), ("r.11.flowprof", 4)])

    def test_a_listed_run_can_be_merged_on_its_own(self):
        self.recording("r.9.flowprof", 1, (7, 0)), self.recording("r.10.flowprof", 2, (7, 1))
        name, files = "in/r.*.flowprof", ["in/r.9.flowprof", "in/r.10.flowprof"]
        self.assertEqual(self.listed("in", files[0]),
                         [{"name": name, "files": files}, {"name": files[0], "files": files[:1]}])
        alone = self.merge("--run-name", name, *files, output="alone.flowprof")
        self.assertEqual((self.folder / alone).read_bytes(),
                         (self.folder / self.merge("in")).read_bytes())
        self.assertIn("part of a run", self.refused("merge", "--run-name", name, alone, "-o", "x"))
        self.assertIn("--weighted-input", self.refused(
            "merge", "--run-name", name, "--weighted-input", f"2,{files[0]}", "-o", "x"))

    def test_a_folder_without_traces_lists_no_run(self):
        self.put("notes.txt", b"notes")
        self.assertEqual(self.listed("in"), [])

    def test_ranks_are_one_run_until_a_rank_comes_again(self):
        for name, operators, rank in ("1-0", 1, 0), ("1-1", 2, 1), ("2-0", 4, 0), ("2-1", 8, 1):
            self.kineto(f"job{name}.json", operators, rank=rank, world_size=2)
        self.assertEqual(self.runs(), [("job1-*.json", 3), ("job2-*.json", 12)])

    def test_numbered_runs_are_not_ranks(self):
        self.kineto("try1.json", 1), self.kineto("try2.json", 2)
        self.assertEqual(self.runs(), [("try1.json", 1), ("try2.json", 2)])

    def test_a_host_trace_joins_the_kineto_trace_of_its_process(self):
        self.kineto("a-kineto.json", 1, pid=5), self.kineto("b-kineto.json", 2, pid=6)
        self.host("b-host.json", pid=6)
        self.assertEqual(self.runs(), [("a-kineto.json", 1), ("b-*.json", 2)])

    def test_each_set_of_chakra_files_is_a_run(self):
        (self.folder / "in").mkdir()
        for name, nodes in ("small", 1), ("large", 10):
            job = Job(world_size=2)
            for lane in [job.lane(rank, "main") for rank in (0, 1)]:
                for at in range(nodes):
                    lane.node(at, at + 1, "step")
            job.save(self.trace)
            self.flowprof("convert", self.trace, "--to", "chakra", "-o", f"in/{name}")
        self.assertEqual([spans for _, spans in self.runs()], [20, 2])

    def test_a_ruined_file_is_not_passed_over(self):
        self.recording("whole.flowprof", 1), self.put("ruined.flowprof", b"\0" * 99)
        self.assertIn("ruined.flowprof", self.refused("merge", "in", "-o", "out"))


if __name__ == "__main__":
    unittest.main()
