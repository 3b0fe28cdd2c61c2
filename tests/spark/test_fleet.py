"""The Spark job beside flowprof on one machine. Spark is slow to start, so tests share its jobs."""

import json
import os
import pathlib
import re
import shlex
import shutil
import tempfile
import unittest

import cluster
import fleet
import harness

JOB = harness.SOURCE / "spark/flowprof_fleet.py"
MANUAL = (harness.SOURCE / "docs/fleet.md").read_text()
HERE = pathlib.Path(__file__).resolve().parent
MEANS = """
    select firmware.value as firmware, stage, count(*) as calls, sum(self_ns) as self_ns
    from spans join metadata firmware on firmware.run = spans.run and firmware.key = 'firmware'
    where finished = 1 group by 1, 2 order by 1, 2"""


def block(language):
    return re.search(f"```{language}\n(.*?)```", MANUAL, re.S).group(1)


def unordered(rows):
    return sorted(json.dumps([float(cell) if isinstance(cell, int) and abs(cell) < 2**53 else cell
                              for cell in row.values()]) for row in rows)


class Case(harness.Case):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory(prefix="flowprof-test-")
        cls.addClassCleanup(scratch.cleanup)
        cls.site = pathlib.Path(scratch.name).resolve()
        cls.spark = cluster.Spark(cls.site)
        cls.recordings, cls.out = cls.site / "recordings", cls.site / "fleet"
        fleet.save_recordings(cls.recordings)
        fleet.save_imports(cls.recordings / "imports")

    @classmethod
    def submit(cls, *words, **options):
        done = cls.spark.submit(*words, **options)
        assert done.returncode == 0, done.stdout + done.stderr[-9999:]
        return done

    def ask(self, *argv, **settings):
        return json.loads(self.flowprof(*argv, "--json", **settings).stdout)

    def problems(self):
        lines = (self.out / "problems.jsonl").read_text().splitlines()
        return [(os.path.relpath(each["name"], self.recordings), each["problem"])
                for each in map(json.loads, lines)]


class Cluster(Case):
    """The manual's command on two executors, where tasks die part of the way through."""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.notes, shipped = cls.site / "notes", cls.site / "build/bin/flowprof"
        cls.notes.mkdir()
        fleet.record_example(cls.recordings / "real")
        shipped.parent.mkdir(parents=True)
        shipped.write_text(f"#!/bin/sh\nreal={shlex.quote(harness.FLOWPROF)}\n"
                           f"notes={shlex.quote(str(cls.notes))}\n"
                           + (HERE / "unreliable.sh").read_text())
        (cls.site / "spark").symlink_to(JOB.parent)
        cls.job = cls.submit(*block("sh").split()[1:], "--tasks", "18")
        (cls.site / "manual.py").write_text(block("python"))
        cls.answer = cls.submit(HERE / "queries.py", "manual.py", MEANS, master="local[2]").stdout
        (cls.recordings / fleet.RUINED).unlink()  # one machine would stop there

    def sql(self, query):
        return self.ask("sql", "--separate", self.recordings, query, status=3)["rows"]

    def parquet(self, name):
        return json.loads((self.site / f"{name}.json").read_text())

    def test_tasks_ran_on_two_executors_and_some_died(self):
        finished = re.findall(r"Finished task .* \(executor (\d+)\)", self.job.stderr)
        self.assertEqual(set(finished), {"0", "1"})
        self.assertEqual(len(re.findall(r"WARN TaskSetManager: Lost task", self.job.stderr)), 3)
        self.assertEqual(sorted(os.listdir(self.notes)), ["join", "signal", "summary", "tables"])

    def test_summaries_are_those_of_merge(self):
        merge = "merge", "--summary-only", self.recordings, "-o", "fleet.flowprof"
        self.flowprof(*merge, "--group-by", "firmware", status=3)
        self.assertEqual({path.name: path.read_bytes() for path in self.folder.iterdir()},
                         {path.name: path.read_bytes() for path in self.out.glob("groups/*")})
        self.flowprof(*merge, status=3)
        self.assertEqual((self.folder / "fleet.flowprof").read_bytes(),
                         (self.out / "fleet.flowprof").read_bytes())

    def test_each_run_counts_once_and_keeps_its_name_and_metadata(self):
        runs = self.ask("info", self.out / "fleet.flowprof")["runs"]
        self.assertEqual(len({run["name"] for run in runs}), 199 + 2 + fleet.REAL_RUNS)
        self.assertEqual(harness.named(runs, f"{self.recordings}/{fleet.ROTATED}")["metadata"],
                         {"device": "dev-09", "firmware": "1.0"})
        self.assertEqual([row["name"] for row in sorted(self.parquet("runs"),
                                                        key=lambda row: row["run"])],
                         [run["name"] for run in runs])
        newer = self.ask("summary", self.out / "groups/fleet.2.0.flowprof")
        self.assertEqual(newer["paths"][0]["items"], 99 * fleet.FRAMES)

    def test_bad_files_are_listed(self):
        self.assertEqual(self.problems(), [(fleet.CUT, "damaged"), (fleet.RUINED, "unreadable")])
        self.assertIn("lists 2 bad inputs", self.job.stdout)
        self.assertEqual([path.name for path in self.out.rglob("[._]*")], ["_SUCCESS"])

    def test_a_spark_query_agrees_with_sql(self):
        self.assertEqual(self.parquet("query"), self.sql(MEANS))
        self.assertEqual(self.parquet("query")[-1]["calls"], 99 * fleet.FRAMES)

    def test_every_row_is_that_of_sql(self):
        for table in self.ask("sql", "--schema")["tables"]:
            with self.subTest(table["name"]):
                expected = self.sql(f"select * from {table['name']}")
                self.assertEqual(list(self.parquet(table["name"])[0]), list(expected[0]))
                self.assertTrue(unordered(self.parquet(table["name"])) == unordered(expected))
        self.assertLessEqual(set(fleet.ODD_NAMES), {row["stage"] for row in self.parquet("spans")})
        self.assertLessEqual({2**63 - 1, -2**63}, {row["item"] for row in self.parquet("items")})

    def test_the_manual_finds_the_firmware_the_devices_and_the_stage(self):
        self.assertIn(block("text"), self.answer)
        self.assertEqual(re.findall(r"\|(dev-\d+)\|detect", self.answer), fleet.SLOWED)
        examples = re.findall(r"```console\n\$ flowprof (.*?)\n(.*?)\.\.\.\n```", MANUAL, re.S)
        self.assertEqual(len(examples), 2)
        for command, start in examples:
            self.assertIn(start, self.flowprof(*command.split(), cwd=self.site).stdout)

    def test_report_opens_a_summary(self):
        self.flowprof("report", self.out / "groups/fleet.2.0.flowprof", "-o", "page.html")
        self.assertIn("dev-00/2.0-0.flowprof", (self.folder / "page.html").read_text())


class Inputs(Case):
    def test_globs_overlaps_merged_files_and_a_file_that_kills_flowprof(self):
        device = self.recordings / "dev-09"
        week, killer = self.recordings / "week.flowprof", self.recordings / "killer.flowprof"
        self.flowprof("merge", "--weighted-input", f"3,{self.recordings}/dev-00", "-o", week,
                      "--metadata", "site=oslo")
        shutil.copy(device / "2.0-0.flowprof", killer)
        wrapper = self.folder / "wrapper"
        wrapper.write_text('#!/bin/sh\ncase "$*" in *killer.flowprof) kill -KILL $$;; esac\n'
                           f'exec {shlex.quote(harness.FLOWPROF)} "$@"\n')
        wrapper.chmod(0o755)
        (self.site / "again").symlink_to(device)
        self.submit(JOB, "recordings/*.flowprof", "recordings/**/imports/[nr]*", "-o", "fleet",
                    "recordings/dev-09/1.0-2*", "again/1.0-2*", "--tables", "paths",
                    "--flowprof", wrapper, master="local[1]")
        self.assertEqual(self.problems(), [("killer.flowprof", "unreadable"),
                                           ("imports/notes.txt", "unreadable")])
        runs = self.ask("info", self.out / "fleet.flowprof")["runs"]
        self.assertEqual(runs[:10], [
            {**run, "summary_only": True, "metadata": {**run["metadata"], "site": "oslo"}}
            for run in self.ask("info", week)["runs"]])
        self.assertEqual([os.path.relpath(run["name"], self.recordings) for run in runs[10:]],
                         ["imports/rank*.json", fleet.ROTATED])
        self.assertEqual(sorted(os.listdir(self.out / "tables")), ["paths", "runs"])
        rows = self.python("from pyarrow.parquet import read_table\n"
                           "print(read_table('fleet/tables/paths')['run'].to_pylist())")
        self.assertEqual(json.loads(rows), [*range(1, 11), 12])

    def python(self, code):
        return self.run_program(cluster.PREFIX / "bin/python", "-B", "-c", code, cwd=self.site,
                                env={"PYTHONPATH": str(JOB.parent)}).stdout

    def test_a_portion_of_csv_never_ends_inside_a_text(self):
        rows = [b'1,"a\n""\nb"\n', b"2,c\n", b'3,"\n"\n']
        (self.site / "rows.csv").write_bytes(b"run,text\n" + b"".join(rows))
        self.assertEqual(self.python(
            "import flowprof_fleet as job\njob.PORTION_BYTES = 1\n"
            "print(list(job.whole_rows(job.Path('rows.csv'))))").strip(), str(rows))

    def test_what_cannot_work_is_refused_before_spark_starts(self):
        for words, complaint in [(["s3a://bucket/traces", "-o", "new"], "mount"),
                                 (["recordings/*.none", "-o", "new"], "no such file"),
                                 (["recordings", "-o", "recordings/new"], "count its runs again"),
                                 (["recordings/dev-00", "-o", "recordings"], "exists already")]:
            done = self.run_program(cluster.PREFIX / "bin/python", "-B", JOB, *words, status=2,
                                    cwd=self.site)
            self.assertIn(complaint, done.stderr)


if __name__ == "__main__":
    cluster.install_or_skip()
    unittest.main()
