"""GraphProfiles written from traces of other origins."""

import unittest

import profiles as p
from harness import MS
from profiles import causes, chunk, frames, histogram
from tracefile import Trace


def pipeline(count=4):
    """Frame n is born at 10 n ms, waits 1 ms, takes n + 1 ms in `detect` and goes to `show`."""
    trace = Trace()
    camera, worker = trace.thread("camera"), trace.thread("worker")
    worker.begin(0, "detect", kind=1).end(0.5)
    for n in range(count):
        t, length = 10 * n, n % 4 + 1
        camera.born(t, "camera", n + 1).send(t, "Raw frames", n + 1)
        worker.span(t + 1, t + 1 + length, "detect", n + 1)
        worker.begin(t + 1 + length, "show", n + 1).done(t + 1 + length, "show", n + 1)
        worker.end(t + 2 + length)
    return trace


class Writer(p.Case):
    def write(self, trace, *flags):
        self.trace = self.folder / "run.flowprof"
        trace.save(self.trace)
        profile = p.decode(self.convert("out", "--to", "mediapipe", *flags).read_bytes())
        self.profiles = {each["name"]: each for each in profile["calculator_profiles"]}
        return profile

    def test_the_graph_and_the_records(self):
        profile = self.write(pipeline())
        self.assertEqual(
            {n["name"]: (n["input_stream"], n["output_stream"]) for n in profile["config"]["node"]},
            {"camera": ([], ["raw_frames"]), "detect": (["raw_frames"], ["detect_out"]),
             "show": (["detect_out"], [])})
        trace, = profile["graph_trace"]
        self.assertEqual(trace["stream_name"], ["", "raw_frames", "detect_out"])
        detect = trace["calculator_name"].index("detect")
        first = next(r for r in trace["calculator_trace"]
                     if (r["node_id"], r["event_type"]) == (detect, p.PROCESS))
        self.assertEqual((first["start_time"], first["finish_time"]), (1000, 2000))
        self.assertEqual(first["input_trace"], [
            {"start_time": 0, "finish_time": 1000, "packet_timestamp": 0, "stream_id": 1}])

    def test_every_histogram_in_the_buckets_asked_for(self):
        self.write(pipeline(), "--bucket-width", "2ms", "--buckets", "3")
        detect, show = self.profiles["detect"], self.profiles["show"]
        for found, total, counts in [
            (detect["process_runtime"], 10_000, [1, 2, 1]),
            (detect["process_input_latency"], 4000, [4, 0, 0]),
            (detect["input_stream_profiles"][0]["latency"], 4000, [4, 0, 0]),
            (show["process_input_latency"], 14_000, [0, 2, 2]),
            (show["process_output_latency"], 18_000, [0, 1, 3]),
        ]:
            self.assertEqual(found, {"total": total, "interval_size_usec": 2000,
                                     "num_intervals": 3, "count": counts})
        self.assertEqual(detect["open_runtime"], 500)
        self.assertEqual(self.profiles["camera"]["process_runtime"], {"count": []})

    def test_a_long_trace_reads_back_with_its_figures(self):
        pipeline(7000).save(self.trace)
        written = self.convert("out.binarypb").read_bytes()
        self.assertEqual(written.count(b'"\x00"\x0araw_frames'), 2)  # each chunk names the streams
        self.assertEqual(self.stage("detect", "calls", "total_ns", "max_ns"),
                         (7000, 17_500 * MS, 4 * MS))
        why = self.json_of("why")
        self.assertEqual([why["paths"][0][key] for key in ("source", "sink", "items")],
                         ["camera", "show", 7000])
        self.assertEqual(causes(why)["detect", "work"], 17_500_000)

    def test_a_call_lasts_its_self_time_and_faults_add_none(self):
        trace = Trace()
        main = trace.thread("main")
        main.end(0).begin(0, "a:outer").wait(1, 3, "clock").span(4, 6, "b:outer").end(7)
        main.worked(10, "retold", 2).emit(10, "async_begin", "gpu", value=5)
        main.emit(15, "async_end", value=5).begin(16, "retold").gap(17, 18, 3).end(19)
        self.write(trace)
        self.assertEqual({name: (each["process_runtime"]["total"], each["process_runtime"]["count"])
                          for name, each in self.profiles.items()},
                         {"a/outer": (3000, [1]), "b/outer": (2000, [1]), "retold": (2000, [1]),
                          "gpu": (5000, [1])})

    def test_a_fork_a_join_and_a_back_edge(self):
        trace = Trace()
        trace.back_edges.add("loop")
        main = trace.thread("main")
        main.born(0, "camera", 1).derive(0, 2, 1).derive(0, 3, 1).release(0, 1)
        main.begin(1, "left", 2).send(2, "q", 2).end(2).begin(2, "right", 3).send(4, "q", 3).end(4)
        main.begin(5, "mix", 2).derive(5, 4, 2, 3).release(5, 2, 3).send(6, "loop", 4).end(6)
        main.span(9, 10, "left", 4)
        nodes = {n["name"]: n for n in self.write(trace)["config"]["node"]}
        self.assertEqual(nodes["mix"]["input_stream"],
                         nodes["left"]["output_stream"] + nodes["right"]["output_stream"])
        self.assertEqual(len(set(nodes["mix"]["input_stream"])), 2)
        self.assertEqual(nodes["left"]["input_stream_info"], [{"tag_index": ":1", "back_edge": 1}])
        self.assertEqual(self.profiles["left"]["input_stream_profiles"][1],
                         {"name": "loop", "back_edge": 1, "latency": {"count": []}})
        self.assertEqual(self.profiles["left"]["process_input_latency"]["total"], 1000)

    def test_imported_buckets_are_kept_or_merged_but_never_divided(self):
        source = self.save(chunk(frames(0), [
            {"name": "Show", "process_runtime": histogram(900, 1, 2, 3, 4, width=50)}]))
        for flags, width, counts in [([], 50, [1, 2, 3, 4]), (["--buckets", "2"], 50, [1, 9]),
                                     (["--bucket-width", "100us", "--buckets", "2"], 100, [3, 7])]:
            self.trace = source
            written = p.decode(self.convert("out.binarypb", *flags).read_bytes())
            self.assertEqual(written["calculator_profiles"][2]["process_runtime"],
                             {"total": 900, "interval_size_usec": width,
                              "num_intervals": len(counts), "count": counts})
        for flags, message in [(["--bucket-width", "25us"], "`Show` came with can be merged"),
                               (["--buckets", "5"], "not divided"),
                               (["--bucket-width", "1500ns"], "whole microseconds")]:
            done = self.flowprof("convert", source, "-o", "no.binarypb", *flags, status=2)
            self.assertIn(message, done.stderr)
            self.assertFalse((self.folder / "no.binarypb").exists())

    def test_an_empty_trace_reads_back(self):
        self.write(Trace())
        self.assertEqual(self.summary()["stages"], [])


if __name__ == "__main__":
    unittest.main()
