"""The exports and the protobuf helpers, read by protoc, `go tool pprof` and Graphviz."""

import gzip
import json
import re
import shutil
import unittest

import harness
import samples
from tracefile import Trace, row

SCHEMA = """syntax = "proto2";
message M {
  optional int64 a = 1; optional double b = 2; optional string c = 3; optional M d = 4;
  optional fixed32 e = 5; optional uint64 last = 536870911;
}"""


def needs(tool):
    return unittest.skipUnless(shutil.which(tool), f"{tool} is not installed")


@needs("protoc")
class Protoc(samples.Case):
    def encode(self, text):
        (self.folder / "m.proto").write_text(SCHEMA)
        return self.run_program("protoc", "--encode=M", "m.proto", input=text.encode(),
                                encoding=None).stdout

    def read(self, data, **settings):
        return self.run_program(harness.program("protobuf_tool"), "read", input=data,
                                encoding=None, **settings)

    def decode(self, data, **settings):
        return self.run_program("protoc", "--decode_raw", input=data, encoding=None, **settings)

    def test_we_write_the_same_bytes_at_every_width_of_length(self):
        for size in 0, 123, 124, 125, 126, 127, 128, 16378, 16381, 16383, 16384, 2**21:
            ours = self.run_program(harness.program("protobuf_tool"), "write", size, encoding=None)
            self.assertEqual(ours.stdout, self.encode(
                f'a: -2 b: 0.5 c: "" d {{ d {{ c: "{"x" * size}" }} }} last: {2**64 - 1}'), size)

    def test_we_read_what_it_writes_and_refuse_the_same_prefixes(self):
        data = self.encode('a: -1 b: 2 c: "hi" d { a: 300 } e: 7 last: 1')
        self.assertEqual([line.split() for line in self.read(data).stdout.decode().splitlines()], [
            ["1", "0", str(2**64 - 1)], ["2", "1", str(2**62)], ["3", "2", "2", "6869"],
            ["4", "2", "3", "08ac02"], ["5", "5", "7"], ["536870911", "0", "1"]])
        for size in range(len(data)):
            self.read(data[:size], status=self.decode(data[:size], status=None).returncode)

    def test_the_exports_are_well_formed(self):
        perfetto = self.decode(self.export(samples.fork_and_join(), "perfetto")).stdout.decode()
        self.assertEqual([perfetto.count(f"\n    {field}: 0x") for field in (47, 48)], [7, 7])
        pprof = self.decode(gzip.decompress(self.export(None, "pprof"))).stdout.decode()
        self.assertEqual(len(re.findall(r"(?m)^2 \{", pprof)), 6)


@needs("go")
class GoPprof(samples.Case):
    def pprof(self, *flags):
        return self.run_program("go", "tool", "pprof", *flags, self.output,
                                env={"GOCACHE": str(harness.BUILD / "go-cache")}).stdout

    def top(self, *flags):
        rows = re.findall(r"(?m)^ *(\S+) +\S+% +\S+% +(\S+) +\S+%  (.*)$",
                          self.pprof("-top", *flags))
        return {name: (flat, cumulative) for flat, cumulative, name in rows}

    def test_it_shows_our_figures(self):
        trace = Trace()
        a = trace.thread("a").begin(0, "main").span(1, 4, "load<T>(x)").begin(4, "load<T>(x)")
        a.wait(5, 7, "device").end(8).end(10)
        trace.thread("b").span(0, 20, "other")
        trace.save(self.trace, extra=[(b"META", row("commit", "abc"))])
        self.export(None, "pprof")
        self.assertEqual(self.top(), {
            "other": ("20ms", "20ms"), "load<T>(x)": ("5ms", "5ms"), "main": ("3ms", "8ms")})
        self.assertEqual(self.top("-sample_index=calls", "-tagfocus=thread=a"),
                         {"load<T>(x)": ("2", "2"), "main": ("1", "3")})
        self.assertEqual(self.top("-sample_index=wait")["main"], ("0", "2ms"))
        self.assertEqual(self.pprof("-comments"), "commit=abc\n")


@needs("dot")
class Graphviz(samples.Case):
    def draw(self, trace):
        self.export(trace, "dot")
        done = self.run_program("dot", "-Tjson", self.output)
        self.assertEqual(done.stderr, "")
        return json.loads(done.stdout)

    def test_it_lays_out_the_graph(self):
        drawn = self.draw(samples.fork_and_join())
        self.assertEqual((len(drawn["objects"]), len(drawn["edges"])), (10, 11))

    def test_it_draws_names_as_they_are(self):
        trace, name = Trace(), 'a "b" \\N \\ &lt; <c> é\\'
        trace.thread("a").span(0, 1, f"{name}:{name}").span(1, 2, samples.AWKWARD + "x" * 20_000)
        texts = [step["text"] for thing in self.draw(trace)["objects"]
                 for step in thing["_ldraw_"] if step["op"] == "T"]
        self.assertEqual(texts.count(name), 2, texts)


if __name__ == "__main__":
    unittest.main()
