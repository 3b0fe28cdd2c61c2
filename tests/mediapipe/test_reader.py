"""What the records and histograms of a GraphProfile mean, on profiles small enough to work out."""

import re
import unittest

import profiles as p
from harness import named
from profiles import US, causes, chunk, frames, histogram, hop, node, note, record


class Calls(p.Case):
    def test_sources_and_sinks_are_counted_and_their_time_is_unknown(self):
        self.save(chunk(frames(0, 1, 2)))
        keys = "calls", "timed_calls", "total_ns", "self_ns", "p50_ns", "max_ns"
        self.assertEqual(self.stage("Detect", *keys),
                         (3, 3, 900 * US, 900 * US, 300 * US, 300 * US))
        for name in "Camera", "Show":
            self.assertEqual(self.stage(name, *keys), (3, 0, None, None, None, None))
        self.assertEqual(self.stage("Detect", "type"), ("DetectCalculator",))
        path, = self.summary()["paths"]
        keys = "source", "sink", "items", "fps", "latency_max_ns"
        self.assertEqual([path[key] for key in keys],
                         ["Camera", "Show", 3, 1000, 330 * US])
        self.assertEqual(causes(self.json_of("why")), {
            ("Detect", "work"): 900, ("Detect", "wake"): 30, ("Show", "wake"): 60})

    def test_a_call_split_over_chunks_is_one_call(self):
        self.save(chunk([record(0, 0, None, 0, outs=[1]), record(1, 0, 0, None, [1])]),
                  chunk([record(1, 0, None, 700, outs=[2]), record(2, 0, 800, None, [2])],
                        first=False), {"config": {}})
        self.assertEqual(self.stage("Detect", "calls", "total_ns"), (1, 700 * US))
        self.assertEqual(self.summary()["paths"][0]["latency_max_ns"], 800 * US)

    def test_a_finish_on_another_thread_is_another_call(self):
        self.save(chunk([record(1, 0, 0, None, [1]), record(1, 0, None, 700, outs=[2], thread=1)]))
        self.assertEqual(self.stage("Detect", "calls", "total_ns"), (2, None))

    def test_records_need_not_be_sorted(self):
        self.save(chunk(frames(0, 1)))
        expected = self.figures()
        self.save(chunk(frames(0, 1)[::-1]))
        self.assertEqual(self.figures(), expected)

    def test_instant_events_give_the_same_figures_as_folded_records(self):
        nodes = [node("Camera", outs="a b"), node("Mix", "a b", "c d"), node("Show", "c d")]
        records = [record(0, 5, None, 0, outs=[1, 2]), record(1, 5, 10, 50, [1, 2], [3, 4]),
                   record(2, 5, 70, None, [3, 4])]
        self.save(chunk(records, nodes=nodes, streams="a b c d"))
        expected = self.figures()
        self.assertEqual([row["calls"] for row in expected["stages"]], [1, 1, 1])
        instants = []
        for r in records:
            instants += [record(r["node_id"], 5, r["start_time"], None, [hop(h["stream_id"], 5)])
                         for h in r["input_trace"]]
            instants += [record(r["node_id"], 5, None, r["finish_time"], outs=[h])
                         for h in r["output_trace"]]
        self.save(chunk(instants, nodes=nodes, streams="a b c d"))
        self.assertEqual({**self.figures(), "events": 0}, {**expected, "events": 0})

    def test_a_header_is_no_frame_although_its_timestamp_wraps_round(self):
        stored = p.PRE_STREAM - 1000 + 2**64
        header = [record(0, stored, None, -500, outs=[2]), record(2, stored, -400, None, [2])]
        self.save(chunk(header + frames(0, 1), base_timestamp=1000))
        summary = self.summary()
        self.assertEqual((summary["sources"][0]["items"], summary["paths"][0]["items"]), (2, 2))
        self.assertEqual(summary["health"]["orphaned_items"], 0)
        self.assertEqual(self.stage("Show", "calls"), (3,))

    def test_open_and_close_are_no_calls(self):
        self.save(chunk([record(1, None, -90, -50, [1], [2], kind=p.OPEN), *frames(0),
                         record(1, None, None, 999, outs=[2], kind=p.CLOSE)]))
        self.assertEqual(self.stage("Detect", "calls", "open_ns", "close_ns"), (1, 40 * US, None))

    def test_every_other_type_of_event_is_kept(self):
        others = [note(kind, 1, 400 + kind) for kind in [0, *range(4, 21), 77]]
        self.save(chunk([*frames(0), *others, record(1, 9, 20, 220, kind=p.GPU_TASK)]))
        names = [event["subject"] for event in self.dump("instant")]
        self.assertEqual(names[:3], ["UNKNOWN", "NOT_READY", "READY_FOR_PROCESS"])
        self.assertEqual((len(names), names[-2:]), (19, ["TPU_TASK_INVOKE_ASYNC", "UNKNOWN"]))
        self.assertEqual(self.stage("GPU_TASK", "calls", "total_ns", "scope"),
                         (1, 200 * US, "Detect"))
        self.assertEqual(self.stage("Detect", "self_ns"), (300 * US,))

    def test_queue_lengths_and_throttling_are_counters(self):
        queued = [record(1, 0, 1, None, [hop(1, 0, 1, 1)], kind=p.PACKET_QUEUED),
                  record(1, 1, 2, None, [hop(1, 1, 2, 2), hop(1, 0, 2, 2)], kind=p.PACKET_QUEUED)]
        self.save(chunk([*queued, note(p.THROTTLED, -1, 3), note(p.UNTHROTTLED, -1, 4)]))
        self.assertEqual([tuple(row.values()) for row in self.summary()["counters"]],
                         [("frames queue", 2, 1, 2, 2), ("throttled", 2, 0, 1, 0)])


class Graph(p.Case):
    def test_graph_inputs_and_outputs_are_sources_and_sinks(self):
        self.save(chunk([record(-1, 0, None, 0, outs=[1, 2]), record(0, 0, 5, 25, [1, 2], [3])],
                        nodes=[node("Mix", "a b", "c")], streams="a b c",
                        config={"output_stream": ["OUT:c"]}))
        self.assertEqual([(row["source"], row["sink"], row["latency_max_ns"])
                          for row in self.summary()["paths"]],
                         [("a", "c", 25 * US), ("b", "c", 25 * US)])

    def test_back_edges_are_found_by_port(self):
        ports = "a LOOP:b c LOOP:1:d e"
        for tag_index, stream in [("", "a"), (":1", "c"), ("LOOP", "b"), ("LOOP:1", "d")]:
            info = [{"tag_index": tag_index, "back_edge": 1}, {"tag_index": ":2", "back_edge": 0}]
            self.save(chunk([note(p.READY, 0, 0)],
                            nodes=[node("N", ports, input_stream_info=info)]))
            self.convert("again.binarypb")
            written, = p.decode(self.trace.read_bytes())["config"]["node"]
            self.assertEqual([written["input_stream"][int(port["tag_index"][1:])]
                              for port in written["input_stream_info"]], [stream])

    def test_a_flow_limiter_holds_a_frame_until_its_back_edge_lets_it_go(self):
        nodes = [node("Camera", outs="a"), node("Work", "b", "c"),
                 node("Limit", "a FINISHED:c", "b",
                      input_stream_info=[{"tag_index": "FINISHED", "back_edge": 1}])]
        self.save(chunk([
            record(0, 0, None, 0, outs=[1]), record(0, 1, None, 100, outs=[1], thread=1),
            record(2, 0, 0, 10, [1], [2]), record(1, 0, 10, 500, [2], [3]),
            record(2, 1, 100, None, [1, hop(3, 1, 1000)], thread=1),
        ], nodes=nodes, streams="a b c"), chunk([
            record(2, 0, 500, 510, [3], [hop(2, 1)]), record(1, 1, 510, 1000, [2], [3]),
        ], streams="a b c", first=False))
        self.assertEqual(self.stage("Limit", "calls", "timed_calls"), (4, 2))
        why = self.json_of("why")
        self.assertEqual((why["paths"][0]["sink"], why["paths"][0]["items"]), ("Work", 2))
        self.assertEqual(causes(why), {("Limit", "hold"): 400, ("Limit", "work"): 20})

    def test_namesakes_are_numbered_as_their_profiles_are(self):
        for logged in ["A A A", "A_1 A_1 A", "A_1 A", "A_1 A_2"]:
            count = len(logged.split())
            self.save(chunk([record(i, 0, 10 * i, 11 * i) for i in range(count)],
                            [{"name": f"A_{i + 1}", "open_runtime": i} for i in range(count)],
                            nodes=[node(name) for name in logged.split()]))
            self.assertEqual(
                sorted((s["name"], s["total_ns"], s["open_ns"]) for s in self.summary()["stages"]),
                [(f"A_{i + 1}", i * US, i * US) for i in range(count)], logged)

    def test_a_subgraph_is_a_scope(self):
        self.save(chunk([record(0, 0, 0, 1)], nodes=[node("pose__roi_2__Crop")]))
        self.assertEqual(self.stage("pose__roi_2__Crop", "scope"), ("pose/roi_2",))

    def test_a_chunk_without_names_still_reads(self):
        self.save(chunk(frames(0), first=False))
        self.assertEqual(self.summary()["paths"][0]["source"], "node_0")


class ThreadPool(p.Case):
    def test_a_node_that_changes_threads_is_the_queue_and_the_bottleneck(self):
        records = []
        for n in range(4):
            records += [record(0, n, None, 0, outs=[1]),
                        record(1, n, 100 * n, 100 * n + 100, [1], [2], thread=n + 1),
                        record(2, n, 100 * n + 100, None, [2], thread=9)]
        self.save(chunk(records))
        self.assertEqual(self.summary()["bottleneck"], "Detect")
        self.assertEqual(causes(self.json_of("why")),
                         {("Detect", "queue"): 600, ("Detect", "work"): 400})

    def test_a_sink_is_busy_until_its_thread_looks_at_it_again(self):
        nodes = [node("Camera", outs="frames"), node("Show", "frames")]
        self.save(chunk([record(0, 0, None, 0, outs=[1]), record(0, 1, None, 10, outs=[1]),
                         record(1, 0, 0, None, [1], thread=1), note(p.READY, 1, 500, thread=1),
                         record(1, 1, 505, None, [1], thread=2)], nodes=nodes))
        self.assertEqual(causes(self.json_of("why")), {("Show", "queue"): 490, ("Show", "wake"): 5})
        self.assertEqual(self.stage("Show", "total_ns", "p50_ns"), (None, None))

    def test_a_node_that_is_not_ready_holds_its_input(self):
        self.save(chunk([record(0, 0, None, 0, outs=[2]), note(p.READY, 2, 90),
                         record(2, 0, 100, None, [2])]))
        self.assertEqual(causes(self.json_of("why")), {("Show", "hold"): 90, ("Show", "wake"): 10})

    def test_a_join_is_explained_by_the_input_that_came_last(self):
        nodes = [node("Camera", outs="a"), node("Slow", "a", "b"), node("Show", "b a")]
        self.save(chunk([record(0, 0, None, 0, outs=[1]), record(1, 0, 0, 300, [1], [2]),
                         record(2, 0, 300, None, [2, 1], thread=1)], nodes=nodes, streams="a b"))
        self.assertEqual(causes(self.json_of("why")), {("Slow", "work"): 300})


class Bounds(p.Case):
    """`Gate` lets nothing through, so `Draw` has the frame alone, once a bound has come."""

    NODES = [node("Camera", outs="frame"), node("Detect", "frame", "score"),
             node("Gate", "score", "kept"), node("Track", "kept frame", "boxes"),
             node("Draw", "frame boxes")]
    DETECTED = [record(0, 0, None, 0, outs=[1]), record(1, 0, 0, 300, [1], [2], thread=1),
                record(2, 0, 300, None, [2], thread=1)]

    def causes(self, *more):
        self.save(chunk([*self.DETECTED, *more], nodes=self.NODES,
                        streams="frame score kept boxes"))
        return causes(self.json_of("why"))

    def test_a_wait_for_one_is_charged_to_the_call_that_raised_it(self):
        self.assertEqual(self.causes(note(p.READY, 4, 302), record(4, 0, 305, None, [1])),
                         {("Detect", "work"): 300, ("Draw", "hold"): 2, ("Draw", "wake"): 3})

    def test_it_passes_a_node_that_took_its_own_packet_early(self):
        found = self.causes(record(3, 0, 5, None, [1], thread=2), record(4, 0, 300, None, [1]))
        self.assertEqual(found, {("Detect", "work"): 300})

    def test_a_call_with_no_output_raises_it_as_it_leaves_its_thread(self):
        found = self.causes(note(p.NOT_READY, 2, 403, thread=1), record(4, 0, 400, None, [1]))
        self.assertEqual({stage: us for (stage, _), us in found.items()},
                         {"Detect": 300, "Gate": 100})

    def test_a_node_that_takes_inputs_as_they_come_waits_for_none(self):
        found = self.causes(record(4, 0, 305, None, [1]), record(4, 0, 900, None, [4]))
        self.assertEqual({stage for stage, _ in found}, {"Draw"})

    def test_whatif_waits_for_every_input_whether_a_packet_or_a_bound_comes_on_it(self):
        """Every third frame has a label. With a faster `Slow`, `Draw` still waits for `Rare`."""
        nodes = [node("Camera", outs="frame"), node("Slow", "frame", "slow"),
                 node("Rare", "frame", "score"), node("Gate", "score", "label"),
                 node("Draw", "slow label")]
        records = []
        for n in range(30):
            t, label = 10_000 * n, [4] * (n % 3 == 0)
            records += [record(0, n, None, t, outs=[1]), record(1, n, t, t + 4000, [1], [2], 1),
                        record(2, n, t, t + 3000, [1], [3], 2),
                        record(3, n, t + 3000, t + 3000 if label else None, [3], label, 2),
                        record(4, n, t + 4000, None, [2, *label], thread=3)]
        self.save(chunk(records, nodes=nodes, streams="frame slow score label"))
        forecast = self.json_of("whatif", "--speedup", "Slow=4")
        for key, us in ("replayed", 4000), ("predicted", 3000):
            path, = forecast[key]["paths"]
            self.assertAlmostEqual(path["latency_p50_ns"] / US, us, delta=us / 100)

    def test_whatif_needs_no_bound_for_the_frames_that_were_never_reached(self):
        """Frames come every 10 ms. `Draw` takes 20, and has a header with the first alone."""
        nodes = [node("Camera", outs="frame header"), node("Draw", "frame header", "drawn"),
                 node("Show", "drawn")]
        records = [record(0, n, None, 10_000 * n, outs=[1, 2] if n == 0 else [1])
                   for n in range(60)]
        for n in range(30):
            t = 20_000 * n
            records += [record(1, n, t, t + 20_000, [1, 2] if n == 0 else [1], [3], 1),
                        record(2, n, t + 20_000, None, [3], thread=2)]
        self.save(chunk(records, nodes=nodes, streams="frame header drawn"))
        path, = self.json_of("whatif", "--speedup", "Draw=10")["predicted"]["paths"]
        self.assertAlmostEqual(path["fps"], 100, delta=1)
        self.assertLess(path["latency_p99_ns"], 2100 * US)

    def test_it_draws_no_arrow_past_the_nodes_that_it_passed(self):
        self.causes(record(4, 0, 305, None, [1]))
        dot = self.convert("graph.dot").read_text()
        names = dict(re.findall(r'(n\d+) \[label="([\w/]+)', dot))
        arrows = [(names[tail], names[head]) for tail, head in re.findall(r"(n\d+) -> (n\d+)", dot)]
        self.assertEqual([head for tail, head in arrows if tail == "Gate"], ["kept"])
        self.assertEqual([tail for tail, head in arrows if head == "boxes"], ["Track"])

    def test_it_is_written_back_as_no_packet(self):
        before = self.causes(record(4, 0, 305, None, [1]))
        trace, = p.decode(self.convert("again.binarypb").read_bytes())["graph_trace"]
        self.assertEqual([(len(each["input_trace"]), len(each["output_trace"]))
                          for each in trace["calculator_trace"]], [(0, 1), (1, 1), (1, 0), (1, 0)])
        self.assertEqual(causes(self.json_of("why")), before)


def show_profile(total, calls, **more):
    waits = [{"name": "boxes", "latency": histogram(8, calls)}] * 2
    return {"name": "Show", "open_runtime": 7, "process_runtime": histogram(total, calls),
            "process_input_latency": histogram(20, calls), "process_output_latency": {"total": 0},
            "input_stream_profiles": [*waits, {"name": "loop", "back_edge": 1,
                                               "latency": histogram(0, 0)}], **more}


class Histograms(p.Case):
    def test_chunks_add_up_but_open_and_close_do_not(self):
        self.save(chunk(frames(0), [show_profile(100, 1)]),
                  chunk(frames(1), [show_profile(500, 3, close_runtime=0)], first=False))
        for _ in self.in_both_formats():
            keys = "calls", "total_ns", "p50_ns", "open_ns", "close_ns"
            self.assertEqual(self.stage("Show", *keys), (4, 600 * US, None, 7 * US, 0))
            self.assertEqual([tuple(row.values()) for row in self.summary()["latencies"]],
                             [("Show", "input", None, 4, 40 * US, 10 * US),
                              ("Show", "stream", "boxes", 4, 16 * US, 4 * US)])
            self.assertRegex(self.flowprof(self.trace).stdout, r"Show +stream boxes +4 +4.00 us")

    def test_histograms_alone(self):
        packed = {"total": 90, "count": [bytes([1, 0, 2])], "interval_size_usec": 10}
        self.save({"calculator_profiles": [{"name": "A", "process_runtime": packed}]})
        for _ in self.in_both_formats():
            self.assertEqual(self.stage("A", "calls", "total_ns", "p50_ns", "open_ns"),
                             (3, 90 * US, None, None))
            self.assertIn("`A` takes most time: 90.0 us in 3 calls.",
                          self.flowprof(self.trace).stdout)

    def test_those_of_a_profiler_that_was_off_say_nothing(self):
        self.save(chunk(frames(0), [{"name": "Detect", "process_runtime": histogram(0, 0)}]))
        self.assertEqual(self.stage("Detect", "calls", "total_ns"), (1, 300 * US))

    def test_a_stretch_of_time_does_not_use_them(self):
        self.save(chunk(frames(0, 1, 2), [show_profile(100, 3)]))
        for _ in self.in_both_formats():
            self.assertEqual(self.stage("Show", "calls", "total_ns", flags=["--from", "1ms"]),
                             (2, None))

    def test_those_of_two_native_files_add_up(self):
        for n in 0, 1:
            self.save(chunk(frames(n), [show_profile(100, 1)]))
            self.convert(f"{n}.flowprof")
        row = named(self.summary("0.flowprof")["stages"], "Show")
        self.assertEqual((row["calls"], row["total_ns"], row["open_ns"]), (2, 200 * US, 7 * US))


if __name__ == "__main__":
    unittest.main()
