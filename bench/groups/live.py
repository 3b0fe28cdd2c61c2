"""What live figures cost the collector: in CPU, in memory over a long run, and under scraping."""

import http.client
import json
import re
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from harness.figures import Row, Sample, Unknown, interleave
from harness.flowprof import Bench, require
from harness.process import clean_environment

CAMERAS, FPS = 256, 30
SECONDS, WARM_UP_S, ROUNDS = 10, 6, 3
SCRAPES_PER_SECOND = 100
SAME_NAMES, NEW_NAMES, NEW_PROCESSES = 1, 2, 3
# 100 M events, at 4 M a second.
FAST_FPS, FRAMES_PER_LIFE, LIVES = 600, 151, 100


class Server:
    """`flowprof serve`, watching the cameras."""

    def __init__(self, process: "subprocess.Popen[str]") -> None:
        assert process.stdout and process.stderr
        self._process, self._output = process, process.stdout
        greeting = process.stderr.readline()
        address = re.search(r"serving on http://(\S+):(\d+)/", greeting)
        if not address:
            raise Unknown(greeting.strip() or "`flowprof serve` did not start")
        self._address = address[1], int(address[2])

    def connect(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection(*self._address, timeout=30)

    def figures(self) -> Any:
        connection = self.connect()
        connection.request("GET", "/api/v1/metrics")
        figures = json.load(connection.getresponse())
        connection.close()
        return figures

    def cpu_ns(self) -> int:
        """Of all its threads."""
        return sum(int(path.read_text().split()[0])
                   for path in Path(f"/proc/{self._process.pid}/task").glob("*/schedstat"))

    def private_mib(self) -> float:
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        return int(status.split("RssAnon:")[1].split()[0]) / 1024

    def last_figures(self) -> Any:
        """Waits for the cameras to end, and checks that every event is accounted for."""
        words = self._output.readline().split()
        if not words:
            raise Unknown("the cameras failed")
        time.sleep(1.5)
        figures = self.figures()
        require("events collected or lost", figures["events"] + figures["lost_events"],
                int(words[1]))
        return figures


@contextmanager
def serving(bench: Bench, flags: list[str], *arguments: int) -> Iterator[Server]:
    command = [bench.flowprof, "serve", "--listen", "0", *flags, "--", bench.program("cameras"),
               *arguments]
    with subprocess.Popen([str(word) for word in command], env=clean_environment(), text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            yield Server(process)
        finally:
            process.terminate()


def scrape(server: Server, per_second: float) -> None:
    connection, start = server.connect(), time.monotonic()
    for done in range(int(SECONDS * per_second)):
        connection.request("GET", "/metrics")
        response = connection.getresponse()
        if response.status != 200 or b"camera255" not in response.read():
            raise Unknown("a scrape failed")
        time.sleep(max(start + (done + 1) / per_second - time.monotonic(), 0))
    connection.close()


def watch(bench: Bench, scrapes_per_second: float) -> Sample:
    with serving(bench, [], FPS, FPS * (WARM_UP_S + SECONDS + 1), 1, SAME_NAMES) as server:
        time.sleep(WARM_UP_S)
        start, cpu_ns = time.monotonic(), server.cpu_ns()
        scrape(server, scrapes_per_second)
        cpu_ns, seconds = server.cpu_ns() - cpu_ns, time.monotonic() - start
        sample = {"core_pct": cpu_ns / seconds / 1e7, "mib": server.private_mib(),
                  "scrapes_per_s": SECONDS * scrapes_per_second / seconds}
        figures = server.last_figures()
    require("paths", len(figures["paths"]), CAMERAS)
    return {**sample, "lost": figures["lost_events"]}


def turn_over(bench: Bench, renaming: int) -> Sample:
    """The usual memory in the second and in the last quarter of the run."""
    memory: list[float] = []
    done = threading.Event()

    def sample_memory(server: Server) -> None:
        while not done.wait(0.05):
            memory.append(server.private_mib())

    with serving(bench, ["--window", "1s", "--forget", "2s"],
                 FAST_FPS, FRAMES_PER_LIFE, LIVES, renaming) as server:
        sampler = threading.Thread(target=sample_memory, args=[server])
        sampler.start()
        try:
            require("lost events", server.last_figures()["lost_events"], 0)
        finally:
            done.set()
            sampler.join()
    quarter = len(memory) // 4
    early, late = median(memory[quarter:2 * quarter]), median(memory[3 * quarter:])
    return {"early": early, "late": late,
            "bytes_per_name": (late - early) * 2**20 / (CAMERAS * LIVES / 2)}


def measure(bench: Bench) -> list[Row]:
    calm, scraped = interleave(min(bench.rounds, ROUNDS), partial(watch, bench, 0.2),
                               partial(watch, bench, SCRAPES_PER_SECOND))
    same, processes, names = interleave(
        1, *(partial(turn_over, bench, way) for way in (SAME_NAMES, NEW_PROCESSES, NEW_NAMES)))
    return [
        Row("Live, 256 sources: collector's share of a core", calm["core_pct"], "%", at_most=3),
        Row("Live, 256 sources: collector's own memory", calm["mib"], "MiB"),
        Row("Live, 100 scrapes a second: scrapes", scraped["scrapes_per_s"], "/s", at_least=99),
        Row("Live, 100 scrapes a second: events lost", scraped["lost"].map(
            lambda _: max(scraped["lost"].values)), "", at_most=0),
        Row("Live, 100 scrapes a second: share of a core", scraped["core_pct"], "%"),
        Row("Live memory, late / early: sources return", same["late"] / same["early"],
            "x", at_most=1.1),
        Row("Live memory, late / early: new processes",
            processes["late"] / processes["early"], "x", at_most=1.1),
        Row("Live memory, late / early: new names", names["late"] / names["early"],
            "x", at_most=1.1),
        Row("Live memory: for each new name in one process", names["bytes_per_name"], "bytes"),
    ]
