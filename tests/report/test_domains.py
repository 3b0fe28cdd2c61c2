"""The report's sections on training jobs, resources and GPUs."""

import json
import re
import struct
import unittest

from harness import CORPUS, Case, needs_corpus, program
from jobfile import DEVICE, Job
from test_page import paced, section, text_of
from tracefile import KEY, Trace

HOSTILE = '"><img src=x>'


def training(ranks, steps, lateness, step_name="step"):
    """In each step of 100 ms a rank computes for 10 ms and its lateness, and then joins an
    all-reduce that ends 2 ms after the last has come."""
    job = Job()
    ends = [12 + max(lateness(rank, step) for rank in range(ranks)) for step in range(steps)]
    for rank in range(ranks):
        host, stream = job.lane(rank, "main"), job.lane(rank, "stream", DEVICE)
        for step, end in enumerate(ends):
            at, done = 100 * step, 10 + lateness(rank, step)
            host.node(at, at + end, f"{step_name}#{step}", "step")
            launch = host.node(at, at, "launch", "runtime")
            stream.node(at, at + done, "gemm", launch=launch)
            stream.node(at + done, at + end, "nccl", operation="all_reduce", size=8, launch=launch)
    return job


def late_twice(rank, step):
    return {(2, 1): 30, (0, 2): 5}.get((rank, step), 0)


def sample(thread, time, counter, value):
    bits, = struct.unpack("<Q", struct.pack("<d", value))
    thread.emit(time, "counter", counter, value=bits, subject_kind=KEY)


def tiles(page):
    return dict(re.findall("<dt>(.*?)</dt><dd>(.*?)</dd>", section(page, "verdict")))


def heat(page):
    return re.findall(r'--heat:(\d+)%" title="(.*?)"', section(page, "ranks"))


def lines(page):
    """The points of each line, as (x, height) in percent of its chart."""
    return [[(float(x), round(100 - float(y), 2))
             for x, y in re.findall(r"([\d.]+) ([\d.]+)", path)]
            for path in re.findall('class="line" d="(.*?)"', section(page, "gpus"))]


class Report(Case):
    def report(self, trace, *flags):
        if trace:
            trace.save(self.trace)
        return self.flowprof("report", self.trace, "-o", "-", *flags).stdout

    def assertOpensWith(self, page, name, *argv):
        said = self.flowprof(*argv, self.trace, env={"COLUMNS": "999"}).stdout.splitlines()[0]
        self.assertIn(said.replace("`", ""), text_of(section(page, name)))


class Jobs(Report):
    def test_the_sentences_are_those_of_the_commands(self):
        page = self.report(training(4, 3, late_twice))
        self.assertIn("Rank 2 holds the others up", section(page, "verdict"))
        for name, command in ("verdict", "ranks"), ("causes", "why"), ("gains", "whatif"):
            self.assertOpensWith(page, name, command)
        self.assertEqual(page.count('<section id="causes"'), 1)
        self.assertIn("gemm", section(page, "stages"))

    def test_the_figures_follow_by_hand(self):
        page = self.report(training(4, 3, late_twice))
        self.assertEqual([tiles(page)[key] for key in ("Step time", "Waiting for others", "Ranks")],
                         ["23.7 ms", "105 ms", "4"])
        self.assertEqual(heat(page), [
            ("17", "rank 0, step#2: 15.0 ms"), ("100", "rank 2, step#1: 90.0 ms"),
            ("17", "rank 0, exchange 3: 15.0 ms"), ("100", "rank 2, exchange 2: 90.0 ms")])
        bar = re.search("rank 2, straggler(.*?)</div>", page)[1]
        self.assertEqual(re.findall('title="(.*?)"', bar)[:2],
                         ["compute: 60.0 ms", "exposed: 11.0 ms"])
        self.assertAlmostEqual(sum(map(float, re.findall(r"width:([\d.]+)", bar))), 100, 1)

    def test_a_stretch_applies_to_the_job_and_to_the_stages(self):
        page = self.report(training(4, 3, late_twice), "--from", "150ms")
        self.assertEqual({title for _, title in heat(page)},
                         {"rank 0, step#2: 15.0 ms", "rank 0, exchange 1: 15.0 ms"})
        self.assertRegex(section(page, "stages"), r">gemm<td>4<")

    def test_a_run_of_a_merged_file_has_its_ranks_and_their_sum_has_none(self):
        whole = heat(self.report(training(4, 3, late_twice)))
        first, second = self.trace.with_name("a.flowprof"), self.trace.with_name("b.flowprof")
        self.trace.rename(first)
        training(4, 2, late_twice).save(second)
        self.flowprof("merge", first, second, "-o", self.trace)
        self.assertEqual(heat(self.report(None, "--run", "1")), whole)
        self.assertNotIn('id="ranks"', self.report(None))

    def test_a_thousand_ranks_share_rows(self):
        page = self.report(training(1000, 2, lambda rank, step: 10 * (rank == 777)))
        self.assertEqual(heat(page)[0], ("100", "ranks 768–783, step#0: 9.99 s"))
        self.assertIn("ranks 992–999<", page)
        self.assertIn("rank 777, straggler", page)
        self.assertLess(len(section(page, "ranks")), 50_000)

    def test_many_steps_share_columns(self):
        page = self.report(training(2, 200, lambda rank, step: rank * (step >= 197), HOSTILE))
        self.assertEqual([title for _, title in heat(page)[2:]], [
            "rank 1, exchanges 196–198: 1.00 ms", "rank 1, exchanges 199–200: 2.00 ms"])
        self.assertNotIn("<img", page)

    @needs_corpus
    def test_megatron(self):
        self.trace = CORPUS / "chakra/pairs/megatron_tp8"
        page = self.report(None)
        self.assertOpensWith(page, "verdict", "ranks")
        self.assertEqual(re.findall('class="straggler">(rank .)', page), ["rank 0", "rank 6"])
        self.assertEqual(set(re.findall("of rank (.)(?:'|&#39;)s device", page)), {"0"})


@needs_corpus
class Resources(Report):
    def setUp(self):
        super().setUp()
        self.original = CORPUS / "kanzi/city-reconstructed.json"
        self.trace.write_bytes(self.original.read_bytes())

    def test_the_waterfall_has_the_figures_of_the_command(self):
        page = self.report(None)
        self.assertOpensWith(page, "verdict", "resources")
        city = self.json_of("resources")["resources"][0]
        row = re.search("City</bdi>(.*?)</div>", page)[1]
        bars = {name: (float(left), float(width)) for left, width, name in re.findall(
            r'left:([\d.]+)%;width:([\d.]+)%" title="(\w+)', row)}
        self.assertEqual(list(bars), ["queued", "load", "wait", "deploy"])
        for name in "load", "wait":
            self.assertAlmostEqual(bars[name][1], 100 * city[f"{name}_ns"] / city["ready_ns"],
                                   delta=0.1)
        self.assertAlmostEqual(sum(bars["wait"]), bars["deploy"][0], delta=0.02)
        self.assertIn(">    kzb://scroll_view/Material Types/Phong<", page)

    def test_a_url_stays_text(self):
        url = json.dumps(HOSTILE)[1:-1]
        self.trace.write_text(self.original.read_text().replace("Mesh Data", url))
        page = self.report(None)
        self.assertIn(HOSTILE, text_of(section(page, "resources")))
        self.assertNotIn("<img", page)


class Recordings(Report):
    def test_a_program_that_loads_resources(self):
        self.record(program("kanzi_engine"))
        page = self.report(None)
        self.assertOpensWith(page, "verdict", "resources")
        self.assertEqual([tiles(page)[key] for key in ("Resources", "Failed")], ["4", "2"])
        self.assertEqual(re.findall("<bdi>(.*?)<", page),
                         ["mesh", "material", "missing", "corrupt"])

    @needs_corpus
    def test_resources_after_a_pipeline_leave_it_the_verdict(self):
        paced(range(0, 500, 10), lambda item: 10).save(self.trace)
        page = self.report(None, CORPUS / "kanzi/city-reconstructed.json")
        self.assertIn("Median latency", tiles(page))
        self.assertIn("City took longest: it was ready after 99.8 ms",
                      text_of(section(page, "resources")))


class Gpus(Report):
    def test_a_pipeline_has_none_of_these_sections(self):
        trace = paced(range(0, 100, 10))
        sample(trace.thread("main"), 0, "gpu0.temperature", 50)
        self.assertNotRegex(self.report(trace), 'id="(ranks|resources|gpus)"')

    def test_a_long_run_keeps_its_shape_and_its_peak_in_few_points(self):
        trace = Trace()
        trace.metadata["flowprof.gpu.0"] = HOSTILE
        thread = trace.thread("sampler")
        for time in range(20_001):
            busy = 95 if time == 99 else 20 + 60 * (time > 5000)
            sample(thread, time, "gpu0.utilization_pct", busy)
        page = self.report(trace)
        line, = lines(page)
        self.assertBetween(len(line), 128, 256)
        self.assertEqual({y for x, y in line if 2 < x < 24}, {20})
        self.assertEqual({y for x, y in line if x > 26}, {80})
        self.assertRegex(page, r'class="band" d="M[\d.]+ 5\.00')
        self.assertIn(f"GPU 0 {HOSTILE}", text_of(section(page, "gpus")))
        self.assertNotIn("<img", page)

    def test_the_line_breaks_where_there_are_no_samples(self):
        trace = Trace()
        for time in *range(0, 300, 10), *range(700, 1001, 10):
            sample(trace.thread("sampler"), time, "gpu1.memory_used_bytes", 2e9)
        before, after = lines(self.report(trace))
        self.assertEqual((before[-1], after[0]), ((29, 100), (70, 100)))


if __name__ == "__main__":
    unittest.main()
