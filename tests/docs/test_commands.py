"""Runs the commands in the manual, page by page, in a folder with the files that they name."""

import os
import re
import shutil
import subprocess
import unittest

from harness import BUILD, SOURCE, Case, program
from jobfile import Job
from manual import PAGES, blocks
from tracefile import Trace

SEEDS = SOURCE / "tests/fuzz/seeds"
# These build, install, or need a cluster, a server or a terminal. Their own tests run them.
ELSEWHERE = (r"(\w+=1 )?(\./run|cmake|ctest|pip|cc .*pkg-config|spark-submit|curl|flowprof top"
             r"|flowprof diff fleet/)")
STAND_INS = {
    r"(--listen) \S+": r"\1 127.0.0.1:0",
    r"(flowprof serve)(?!.*--listen)": r"\1 --listen 127.0.0.1:0",
    r"--duration \S+": "",
    r"(flowprof serve|flowprof record(?=.*( -p |is-live)))": r"\1 --duration 1s",
    r"-p 4242": "-p $RUNNING",
    r"/tmp/": "",
}
# A rule may trip, as the runs are real, and a command that is stopped ends by its signal.
PRELUDE = """set -e
flowprof() {
    command flowprof "$@" && return
    case "$? $*" in 1*--fail-if* | 130*--duration*) ;; *) echo "failed: $*" >&2; exit 1 ;; esac
}
"""


def is_shortened(line):
    return "..." in line.partition(" #")[0]


def script_of(page):
    lines = []
    for language, code in blocks(page, "sh", "console"):
        for line in code.replace("\\\n", "").splitlines():
            if language == "sh" or line.startswith("$ "):
                lines.append(line.removeprefix("$ "))
    lines = [line for line in lines if not re.match(ELSEWHERE, line) and not is_shortened(line)]
    for pattern, stand_in in STAND_INS.items():
        lines = [re.sub(pattern, stand_in, line) for line in lines]
    return "\n".join(lines)


def cameras(start=0, **metadata):
    trace = Trace()
    trace.metadata = metadata
    for lane, camera in enumerate(("cam", "cam2")):
        source, worker = trace.thread(camera), trace.thread(f"worker {lane}")
        for frame in range(100):
            time, item = start + 33 * frame, 1000 * lane + frame + 1
            source.born(time, camera, item).send(time, "backlog" + "2" * lane, item)
            worker.span(time + 1, time + 21, "detect", item)
            worker.span(time + 21, time + 25, "decode3", item).done(time + 25, "out", item)
    return trace


def job():
    made = Job()
    for rank in range(2):
        host = made.lane(rank, "host")
        for step in range(5):
            at = 10 * step
            host.node(at, at + 10, f"ProfilerStep#{step}", "step")
            work = host.node(at, at + 4 + rank, "matmul")
            host.node(at + 4 + rank, at + 9, "all_reduce", operation="all_reduce", size=1024,
                      data=work)
    return made


class Commands(Case):
    def lay_out(self, folder):
        for name in "traces", "recordings", "before", "after", "out", "logs":
            (folder / name).mkdir(parents=True)
        for name in "run", "monday", "friday", "before/1", "before/2", "after/1", "after/2":
            cameras(day=name).save(folder / f"{name}.flowprof")
        for firmware in "12":
            cameras(firmware=firmware).save(folder / f"recordings/{firmware}.flowprof")
        cameras(start=7_210_000).save(folder / "day.flowprof")
        job().save(self.trace)
        self.flowprof("convert", self.trace, "--to", "chakra", "-o", folder / "traces/job")
        for side in ("old", "new") if folder.name == "pytorch" else ():
            (folder / side).mkdir()
            for run in "12":
                job().save(folder / f"{side}/{run}.flowprof")
        for name, target in {"include": SOURCE / "include", "examples": SOURCE / "examples",
                             "build": BUILD}.items():
            (folder / name).symlink_to(target)
        for name, source in {
                "trace.json": SEEDS / "trace_event/phases.json",
                "stdout.txt": SEEDS / "kanzi/logged.txt",
                "mediapipe_trace_0.binarypb": SEEDS / "mediapipe_binary/graph.binarypb"}.items():
            shutil.copy(source, folder / name)
        (folder / "app.c").write_text("int main(int argc, char **argv) { return !argv[argc - 1]; }")
        (folder / "engine").write_text(f"#!/bin/sh\nexec {program('example-resources')} . app.c")
        (folder / "engine").chmod(0o755)
        for name in "app", "app-old", "app-new", "my-service":
            shutil.copy(program("example-pipeline"), folder / name)

    def test_each_page(self):
        running = self.start_program(program("workload"), "prompt", stdin=subprocess.PIPE)
        running.stdout.readline()
        scripts = {page.stem: script_of(page) for page in PAGES}
        self.assertGreater(sum(script.count("flowprof ") for script in scripts.values()), 50)
        for name, script in scripts.items():
            if script:
                with self.subTest(page=name):
                    folder = self.folder / name
                    self.lay_out(folder)
                    self.run_program("bash", "-c", PRELUDE + script, cwd=folder, env={
                        "PATH": f"{BUILD}/bin:{folder}:{os.environ['PATH']}",
                        "RUNNING": str(running.pid)})


if __name__ == "__main__":
    unittest.main()
