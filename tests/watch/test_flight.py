"""The flight recorder: on made-up traces with exact times, then around a running program."""

import json
import random
import re
import signal
import time
import unittest

import tracefile
from harness import FLOWPROF, MS, named, program, wait_until
from watching import SERVICE, WatchCase, order


def pipeline(seconds, stalls=None, silent=lambda source, time: False):
    """Two cameras at 25 fps, 20 ms apart, feed a detector that takes 10 ms; or as long as `stalls`
    says for the frame born at that time. That frame is item time + 1."""
    trace, free = tracefile.Trace(), 0
    camera, worker = trace.thread("camera"), trace.thread("worker")
    for born in range(0, seconds * 1000, 20):
        source, item = f"cam{born // 20 % 2}", born + 1
        if silent(source, born):
            continue
        camera.born(born, source, item).send(born, "frames", item)
        start = max(born, free)
        free = start + (stalls or {}).get(born, 10)
        worker.span(start, free, "detect", item).done(free, "display", item)
    return trace


class FlightCase(WatchCase):
    def files(self):
        return sorted(self.folder.glob("run-*.flowprof"))

    def metadata(self, path):
        self.trace = path
        return {row["key"]: row["value"] for row in self.dump("metadata")}

    def account(self, path):
        return self.metadata(path)["flowprof.caveat.trigger"]


class MadeUp(FlightCase):
    def fly(self, trace, *rules, keep="2s", after="1s", size="64M", most=10):
        for path in self.files():
            path.unlink()
        trace.save(self.folder / "whole")
        self.run_program(program("watch_replay"), "whole", "run.flowprof", keep, after, size, most,
                         *rules)
        return self.files()

    def stretch(self, path):
        times = [(start, end) for _, start, end, _ in tracefile.chunks(path.read_bytes())]
        return times[0][0] / MS, times[-1][1] / MS

    def items(self, path):
        done = self.flowprof("why", "--json", "--slowest", "10000", path)
        return {item["id"]: item for item in json.loads(done.stdout)["items"]}

    def test_a_file_holds_just_the_events_around_its_trigger(self):
        trace = pipeline(20, {10_000: 300})
        path, = self.fly(trace, "latency>200ms")
        start, end = self.stretch(path)
        self.assertBetween(start, 10_300 - 2000 - 200, 10_300 - 2000)
        self.assertEqual(end, 10_300 + 1000)
        (cut, *events), names = tracefile.read(path.read_bytes())
        self.assertEqual(tracefile.KINDS[cut.kind], "break")
        self.assertEqual(events, sorted((event for event in trace.events
                                         if start * MS <= event.time < end * MS),
                                        key=lambda event: event.time))
        self.assertEqual(set(names.values()), {None, *trace.names})

    def test_it_says_what_triggered_it_and_why_explains_that_item(self):
        path, = self.fly(pipeline(20, {10_000: 300}), "latency(cam0)>200ms")
        self.assertEqual(self.metadata(path)["flowprof.trigger"], "latency(cam0)>200ms")
        self.assertRegex(self.flowprof("why", path).stdout,
                         r"Triggered by `latency\(cam0\)>200ms` at \d{4}-.*, 2\.\d\d s into the "
                         r"trace: an item of `cam0` took 300 ms to reach `display`\. "
                         r"`flowprof why --item 10001` follows")
        item, = self.json_of("why", "--item", "10001")["items"]
        self.assertEqual([(part["stage"], part["kind"], part["duration_ns"])
                          for part in item["parts"]],
                         [("detect", "work", 300 * MS)])

    def test_what_began_before_the_kept_stretch_gives_no_wrong_number(self):
        """The stall outlasts what is kept, so the file begins in the middle of it."""
        path, = self.fly(pipeline(20, {5000: 3000}), "latency(cam0)>1s", after="4s")
        self.assertIn("born before the trace begins", self.account(path))
        start, _ = self.stretch(path)
        whole, kept = self.items("whole"), self.items(path)
        self.assertEqual(min(map(int, kept)), -(-start // 20) * 20 + 1)
        for name, item in kept.items():
            self.assertEqual(item["latency_ns"], whole[name]["latency_ns"])
            unseen = max(8000 - (int(name) - 1), 0) * MS
            causes = {(part["stage"], part["kind"]): part["duration_ns"]
                      for part in item["parts"]}
            expected = {(None, "unknown"): unseen, ("detect", "work"): 10 * MS,
                        ("detect", "queue"): item["latency_ns"] - unseen - 10 * MS}
            self.assertEqual(causes, {cause: ns for cause, ns in expected.items() if ns})
        summary = self.summary()
        self.assertEqual(named(summary["stages"], "detect")["max_ns"], 10 * MS)
        self.assertEqual(summary["health"]["stray_ends"], 0)

    def test_lasting_trouble_is_one_file_and_the_cap_holds(self):
        self.assertEqual(len(self.fly(pipeline(20), "latency>9ms")), 1)
        self.assertEqual(self.fly(pipeline(20), "latency>10ms"), [])
        stalls = {time: 300 for time in range(2000, 20_000, 3000)}
        self.assertEqual(len(self.fly(pipeline(22, stalls), "latency>200ms")), 6)
        self.assertEqual([self.stretch(path)[1] for path in
                          self.fly(pipeline(22, stalls), "latency>200ms", most=2)], [3300, 6300])

    def test_the_frame_rate_of_each_source_is_watched_by_itself(self):
        trace = pipeline(20, silent=lambda source, time: time >= {"cam1": 5000}.get(source, 12_000))
        trace.thread("camera").emit(20_000, "counter")
        first, second = self.fly(trace, "fps<20")
        self.assertRegex(self.account(first), r"`cam1` made 1[89]\.\d fps over 2\.00 s")
        self.assertBetween(self.stretch(first)[1] - 1000, 5400, 5600)
        self.assertIn("`cam0` made", self.account(second))
        self.assertEqual(len(self.fly(trace, "fps(cam0)<20")), 1)
        self.assertEqual(self.fly(pipeline(20), "fps<24.9"), [])

    def test_a_stuck_stage_stops_the_frame_rate_though_the_cameras_go_on(self):
        self.trace, = self.fly(pipeline(20, {5000: 60_000}), "fps<20", most=1)
        summary = self.summary()
        self.assertEqual((summary["verdict"], summary["bottleneck"]), ("stalled", "detect"))

    def test_a_slow_source_and_a_gap_are_no_stall(self):
        slow = pipeline(60, silent=lambda source, time: time % 4000)
        self.assertEqual(self.fly(slow, "fps<0.1"), [])
        lossy = pipeline(20, silent=lambda source, time: 5000 <= time < 9000)
        lossy.thread("camera").gap(5000, 9000, 400)
        self.assertEqual(self.fly(lossy, "fps<20"), [])

    def test_drops_count_within_a_second_and_not_those_by_design(self):
        def dropping(reason, times):
            trace = pipeline(10)
            for item, born in enumerate(times, 10**6):
                trace.thread("camera").born(born, "cam1", item).drop(born, "gate", item, reason)
            return trace
        path, = self.fly(dropping("late", [3000, 3400, 3800]), "drops(cam1)>2")
        self.assertIn("`gate` dropped an item, which made 3 within a second", self.account(path))
        self.assertEqual(self.fly(dropping("late", [3000, 3400, 3800]), "drops(cam0)>0"), [])
        self.assertEqual(self.fly(dropping("late", [3000, 3600, 4200]), "drops>2"), [])
        self.assertEqual(self.fly(dropping("rate", [3000]), "drops>0"), [])

    def test_lag_and_further_triggers_in_one_file(self):
        trace = pipeline(10, {5200: 150})
        trace.thread("camera").born(5000, "cam0", 10**6, due=3500)
        path, = self.fly(trace, "lag>1s", "latency>145ms")
        self.assertIn("`cam0` handed an item on 1.50 s late. After that, an item of `cam0` took "
                      "150 ms", self.account(path))

    def test_memory_is_fixed_and_the_file_says_when_that_cut_it_short(self):
        trace, noise = pipeline(10, {8000: 300}), random.Random(7)
        for tick in range(10_000):
            trace.thread("noise").emit(tick, "counter", value=noise.getrandbits(62))
        path, = self.fly(trace, "latency>200ms", keep="1h", size="32K")
        self.assertBetween(path.stat().st_size, 16_000, 34_000)
        self.assertIn("No more of the past fitted", self.account(path))


class Running(FlightCase):
    def fly(self, *flags):
        service = self.start_program(FLOWPROF, "record", "--keep", "1s", *flags, SERVICE, stdin=-1)
        order(service, "spans 1")
        return service

    def test_a_stall_a_signal_and_death_each_leave_a_file(self):
        (self.folder / "run-007.flowprof").write_text("last night's")
        service = self.fly("--when", "latency>500ms", "--after", "100ms")
        order(service, "stall 600")
        self.assertRegex(service.stderr.readline(), r"wrote run-008.flowprof: an item of `cam.`")
        service.send_signal(signal.SIGUSR2)
        self.assertIn("wrote run-009.flowprof: flowprof got SIGUSR2", service.stderr.readline())
        order(service, "spans 4321")
        service.stdin.write("abort\n")
        self.assertIn("ended by signal 6", self.finish(service, 134))
        earlier, stall, asked, death = self.files()
        self.assertEqual(earlier.read_text(), "last night's")
        self.assertEqual([self.metadata(path)["flowprof.trigger"] for path in (asked, death)],
                         ["signal", "death"])
        self.assertBetween(named(self.summary()["stages"], "burst")["calls"], 4321, 4322)
        late = re.search(r"--item (\d+)", self.account(stall))[1]
        part = max(self.json_of("why", "--item", late)["items"][0]["parts"],
                   key=lambda p: p["duration_ns"])
        self.assertEqual((part["stage"], part["kind"]), ("detect", "work"))
        self.assertGreater(part["duration_ns"], 600 * MS)

    def test_a_clean_end_writes_a_file_only_with_no_rule_or_with_exit(self):
        self.assertIn("nothing triggered", self.finish(self.fly("--when", "drops>0")))
        self.assertEqual(list(self.folder.iterdir()), [])
        self.finish(self.fly())
        self.finish(self.fly("--when", "drops>0", "--when", "exit"))
        self.assertEqual([self.metadata(path)["flowprof.trigger"] for path in self.files()],
                         ["exit"] * 2)

    def test_the_cap_leaves_room_for_death_alone(self):
        service = self.fly("--max-files", "1", "--when", "drops>0", "--after", "0")
        order(service, "drop 1")
        wait_until(self.files, "the first file")
        service.send_signal(signal.SIGUSR2)
        time.sleep(0.1)
        service.stdin.write("exit 3\n")
        self.assertIn("1 trigger came after --max-files", self.finish(service, 3))
        self.assertIn("exited with status 3", self.account(self.files()[1]))

    def test_attached_and_with_a_misspelt_source(self):
        service = self.start_service()
        watcher = self.attach(service, "--keep", "1s", "--when", "fps(cam01)<5")
        order(service, "spans 1")
        service.kill()
        self.assertRegex(self.finish(watcher), "no source is called `cam01`; did you mean `cam.`")
        self.assertIn(f"process {service.pid} ended", self.account(*self.files()))

    def test_a_file_that_cannot_be_written_ends_nothing(self):
        (self.folder / "gone").mkdir()
        service = self.fly("-o", "gone")
        (self.folder / "gone").rmdir()
        service.send_signal(signal.SIGUSR2)
        self.assertIn("gone/run-001.flowprof: cannot create", service.stderr.readline())
        (self.folder / "gone").mkdir()
        self.assertTrue(order(service))
        self.assertIn("wrote gone/run-001.flowprof", self.finish(service, 2))

    def test_wrong_usage(self):
        for rule, complaint in (("latency", "quote it for the shell"), ("fps>3", "needs `<`"),
                                ("latency>200", "a time with its unit"), ("fps<0", "0.001"),
                                ("drops>1.5", "whole number"), ("fps(<3", "in the brackets"),
                                ("latancy>1s", "is not a rule"), ("fps<nan", "a rate")):
            done = self.flowprof("record", "--keep", "1s", "--when", rule, "true", status=2)
            self.assertIn(complaint, done.stderr)
        for flags, complaint in (("--when exit", "needs --keep"), ("--keep 0", "100ms or more"),
                                 ("--keep 1s --rotate 1G", "either"),
                                 ("--keep 1s -o no/such", "no/such: cannot create")):
            self.assertIn(complaint, self.flowprof("record", *flags.split(), "true",
                                                   status=2).stderr)


if __name__ == "__main__":
    unittest.main()
