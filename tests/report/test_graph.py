"""The report's graph: its figures, its folding, and what it does with and without Graphviz."""

import html
import re
import shutil
import unittest

from harness import CORPUS, Case, needs_corpus
from tracefile import STREAM, Trace

HOSTILE = '</text><img src=x>"]; evil'


def queued(slow="detect"):
    """For 1 s an item every 10 ms. Every other one is dropped at once; the rest wait 6 ms in
    `backlog`, and take 3 ms in `slow` and 1 ms in `out`."""
    trace = Trace()
    trace.bounds["backlog"] = (0, 4)
    camera, worker = trace.thread("camera"), trace.thread("worker")
    for item in range(1, 101):
        time = 10 * (item - 1)
        camera.born(time, "cam", item).send(time, "backlog", item)
        if item % 2:
            camera.drop(time, "backlog", item, "overflow")
            continue
        worker.receive(time + 6, "backlog", item).span(time + 6, time + 9, slow, item)
        worker.span(time + 9, time + 10, "out", item).done(time + 10, "out", item)
    return trace


def chain(*routes):
    """An item along each route, which is a list of stages and their times."""
    trace = Trace()
    thread, time = trace.thread("main"), 0
    for item, route in enumerate(routes, 1):
        thread.born(time, "cam", item)
        for stage, length in route:
            thread.span(time, time + length, stage, item)
            time += length
        thread.done(time, "out", item)
    return trace


def drawn(markup, kind):
    """The classes and the lines of text of each box or arrow."""
    return [(classes.split(), [*map(html.unescape, re.findall("<text.*?>(.*?)</text>", body))])
            for classes, body in re.findall(f'<g class="{kind}(.*?)"(.*?)</g>', markup)]


def boxes(markup):
    return {lines[0]: (classes, lines[1:]) for classes, lines in drawn(markup, "box")}


class Graph(Case):
    def graph(self, trace, **settings):
        if isinstance(trace, Trace):
            trace.save(self.trace)
            trace = self.trace
        page = self.flowprof("report", trace, "-o", "-", **settings).stdout
        found = re.search('<section id="graph">(.*?)</section>', page, re.S)
        return found and found[1]

    def with_dot(self, script):
        tool = self.folder / "dot"
        tool.write_text(f"#!/bin/sh\n{script}\n")
        tool.chmod(0o755)
        return {"env": {"PATH": str(self.folder)}}


@unittest.skipUnless(shutil.which("dot"), "no Graphviz")
class Drawing(Graph):
    def test_a_span_lost_in_a_gap_makes_no_short_cut(self):
        """The last item seems to skip `a`, which it truly does only if nothing was lost."""
        for is_lost, arrows in (True, 3), (False, 4):
            trace = chain([("a", 1), ("b", 1)], [("a", 1), ("b", 1)])
            thread = trace.thread("main").born(10, "cam", 3)
            if is_lost:
                thread.gap(11, 12, 2)
            thread.span(13, 14, "b", 3).done(14, "out", 3)
            self.assertEqual(len(drawn(self.graph(trace), "arrow")), arrows)

    def test_figures(self):
        graph = self.graph(queued())
        self.assertEqual(boxes(graph)["detect"], (["heat4", "critical"], ["3.00 ms", "90%"]))
        self.assertEqual(boxes(graph)["out"], (["heat2", "critical"], ["1.00 ms", "10%"]))
        self.assertCountEqual([lines for _, lines in drawn(graph, "arrow")],
                              [["50.0/s", "0.3 of 4 queued", "50 dropped"], ["50.0/s"]])

    def test_a_notice_takes_no_room_in_a_queue(self):
        trace = queued()
        notices = trace.thread("bounds")
        for item in range(1000, 1050):
            notices.emit(item - 1000, "sent", "backlog", item, detail=1, subject_kind=STREAM)
            notices.receive(item - 100, "backlog", item)
        self.assertIn("0.3 of 4 queued", self.graph(trace))

    def test_a_gap_leaves_depths_unknown_and_rates_right(self):
        trace = queued()
        trace.events = [event for event in trace.events if not 300.5e6 < event.time < 600.5e6]
        trace.thread("worker").gap(301, 601, 100)
        self.assertEqual([lines[:2] for _, lines in drawn(self.graph(trace), "arrow")],
                         [["50.0/s", "35 dropped"], ["50.0/s"]])

    def test_the_critical_path_is_the_slowest_item_s_and_not_the_shortest(self):
        quick = [("tee", 1), ("short", 1), ("mux", 1)]
        slow = [("tee", 1), ("long1", 5), ("long2", 0), ("mux", 1)]
        graph = self.graph(chain(quick, slow, quick))
        self.assertEqual({name for name, box in boxes(graph).items() if "critical" in box[0]},
                         {"cam", "tee", "long1", "long2", "mux", "out"})
        self.assertEqual(sum("critical" in classes for classes, _ in drawn(graph, "arrow")), 5)

    def test_a_bin_folds_and_a_small_one_does_not(self):
        graph = self.graph(chain([("p/bin:a", 1), ("p/bin/small:b", 2), ("p/bin:c", 3), ("d", 4)]))
        overview, sheet = graph.split('<div class="sheet"')
        self.assertEqual(boxes(overview).keys(), {"cam", "bin", "d", "out"})
        self.assertEqual(boxes(overview)["bin"][1], ["3 stages", "6.00 ms in all", "60%"])
        self.assertEqual(re.findall('href="#(.*?)"', overview), re.findall(' id="(.*?)"', sheet))
        self.assertEqual({name: "outside" in box[0] for name, box in boxes(sheet).items()},
                         {"a": False, "b": False, "c": False, "cam": True, "d": True})

    def test_a_profile_is_coloured_by_self_time(self):
        trace = Trace()
        trace.thread("main").begin(0, "main").span(1, 4, "f").span(4, 7, "f").end(8)
        trace.thread("other").span(0, 2, "loner")
        graph = self.graph(trace)
        self.assertIn("Share of self time", graph)
        self.assertEqual(boxes(graph)["f"], (["heat4"], ["3.00 ms", "60%"]))
        self.assertIn("Not shown: 1 short or unlinked stage ", graph)
        self.assertEqual(drawn(graph, "arrow"), [(["calls"], ["2 calls"])])

    def test_names_stay_text_and_never_reach_graphviz(self):
        spy = f"{shutil.which('tee')} '{self.folder}/asked' | {shutil.which('dot')} \"$@\""
        graph = self.graph(queued(HOSTILE), **self.with_dot(spy))
        self.assertIn(HOSTILE, boxes(graph))
        self.assertNotIn("<img", graph)
        self.assertNotRegex((self.folder / "asked").read_text(), "evil|cam|backlog")

    def test_a_crowd_keeps_its_costly_stages(self):
        graph = self.graph(chain([(f"s{n}", 1 + n) for n in range(200)]))
        self.assertEqual(boxes(graph).keys(), {f"s{n}" for n in range(50, 200)})
        self.assertIn("Left out for want of room: 52 stages", graph)

    @needs_corpus
    def test_every_node_of_a_large_graph_is_on_one_small_sheet(self):
        graph = self.graph(CORPUS / "mediapipe/juimdpp_0.binarypb")
        sheets = [[box for box in drawn(sheet, "box") if "outside" not in box[0]]
                  for sheet in graph.split('<div class="sheet"')]
        self.assertLessEqual(max(map(len, sheets)), 30)
        groups, graph_input_and_output = len(sheets) - 1, 2
        self.assertEqual(sum(map(len, sheets)), 234 + graph_input_and_output + groups)


class List(Graph):
    def test_without_graphviz_the_stages_come_in_order(self):
        trace = queued(HOSTILE)
        graph = self.graph(trace, env={"PATH": str(self.folder)})
        self.assertEqual([*map(html.unescape, re.findall("<li><div.*?><b>(.*?)</b>", graph))],
                         ["cam", HOSTILE, "out"])
        self.assertIn("0.3 of 4 queued", graph)
        self.assertIn("Install Graphviz", graph)
        self.assertNotIn("<img", graph)

    def test_a_broken_graphviz_gives_the_list(self):
        def answering(lines):
            return f"printf 'graph 1 1 1\\n{lines}stop\\n%.0s' across down"

        for script in ["exit 1", "exit 0", "echo nonsense", answering(""),
                       answering("node 9 1 1\\n"), answering("edge 0 1 99 1 1\\n"),
                       answering("node 0 nan 1\\nnode 1 1 1\\nnode 2 1 1\\n")]:
            with self.subTest(script):
                graph = self.graph(queued(), **self.with_dot(script))
                self.assertIn('<ol class="stages">', graph)
                self.assertRegex(graph, "<code>dot</code> (failed|gave no layout)")

    def test_there_is_no_graph_where_nothing_is_linked(self):
        trace = Trace()
        self.assertIsNone(self.graph(trace))
        trace.thread("main").span(0, 1, "only")
        self.assertIsNone(self.graph(trace))
        queued().save(self.folder / "run")
        self.flowprof("merge", "--summary-only", "run", "-o", "sum")
        self.assertIsNone(self.graph(self.folder / "sum"))


if __name__ == "__main__":
    unittest.main()
