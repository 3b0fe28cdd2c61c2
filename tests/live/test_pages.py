"""What the HTTP endpoints say of made-up traces. In a name, "|" ends the scope."""

import unittest

from figures import Replays, Trace, parse_samples, sample
from harness import named

AWKWARD = ['say "hi"', "two\nlines", "back\\slash\\n", "a,b=c}", "kaméra", "\x1b[31m"]


def deepstream():
    """Ten batches a second of gate and yard. Each waits 120 ms in `cars`, behind another, and
    takes 20 ms there; `plates` then takes 3 ms. The camera `idle` passes no model."""
    trace = Trace().camera("idle", range(0, 10000, 200), stage="copy")
    trace.types.update({"mux": "nvstreammux", "pgie:cars": "nvinfer", "sgie:plates": "nvinfer"})
    trace.feeds.update({"mux.sink_4": "mux", "mux.sink_9": "mux", "pgie.sink": "pgie:cars"})
    trace.declare("mux")
    mux, infer = trace.thread("mux"), trace.thread("infer")
    for time in range(0, 10000, 100):
        frames, batch, result = [trace.item(), trace.item()], trace.item(), trace.item()
        for frame, name, pad in zip(frames, ("gate", "yard"), (4, 9)):
            trace.thread(name).born(time, name, frame).send(time, f"mux.sink_{pad}", frame)
        mux.derive(time + 1, batch, *frames).release(time + 1, *frames)
        mux.send(time + 1, "pgie.sink", batch)
        infer.worked(time + 141, "pgie:cars", 20, batch).receive(time + 141, "pgie.sink", batch)
        infer.begin(time + 141, "sgie:plates", batch).derive(time + 142, result, batch)
        infer.release(time + 142, batch).end(time + 144).done(time + 144, "display", result)
    return trace


class Prometheus(Replays):
    def samples(self, trace, until, **settings):
        return parse_samples(self.page(trace, until, "prometheus", **settings))

    def test_counters_and_histograms_cover_the_whole_run(self):
        trace = Trace().camera("gate", range(0, 20000, 100), lambda t: 60 if t < 1000 else 4)
        found = self.samples(trace, 12000)
        path = {"source": "gate", "sink": "display"}
        self.assertEqual(sample(found, "flowprof_source_items_total", source="gate"), 120)
        self.assertEqual(sample(found, "flowprof_stage_calls_total", stage="detect"), 120)
        self.assertEqual(sample(found, "flowprof_path_latency_seconds_sum", **path), 1.04)
        self.assertEqual([sample(found, "flowprof_path_latency_seconds_bucket", le=le, **path)
                          for le in ("0.003", "0.005", "0.05", "0.075", "+Inf")],
                         [0, 110, 110, 120, 120])

    def test_what_is_unknown_has_no_sample(self):
        trace = Trace().camera("gate", range(0, 2000, 100))
        trace.sources.add("never")
        trace.declare("never")
        found = self.samples(trace, 9000)
        self.assertEqual(sample(found, "flowprof_source_stalled", source="gate"), 1)
        for metric in "stalled", "fps", "silent_seconds":
            self.assertIsNone(sample(found, f"flowprof_source_{metric}", source="never"))
        self.assertFalse([name for name, _ in found if "gpu" in name])

    def test_names_stay_text(self):
        trace = Trace()
        for name in [*AWKWARD, "bad\udcff", "bad\udcfe"]:
            trace.camera(name, range(0, 3000, 100), stage=name + " stage")
        found = self.samples(trace, 3000)
        for name in [*AWKWARD[:-1], "\\x1b[31m", "bad\\xff", "bad\\xfe"]:
            self.assertEqual(sample(found, "flowprof_source_items_total", source=name), 30, name)
        self.assertEqual([row["name"] for row in self.live(None, 3000)["sources"]][:6], AWKWARD)
        parse_samples(self.page(None, 3000, "gauges"))

    def test_a_namesake_changes_no_series(self):
        trace = Trace().camera("left|gate", range(0, 9000, 100), sink="left|end")
        trace.camera("right|gate", range(0, 9000, 200), sink="wall|end")
        found = self.samples(trace, 9000)
        self.assertEqual(sample(found, "flowprof_source_fps", source="gate", scope="left"), 10)
        self.assertEqual(sample(found, "flowprof_path_items_total", source="gate", scope="right",
                                sink="end", sink_scope="wall"), 45)
        self.assertEqual(named(self.live(None, 9000)["sources"], "right/gate")["fps"], 5)

    def test_models_and_gpus(self):
        found = self.samples(deepstream(), 8000, env={"GPUS": "2"})
        self.assertEqual(sample(found, "flowprof_model_fps", model="cars", scope="pgie"), 20)
        self.assertEqual(sample(found, "flowprof_model_source_frames_total", model="cars",
                                scope="pgie", source="yard"), 79)
        self.assertEqual(sample(found, "flowprof_gpu_utilization_ratio", gpu="0", name='Made "up"',
                                uuid="GPU-0"), 0.41)
        self.assertIsNone(sample(found, "flowprof_gpu_utilization_ratio", gpu="1"))
        self.assertEqual(sample(found, "flowprof_gpu_memory_used_bytes", gpu="1"), 248 << 20)


class DeepStream(Replays):
    def setUp(self):
        super().setUp()
        deepstream().save(self.trace)

    def status(self, model="", version="", stream="", source_id="", **settings):
        return self.live(None, 8000, "status", model, version, stream, source_id,
                         **settings)["model-status"]

    def test_latency_is_right_with_several_batches_in_flight(self):
        cars, plates = self.status()["models"]
        version, = cars["versions"]
        instance, = version["instances"]
        self.assertEqual((cars["name"], version["version"], version["state"], version["serving"]),
                         ("cars", "1", "serving", {"streams": 2}))
        self.assertEqual((instance["fps"], instance["infer_latency_ms"]), (20, 140))
        self.assertEqual(plates["versions"][0]["instances"][0]["infer_latency_ms"], 3)

    def test_streams(self):
        streams = self.status()["streams"]
        yard, idle = (named(streams, name, "camera_id") for name in ("yard", "idle"))
        self.assertEqual((yard["source_id"], yard["state"], yard["throughput_fps"]),
                         (9, "serving", 10))
        self.assertEqual([yard["model"][key] for key in ("name", "version", "fps", "latency_ms")],
                         ["cars", "1", 10, 140])
        self.assertEqual([model["name"] for model in yard["other_models"]], ["plates"])
        self.assertEqual((idle["state"], "model" in idle), ("passthrough", False))

    def test_filters(self):
        both, everyone = ["cars", "plates"], ["gate", "idle", "yard"]
        for query, models, streams in [
            ({"model": "plates"}, ["plates"], ["gate", "yard"]),
            ({"model": "cars", "version": "1"}, ["cars"], ["gate", "yard"]),
            ({"model": "cars", "version": "2"}, [], []),
            ({"version": "2"}, both, everyone),
            ({"stream": "yard"}, both, ["yard"]),
            ({"stream": "idle"}, [], ["idle"]),
            ({"source_id": "4"}, both, ["gate"]),
            ({"source_id": "4", "model": "cars"}, ["cars"], ["gate"]),
            ({"source_id": "nonsense"}, [], []),
        ]:
            found = self.status(**query)
            self.assertEqual([row["name"] for row in found["models"]], models, query)
            self.assertEqual(sorted(row["camera_id"] for row in found["streams"]), streams, query)

    def test_gpus_are_in_mebibytes_with_minus_one_for_unknown(self):
        self.assertEqual(self.status()["gpus"], [])
        self.assertEqual([[gpu[key] for key in ("id", "util_pct", "vram_used_mb", "vram_total_mb")]
                          for gpu in self.status(env={"GPUS": "2"})["gpus"]],
                         [[0, 41, 1800, 15360], [1, -1, 248, -1]])

    def test_metrics_info(self):
        found = self.live(None, 8000, env={"GPUS": "1"})
        info = found["metrics-info"]
        self.assertEqual((found["reason"], info["stream-count"]), ("GET_METRICS_INFO_SUCCESS", 3))
        self.assertEqual(named(info["stream-stats"], 4, "source_id"),
                         {"source_id": 4, "sensor_id": "gate", "sensor_name": "gate", "fps": 10,
                          "latency_ms": 144, "frame_number": 80})
        self.assertEqual(info["system-stats"],
                         {"gpu_util": 41, "GPU_gb": 1800 / 1024, "cpu_util": 12.5, "RAM_gb": 3})
        silent = self.live(None, 20000)["metrics-info"]
        self.assertEqual((silent["stream-stats"], silent["system-stats"]["gpu_util"]), ([], None))

    def test_gauges(self):
        found = parse_samples(self.page(None, 8000, "gauges"))
        self.assertEqual(sample(found, "latency_metrics", app_name="ds", source_id="9",
                                metric_name="stream_latency_ms", sensor_id="yard",
                                sensor_name="yard"), 144)
        self.assertEqual(sample(found, "stream_count", app_name="ds", metric_name="stream_count"),
                         3)

    def test_a_model_on_a_device(self):
        trace = Trace()
        trace.types["yolo"] = "inference"
        for time in range(0, 9000, 50):
            item = trace.item()
            trace.thread("a").born(time, "gate", item).emit(time, "async_begin", "yolo", item, item)
            trace.thread("b").done(time + 170, "end", item)
            trace.thread("b").emit(time + 170, "async_end", value=item)
        model, = self.live(trace, 8000)["models"]
        self.assertEqual((model["name"], model["fps"], model["sources"][0]["latency_p50_ns"]),
                         ("yolo", 20, 170e6))


if __name__ == "__main__":
    unittest.main()
