"""Sum up a fleet's traces with Spark, and write their SQL tables as Parquet.

    spark-submit flowprof_fleet.py /data/recordings -o /data/fleet --group-by firmware

Every figure comes from the flowprof command; this job only shares out the runs and gathers what
comes back. docs/fleet.md is the manual.
"""

# mypy: disable-error-code="import"

from __future__ import annotations

import argparse
import collections
import dataclasses
import functools
import glob
import itertools
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow
import pyarrow.compute
import pyarrow.csv
import pyarrow.parquet
from pyspark import RDD, SparkConf, SparkContext, SparkFiles, StorageLevel

DONE, FAILED, DAMAGED = 0, 2, 3  # flowprof's exit codes
FAN_IN = 16  # summaries that one task joins
TASKS_PER_CORE = 4
MOST_RUNS_PER_TASK = 500  # which bounds a command line, and what a retry repeats
PORTION_BYTES = 4 << 20
ROW_GROUP_BYTES = 32 << 20
DRAFT_PREFIX = ".draft-"  # Spark passes over hidden files
PROBLEMS_SHOWN = 10

Columns = list[tuple[str, str]]  # names and types
Piece = tuple[int, bytes]  # a merged file of summaries, after its place among the pieces


class FleetError(Exception):
    """What keeps the job from its result, as one bad file does not."""


class Run(NamedTuple):
    """The files of one run, or a merged file."""

    name: str
    files: list[str]
    root: str  # a folder above them, which every executor must see


class Outcome(NamedTuple):
    run: Run
    runs: int  # how many it added to the summary
    problem: str | None
    message: str


def scratch_folder() -> tempfile.TemporaryDirectory[str]:
    """It lies in a folder that Spark removes, so even a killed task leaves nothing."""
    return tempfile.TemporaryDirectory(prefix="flowprof-", dir=SparkFiles.getRootDirectory())


def require_folders(folders: Iterable[str]) -> None:
    """A machine that lacks a mount must not pass its share off as bad files."""
    for folder in set(folders):
        if not os.path.isdir(folder):
            raise FleetError(f"{os.uname().nodename} has no folder {folder}; every executor needs "
                             "the input and the output at the driver's paths")


def share_out(context: SparkContext, items: Sequence[Any], tasks: int) -> RDD[Any]:
    """A partition for each task, with one record: its number and a stretch of the items."""
    tasks = min(tasks, len(items))
    bounds = [len(items) * number // tasks for number in range(tasks + 1)]
    return context.parallelize(
        [(number, items[bounds[number]:bounds[number + 1]]) for number in range(tasks)], tasks)


@dataclasses.dataclass(frozen=True)
class Flowprof:
    """The command, as found on whichever machine this runs on."""

    path: str | None

    def locate(self) -> str:
        found = (shutil.which(self.path) if self.path
                 else shutil.which(SparkFiles.get("flowprof")) or shutil.which("flowprof"))
        if not found:
            raise FleetError(f"{self.path or 'flowprof'} is no program on {os.uname().nodename}; "
                             "give --flowprof PATH, or ship it with spark-submit's --files")
        return found

    def attempt(self, *words: str) -> subprocess.CompletedProcess[str]:
        """A signal may be the machine's doing and not the file's, so it earns a second try."""
        for _ in range(2):
            done = subprocess.run([self.locate(), *words], stdin=subprocess.DEVNULL, check=False,
                                  capture_output=True, encoding="utf-8", errors="replace")
            if done.returncode >= 0:
                break
        if done.returncode > 0 and done.returncode not in (FAILED, DAMAGED):
            raise FleetError(f"flowprof does not run on {os.uname().nodename}: {complaint(done)}")
        return done

    def demand(self, *words: str) -> str:
        done = self.attempt(*words)
        if done.returncode != DONE:
            raise FleetError(complaint(done))
        return done.stdout

    def join(self, parts: Sequence[str], output: str, *flags: str) -> None:
        self.demand("merge", "-j1", "--summary-only", *flags, "-o", output, *parts)


def complaint(done: subprocess.CompletedProcess[str]) -> str:
    if done.returncode < 0:
        return f"flowprof was ended by signal {-done.returncode}, twice"
    said = re.sub(r"(?m)^flowprof: ", "", done.stderr).strip()
    return said or f"flowprof exited with {done.returncode}"


# Finding the runs, on the driver.

def list_folder(flowprof: Flowprof, folder: str) -> list[Run]:
    listing = json.loads(flowprof.demand("merge", "--list", folder))
    return [Run(run["name"], run["files"], folder) for run in listing["runs"]]


def list_files(flowprof: Flowprof, folder: str, names: Sequence[str]) -> list[Run]:
    """Some of a folder's files, grouped as if it held no others. One that is no trace stays a run,
    so that the reading says what is wrong with it."""
    with scratch_folder() as stand_in:
        for name in names:
            Path(stand_in, name).symlink_to(Path(folder, name))
        found = list_folder(flowprof, stand_in)

    def real(path: str) -> str:
        return os.path.join(folder, os.path.basename(path))

    runs = [Run(real(run.name), [real(file) for file in run.files], folder) for run in found]
    others = set(map(real, names)).difference(*(run.files for run in runs))
    return runs + [Run(path, [path], folder) for path in sorted(others)]


def expand(pattern: str) -> list[str]:
    paths = [pattern] if os.path.lexists(pattern) else sorted(glob.glob(pattern, recursive=True))
    if not paths:
        raise FleetError(f"{pattern}: no such file or folder")
    return [os.path.abspath(path) for path in paths]


def find_runs(flowprof: Flowprof, paths: Iterable[str]) -> list[Run]:
    """Inputs may overlap, so a run whose files were all seen before is left out."""
    found: list[Run] = []
    loose = collections.defaultdict(list)
    for path in dict.fromkeys(paths):
        if os.path.isdir(path):
            found += list_folder(flowprof, path)
        else:
            loose[os.path.dirname(path)].append(os.path.basename(path))
    for folder, names in loose.items():
        found += list_files(flowprof, folder, names)
    runs = []
    seen: set[Path] = set()
    for run in found:
        files = {file.parent.resolve() / file.name for file in map(Path, run.files)}
        if not files <= seen:
            runs.append(run)
        seen |= files
    return runs


# Summaries. A task returns all that it found and changes nothing else, so that Spark, which keeps
# the result of one attempt, counts each run once.

def summarize_run(flowprof: Flowprof, run: Run, output: str) -> Outcome:
    naming = ["--run-name", run.name] if len(run.files) > 1 else []
    done = flowprof.attempt("merge", "-j1", "--summary-only", "-o", output, *naming, *run.files)
    if done.returncode not in (DONE, DAMAGED):
        return Outcome(run, 0, "unreadable", complaint(done))
    count = len(json.loads(flowprof.demand("info", "--json", output))["runs"])
    return Outcome(run, count, *(("damaged", complaint(done)) if done.returncode else (None, "")))


def joined(flowprof: Flowprof, parts: Sequence[str], scratch: str) -> bytes:
    output = Path(scratch, "joined.flowprof")
    flowprof.join(parts, str(output))
    return output.read_bytes()


def summarize(flowprof: Flowprof, runs: Sequence[Run]) -> tuple[list[Outcome], bytes]:
    """The bytes are empty if no run could be read."""
    require_folders(run.root for run in runs)
    with scratch_folder() as scratch:
        paths = [os.path.join(scratch, f"{place}.flowprof") for place in range(len(runs))]
        outcomes = [summarize_run(flowprof, run, path) for run, path in zip(runs, paths)]
        parts = [path for path, outcome in zip(paths, outcomes) if outcome.runs]
        return outcomes, joined(flowprof, parts, scratch) if parts else b""


def unpack(pieces: Iterable[Piece], scratch: str) -> list[str]:
    """Writes each to a file, and gives those in the order of the runs."""
    paths = {}
    for place, data in pieces:
        paths[place] = os.path.join(scratch, f"{place}.flowprof")
        Path(paths[place]).write_bytes(data)
    return [paths[place] for place in sorted(paths)]


def join_pieces(flowprof: Flowprof, pieces: Iterable[Piece]) -> bytes:
    with scratch_folder() as scratch:
        return joined(flowprof, unpack(pieces, scratch), scratch)


def reduce_level(flowprof: Flowprof, pieces: RDD[Piece], width: int, narrower: int) -> RDD[Piece]:
    return (pieces.groupBy(lambda piece: piece[0] * narrower // width, narrower, lambda key: key)
            .mapValues(functools.partial(join_pieces, flowprof)))


def reduce_tree(flowprof: Flowprof, pieces: RDD[Piece]) -> Iterator[Piece]:
    """Spark's own treeReduce joins in any order, and ends with the whole result in one record.
    Here only neighbours join, and the last few pieces reach the driver one at a time."""
    width = pieces.getNumPartitions()
    while width > FAN_IN:
        narrower = max(FAN_IN, -(-width // FAN_IN))
        pieces, width = reduce_level(flowprof, pieces, width, narrower), narrower
    yield from pieces.toLocalIterator(prefetchPartitions=True)


def write_summary(context: SparkContext, flowprof: Flowprof, runs: Sequence[Run], tasks: int,
                  output: Path) -> list[Outcome]:
    results = share_out(context, runs, tasks).mapValues(
        functools.partial(summarize, flowprof)).persist(StorageLevel.DISK_ONLY)
    outcomes = [each for share in results.map(lambda at: at[1][0]).collect() for each in share]
    if any(outcome.runs for outcome in outcomes):
        pieces = results.mapValues(lambda result: result[1]).filter(lambda piece: piece[1])
        with scratch_folder() as scratch:
            flowprof.join(unpack(reduce_tree(flowprof, pieces), scratch), str(output))
    results.unpersist()
    return outcomes


# Tables. A task's files have the same names in every attempt, and get them only once they are
# whole, so an attempt that dies adds no row, and one that is repeated replaces its own.

def choose_tables(flowprof: Flowprof, names: str) -> dict[str, Columns]:
    if names == "none":
        return {}
    known = {table["name"]: [(column["name"], column["type"]) for column in table["columns"]]
             for table in json.loads(flowprof.demand("sql", "--schema", "--json"))["tables"]}
    wanted = list(known) if names == "all" else ["runs", *names.split(",")]
    for name in wanted:
        if name not in known:
            raise FleetError(f"no table is called `{name}`; the tables are {', '.join(known)}")
    return {name: known[name] for name in wanted}


def arrow_schema(columns: Columns) -> pyarrow.Schema:
    types = {"integer": pyarrow.int64(), "real": pyarrow.float64(), "text": pyarrow.string()}
    return pyarrow.schema([(name, types[kind]) for name, kind in columns])


def whole_rows(path: Path) -> Iterator[bytes]:
    """The CSV after its header, in portions. A line ends a row unless a quote is open."""
    with path.open("rb") as file:
        file.readline()
        while portion := file.read(PORTION_BYTES) + file.readline():
            parts, quotes = [portion], portion.count(b'"')
            while quotes % 2 and (line := file.readline()):
                parts.append(line)
                quotes += line.count(b'"')
            yield b"".join(parts)


def read_csv(path: Path, schema: pyarrow.Schema) -> Iterator[pyarrow.Table]:
    """It takes off the apostrophe that guards a text from spreadsheets."""
    for portion in whole_rows(path):
        rows = pyarrow.csv.read_csv(
            pyarrow.BufferReader(portion),
            pyarrow.csv.ReadOptions(column_names=schema.names, block_size=len(portion) + 1,
                                    use_threads=False),
            pyarrow.csv.ParseOptions(newlines_in_values=True),
            pyarrow.csv.ConvertOptions(column_types=schema, null_values=[""],
                                       strings_can_be_null=True))
        yield pyarrow.table([
            pyarrow.compute.replace_substring_regex(column, "^'", "", max_replacements=1)
            if column.type == pyarrow.string() else column for column in rows.columns],
            schema=schema)


def replaced(rows: pyarrow.Table, column: str, values: pyarrow.Array) -> pyarrow.Table:
    return rows.set_column(rows.schema.get_field_index(column), column, values)


class Part:
    """A task's file of one table. Spark does not see it until it is published."""

    def __init__(self, path: Path, columns: Columns) -> None:
        self.path = path
        self.draft = path.with_name(f"{DRAFT_PREFIX}{uuid.uuid4().hex}")
        self.schema = arrow_schema(columns)
        self.writer = pyarrow.parquet.ParquetWriter(self.draft, self.schema, compression="zstd")
        self.held: list[pyarrow.Table] = []
        self.held_bytes = 0

    def add(self, rows: pyarrow.Table) -> None:
        self.held.append(rows)
        self.held_bytes += rows.nbytes
        if self.held_bytes >= ROW_GROUP_BYTES:
            self.flush()

    def flush(self) -> None:
        if self.held:
            self.writer.write_table(pyarrow.concat_tables(self.held))
        self.held, self.held_bytes = [], 0

    def publish(self) -> None:
        self.flush()
        self.writer.close()
        self.draft.replace(self.path)


def tabulate_run(flowprof: Flowprof, outcome: Outcome, first: int,
                 parts: dict[str, Part]) -> str | None:
    """Adds the rows of runs that are numbered from `first`; or adds none, and says why."""
    run = outcome.run
    with scratch_folder() as scratch:
        done = flowprof.attempt("convert", "-j1", "--to", "csv", "--tables", ",".join(parts),
                                "-o", scratch, *run.files)
        if done.returncode not in (DONE, DAMAGED):
            return complaint(done)
        own_numbers = pyarrow.concat_tables(
            read_csv(Path(scratch, "runs.csv"), parts["runs"].schema))["run"].combine_chunks()
        if len(own_numbers) != outcome.runs:
            return "it changed while the job ran"
        for table, part in parts.items():
            for rows in read_csv(Path(scratch, f"{table}.csv"), part.schema):
                places = pyarrow.compute.index_in(rows["run"], own_numbers).cast(pyarrow.int64())
                rows = replaced(rows, "run", pyarrow.compute.add(places, first))
                if table == "runs" and len(run.files) > 1:
                    rows = replaced(rows, "name", pyarrow.array([run.name]))
                part.add(rows)
    return None


def tabulate(flowprof: Flowprof, tables: dict[str, Columns], folder: Path,
             task: tuple[int, Sequence[tuple[Outcome, int]]]) -> list[Outcome]:
    """Returns the runs that gave no rows."""
    number, share = task
    require_folders([str(folder), *(outcome.run.root for outcome, _ in share)])
    parts = {name: Part(folder / name / f"part-{number:05}.parquet", columns)
             for name, columns in tables.items()}
    left_out = [Outcome(outcome.run, 0, "no rows", reason) for outcome, first in share
                if (reason := tabulate_run(flowprof, outcome, first, parts))]
    for part in parts.values():
        part.publish()
    return left_out


def write_tables(context: SparkContext, flowprof: Flowprof, outcomes: Sequence[Outcome],
                 tasks: int, tables: dict[str, Columns], folder: Path) -> list[Outcome]:
    """A run's number is its place in the summary."""
    for name in tables:
        (folder / name).mkdir(parents=True)
    read = [outcome for outcome in outcomes if outcome.runs]
    firsts = itertools.accumulate((outcome.runs for outcome in read), initial=1)
    left_out = share_out(context, list(zip(read, firsts)), tasks).flatMap(
        functools.partial(tabulate, flowprof, tables, folder)).collect()
    for draft in folder.glob(f"*/{DRAFT_PREFIX}*"):
        draft.unlink(missing_ok=True)
    return list(left_out)


# The driver.

def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="spark-submit flowprof_fleet.py",
        description="Sum up a fleet's traces, and write their SQL tables as Parquet.")
    parser.add_argument("inputs", nargs="+", metavar="INPUT",
                        help="a folder, a file or a quoted glob, which every executor can read")
    parser.add_argument("-o", "--output", required=True, metavar="FOLDER",
                        help="a new or empty folder, which every executor can write")
    parser.add_argument("--group-by", metavar="KEY",
                        help="also write a summary for each value of this metadata key")
    parser.add_argument("--tables", default="all", metavar="A,B",
                        help="write only these, beside `runs`; or `none`")
    parser.add_argument("--flowprof", metavar="PATH",
                        help="the command; by default the one in --files, or else that on PATH")
    parser.add_argument("--tasks", type=int, metavar="N",
                        help=f"share the runs among this many; by default {TASKS_PER_CORE} a core")
    arguments = parser.parse_intermixed_args()
    if arguments.tasks is not None and arguments.tasks < 1:
        parser.error("--tasks needs a number above zero")
    for path in *arguments.inputs, arguments.output:
        if re.match(r"\w+://", path):
            parser.error(f"{path}: flowprof reads and writes files, not URLs; mount the store at "
                         "one path on every machine, and give that path")
    return arguments


def check_output(output: Path, inputs: Iterable[str]) -> None:
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise FleetError(f"{output} exists already; give -o a new or empty folder")
    for path in inputs:
        if output.resolve().is_relative_to(Path(path).resolve()):
            raise FleetError(f"{output} lies in the input {path}, where the next job would count "
                             "its runs again; write elsewhere")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def report(outcomes: Sequence[Outcome], path: Path) -> None:
    bad = [outcome for outcome in outcomes if outcome.problem]
    path.write_text("".join(
        json.dumps({"name": each.run.name, "files": each.run.files, "problem": each.problem,
                    "message": each.message}) + "\n" for each in bad))
    for each in bad[:PROBLEMS_SHOWN]:
        print(printable(f"{each.problem}: {each.run.name}: "
                        + each.message.removeprefix(f"{each.run.name}: ")))
    if bad:
        print(f"{path} lists {counted(len(bad), 'bad input')}.")


def work(context: SparkContext, arguments: argparse.Namespace, paths: Sequence[str],
         output: Path) -> None:
    flowprof = Flowprof(arguments.flowprof and os.path.abspath(arguments.flowprof))
    tables = choose_tables(flowprof, arguments.tables)
    runs = find_runs(flowprof, paths)
    if not runs:
        raise FleetError("the input holds no trace")
    tasks = max(arguments.tasks or TASKS_PER_CORE * context.defaultParallelism,
                -(-len(runs) // MOST_RUNS_PER_TASK))
    output.mkdir(parents=True, exist_ok=True)
    summary = output / "fleet.flowprof"
    outcomes = write_summary(context, flowprof, runs, tasks, summary)
    count = sum(outcome.runs for outcome in outcomes)
    if count and tables:
        outcomes += write_tables(context, flowprof, outcomes, tasks, tables, output / "tables")
    report(outcomes, output / "problems.jsonl")
    if not count:
        raise FleetError("no run could be read")
    if arguments.group_by:
        (output / "groups").mkdir()
        flowprof.join([str(summary)], str(output / "groups" / summary.name),
                      f"--group-by={arguments.group_by}")
    (output / "_SUCCESS").touch()
    print(f"Wrote {counted(count, 'run')} to {output}.")


def main() -> int:
    arguments = parse_arguments()
    output = Path(os.path.abspath(arguments.output))
    try:
        paths = [path for pattern in arguments.inputs for path in expand(pattern)]
        check_output(output, paths)
        with SparkContext(conf=SparkConf().setIfMissing("spark.app.name", "flowprof")) as context:
            work(context, arguments, paths, output)
    except (FleetError, OSError) as error:
        print(f"flowprof_fleet: {printable(str(error))}", file=sys.stderr)
        return FAILED
    return DONE


if __name__ == "__main__":
    sys.exit(main())
