"""What the tests of metadata share."""

import json

import tracefile
from harness import Case

AWKWARD = [
    "", " ", "no", "Null", "~", "1.10", "0x1f", "1e3", "2026-01-02", "12:30", "a: b", "a #b", "- a",
    "*a", "&a", "!a", "<<", "=", "a=b,c", "{a}", "'\"\\", "two\nlines\r\n", "\t\x1b[2J\x7f",
    "\x85\xa0\u2028\u202e\ufeff\ufffd\ufffe\uffff", "Zürich 東京 \U0001f3a5", "long " * 4000]


def made_up(**metadata):
    trace = tracefile.Trace()
    for start in range(10):
        trace.thread("main").span(10 * start, 10 * start + 4, "work")
    trace.metadata.update(metadata)
    return trace


def unpacked(path):
    """Every byte that a file stores."""
    return b"".join(payload for *_, payload in tracefile.chunks(path.read_bytes()))


class Described(Case):
    def info(self, *argv, **settings):
        return json.loads(self.flowprof("info", "--json", *argv or [self.trace], **settings).stdout)

    def metadata(self, *argv, **settings):
        return self.info(*argv, **settings)["metadata"]

    def tag(self, *argv, **settings):
        return self.flowprof("tag", self.trace, *argv, **settings)
