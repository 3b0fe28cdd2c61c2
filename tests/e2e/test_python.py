"""The Python module, as pip installs it."""

import pathlib
import shutil
import subprocess
import tempfile
import textwrap
import unittest

from harness import MS, SOURCE, Case, named

PYTHON = "/usr/bin/python3"  # the distribution's, which has PyGObject


class Module(Case):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.site = pathlib.Path(scratch.name, "site")
        source = shutil.copytree(SOURCE / "python", pathlib.Path(scratch.name, "source"))
        subprocess.run([PYTHON, "-m", "pip", "install", "--quiet", "--no-index",
                        "--no-build-isolation", "--target", cls.site, source], check=True)
        cls.env = {"PYTHONPATH": str(cls.site)}

    def script(self, text):
        return PYTHON, "-c", "import flowprof\n" + textwrap.dedent(text)

    EVERYTHING = """
        import time
        queue = flowprof.Stream("queue", capacity=3, when_full=flowprof.WhenFull.DROPS_NEWEST)
        flowprof.metadata("model", 8)
        first, second = flowprof.born("cam"), flowprof.born("cam", time.monotonic_ns())
        queue.send(first)
        with flowprof.wait(flowprof.Wait.FULL, queue):
            pass
        queue.receive(first)
        with flowprof.span("détect", first):
            for value in 3, 0.5, 2**70, None:
                flowprof.attribute("value", value)
        batch = flowprof.derive(first, second)
        with flowprof.async_span("gpu", batch):
            flowprof.done("out", flowprof.derive_part(batch, 1))
        flowprof.drop(queue, batch, flowprof.Drop.LATE)
        flowprof.release(first, second)
        flowprof.counter("depth", 2)
        print(flowprof.available, flowprof.recording(), first != 0)
    """

    def test_it_is_marked_as_typed(self):
        self.assertTrue((self.site / "flowprof/py.typed").exists())

    def test_every_call(self):
        done = self.record(*self.script(self.EVERYTHING), env=self.env)
        self.assertEqual(done.stdout, "True True True\n")
        summary = self.summary()
        self.assertEqual({stage["name"] for stage in summary["stages"]}, {"détect", "gpu"})
        source, = summary["sources"]
        self.assertEqual((source["arrived"], source["dropped"]), (1, 1))
        self.assertEqual(summary["drops"], [{"where": "queue", "reason": "late", "items": 1}])
        self.assertEqual(summary["counters"][0]["last"], 2)
        self.assertEqual([event["value"] for event in self.dump("attribute")],
                         [3, 0.5, str(2**70), "None"])
        stream, = self.dump("stream")
        self.assertEqual((stream["capacity"], stream["when_full"]), (3, 2))
        self.assertEqual(named(self.dump("metadata"), "model", "key")["value"], "8")

    def test_scopes_and_what_is_known_afterwards(self):
        self.record(*self.script("""
            import time
            left, right = (flowprof.Stage("scale", side, "resize") for side in ("left", "right"))
            queue = flowprof.Stream("queue", scope="left", producer=left, consumer=right,
                                    capacity_bytes=7, capacity_ns=9)
            item = flowprof.born(flowprof.Stage("cam", scope="gate"))
            flowprof.sample_cpu()
            with flowprof.span(left, item):
                time.sleep(0.01)
                flowprof.waited(flowprof.Wait.FULL, 4_000_000, queue)
            time.sleep(0.01)
            flowprof.worked(right, 3_000_000, item)
            flowprof.done(right, item)
        """), env=self.env)
        summary = self.summary()
        self.assertEqual(named(summary["stages"], "right/scale")["self_ns"], 3 * MS)
        self.assertEqual(named(summary["stages"], "left/scale")["calls"], 1)
        self.assertEqual(named(self.dump("stage"), "left", "scope")["type"], "resize")
        stream, = self.dump("stream")
        self.assertEqual((stream["scope"], stream["capacity_bytes"], stream["capacity_ns"]),
                         ("left", 7, 9))
        waited, = self.dump("waited")
        self.assertEqual((waited["value"], waited["detail"]), (4 * MS, 2))
        self.assertEqual(len(self.dump("cpu")), 1)

    def test_without_a_collector_it_does_nothing(self):
        done = self.run_program(*self.script(self.EVERYTHING), env=self.env)
        self.assertRegex(done.stdout, r"^\w+ False False\n")

    def test_decorated_functions_that_raise_in_forked_workers(self):
        self.record(*self.script("""
            import multiprocessing
            @flowprof.span("fail")
            def fail(number):
                raise ValueError(number)
            with multiprocessing.get_context("fork").Pool(2) as pool:
                for result in [pool.apply_async(fail, [n]) for n in range(9)]:
                    result.wait()
        """), env=self.env)
        summary = self.summary()
        self.assertEqual((summary["spans"], summary["health"]["unfinished_spans"]), (9, 0))

    def test_a_decorated_coroutine_is_timed_whole_and_a_generator_is_refused(self):
        done = self.record(*self.script("""
            import asyncio
            @flowprof.span("fetch")
            async def fetch():
                await asyncio.sleep(0.05)
            asyncio.run(fetch())
            flowprof.span("lazy")(lambda: (yield))
        """), env=self.env, status=1)
        self.assertIn("TypeError: a span around a generator", done.stderr)
        self.assertGreater(named(self.summary()["stages"], "fetch")["self_ns"], 45 * MS)

    def test_only_a_buffer_has_an_item(self):
        done = self.record(*self.script("import flowprof.gst; flowprof.gst.item(5)"),
                           env=self.env, status=1)
        self.assertIn("TypeError: expected a Gst.Buffer, not int", done.stderr)

    def test_an_applications_spans_lie_on_the_frames_path(self):
        self.record(PYTHON, SOURCE / "examples/frames.py", env=self.env)
        path = named(self.json_of("why")["paths"], "screen", "sink")
        self.assertEqual((path["source"], path["items"]), ("camera", 45))
        work = [cause for cause in path["causes"] if cause["kind"] == "work"]
        self.assertEqual([cause["stage"] for cause in work[:2]], ["postprocess", "preprocess"])
        self.assertBetween(work[0]["mean_ns"], 12 * MS, 40 * MS)
        self.assertBetween(work[1]["mean_ns"], 4 * MS, 20 * MS)


if __name__ == "__main__":
    unittest.main()
