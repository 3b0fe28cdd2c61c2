"""The Nth allocation or write fails, once or from then on. Each run must end just as it would have,
or with one clear line, status 2 and every file as it was.

Every write is failed, and the first allocation from each place, which is told by its nearest
callers. FLOWPROF_EXHAUSTIVE=1 fails every allocation, and FLOWPROF_ONLY=PATTERN picks commands."""

import collections
import itertools
import operator
import os
import pathlib
import re
import shlex
import shutil
import sys
import tempfile
import unittest

import specimens
import tracefile
from harness import Case, program
from injection import DISK, MEMORY, Fault, Injector, functions_at

EXHAUSTIVE, ONLY = os.environ.get("FLOWPROF_EXHAUSTIVE"), os.environ.get("FLOWPROF_ONLY", "")
PLACE_DEPTH = 4
# What `dot` is asked lies in a file in memory. A thread's lack of memory is told as EAGAIN.
CAUSES = {MEMORY: "[Mm]emory|HTTP server: Resource temporarily unavailable",
          DISK: "No space left on device|disk is full|out of memory"}

PIPELINE, JOB, PAIR = "pipeline.flowprof", "job.flowprof", "pair.host.json pair.kineto.json"
IMPORTS = ["graph.binarypb", "graph.pbtxt", "chakra.et", "chakra.eg", "chakra.json", "kineto.json",
           "host.json", PAIR, "kanzi.json", "kanzi.log", "events.json"]
CONTAINERS = ["merged.flowprof", "summary.flowprof", f"{PIPELINE}.gz", f"{PIPELINE}.zst"]
PROFILES = ["llvm.profraw", "llvm.profdata", "llvm.proftext"]
FORMATS = ["flowprof", "chakra-json", "trace-event", "perfetto", "pprof", "dot"]

REFUSED = "merge runs -o runs/a"

# `out` and each path that begins so exist beforehand, `new` does not, and `runs`, `mixed` and
# `ranks` are folders.
COMMANDS = [
    *(f"summary {name}" for name in [PIPELINE, JOB, "cut.flowprof", "runs", *IMPORTS, *CONTAINERS]),
    f"summary --json {PIPELINE} --stage mix --source cam --from 20ms",
    *(f"why {name}" for name in [PIPELINE, "graph.binarypb", "summary.flowprof", "kineto.json"]),
    f"why {PIPELINE} --slowest 2 --deadline 30ms",
    f"why --json {PIPELINE} --item cam:1",
    f"why {JOB} --path",
    *(f"whatif {name}" for name in [JOB, "graph.binarypb"]),
    f"whatif {PIPELINE} --speedup dé*=2 --capacity raw=3",
    f"whatif --json {PIPELINE} --copies cam=2 --workers détect=2 --cores 2",
    *(f"ranks {name}" for name in [JOB, f"--json {JOB}", "chakra.json", PAIR]),
    *(f"resources {name}" for name in ["kanzi.json", "--json kanzi.log"]),
    *(f"check {name}" for name in [PIPELINE, f"--json {JOB}", "graph.binarypb", "chakra.et",
                                   "chakra.json", "kineto.json", "kanzi.json", "events.json"]),
    *(f"report {name} -o out" for name in [PIPELINE, JOB, "kanzi.json", "graph.binarypb",
                                           "summary.flowprof"]),
    f"diff {PIPELINE} slower.flowprof --fail-if mean(dé*)>+10%",
    "diff --json runs summary.flowprof",
    f"diff --markdown {PIPELINE} slower.flowprof -o out",
    f"diff --html {PIPELINE} slower.flowprof -o out",
    f"merge {PIPELINE} merged.flowprof --weighted-input 2,events.json --metadata a=b -o out",
    "merge --summary-only runs summary.flowprof -o out",
    "merge runs --group-by site -o out",
    "merge runs --group-by site -o new",
    "merge --list runs",
    "merge --list mixed",
    REFUSED,
    *(f"merge --tool {tool} llvm.profraw --weighted-input 2,llvm.profraw -o out"
      for tool in [shutil.which("llvm-profdata-19")] if tool),
    "ranks ranks",
    *(f"tag {name} a=b" for name in [f"{PIPELINE} --remove site", *CONTAINERS, *PROFILES]),
    "tag llvm.profdata " + " ".join(f"{key}={'long' * 200}" for key in "abcdefghijkl"),
    *(f"info {name}" for name in [PIPELINE, "--json merged.flowprof", "chakra.et", *PROFILES]),
    f"sql {PIPELINE} 'select stage, p50(self_ns) from spans join items using (item) group by 1'",
    f"sql --json {JOB} 'select * from links'",
    "sql --csv --separate runs 'select * from runs'",
    *(f"convert {name} --to {to} -o out" for name in [PIPELINE, JOB] for to in FORMATS),
    *(f"convert {name} --to flowprof -o new" for name in IMPORTS),
    *(f"convert {name} --to mediapipe -o out" for name in [PIPELINE, "graph.binarypb"]),
    *(f"convert {name} --to chakra -o out" for name in [PIPELINE, JOB, "chakra.et", PAIR]),
    f"convert {JOB} --to chakra --gzip -o new",
    "convert chakra.et --repair --to chakra -o out",
    f"convert {PIPELINE} --repair --to trace-event -o -",
    "convert kanzi.json --to kanzi -o out",
    f"convert {PIPELINE} --to csv -o out.d",
    f"convert {JOB} --to csv --tables spans,links -o new",
    f"convert {PIPELINE} --to sqlite -o out",
]
RECORDED = f"-- {program('workload')} every-call spans=3 is-on"
RECORDINGS = [f"record {flags} {RECORDED}" for flags in (
    "-o out --metadata a=b", "-q -o new --rotate 1M", "-q -o new --keep 5s")]
WATCHES = [f"{command} {RECORDED}" for command in ("top", "serve --listen 0")]
EARLIER = {"out": b"old", "out.0.et": b"old 0", "out.1.et": b"old 1", "out.d": None,
           "out.d/spans.csv": b"old spans", "out.d/items.csv": b"old items",
           "out.north": b"old north", "out.south": b"old south"}


def files_for(argv):
    inputs = specimens.files()
    named = {re.sub(r"^\d+,", "", word) for word in argv}
    files = {name: data for name, data in inputs.items() if name in named}
    if "out" in named or "out.d" in named:
        files.update(EARLIER)
    if "runs" in named:
        files.update({"runs": None, "runs/a": inputs[PIPELINE],
                      "runs/b": inputs["slower.flowprof"]})
    if "mixed" in named:
        files.update({"mixed": None, "mixed/notes.py": inputs["events.json"], **{
            f"mixed/{copy}.{name}": inputs[name] for copy in ("rank0", "rank1")
            for name in ("graph.binarypb", "graph.pbtxt", "kanzi.json", "kineto.json", "host.json",
                         "events.json", "chakra.et")}})
    if argv[-1] == "ranks":
        files.update({"ranks": None, **{
            f"ranks/rank{rank}.json": inputs["kineto.json"].replace(
                b"{", b'{"distributedInfo": {"rank": %d, "world_size": 2}, ' % rank, 1)
            for rank in (0, 1)}})
    return files


def differences(found, expected):
    return sorted(name for name in found.keys() | expected.keys()
                  if found.get(name, "absent") != expected.get(name, "absent"))


Gist = collections.namedtuple("Gist", "events keys is_whole lines")


def whole_chunks(data):
    end = 16
    while end + 48 + int.from_bytes(data[end + 12:end + 16], "little") <= len(data):
        end = tracefile.chunk_at(data, end)[2]
    return data[:end]


def gist_of_recording(run, before):
    """What is the same from one run to the next."""
    data = b"".join(run.files[name] for name in differences(run.files, before))
    data = whole_chunks(data) if len(data) >= 16 else tracefile.file_header()
    (events, names), chunks = tracefile.read(data), list(tracefile.chunks(data))
    return Gist([(tracefile.KINDS[event.kind], names[event.subject]) for event in events
                 if tracefile.KINDS[event.kind] != "scheduled"],
                {key for kind, _, _, rows in chunks if kind == b"META"
                 for key in re.findall(rb"context\.[a-z_]+", rows)},
                any(kind == b"DONE" for kind, *_ in chunks),
                re.findall("^Wrote|^stage|^source", run.stderr, re.MULTILINE))


def remember_dot(folder):
    """A `dot` that asks the real one only once, and then gives the same answer."""
    folder.mkdir(exist_ok=True)
    (folder / "answer").unlink(missing_ok=True)
    if shutil.which("dot"):
        (folder / "dot").write_text(f"""#!/bin/sh
            [ -e {folder}/answer ] || {shutil.which("dot")} "$@" >{folder}/answer
            exec {shutil.which("cat")} {folder}/answer""")
        (folder / "dot").chmod(0o755)
    return folder


def flaw_in_refusal(run, good, resource):
    said = [line for line in run.stderr.splitlines() if line not in good.stderr.splitlines()]
    if run.status != 2:
        return (f"status {run.status}, {'the same' if run.stdout == good.stdout else 'other'} "
                f"output, changes to {differences(run.files, good.files)}, and says {run.stderr!r}")
    is_clear = len(said) == 1 and re.match(f"flowprof: .*({CAUSES[resource]})", said[0])
    return None if is_clear else f"says {said}"


def flaw_in_result(run, good, before, resource):
    if run._replace(calls=0) == good._replace(calls=0):
        return None
    changed = differences(run.files, before)
    if "nor put back the earlier files" in run.stderr:
        contents = (sorted(filter(None, files.values())) for files in (run.files, before))
        changed = changed if operator.ne(*contents) else []
    return flaw_in_refusal(run, good, resource) or changed and f"changes {changed}: {run.stderr}"


def flaw_in_collector_refusal(run, good, resource):
    complaints = re.findall("^flowprof: (?!serving on).*", run.stderr, re.MULTILINE)
    if len(complaints) == 2 and complaints[0].endswith("it runs unrecorded"):
        del complaints[0]  # that is said at once, and the recording may go on without the process
    return flaw_in_refusal(run._replace(stderr="\n".join(complaints)), good, resource)


def flaw_in_recording(run, good, before, resource):
    """A recording grows in place, so after a failure it may hold any whole part of the run."""
    found, expected = (gist_of_recording(one, before) for one in (run, good))
    if run.stdout not in (b"on\n", b"off\n") and (run.stdout or run.files != before):
        return f"the application said {run.stdout}, and the files are {list(run.files)}"
    if run.status == 0:
        return found != expected and f"recorded {found}"
    if found.events != expected.events[:len(found.events)]:
        return f"recorded {found.events}"
    return flaw_in_collector_refusal(run, good, resource)


def flaw_in_watching(run, good, _, resource):
    """Figures and verdicts differ from run to run, but the other rows do not."""
    found, expected = (re.findall(rb"^\S+ (?!verdict)(\w+ \w+)", one.stdout, re.MULTILINE)
                       for one in (run, good))
    if run.status == 0:
        return (found != expected or b"on\n" not in run.stdout) and f"showed {run.stdout}"
    return flaw_in_collector_refusal(run, good, resource)


class Sweep:
    resource = None

    def setUp(self):
        room = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None  # where fsync() is free
        scratch = tempfile.TemporaryDirectory(prefix="flowprof-test-", dir=room)
        self.addCleanup(scratch.cleanup)
        self.folder = pathlib.Path(scratch.name)
        self.places, self.statuses = set(), collections.Counter()

    def choose(self, injector, calls):
        chosen = []
        for nth in range(1, calls + 1):
            place = injector.callers(nth)[:PLACE_DEPTH]
            if EXHAUSTIVE or self.resource == DISK or place not in self.places:
                chosen.append(nth)
            self.places.add(place)
        return chosen

    def sweep(self, command, flaw_in):
        argv, env = shlex.split(command), {"PATH": remember_dot(self.folder / "bin")}
        before, flaws = files_for(argv), {}
        with Injector(self.folder / "work", argv, before, env) as injector:
            good = injector.run(Fault(self.resource, 0, False))
            self.assertIn(good.status, [2] if command == REFUSED else [0, 1, 3], good.stderr)
            self.assertGreater(good.calls, 0)
            for nth, persists in itertools.product(self.choose(injector, good.calls), (0, 1)):
                run = injector.run(Fault(self.resource, nth, persists))
                self.statuses[run.status] += 1
                if flaw := flaw_in(run, good, before, self.resource):
                    flaws.setdefault((flaw, injector.callers(nth)[:6]), f"{nth}{'+' * persists}")
        if flaws:
            self.fail("".join(f"\ncall {nth}: {flaw}\n    {' < '.join(functions_at(callers))}"
                              for (flaw, callers), nth in flaws.items()))

    def sweep_all(self, commands, flaw_in):
        commands = [line for line in commands if re.search(ONLY, line)]
        for command in commands:
            with self.subTest(command):
                self.sweep(command, flaw_in)
        print(f"{self.id()}: {len(commands)} commands, and runs by status: {dict(self.statuses)}",
              file=sys.stderr)
        self.assertTrue(self.statuses[2] or not commands)

    def test_commands_that_read(self):
        self.sweep_all(COMMANDS, flaw_in_result)

    def test_record(self):
        self.sweep_all(RECORDINGS, flaw_in_recording)


class Memory(Sweep, Case):
    resource = MEMORY

    def test_top_and_serve(self):
        self.sweep_all(WATCHES, flaw_in_watching)


class Disk(Sweep, Case):
    resource = DISK


if __name__ == "__main__":
    unittest.main()
