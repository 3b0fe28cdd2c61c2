"""What the report's timeline holds."""

import itertools
import json
import re
import unittest

from harness import Case
from tracefile import MS, Trace

SPAN, CUT, UNTIMED, WAIT = range(4)


def shapes_of(data):
    starts = itertools.accumulate(data["start"])
    return [(kind, data["names"][name], depth, start / MS, length / MS)
            for kind, name, depth, start, length
            in zip(data["kind"], data["name"], data["depth"], starts, data["length"])]


class Timeline(Case):
    def data_of(self, trace):
        trace.save(self.trace)
        self.page = self.flowprof("report", self.trace, "-o", "-").stdout
        found = re.search('id="timeline-data">(.*?)</script>', self.page, re.S)
        return found and json.loads(found[1])

    def test_an_empty_trace_has_none(self):
        self.assertIsNone(self.data_of(Trace()))

    def test_spans_nest_and_waiting_is_not_use(self):
        trace = Trace()
        trace.thread("main").begin(0, "outer").span(1, 2, "inner").wait(5, 10, "lock").end(10)
        data = self.data_of(trace)
        self.assertEqual(shapes_of(data), [(SPAN, "outer", 0, 0, 10), (SPAN, "inner", 1, 1, 1),
                                           (WAIT, "", 1, 5, 5)])
        [(_, name, first_bin, use)] = data["lanes"]
        self.assertEqual((name, first_bin, use[:-1]), ("main", 0, "z" * (5 * MS // data["bin"])))
        self.assertIn("holds the whole trace", self.page)

    def test_a_stay_in_an_untimed_call_is_use(self):
        trace = Trace()
        trace.thread("main").emit(0, "untimed", "encode").wait(0, 10, "other", "encode")
        trace.thread("loader").wait(0, 10, "other", "disk")
        data = self.data_of(trace)
        self.assertCountEqual(shapes_of(data), [
            (UNTIMED, "encode", 0, 0, 0), (CUT, "encode", 0, 0, 10), (WAIT, "disk", 0, 0, 10)])
        self.assertEqual(data["lanes"][0][3][:-1], "z" * (10 * MS // data["bin"]))

    def test_a_long_trace_holds_every_span_around_its_slowest_item(self):
        trace = Trace()
        thread, spans = trace.thread("main"), []
        trace.thread("idle").span(0, 700_000, "throughout")
        for i in range(70_000):
            start, length = 10 * i, 9 if i == 41_234 else 2
            thread.begin(start, "cam", i + 1).born(start, "cam", i + 1).end(start + 1)
            thread.span(start + 1, start + length, "work", i + 1)
            thread.done(start + length, "work", i + 1)
            spans += [(SPAN, "cam", 0, start, 1), (SPAN, "work", 0, start + 1, length - 1)]
        data = self.data_of(trace)
        shapes = shapes_of(data)
        held = set(shapes)
        self.assertEqual(len(held), len(shapes))
        self.assertLess(len(held), len(spans))
        self.assertIn((SPAN, "work", 0, 412_341, 8), held)
        self.assertIn((SPAN, "throughout", 0, 0, 700_000), held)
        for first, last in data["held"]:
            within = {span for span in spans if first < span[3] * MS < last}
            self.assertTrue(within and within <= held)
        self.assertIn("around the slowest items", self.page)

    def test_too_many_lanes_are_owned_up_to(self):
        trace = Trace()
        for i in range(4100):
            trace.thread(f"worker{i}").span(i, i + 1, "work")
        self.assertEqual(len(self.data_of(trace)["lanes"]), 4000)
        self.assertIn("Only the first 4,000 lanes", self.page)


if __name__ == "__main__":
    unittest.main()
