"""GraphProfiles as they lie on disk: rotated, in text, mangled, cut short, or no profiles."""

import gzip
import json
import random
import unittest

import profiles as p
from profiles import US, as_text, chunk, encode, frames, histogram, record

PROFILE = chunk(frames(0, 1, 2), [{"name": "Show", "process_runtime": histogram(13, 3)}])


class Rotation(p.Case):
    def test_files_come_in_time_order_and_share_a_call(self):
        start, finish = record(1, 1, 1010, None, [1]), record(1, 1, None, 1310, outs=[2])
        self.save(chunk(frames(0, 1, 2)))
        expected = self.figures()
        self.trace = self.folder / "logs"
        self.trace.mkdir()
        (self.trace / "trace_writing_check").write_text("can write trace\n")
        (self.trace / "0.binarypb").write_bytes(encode(chunk([finish, *frames(1, 2)[2:]])))
        (self.trace / "1.binarypb").write_bytes(encode(chunk([*frames(0, 1)[:4], start])))
        self.assertEqual({**self.figures(), "events": 0}, {**expected, "events": 0})

    def test_a_file_left_by_another_run_is_refused(self):
        stale = self.save(chunk(frames(1), base_time=p.BASE - 10**9), name="1.binarypb")
        done = self.flowprof(self.save(chunk(frames(0))), stale, status=2)
        self.assertRegex(done.stderr, r"1.binarypb: byte \d+: .* another run")

    def test_the_same_file_in_both_forms_is_refused(self):
        self.save(PROFILE)
        self.save(as_text(PROFILE).encode(), name="trace.pbtxt")
        self.assertIn("same records", self.flowprof(self.folder, status=2).stderr)


class Forms(p.Case):
    def test_all_forms_give_the_same_figures(self):
        binary, text = encode(PROFILE), as_text(PROFILE).encode()
        self.assertIn(b"\r", binary.replace(b"\r\n", b""))  # one that must stay
        self.save(binary)
        expected = self.figures()
        for form in [binary.replace(b"\n", b"\r\n"), gzip.compress(binary), text,
                     binary + b"\x48\x01", b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"),
                     text.decode().encode("utf-16")]:
            self.save(form)
            self.assertEqual(self.figures(), expected)

    def test_the_text_format_in_all_its_spellings(self):
        self.save(rb"""# a comment
            config < node { calculator: 'A' "\x42\103\u00e9\"" executor: "}"
                options { [mediapipe.Options.ext] { scale: -1.5e-3 list: [1, 2] in { on: true } } }
                node_options: { [type.googleapis.com/mediapipe.Options] { mode: FAST } } };
                num_threads: 4 >
            graph_trace: [{ calculator_trace: [
                { event_type: PROCESS, start_time: -010, finish_time: 0x10 },
                { event_type: 2 input_timestamp: 1 start_time: 20 finish_time: 21 }] }]""")
        self.assertEqual(self.stage('ABC\u00e9"', "calls", "total_ns"), (2, 25 * US))


class Faults(p.Case):
    def calls_in(self, data):
        self.save(data)
        done = self.flowprof("summary", "--json", self.trace, status=3)
        self.assertRegex(done.stderr, r"trace.binarypb: (byte|line) \d+: .*cut short")
        return sum(row["calls"] for row in json.loads(done.stdout)["stages"])

    def test_a_binary_file_cut_anywhere_gives_its_whole_records(self):
        data = encode(chunk(frames(0)))
        records = [encode(r, "Record") for r in frames(0)]
        ends = [data.index(r) + len(r) for r in records]
        for size in [*range(ends[0] - 5, ends[-1]), len(data) - 1]:
            self.assertEqual(self.calls_in(data[:size]), sum(end <= size for end in ends), size)

    def test_a_text_file_cut_anywhere_gives_its_whole_records(self):
        text = as_text(chunk(frames(0)))
        records = [as_text(r, "Record") + "}" for r in frames(0)]
        ends = [text.index(r) + len(r) for r in records]
        for size in [*range(20, ends[-1] + 1, 11), *ends, len(text) - 2]:
            self.assertEqual(self.calls_in(text[:size].encode()), sum(end <= size for end in ends))

    def test_faults_are_placed(self):
        good = encode(PROFILE)
        far = encode({"graph_trace": [{"base_time": p.BASE,
                                       "calculator_trace": [record(0, 0, 2**62)]}]})
        negative = encode({"calculator_profiles": [{"name": "A", "open_runtime": -1}]})
        for data, message in [
            (good + b"\x07", f"byte {len(good)}: this is no protobuf field"),
            (good + b"\x0a\x02\x28\x01", f"byte {len(good) + 2}: calculator_trace has the wrong"),
            (good + b"\x0a\x02\x2a\x05", f"byte {len(good) + 2}: this field runs past"),
            (good + far, "over 73 years"), (good + negative, "negative"),
            (b"graph_trace {\n\n base_tim: 1 }", "line 3: expected a field .*`base_tim`"),
            (b"graph_trace { base_time: 1.5 }", "line 1: expected a whole number"),
            (b"graph_trace { base_time: 9223372036854775808 }", "64 bits"),
            (b"graph_trace { calculator_trace { event_type: RUN } }", "an event type"),
            (b'graph_trace { stream_name: "a\n" }', "on one line"),
            (b"config { node { " + b"a {" * 5000, "100 levels"),
        ]:
            self.assertRegex(self.flowprof(self.save(data), status=2).stderr,
                             "trace.binarypb: .*" + message)

    def test_other_files_are_not_claimed(self):
        rng = random.Random(1)
        pprof = b"\x0a\x04\x08\x01\x10\x02" * 2 + b"\x12\x06\x0a\x01\x01\x12\x01\x05"
        others = [b'\n{\n "a": 1}', b'\n["\t123456789"\t123456789', b"\n\n\n\n", b"config { a: 1 }",
                  b"graph_trace is a word", b"\n*****\n" * 99, pprof, bytes(999),
                  b"\x0a\x07\x40\x01\x50\x01\x5a\x01\x00" * 9]
        others += [rng.choice([b"", b"\x0a", b"\x12"]) + rng.randbytes(rng.choice([9, 99, 9999]))
                   for _ in range(100)]
        for data in others:
            done = self.flowprof(self.save(data), status=2)
            self.assertNotRegex(done.stderr, "GraphProfile|profile is cut", data[:40])
            self.assertIn("known format", done.stderr, data[:40])


if __name__ == "__main__":
    unittest.main()
