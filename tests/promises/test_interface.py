"""What scripts rely on, against the records in this folder: nothing may go, or change its type."""

import collections
import json
import re
import shlex
import sys
import unittest

import record
import specimens
from harness import SOURCE, Case, program, wait_until
from jobfile import Job

sys.path += [str(SOURCE / "tests/live"), str(SOURCE / "tests/kanzi"), str(SOURCE / "tests/whatif")]
import chains  # noqa: E402
import dumps  # noqa: E402
import figures  # noqa: E402
from test_pages import deepstream  # noqa: E402

TYPES = {bool: "boolean", int: "integer", float: "number", str: "text", list: "list",
         dict: "object", type(None): "null"}
USERS_KEYS = {"info metadata", "info runs[].metadata", "sql rows[]"}

# Between them these must make each key appear, and not as null.
QUESTIONS = {
    "summary": ["pipeline.flowprof", "graph.binarypb", "paced.flowprof", "job.flowprof",
                "chakra.et"],
    "why": ["pipeline.flowprof --deadline 30ms --slowest 1", "pipeline.flowprof --item cam:3",
            "forked.flowprof", "held.flowprof --slowest 2", "job.flowprof --path"],
    "whatif": ["pipeline.flowprof", "pipeline.flowprof --copies cam=2", "blocked.flowprof",
               "job.flowprof"],
    "ranks": ["job.flowprof"],
    "resources": ["kanzi.json", "scene.json", "cut.json", "engine.flowprof"],
    "check": ["cycle.flowprof", "events.json", "chakra.et"],
    "diff": ["pipeline.flowprof slower.flowprof", "jobs jobs",
             "old new --fail-if p50>+5% --fail-if drops(mix) "
             "--fail-if mean(détect)>+5% --fail-if drops(cam)"],
    "info": ["merged.flowprof"],
    "sql": ["pipeline.flowprof 'select 1'", "--schema"],
}


class Shapes(collections.defaultdict):
    """The types that were seen under each key."""

    def __init__(self):
        super().__init__(set)

    def add(self, name, document):
        todo = [(f"{name} {key}", value) for key, value in document.items()]
        while todo:
            path, value = todo.pop()
            self[path].add(TYPES[type(value)])
            if isinstance(value, list):
                todo += [(f"{path}[]", entry) for entry in value]
            elif isinstance(value, dict) and path not in USERS_KEYS:
                todo += [(f"{path}.{key}", entry) for key, entry in value.items()]

    def types(self):
        """Any value may be null, and the keys inside an object say that it is one."""
        found = {}
        for path, seen in self.items():
            seen = seen - {"null"} - ({"integer"} if "number" in seen else set())
            found[path] = " or ".join(sorted(seen)) or "null"
        return {path: kind for path, kind in found.items()
                if kind != "object" or path in USERS_KEYS}


def held():
    """One input of a mixer waits for the other."""
    trace = figures.Trace()
    trace.thread("a").born(0, "left", 1).send(0, "q", 1)
    trace.thread("b").born(30, "right", 2)
    trace.thread("c").begin(31, "mix").derive(35, 3, 1, 2).end(35).done(35, "out", 3)
    return trace


def forked():
    """A slow branch blocks the source, and so throttles its sibling."""
    trace = figures.Trace()
    camera, preview, detector = map(trace.thread, "abc")
    for now in range(0, 400, 20):
        frame, fast, slow = trace.item(), trace.item(), trace.item()
        camera.born(now, "cam", frame).derive(now, fast, frame).send(now, "to_preview", fast)
        camera.derive(now, slow, frame).send(now, "to_detect", slow).release(now, frame)
        camera.wait(now, now + 18, "full", "to_detect").span(now + 18, now + 20, "cam")
        preview.span(now, now + 1, "preview", fast).done(now + 1, "screen", fast)
        detector.span(now + 18, now + 38, "detect", slow).done(now + 38, "log", slow)
    return trace


def cycle():
    job = Job()
    lane = job.lane(0, "host")
    lane.node(0, 1, "a", node_id=1, data=2)
    lane.node(1, 2, "b", node_id=2, data=[1, 7])
    return job


class Flags(Case):
    def test_commands_flags_and_formats(self):
        found = {}
        for command in re.findall(r"^  (\w+)  ", self.flowprof("--help").stdout, re.MULTILINE):
            found[command] = "command"
            page, _, formats = self.flowprof(command, "--help").stdout.partition("\nFormats:\n")
            for letter, flag, value in re.findall(r"^  (?:(-\w),|   ) (--[\w-]+)( \S)?", page,
                                                  re.MULTILINE):
                found[f"{command} {flag}"] = "takes a value" if value else "switch"
                if letter:
                    found[f"{command} {letter}"] = f"short for {flag}"
            for name in re.findall(r"^  (\S+)", formats.split("\n\n")[0], re.MULTILINE):
                found[f"{command} --to {name}"] = "format"
        record.check(self, "flags.txt", found)


class Keys(Case):
    def lay_out_inputs(self):
        for name, data in specimens.files().items():
            (self.folder / name).write_bytes(data)
        scene = dumps.text_of(dumps.scene())
        (self.folder / "scene.json").write_text(scene)
        (self.folder / "cut.json").write_text(scene[:-500])
        self.flowprof("record", "-q", "-o", "engine.flowprof", program("example-resources"),
                      SOURCE / "include", SOURCE / "include/flowprof/flowprof.h")
        made = {"held": held(), "forked": forked(), "cycle": cycle(),
                "paced": chains.chain({"cam": 1, "detect": 3}, items=20, period=10),
                "blocked": chains.chain({"read": 1, "detect": 10}, items=20, cpu=True)}
        for side, work in ("old", 15), ("new", 21):
            (self.folder / side).mkdir()
            made.update({f"{side}/{n}": specimens.pipeline(work + n / 7, 12 + n, side=side)
                         for n in range(3)})
        (self.folder / "jobs").mkdir()
        made.update({f"jobs/{n}": specimens.job() for n in range(2)})
        for name, trace in made.items():
            trace.save(self.folder / f"{name}.flowprof")

    def test_the_json_of_each_command(self):
        self.lay_out_inputs()
        shapes = Shapes()
        for command, questions in QUESTIONS.items():
            for words in questions:
                done = self.flowprof(command, "--json", *shlex.split(words), status=None)
                self.assertIn(done.returncode, (0, 1, 3), done.stderr)
                shapes.add(command, json.loads(done.stdout))
        shapes.add("merge --list", json.loads(self.flowprof("merge", "--list", "old").stdout))
        record.check(self, "json.txt", shapes.types())

    def test_no_command_with_json_is_left_out(self):
        self.assertEqual({key.split()[0] for key in record.read("flags.txt") if "--json" in key},
                         set(QUESTIONS))

    def test_tables_and_columns(self):
        tables = json.loads(self.flowprof("sql", "--schema", "--json").stdout)["tables"]
        record.check(self, "sql.txt", {f"{table['name']}.{column['name']}": column["type"]
                                       for table in tables for column in table["columns"]})


def metrics_in(text):
    families = dict(re.findall(r"^# TYPE (\S+) (\S+)", text, re.MULTILINE))
    found = dict(families)
    for name, labels in figures.parse_samples(text):
        family = name if name in families else name.rpartition("_")[0]
        for label, value in labels:
            key = f"{label}={value}" if label == "metric_name" else label
            found[f"{family}{{{key}}}"] = "label"
    return found


class Live(figures.Replays):
    def pages(self, page):
        """Of a batching pipeline, one that falls behind, and one with scopes that keeps up."""
        scoped = figures.Trace().camera("yard|cam", range(0, 3000, 100), stage="bin|detect",
                                        sink="wall|out")
        scoped.types["bin|detect"], scoped.capacities["bin|queue"] = "nvinfer", 4
        scoped.thread("feeder").born(1, "yard|mic", 9999).send(1, "bin|queue", 9999)
        for trace in deepstream(), specimens.pipeline(frames=200), scoped:
            yield self.page(trace, 2500, page, window=2000, env={"GPUS": "1"})

    def test_routes_keys_and_metrics(self):
        shapes, routes, metrics = Shapes(), {}, {}
        for route, page in ("/api/v1/metrics", "metrics"), ("/api/v1/model/status", "status"):
            for text in self.pages(page):
                shapes.add(route, json.loads(text))
        for text in *self.pages("prometheus"), *self.pages("gauges"):
            metrics.update(metrics_in(text))

        server = figures.Server(self, *figures.cameras("gate", 50, 1))

        def has_metered_rate():
            labels = metrics_in(server.request("/metrics").text)
            metrics.update((key, "label") for key in labels if key.endswith("{version}"))
            return "flowprof_model_fps{version}" in labels

        wait_until(has_metered_rate, "the meter's rate")
        for route in "/", *re.findall(r"^/\S+", server.request("/").text, re.MULTILINE):
            response = server.request(route)
            self.assertEqual(response.status, 200)
            routes[route] = response.getheader("Content-Type")
        server.finish()
        with self.subTest("routes"):
            record.check(self, "http.txt", {**routes, **shapes.types()})
        record.check(self, "metrics.txt", metrics)


class Comparison(unittest.TestCase):
    def test_what_breaks_a_promise_and_what_is_new(self):
        promised = {"gone": "text", "count": "integer", "rate": "number", "later": "null",
                    "unset": "text"}
        found = {"count": "number", "rate": "integer", "later": "text", "unset": "null",
                 "added": "text"}
        self.assertEqual(record.compare(promised, found), (
            ["`count` was integer, and is number", "`unset` was text, and is null",
             "`gone` is gone"], {"later": "text", "added": "text"}))


if __name__ == "__main__":
    unittest.main()
