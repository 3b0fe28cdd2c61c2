"""What a query may do, and how its result is printed."""

import json
import os
import random
import resource
import unittest

from harness import MS
from samples import TableCase, camera


def counting(limit):
    return f"with recursive n(x) as (select 1 union all select x + 1 from n where x < {limit}) "


class Queries(TableCase):
    def setUp(self):
        super().setUp()
        camera().save(self.trace)

    def sql(self, *words, **settings):
        return self.flowprof("sql", self.trace, *words, **settings)

    def test_a_mistake_is_told_before_the_trace_is_opened(self):
        for query, complaint in (
                ("select stag from spans", "no such column: stag; did you mean `stage`?"),
                ("select s.latency_ns from spans s", "s.latency_ns; it is in `items`"),
                ("select colour from spans", "colour; `flowprof sql --schema`"),
                ('select "stag" from spans', "no such column"), ("selec 1", "syntax error"),
                ("select * from span", "did you mean `spans`?"), ("", "one statement"),
                ("select 1; select 2", "one statement"), ("select :name", "parameter")):
            with self.subTest(query):
                self.assertIn(complaint, self.flowprof("sql", "absent", query, status=2).stderr)
        self.assertEqual(self.rows("select 1;; -- and a comment"), [(1,)])
        self.assertEqual(self.rows("-- a comment first\nselect 1"), [(1,)])

    def test_a_forgotten_query(self):
        for words in ([], [self.trace], [self.trace, self.trace], ["select 1"],
                      [self.trace, "select", "1"]):
            self.assertIn("then a query", self.flowprof("sql", *words, status=2).stderr)

    def test_a_query_only_reads(self):
        for query in ("delete from spans", "delete from spans returning 1", "create table t(x)",
                      "attach 'other.db' as other", "vacuum into 'copy.db'", "commit",
                      "pragma temp_store = memory"):
            with self.subTest(query):
                self.assertIn("only select", self.sql(query, status=2).stderr)
        self.assertEqual(os.listdir(self.folder), [self.trace.name])

    def test_a_table_is_filled_however_it_is_named(self):
        for query in ("select count(*) from spans join stages using (stage)",
                      "select count(*) from (select 1 as run) natural join MAIN.Spans",
                      "select count(*) from spans where exists (select 1 from counters)"):
            self.assertEqual(self.rows(query), [(18,)], query)

    def test_an_export_is_queried_in_place(self):
        self.flowprof("convert", self.trace, "--tables", "items", "-o", "out.db")
        before = (self.folder / "out.db").read_bytes()
        self.assertEqual(self.rows("select count(*), p90(latency_ns) from items", "out.db"),
                         [(10, 350 * MS)])
        for words, complaint in ((["delete from items"], "only select"),
                                 (["select * from spans"], "left out of this database"),
                                 (['select "sinc" from items'], "did you mean `sink`?"),
                                 (["--from", "1s", "select 1"], "give it alone"),
                                 ([self.trace, "select 1"], "give it alone")):
            self.assertIn(complaint, self.flowprof("sql", "out.db", *words, status=2).stderr)
        self.assertEqual((self.folder / "out.db").read_bytes(), before)
        (self.folder / "out.db").write_bytes(before[:-100] + bytes([255]) * 100)
        self.flowprof("sql", "out.db", "select * from items", status=2)

    def test_standard_input(self):
        with open(self.trace, "rb") as trace:
            self.assertEqual(self.rows("select count(*) from items", "-", stdin=trace), [(10,)])

    def test_the_three_forms(self):
        query = ("select '=猫' || char(27) as name, -5 as n, 0.1 + 0.2 as n, x'00ff' as blob "
                 "union all select null, 1234, null, cast(x'ff' as text)")
        self.assertEqual(self.sql(query).stdout.splitlines(), [
            "name        n                    n  blob",
            "=猫\\x1b    -5  0.30000000000000004  00FF",
            "-        1234                    -  \ufffd"])
        self.assertEqual(self.sql("--csv", query).stdout,
                         "name,n,n,blob\n'=猫\x1b,-5,0.30000000000000004,00FF\n,1234,,\ufffd\n")
        self.assertEqual(json.loads(self.sql("--json", query).stdout), {
            "columns": ["name", "n", "n:2", "blob"],
            "rows": [{"name": "=猫\x1b", "n": -5, "n:2": 0.1 + 0.2, "blob": "00FF"},
                     {"name": None, "n": 1234, "n:2": None, "blob": "\ufffd"}]})
        self.assertEqual(self.sql("--csv", "select null as x").stdout, 'x\n""\n')
        self.assertEqual(self.rows("select 1e999, -9223372036854775808"), [(None, -2**63)])

    def test_tables_of_any_length(self):
        for length in 0, 999, 1000, 1001:
            lines = self.sql(counting(2000) + f"select x from n limit {length}").stdout.split()
            self.assertEqual(lines, ["x", *map(str, range(1, length + 1))])

    def test_percentiles_are_the_nearest_rank(self):
        chance = random.Random(1)
        for values in ([7], [chance.randint(-2**50, 2**50) for _ in range(101)],
                       [chance.randint(-99, 99) / 8 for _ in range(40)]):
            ordered, percents = sorted(values), [0, 1, 25, 50, 99, 100]
            query = (f"select {', '.join(f'percentile(value, {p})' for p in percents)} "
                     f"from json_each('{json.dumps([*values, None])}')")
            self.assertEqual(self.rows(query), [tuple(
                next(value for place, value in enumerate(ordered, 1)
                     if 100 * place >= p * len(values)) for p in percents)])
        self.assertEqual(
            self.rows(counting(1000) + "select median(x), p50(x), p90(x), p95(x), p99(x), "
                      "percentile(x, 99.9), median(null) from n"),
            [(500, 500, 900, 950, 990, 999, None)])

    def test_a_percentile_of_more_than_memory_holds(self):
        self.assertEqual(self.rows(counting(600_000) + "select p99(x * 7 % 600000 + 1) from n"),
                         [(594_000,)])

    def test_bad_percentiles(self):
        for call in "percentile(span, 101)", "percentile(span, span)", "median(stage)":
            done = self.sql("--json", f"select {call} from spans", status=2)
            self.assertRegex(done.stderr, "a percentile needs")
            self.assertEqual(done.stdout, "")

    def test_a_full_disk(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

        self.assertIn("cannot write",
                      self.sql("select * from spans", status=2, preexec_fn=limit).stderr)
        for form in "csv", "sqlite":
            self.flowprof("convert", self.trace, "--to", form, "--tables", "stages", "-o", "out",
                          status=2, preexec_fn=limit)
            self.assertEqual(os.listdir(self.folder), [self.trace.name])
        with open("/dev/full", "w") as full:
            self.sql("select * from spans", status=2, stdout=full)


if __name__ == "__main__":
    unittest.main()
