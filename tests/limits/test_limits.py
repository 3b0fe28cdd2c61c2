"""Input beyond the limits of docs/limits.md is refused at once, in little memory, and by name.
With FLOWPROF_TIMES=1 it prints what each case cost."""

import contextlib
import gzip
import itertools
import os
import resource
import struct
import subprocess
import unittest

from harness import FLOWPROF, Case
from tracefile import Trace, chunk, file_header, row, sized, varint

MIB = 2**20
ADDRESS_SPACE = 10**9
CPU_SECONDS = 30  # to tell a hang from a refusal, which takes under one
EVENT = b'{"ph": "X", "name": "a", "ts": 1, "dur": 2}'
LOG_LINE = b"12:00:01 [main] INFO the frame {17} took as long as the one before it\n"

# The start of a file in each JSON dialect, up to where a value is due.
TRACE_EVENT = b'{"traceEvents": [' + EVENT + b', {"ph": "X", "args": '
KINETO = b'{"distributedInfo": {"rank": 0}, "traceEvents": [' + EVENT + b', {"ph": "X", "args": '
HOST = b'{"schema": "1.1.1", "nodes": [\n{"id": 1, "name": "a"}'
CHAKRA_JSON = b'{"chakraJson": 1, "ranks": [{"nodes": [{"name": "a"}, {"extra": '
KANZI = b'{"ThreadContexts": {"main": [{"extra": '
DIALECTS = {"trace-event": TRACE_EVENT, "Kineto": KINETO, "Chakra": CHAKRA_JSON, "Kanzi": KANZI}

CHAKRA = sized(b"\x0a\x051.0.0") + sized(b"\x08\x01\x12\x01a\x18\x04")
MEDIAPIPE_TEXT = b"graph_trace { base_time: 1 "
PROFRAW = struct.pack("<QQ", 0xFF6C70726F667281, 8)
PROFDATA = struct.pack("<QQ", 0x8169666F72706CFF, 7)


def endless(start, filling):
    """It does end, so that a test can fail, but only far beyond the memory that there is."""
    block = filling * max(1, MIB // len(filling))
    return itertools.chain([start], itertools.repeat(block, 3000 * MIB // len(block)))


def zstd(content, *flags):
    return subprocess.run(["zstd", "-c", *flags], input=content, capture_output=True,
                          check=True).stdout


def native(kind, payloads):
    yield file_header()
    for number, payload in enumerate(payloads):
        yield chunk(kind, number, payload, 0, 0)


def confine():
    resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))


class Limits(Case):
    def expect(self, parts, message, status=2, command=("summary", "-")):
        """Pipes the parts into the command for as long as it reads. Gives what it printed."""
        with (self.folder / "out").open("w+") as out, (self.folder / "err").open("w+") as err:
            process = self.start_program(FLOWPROF, *command, stdin=subprocess.PIPE, stdout=out,
                                         stderr=err, encoding=None, preexec_fn=confine)
            with contextlib.suppress(BrokenPipeError), process.stdin:
                for part in parts:
                    process.stdin.write(part)
            _, ending, used = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(ending)
        said = (self.folder / "err").read_text()
        if os.environ.get("FLOWPROF_TIMES"):
            print(f"{used.ru_utime + used.ru_stime:5.2f} s {used.ru_maxrss // 1024:4} MiB "
                  f"{self._testMethodName}: {said.strip()}")
        self.assertEqual(process.returncode, status, said)
        self.assertIn(message, said)
        self.assertEqual(said.count("\n"), int(status != 0), said)
        return (self.folder / "out").read_text()


class Compression(Limits):
    def test_a_bomb_behind_the_start_of_any_format(self):
        starts = [(b"", b"\0"), (file_header(), b"\0"), (CHAKRA, sized(b"\x08\x01")),
                  (b"[", EVENT + b","), (HOST, b" "), (MEDIAPIPE_TEXT, b" "), (KANZI, b" ")]
        for number, (start, filling) in enumerate(starts):
            pack = gzip.compress if number % 2 else zstd
            with self.subTest(start=start):
                self.expect(endless(pack(start + filling * (MIB // len(filling))),
                                    pack(filling * (4 * MIB // len(filling)))),
                            "beyond the limit of 128 MiB in a row")

    def test_a_bomb_after_much_that_is_sound(self):
        events = b"".join(b'{"ph": "i", "ts": %d},' % (n * n) for n in range(100_000))
        self.expect(endless(gzip.compress(b"[" + events), gzip.compress(b" " * 4 * MIB, 1)),
                    "beyond the limit of 128 MiB in a row")

    def test_a_bomb_in_a_profile(self):
        self.expect(endless(zstd(PROFRAW), zstd(bytes(4 * MIB))),
                    "beyond the limit of 128 MiB in a row", command=("info", "-"))

    def test_a_long_repetition_within_the_limit_is_read(self):
        parts = [b'{"padding": "', *[b"a" * MIB] * 100, b'", "traceEvents": [' + EVENT + b"]}"]
        packed = {part: gzip.compress(part) for part in set(parts)}
        self.assertIn("1 span", self.expect(map(packed.get, parts), "", 0,
                                            ("summary", "--format", "trace-event", "-")))

    def test_the_window_of_zstd(self):
        self.expect([zstd(EVENT, "--long=27")], "", 0)
        self.expect([zstd(EVENT, "--long=28")], "window is larger than the limit of 128 MiB")


class Json(Limits):
    def test_nesting(self):
        for name, start in DIALECTS.items():
            with self.subTest(name):
                self.expect(endless(start, b"["), "nested deeper than the limit of 4096")

    def test_an_endless_string(self):
        for start in KANZI, HOST + b'], "time": ':
            self.expect(endless(start + b'"', b"a"),
                        "a string or number is longer than the limit of 256 MiB")

    def test_endless_space(self):
        for start in b"[" + EVENT, KANZI, HOST, b'{"chakraJson": 1, "ranks": [':
            self.expect(endless(start, b" \n"), "white space is longer than the limit of 64 MiB")

    def test_an_endless_event(self):
        self.expect(endless(KINETO + b"[", b"1,"), "an event is longer than the limit of 128 MiB")

    def test_an_endless_node(self):
        self.expect(endless(CHAKRA_JSON + b'0, "dataDeps": [', b"1,"),
                    "a node or header is longer than the limit of 64 MiB")
        for start, filling in (b"[", b"1,"), (b'"', b"a"), (b"[", b"["), (b"?", LOG_LINE):
            self.expect(endless(HOST + b',\n{"id": 2, "inputs": ' + start, filling),
                        "over 64 MiB in which no node ends; its 1 whole nodes are used", 3)

    def test_ruined_nodes_are_not_each_read_to_the_end(self):
        self.expect([HOST, b',\n{"inputs": [0' * 100, b",1" * 20 * MIB],
                    "over 64 MiB in which no node ends", 3)


class OtherText(Limits):
    def test_with_no_trace_in_it(self):
        for filling in LOG_LINE, b" ", b"\0", b"{", b"[":
            self.expect(endless(b"", filling), "not a trace in any known format")

    def test_before_a_trace_whose_format_is_named(self):
        for name, message in (("kanzi", "no dump follows within the limit of 128 MiB"),
                              ("flowprof", "no part of it is a flowprof recording")):
            self.expect(endless(b"", LOG_LINE), message, command=("summary", "--format", name, "-"))

    def test_after_a_trace(self):
        for filling in LOG_LINE, b"\0", b"{":
            self.assertIn("1 span", self.expect(endless(b"[" + EVENT + b"]", filling),
                                                "no trace follows within the limit of", 3))

    def test_each_stump_of_json_is_looked_at_once(self):
        self.expect([b"[" + EVENT + b"]", b'{"a"\0' * 400_000, b"x" * MIB], "", 0)

    def test_after_a_recording(self):
        made = Trace()
        made.thread("main").span(0, 1, "a")
        for filling in b"\0", b"\x89FLC":
            self.assertIn("1 span", self.expect(
                endless(file_header() + b"".join(made.chunks()), filling),
                "no chunk follows within the limit of 128 MiB", 3))

    def test_around_a_dump(self):
        self.expect(endless(b'{"ThreadContexts": {}}', LOG_LINE),
                    "no dump follows within the limit of 128 MiB", 3)
        self.expect(endless(b'log> "ThreadContexts": {\n', LOG_LINE),
                    "a log with prefixed lines is longer than the limit of 256 MiB")


class HeldWhole(Limits):
    def test_a_file_that_is_too_long_is_not_read(self):
        for start, command, mib in ((MEDIAPIPE_TEXT, "summary", 2048), (PROFRAW, "info", 4096),
                                    (PROFDATA, "info", 4096), (b":ir\n", "info", 4096)):
            self.trace.write_bytes(start)
            os.truncate(self.trace, mib * MIB)
            self.expect([], f"is longer than the limit of {mib} MiB", command=(command, self.trace))

    def test_an_endless_one_ends_with_the_memory(self):
        self.expect(endless(MEDIAPIPE_TEXT, b" "), "MiB of a GraphProfile, which is held whole")

    def test_nesting_in_a_graph_profile(self):
        self.expect([b"config { node { options ", b"{ a " * 200], "at most 100 levels of nesting")


class DeclaredSizes(Limits):
    def test_of_a_chakra_record(self):
        self.expect([CHAKRA, varint(2**60), b"\x08"], "over the limit of 256 MiB", 3)
        self.expect([CHAKRA, varint(256 * MIB), b"\x08"], "cut short in this record", 3)

    def test_of_a_mediapipe_field(self):
        trace = b"\x08\x01" + b"\x2a\x04\x08\x00\x18\x02" * 8
        self.expect([b"\x0a" + varint(2**60) + trace], "the profile is cut short", 3)

    def test_in_an_llvm_profile(self):
        for start in PROFRAW, PROFDATA:
            self.expect([start, struct.pack("<Q", 2**40) * 12], "damaged or cut short", 3,
                        ("info", "-"))
        self.expect([b":ir\nmain\n1\n%d\n1\n" % 2**60], "the file ends", 3, ("info", "-"))

    def test_in_a_native_file(self):
        for kind, payload in ((b"NAME", row(2**20, 1, "a", "", "", *[0] * 7)),
                              (b"TRAK", row(2**22, 1, 1, "a", "b")),
                              (b"HIST", row(1, 0, 0, 0, 0, 0, 2**60)),
                              (b"EVTS", varint(2**60)),
                              (b"META", row("a", "b" * 64 * MIB))):
            self.expect([*native(kind, [payload]), chunk(b"DONE", 1, b"", 0, 0)],
                        "damaged in 1 place", 3)

    def test_of_a_job(self):
        self.expect([b'{"chakraJson": 1, "ranks": [{"rank": %d}]}' % 2**20],
                    "a rank must be a whole number below 1048576")
        self.expect(endless(b'{"chakraJson": 1, "groups": {"a": [', b"1,"),
                    "a group has more than 1048576 ranks")


class Counts(Limits):
    def test_names(self):
        events = b"".join(b'{"ph":"i","ts":1,"name":"%x"}' % n for n in range(2**20))
        self.expect([events], "more than 1048576 names")

    def test_pairs_of_metadata(self):
        pairs = b"".join(b'"%x":1,' % n for n in range(2**20 + 1))
        self.expect([b'{"traceEvents": [], "metadata": {', pairs], "more than 1048576 pairs")

    def test_tables_that_unpack_to_far_more_than_their_file(self):
        message = "its tables unpack to more than the limit of 128 MiB and 1000 times its size"
        for command in "summary", "info":
            self.expect(native(b"META", (row(str(n), "a" * 8 * MIB) for n in range(200))), message,
                        command=(command, "-"))
        buckets = varint(60 * MIB) + bytes(60 * MIB)
        self.expect(native(b"HIST", (sized(bytes([n, 0, 0, 0, 0, 0]) + buckets) for n in (1, 2))),
                    message)


if __name__ == "__main__":
    unittest.main()
