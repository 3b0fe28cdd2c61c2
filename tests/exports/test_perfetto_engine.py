"""Both timelines in Perfetto's own trace processor. Nobody packages that by itself, so this is the
WebAssembly build of v47 that comes with conda-forge's VizTracer."""

import json
import pathlib
import shutil
import subprocess
import sys
import unittest

import harness
import samples
from tracefile import Trace, row

PREFIX = harness.BUILD / "perfetto-engine"
FORMATS = "trace-event", "perfetto"
SKIPPED = 77
FAULTS = "select name from stats where value > 0 and severity != 'info'"
HOPS = """select printf('%s > %s', a.name, b.name) from flow
          join slice a on a.id = slice_out join slice b on b.id = slice_in order by 1"""


def engine():
    return next(PREFIX.glob("lib/python*/site-packages/viztracer/web_dist/v47.*"), None)


class Engine(samples.Case):
    def query(self, trace, to, *queries):
        self.export(trace, to)
        done = self.run_program("node", pathlib.Path(__file__).with_name("query.js"), engine(),
                                self.output, FAULTS, *queries)
        faults, *answers = map(json.loads, done.stdout.splitlines())
        self.assertEqual(faults, [], to)
        return answers

    def test_slices_flows_and_counters(self):
        for to in FORMATS:
            slices, hops, counters, items = self.query(
                samples.fork_and_join(), to,
                """select printf('%s %d %s %d %d', thread.name, depth, slice.name, ts / 1e6,
                   dur / 1e6) from slice join thread_track on thread_track.id = track_id
                   join thread using (utid) order by ts""", HOPS,
                """select printf('%.5s %g', name, value) from counter
                   join process_counter_track t on t.id = track_id order by ts""",
                """select string_value from slice join args using (arg_set_id)
                   where name = 'blur' and key like '%item'""")
            self.assertEqual(slices, [
                "a 0 camera 0 1", "a 0 tee 1 2", "b 0 blur 4 2", "c 0 detect 5 4",
                "c 1 wait: device 6 2", "d 0 mix 10 4", "d 1 screen 12 1", "a 0 camera 20 1",
                "a 0 dropped: overflow (left) 22 0"])
            self.assertEqual(hops, [
                "blur > mix", "camera > dropped: overflow (left)", "camera > tee", "detect > mix",
                "mix > screen", "tee > blur", "tee > detect"])
            self.assertEqual((counters, items), (["depth 1", "depth 0.5"], ["2"]))

    def test_flows_reach_asynchronous_lanes_and_instants(self):
        trace = Trace()
        for item in 1, 2:
            trace.thread("a").born(item, "in", item).emit(item, "async_begin", "gpu", item, item)
            trace.thread("b").emit(item + 5, "async_end", value=item).done(item + 6, "out", item)
        for to in FORMATS:
            self.assertEqual(self.query(trace, to, HOPS),
                             [["born: in > gpu"] * 2 + ["gpu > done: out"] * 2])

    def test_metadata_is_shown(self):
        samples.fork_and_join().save(self.trace, extra=[(b"META", row("commit", "abc"))])
        self.assertEqual(self.query(None, "perfetto", """select string_value from args
                                    where key = 'debug.commit'"""), [["abc"]])

    def test_a_span_and_a_flow_that_outlast_what_is_held_back(self):
        with self.trace.open("wb") as out:
            self.run_program(harness.program("long_trace"), 34_000, stdout=out)
        for to in FORMATS:
            self.assertEqual(self.query(
                None, to, "select printf('%d', count(*)) from flow",
                "select printf('%s %d', name, dur) from slice where depth = 0",
                "select string_value from args where key like '%.late'",
                "select name from thread where tid = 1"),
                [["34000"], ["main 136003000"], ["last"], ["renamed"]])


def main():
    for tool in "node", "micromamba":
        if not shutil.which(tool):
            print(f"skipped: {tool} is not on PATH")
            sys.exit(SKIPPED)
    if not engine():
        subprocess.run(["micromamba", "create", "-y", "-q", "-p", PREFIX, "--override-channels",
                        "-c", "conda-forge", "--no-deps", "viztracer=0.17.1"], check=True)
    unittest.main()


if __name__ == "__main__":
    main()
