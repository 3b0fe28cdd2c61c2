"""What the tables hold, and that it agrees with the other commands."""

import contextlib
import json
import sqlite3
import struct
import unittest

from harness import CORPUS, MS, named, needs_corpus
from jobfile import Job
from samples import TableCase, camera
from tracefile import KEY, Trace


class Rows(TableCase):
    def test_spans_of_every_sort(self):
        trace = Trace()
        main = trace.thread("main")
        main.begin(5, "setup", kind=1).end(6)
        main.begin(10, "outer", 2**64 - 1).begin(11, "inner").wait(12, 15, "clock").end(16)
        main.worked(19, "told", 2).end(20)
        main.emit(21, "async_begin", "request", value=7).emit(22, "untimed", "sink", value=1)
        main.emit(25, "async_end", value=7).begin(30, "cut")
        trace.save(self.trace)
        times = ", ".join(f"{name}_ns / {MS}" for name in ("start", "end", "total", "self"))
        self.assertEqual(
            self.rows(f"select span, parent, stage, kind, asynchronous, finished, {times} "
                      "from spans "
                      "order by span"),
            [(1, None, "setup", "open", 0, 1, 5, 6, 1, 1),
             (2, None, "outer", "process", 0, 1, 10, 20, 7, 3),
             (3, 2, "inner", "process", 0, 1, 11, 16, 2, 2),
             (4, 2, "told", "process", 0, 1, 17, 19, 2, 2),
             (5, None, "request", "process", 1, 1, 21, 25, 4, 4),
             (6, None, "sink", "process", 0, 1, None, 22, None, None),
             (7, None, "cut", "process", 0, 0, 30, None, None, None)])
        self.assertEqual(
            self.rows("select item, printf('%u', item), thread, process, rank from spans "
                      "where item"), [(-1, str(2**64 - 1), "main", "test", None)])

    def test_attributes_go_to_their_owner(self):
        trace = Trace()
        main, half = trace.thread("main"), struct.unpack("Q", struct.pack("d", 0.5))[0]
        main.begin(0, "work").emit(1, "instant", "mark", subject_kind=KEY)
        main.emit(1, "attribute", "a", value=-3, subject_kind=KEY)
        main.emit(2, "attribute", "b", value=half, detail=1, subject_kind=KEY).end(3)
        trace.save(self.trace)
        self.assertEqual(self.rows("select span, instant, key, int_value, real_value "
                                   "from attributes"),
                         [(None, "mark", "a", -3, None), (1, None, "b", None, 0.5)])

    def test_text_attributes(self):
        self.trace.write_text(json.dumps([{"ph": "X", "name": "load", "ts": 0, "dur": 1, "pid": 1,
                                           "tid": 1, "args": {"file": "a'b", "note": ""}}]))
        self.assertEqual(self.rows("select key, text_value from attributes order by 1"),
                         [("file", "a'b"), ("note", "")])

    def test_drops_of_a_batch_and_of_no_item(self):
        trace = Trace()
        main = trace.thread("main").drop(0, "gate", 0, "rate")
        main.born(1, "left", 1, due=0).born(2, "right", 2).derive(3, 3, 1, 2).release(3, 1, 2)
        main.drop(5, "mux", 3, "late")
        trace.save(self.trace)
        self.assertEqual(self.rows("select source, dropped_in, drop_reason, lag_ns from items"),
                         [(None, "gate", "rate", None), ("left", "mux", "late", MS),
                          ("right", "mux", "late", None)])

    def test_an_item_that_touched_a_gap_has_no_causes(self):
        trace = Trace()
        trace.thread("main").born(0, "cam", 1).gap(1, 2, 5).done(3, "out", 1)
        trace.save(self.trace)
        query = "select latency_ns, part from items left join causes using (run, journey)"
        self.assertEqual(self.rows(query), [(3 * MS, None)])
        self.assertIn("lost 5 events", self.flowprof("sql", self.trace, query).stderr)

    def test_links_of_items(self):
        trace = Trace()
        trace.thread("a").born(0, "cam", 1).span(0, 1, "decode", 1).send(1, "queue", 1)
        trace.thread("b").receive(2, "queue", 1).span(2, 3, "show", 1).done(3, "show", 1)
        trace.save(self.trace)
        self.assertEqual(self.rows("select * from links"), [(1, 1, 2, "decode", "show", "item", 0)])

    def test_links_and_facts_of_nodes(self):
        job = Job()
        lane = job.lane(3, "main")
        lane.node(0, 1, "first", node_id=0, awaits=8)
        lane.node(1, 2, "sum", node_id=8, data=[0, 99], operation="all_reduce", size=64, group="tp")
        job.save(self.trace)
        self.assertEqual(self.rows("select rank, node, role from spans"),
                         [(3, 0, "compute"), (3, 8, "exchange")])
        self.assertCountEqual(self.rows("select from_span, to_span, kind from links"),
                              [(2, 1, "await"), (1, 2, "data"), (None, 2, "data")])
        self.assertEqual(
            self.rows("select span, key, coalesce(int_value, text_value) from attributes"),
            [(2, "exchange.operation", "all_reduce"), (2, "exchange.bytes", 64),
             (2, "exchange.group", "tp")])

    def test_a_job_without_times_has_none(self):
        trace = Trace()
        trace.metadata = {"flowprof.execution": "none"}
        main = trace.thread("main")
        for node in 4, 5:
            main.emit(0, "untimed", "op").emit(0, "node", value=node, detail=1)
        main.emit(0, "link", value=4)
        trace.save(self.trace)
        self.assertEqual(self.rows("select node, role, start_ns, end_ns from spans"),
                         [(4, "memory", None, None), (5, "memory", None, None)])
        self.assertEqual(self.rows("select from_span, to_span from links"), [(1, 2)])

    def test_a_window_keeps_the_times_of_the_run(self):
        camera().save(self.trace)
        window = self.trace, "--from", "350ms", "--to-time", "750ms"
        for query in ("select start_ns from spans where stage = 'detect'",
                      "select born_ns from items"):
            self.assertEqual(self.rows(query, *window), [(400 * MS,), (600 * MS,)])
        self.assertIn("no events in that stretch",
                      self.flowprof("sql", self.trace, "--from", "9s", "select 1").stderr)


class Runs(TableCase):
    COUNTS = "select run, count(*) from spans group by 1"

    def test_files_are_parts_of_one_run_unless_they_are_separate(self):
        fleet = self.fleet()
        self.assertEqual(self.rows(self.COUNTS, fleet), [(1, 72)])
        self.assertIn("fleet holds 4 runs, and was read as one; --separate",
                      self.flowprof("sql", fleet, self.COUNTS).stderr)
        self.assertEqual(self.flowprof("sql", fleet, "--separate", self.COUNTS).stderr, "")
        for jobs in "-j1", "-j3":
            self.assertEqual(self.rows(self.COUNTS, fleet, "--separate", jobs),
                             [(run, 18) for run in (1, 2, 3, 4)])

    def test_a_stage_is_one_in_all_parts_though_a_stream_names_it_first(self):
        for part in 0, 1:
            trace = Trace()
            trace.leads_to["pad"] = "mix"
            trace.thread("main").send(10 * part, "pad", 1).span(10 * part, 10 * part + 2, "mix")
            trace.save(self.folder / f"{part}.flowprof")
        self.assertEqual(self.rows("select stage, calls from stages", "0.flowprof", "1.flowprof"),
                         [("mix", 2)])

    def test_picked_runs_keep_their_numbers(self):
        self.flowprof("merge", self.fleet(), "-o", self.trace)
        for source in self.trace, "fleet":
            self.assertEqual(self.rows(self.COUNTS, source, "--where", "firmware=2"),
                             [(2, 18), (4, 18)])
        (self.folder / "again").symlink_to(self.trace)
        self.assertEqual(self.rows(self.COUNTS, self.trace, "again", "--run", "7"), [(7, 18)])
        self.assertEqual(len(self.rows(self.COUNTS, self.trace, "again")), 8)
        self.flowprof("sql", self.trace, "--where", "firmware=3", self.COUNTS, status=2)
        for mixed in (self.trace, "fleet"), ("fleet", self.trace):
            self.assertIn("merged file", self.flowprof("sql", *mixed, self.COUNTS, status=2).stderr)

    def test_weights_are_left_to_the_query(self):
        fleet = self.fleet()
        self.flowprof("merge", "--weighted-input", f"3,{fleet}/north2.flowprof",
                      f"{fleet}/south1.flowprof", "-o", self.trace)
        detect = named(self.summary()["stages"], "detect")
        expected = 36, (3 * (9 * 134 + 250) + 9 * 80 + 250) * MS
        self.assertEqual((detect["calls"], detect["self_ns"]), expected)
        self.assertEqual(self.rows("select sum(calls), sum(calls * weight), sum(self_ns * weight) "
                                   "from stages join runs using (run) where stage = 'detect'"),
                         [(18, *expected)])

    def test_a_summary_fills_what_it_can(self):
        self.flowprof("merge", "--summary-only", self.fleet(), "-o", self.trace)
        for table in "stages", "paths":
            query = f"select * from {table}"
            self.assertEqual(self.rows(query), self.rows(query, "fleet", "--separate"))
        self.assertEqual(self.rows("select sum(summary_only) from runs"), [(4,)])
        self.assertIn("only summaries (4 of 4)",
                      self.flowprof("sql", self.trace, self.COUNTS).stderr)

    def test_names_are_unique_in_a_run_and_match_across_runs(self):
        for name, pid in ("a", 11), ("b", 25):
            trace = Trace()
            main = trace.thread("main")
            main.span(0, 1, f"app[{pid}]/bin:work").span(1, 2, f"app[{pid + 1}]/bin:work")
            trace.save(self.folder / name)
        self.assertEqual(self.rows("select stage, count(*) from spans group by 1",
                                   "a", "b", "--separate"),
                         [("[#2]/bin/work", 2), ("bin/work", 2)])


class Agreement(TableCase):
    def agree(self, *inputs):
        summary = json.loads(self.flowprof("summary", "--json", *inputs).stdout)
        stages = [(row["name"], row["calls"], row["total_ns"], row["self_ns"], row["max_ns"])
                  for row in summary["stages"] if row["calls"]]
        self.assertTrue(stages)
        self.assertCountEqual(stages, self.rows(
            "select stage, count(*), sum(total_ns), sum(self_ns), max(self_ns) from spans "
            "where kind = 'process' and finished group by 1", *inputs))
        self.assertCountEqual(stages, self.rows(
            "select stage, calls, total_ns, self_ns, max_ns from stages where calls", *inputs))
        return summary

    def test_with_summary_and_why(self):
        camera().save(self.trace)
        path, = self.agree(self.trace)["paths"]
        latency = [(path["items"], path["latency_mean_ns"], path["latency_max_ns"])]
        self.assertEqual(latency, self.rows(
            "select count(sink), sum(latency_ns) / count(sink), max(latency_ns) from items"))
        self.assertEqual(latency,
                         self.rows("select items, latency_mean_ns, latency_max_ns from paths"))
        causes = self.json_of("why")["paths"][0]["causes"]
        means = self.rows("select stage, kind, sum(duration_ns) / 9.0 from causes group by 1, 2 "
                          "order by 3 desc")
        for cause, (stage, kind, mean) in zip(causes, means, strict=True):
            self.assertEqual((stage, kind), (cause["stage"], cause["kind"]))
            self.assertAlmostEqual(mean, cause["mean_ns"], delta=1)

    @needs_corpus
    def test_with_summary_on_other_formats(self):
        for name in ("trace-event/pytorch-alexnet.json.gz", "chakra/et/astra_ring_allreduce_8",
                     "chakra/pairs/megatron_tp8/kineto.0.json.gz"):
            with self.subTest(name):
                self.agree(CORPUS / name)

    def test_both_exports_hold_what_a_query_sees(self):
        self.flowprof("merge", self.fleet(), "-o", self.trace)
        self.flowprof("convert", self.trace, "-o", "file:out.db")
        self.flowprof("convert", self.trace, "--to", "csv", "-o", "out")
        with contextlib.closing(sqlite3.connect(self.folder / "file:out.db")) as database:
            self.assertEqual(database.execute("pragma integrity_check").fetchall(), [("ok",)])
            for table, columns in self.schema().items():
                rows = self.rows(f"select * from {table}")
                self.assertTrue(rows or table == "links", table)
                self.assertEqual(database.execute(f"select * from {table}").fetchall(), rows)
                self.assertEqual(self.csv_rows("out", table), rows)
                self.assertEqual(
                    [(row[1], row[2].lower())
                     for row in database.execute(f"pragma table_info({table})")],
                    [(column["name"], column["type"]) for column in columns])


if __name__ == "__main__":
    unittest.main()
