"""docs/sql.md: its queries give answers known beforehand, and its tables are the real ones."""

import re
import unittest

from harness import SOURCE
from jobfile import DEVICE, Job
from samples import TableCase, camera

MANUAL = (SOURCE / "docs/sql.md").read_text()
QUERIES = dict(re.findall(r"### (.*\?)\n[^#]*?```sql\n([^`]*)```", MANUAL))
OF_THE_CAMERA = {
    "Where does the time go?": [("detect", 9, 970, 84.3), ("nms", 9, 180, 15.7)],
    "Which calls took longest, and when?":
        [("detect", "infer", 0.8, 330), ("detect", "infer", 0, 80), ("detect", "infer", 0.2, 80)],
    "Does a stage's cost depend on what it is given?":
        [("detect", 1, 8, 80), ("detect", 9, 1, 330)],
    "How many items met a deadline of 200 ms?": [("cam", "out", 9, 7, 350)],
    "What held up those that missed it?":
        [("detect", "work", 410), ("detect", "queue", 130), ("nms", "work", 40),
         ("nms", "queue", 20)],
    "In which second did things go wrong?": [(0, 5, 0, 350), (1, 4, 1, 250)],
    "Which source loses items, where and why?": [("cam", "backlog", "overflow", 1, 30)],
    "How long did a counter stay at each value?": [(0, 1750), (1, 150)],
}
OF_THE_FLEET = "Which firmware got slower, on which devices, in which stage?"
OF_THE_JOB = "How long do kernels wait after their launch, on each rank?"


class Manual(TableCase):
    def test_every_query_has_an_answer_here(self):
        self.assertEqual(set(QUERIES), {*OF_THE_CAMERA, OF_THE_FLEET, OF_THE_JOB})

    def test_questions_about_a_pipeline(self):
        camera().save(self.trace)
        for question, answer in OF_THE_CAMERA.items():
            with self.subTest(question):
                self.assertEqual(self.rows(QUERIES[question]), answer)

    def test_the_question_about_a_fleet(self):
        self.flowprof("merge", "--summary-only", self.fleet(), "-o", self.trace)
        for inputs in [self.trace], ["fleet", "--separate"]:
            self.assertEqual(self.rows(QUERIES[OF_THE_FLEET], *inputs),
                             [("north", "detect", "1", "2", round((9 * 134 + 250) / 970, 2))])

    def test_the_question_about_a_job(self):
        job = Job()
        for rank, delay in enumerate([2, 7]):
            host, gpu = job.lane(rank, "main"), job.lane(rank, "stream", DEVICE)
            for start, wait in (0, 1), (20, delay):
                call = host.node(start, start + 1, "launch", "runtime", node_id=start)
                gpu.node(start + wait, start + 10, "gemm", node_id=start + 1, launch=call)
        job.save(self.trace)
        self.assertEqual(self.rows(QUERIES[OF_THE_JOB]), [(1, 2, 7), (0, 2, 2)])

    def test_the_tables_are_documented(self):
        sections = dict(re.findall(r"### (\w+)\n([^#]*)", MANUAL.partition("\n## Tables")[2]))
        self.assertEqual(
            {name: re.findall(r"\| `(\w+)` \| (\w+) \| (.*) \|", text)
             for name, text in sections.items()},
            {name: [tuple(column.values()) for column in columns[1:]]
             for name, columns in self.schema().items()})


if __name__ == "__main__":
    unittest.main()
