"""What the tests of live figures share: replaying made-up traces, and running a server."""

import http.client
import json
import re
import subprocess

import harness
import tracefile

LABEL = r'(\w+)="((?:[^"\\\n]|\\[\\"n])*)"'
SAMPLE = re.compile(rf"(\w+)(?:\{{((?:{LABEL},?)+)\}})? (\S+)")


def parse_samples(text):
    """Prometheus's text format, strictly, as {(name, labels): value}."""
    samples, families = {}, []
    for line in text.split("\n")[:-1]:
        if line.startswith("# TYPE "):
            families.append(line.split()[2])
        if line.startswith("#"):
            continue
        match = SAMPLE.fullmatch(line)
        assert match and match[1].startswith(families[-1]), line
        labels = {name: re.sub(r"\\(.)", lambda found: found[1].replace("n", "\n"), value)
                  for name, value in re.findall(LABEL, match[2] or "")}
        key = match[1], frozenset(labels.items())
        assert key not in samples, line
        samples[key] = float(match[5])
    assert len(set(families)) == len(families), families
    return samples


def sample(samples, metric, **labels):
    """None if there is no such sample."""
    return samples.get((metric, frozenset(labels.items())))


class Trace(tracefile.Trace):
    """Has types for its stages, and items that number themselves."""

    def __init__(self):
        super().__init__()
        self.types, self.feeds, self.capacities, self.items = {}, {}, {}, 0

    def item(self):
        self.items += 1
        return self.items

    def tables(self):
        names = b"".join(
            tracefile.row(name_id, kind, name.rpartition("|")[2], name.rpartition("|")[0],
                          self.types.get(name, ""), int(name in self.sources), 0,
                          self.declare(self.feeds.get(name)), 0, self.capacities.get(name, 0), 0, 0)
            for name, (name_id, kind) in self.names.items())
        return [(b"NAME", names), *super().tables()[1:]]

    def camera(self, name, times, latency=5, stage="detect", sink="display"):
        """A paced source and one stage on one thread. `latency` may depend on the time."""
        thread = self.thread(name)
        for time in times:
            item, end = self.item(), time + (latency(time) if callable(latency) else latency)
            thread.born(time, name, item, due=time).span(time, end, stage, item)
            thread.done(end, sink, item)
        return self


class Replays(harness.Case):
    def page(self, trace, until, page, *filters, window=5000, **settings):
        if trace:
            trace.save(self.trace)
        return self.run_program(harness.program("live_replay"), self.trace, window, until, page,
                                *filters, **settings).stdout

    def live(self, trace, until, page="metrics", *filters, **settings):
        return json.loads(self.page(trace, until, page, *filters, **settings))


class Server:
    """flowprof, on a port of its own choice."""

    def __init__(self, case, *words, command="serve", address="0", **settings):
        self.process = case.start_program(harness.FLOWPROF, command, "--listen", address, *words,
                                          stdin=subprocess.PIPE, **settings)
        case.addCleanup(self.process.stdin.close)
        self.greeting = self.process.stderr.readline()
        self.port = int(re.search(r"serving on http://\S+:(\d+)/", self.greeting)[1])

    def request(self, path, method="GET", **more):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=harness.TIMEOUT)
        connection.request(method, path, **more)
        response = connection.getresponse()
        response.text = response.read().decode()
        connection.close()
        return response

    def json(self, path="/api/v1/metrics"):
        return json.loads(self.request(path).text)

    def figures_once(self, condition, what):
        seen = []
        harness.wait_until(lambda: seen.append(self.json()) or condition(seen[-1]), what)
        return seen[-1]

    def settled(self):
        """The figures, once a whole window of 1 s has had frames."""
        first = self.figures_once(lambda found: found["paths"], "frames")
        return self.figures_once(lambda found: found["uptime_ns"] > first["uptime_ns"] + 1.1e9,
                                 "a whole window")

    def order(self, text):
        self.process.stdin.write(text)
        self.process.stdin.flush()

    def finish(self):
        self.process.stdin.close()
        return self.process.wait(harness.TIMEOUT)


def cameras(*words):
    return "--window", "1s", "--", harness.program("live_cameras"), *words
