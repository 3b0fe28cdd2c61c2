"""`report` as a command, and what its page holds before any script runs."""

import html
import re
import unittest

from harness import CORPUS, Case, needs_corpus
from tracefile import Trace


def paced(times, latency=lambda item: 2):
    trace = Trace()
    thread = trace.thread("main")
    for item, time in enumerate(times, 1):
        end = time + latency(item)
        thread.born(time, "cam", item).span(time, end, "detect", item).done(end, "out", item)
    return trace


def section(page, name):
    return re.search(f'<section id="{name}">(.*?)</section>', page, re.S)[1]


def heights_of_rate(page):
    """In percent of the axis."""
    path = re.search('chart rate.*? d="(.*?)"', section(page, "history"), re.S)[1]
    return [100 - float(y) for y in re.findall(r" ([\d.]+)", path)]


def stalled():
    """A frame is due every 20 ms. Those of the third second all come at its end."""
    trace = Trace()
    thread = trace.thread("main")
    for item, due in enumerate(range(0, 4000, 20), 1):
        time = 2999 + (due - 2000) / 1000 if 2000 <= due < 3000 else due
        thread.born(time, "cam", item, due).done(time, "out", item)
    return trace


def text_of(markup):
    return html.unescape(re.sub("<[^>]*>", "", markup))


class Page(Case):
    def report(self, trace, *flags, **settings):
        if trace:
            trace.save(self.trace)
        return self.flowprof("report", self.trace, "-o", "-", *flags, **settings).stdout

    def test_the_verdict_is_that_of_summary(self):
        page = self.report(paced(range(0, 500, 10), lambda item: 10))
        verdict = self.flowprof(self.trace).stdout.splitlines()[0].replace("`", "")
        self.assertIn("detect limits", verdict)
        self.assertIn(verdict, text_of(section(page, "verdict")))

    def test_a_long_trace_keeps_its_spike_and_stays_small(self):
        page = self.report(paced(range(0, 400_000, 10), lambda item: 9 if item == 31_337 else 2))
        history = section(page, "history")
        self.assertEqual(re.search("<title>(.*?)</title>", history)[1], "cam:31336 took 9.00 ms")
        self.assertIn('data-from="313360000000" data-to="313369000000"', history)
        self.assertLess(len(history), 300_000)
        self.assertIn("This rests on the first", section(page, "gains"))

    def test_the_rate_follows_the_arrivals(self):
        """100 a second, then 20, on an axis that ends at 100."""
        page = self.report(paced([*range(0, 2000, 10), *range(2000, 4000, 50)]))
        rates = heights_of_rate(page)
        self.assertEqual((rates[0], max(rates), min(rates), rates[-1]), (100, 100, 20, 20))

    def test_a_stall_shows_although_a_burst_makes_up_for_it(self):
        page = self.report(stalled())
        self.assertEqual(section(page, "history").count("Nothing arrived for 1.02 s"), 2)
        self.assertEqual(min(heights_of_rate(page)), 0)
        self.assertEqual(section(page, "history").count('class="band"'), 2)
        verdict = text_of(section(page, "verdict"))
        self.assertRegex(verdict, "For a while cam was up to 999 ms behind")
        self.assertNotRegex(verdict, "fall")

    def test_lost_events_are_no_rate_of_zero(self):
        trace = paced([*range(0, 1000, 10), *range(2000, 3000, 10)])
        trace.thread("main").gap(995, 1995, 400)
        page = self.report(trace)
        self.assertIn("No arrival is on record for 1.01 s", page)
        self.assertEqual(set(heights_of_rate(page)), {100})

    def test_the_rest_between_batches_is_no_stall(self):
        page = self.report(paced([1000 * batch + i / 10 for batch in range(20) for i in range(32)],
                                 lambda item: 0.05))
        self.assertNotIn("Nothing arrived", page)

    def test_a_window_is_declared(self):
        trace = paced(range(0, 4000, 10))
        self.assertNotIn("window", section(self.report(trace), "verdict"))
        page = self.report(None, "--from", "1s", "--to-time", "3s")
        self.assertIn("window of the trace, from 1.00 s to 3.00 s", section(page, "verdict"))
        self.assertNotIn("whole trace", section(page, "timeline"))

    def test_a_filter_is_declared(self):
        self.assertNotIn("left out", section(self.report(paced(range(0, 400, 10))), "verdict"))
        page = self.report(None, "--source", "cam")
        self.assertIn("was made with --source.", text_of(section(page, "verdict")))

    def test_bytes_that_are_no_text_are_escaped(self):
        trace = Trace()
        trace.thread("main").span(0, 1, "a\x1b\udcff`\"&amp;")
        self.assertIn('a\\x1b\\xff`"&amp;', text_of(section(self.report(trace), "stages")))

    def test_a_summary_has_its_runs_and_no_history(self):
        paced(range(0, 100, 10)).save(self.folder / "a")
        self.flowprof("merge", "--summary-only", "a", "--weighted-input", "7,a", "-o", self.trace)
        page = self.report(None)
        self.assertIn("80 items", section(page, "causes"))
        self.assertIn('class="spread"', section(page, "stages"))
        self.assertRegex(section(page, "origin"), ">a<td>7<")
        self.assertNotIn('id="history"', page)

    @needs_corpus
    def test_histograms_alone_are_drawn(self):
        self.trace = CORPUS / "mediapipe/profile_process_test.binarypb"
        self.assertIn('class="spread"', section(self.report(None), "stages"))

    def test_damage_shows(self):
        paced(range(0, 100, 10)).save(self.trace)
        self.trace.write_bytes(self.trace.read_bytes()[:-5])
        self.assertIn("damaged", section(self.report(None, status=3), "verdict"))

    def test_a_failure_leaves_no_file(self):
        self.flowprof("report", "missing", "-o", "page.html", status=2)
        self.assertEqual(list(self.folder.iterdir()), [])
        paced([0]).save(self.trace)
        self.assertIn("also an input",
                      self.flowprof("report", self.trace, "-o", self.trace, status=2).stderr)


if __name__ == "__main__":
    unittest.main()
