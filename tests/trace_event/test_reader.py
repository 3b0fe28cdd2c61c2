"""Reading trace-event JSON: small files whose figures can be worked out by hand."""

import gzip
import json
import random
import unittest

from harness import Case, named

US = 1000


def event(phase, name, ts, **fields):
    return {"ph": phase, "name": name, "ts": ts, "pid": 1, "tid": 1, **fields}


def span(name, ts, dur, **fields):
    return event("X", name, ts, dur=dur, **fields)


NESTED = [span("child", 2, 3), span("parent", 0, 10)]
NESTED_FIGURES = {"parent": (1, 10 * US, 7 * US), "child": (1, 3 * US, 3 * US)}


class Reading(Case):
    def given(self, content, name="trace.json"):
        if not isinstance(content, (str, bytes)):
            content = json.dumps(content)
        self.trace = self.folder / name
        self.trace.write_bytes(content.encode() if isinstance(content, str) else content)
        return self.trace

    def stages(self, *flags, **settings):
        """Calls, total time and self time."""
        return {row["name"]: (row["calls"], row["total_ns"], row["self_ns"])
                for row in self.summary(*flags, **settings)["stages"]}

    def story(self, *kinds):
        return [(row["kind"], row["time"] / US, row["subject"]) for row in self.dump(*kinds)]

    def metadata(self):
        return {row["key"]: row["value"] for row in self.dump("metadata")}

    def refusal(self, content, *flags):
        return self.flowprof("summary", self.given(content), *flags, status=2).stderr


class Files(Reading):
    def test_every_form_gives_the_same(self):
        array, lines = json.dumps(NESTED), "\n".join(map(json.dumps, NESTED))
        whole = json.dumps({"a": [{"b": 1}], "traceEvents": NESTED, "displayTimeUnit": "ns"},
                           indent=2)
        as_strings = [{key: str(value) for key, value in each.items()} for each in NESTED]
        forms = [
            array, whole, lines, array[:-1], array[:-1] + ",\n", array[:-1] + ",]",
            "[{}," + array[1:], json.dumps(as_strings), whole.replace("\n", "\r\n"),
            json.dumps([{**NESTED[0], "pid": 1.0, "tid": "1"}, NESTED[1]]),
            whole.replace('"ph":', '"p\\u0068" :'), gzip.compress(whole.encode()),
            f'[INFO] [12] {{x}}\n{{"level": "info"}}\nresult: {whole}\n[INFO] done {{',
            "noise\n" * 100_000 + array, lines.replace("\n", "\nnoise\n"),
            *(whole.encode(code) for code in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")),
            gzip.compress(whole.encode("utf-16")),
        ]
        for form in forms:
            with self.subTest(form[:60]):
                self.given(form)
                self.assertEqual(self.stages(), NESTED_FIGURES)

    def test_a_file_cut_short_gives_its_whole_events(self):
        last = json.dumps(span("lost", 20, 12345))
        for head in json.dumps(NESTED)[:-1], json.dumps({"traceEvents": NESTED})[:-2]:
            for size in range(1, len(last), 7):
                self.given(f"{head},{last[:size]}")
                self.assertEqual(self.stages(status=3), NESTED_FIGURES)
        self.given(json.dumps({"traceEvents": NESTED})[:-1])
        self.assertRegex(self.flowprof("summary", self.trace, status=3).stderr,
                         r"trace.json: line 1, byte \d+: the file is cut short")

    def test_damage_does_not_pass_as_log_text(self):
        child, parent = map(json.dumps, NESTED)
        lost, whole = json.dumps(span("lost", 20, 1, args={})), json.dumps({"traceEvents": NESTED})
        for content, line in [
            (f"{child}\n{lost[1:]}\n{parent}\n", 2), (f"{lost[1:]}\n{child}\n{parent}", 1),
            (f"{child}\n{parent}\n[INFO]\n{lost[1:]}", 4),
            (f'{whole}\n{{"traceEv\ndone\n', 2),
            *((f"{whole}\n{whole[:size]}", 2) for size in (1, 2, 9, 13)),
            (f'{whole} [{{"p', 1), (f'{whole}\nnext: {{"version": 1, ', 2),
        ]:
            with self.subTest(content):
                self.given(content)
                self.assertEqual(self.stages(status=3), NESTED_FIGURES)
                self.assertRegex(self.flowprof("summary", self.trace, status=3).stderr,
                                 rf"trace.json: line {line}\b")

    def test_log_text_may_speak_of_events(self):
        log = f'no "ph" in [], "ph": "Q" is new\n{json.dumps({"sent": NESTED})}\n[12:00] ok\n'
        self.given(log + json.dumps(NESTED) + log)
        self.assertEqual(self.stages(), NESTED_FIGURES)

    def test_zero_bytes_between_events_hide_nothing(self):
        self.trace.write_text("\n\0\0\0\n".join(json.dumps(span("a", ts, 5)) for ts in (0, 10)))
        self.assertEqual(self.summary()["spans"], 2)

    def test_an_event_without_a_time_is_not_lost_in_silence(self):
        self.given(json.dumps(NESTED)[:-1] + ',\n{"ph": "X", "dur": 1}, {"ph": "B", "ts": null}]')
        self.assertEqual(self.stages(status=3), NESTED_FIGURES)
        self.assertIn("line 2: an event has no `ts`; 2 such",
                      self.flowprof("summary", self.trace, status=3).stderr)

    def test_errors_give_the_place_and_the_cause(self):
        good = json.dumps(NESTED[0])
        for bad, cause in [
            ('{"ph": "X" "ts": 1}', "expected `,` or `}`, but found `\"`"),
            ('{"ph": "X", "ts": "1,5"}', "`ts` should be a number of microseconds.* not `1,5`"),
            ('{"ph": "X", "ts": 1700000000000000000}', "`ts` should be a number of microseconds"),
            ('{"ph": "X", "ts": 1, "dur": NaN}', "`dur` should be a number"),
            ('{"ph": "begin"}', "`ph` should be one letter"),
            ('{"name": []}', "`name` should be a string or a number, not an array"),
            ("7", "an event should be an object, not a number"),
            ('{"args": ' + "[" * 5000, "nested deeper than the limit of 4096"),
        ]:
            self.assertRegex(self.refusal(f"[{good},\n{bad}]"),
                             rf"trace.json: line 2, byte \d+: {cause}")
        self.assertIn("line 1, byte 6: expected a value",
                      self.refusal('{"a": oops, "traceEvents": []}'))
        self.assertIn("should be an array, not null", self.refusal('{"traceEvents": null}'))
        self.assertIn("has no `traceEvents`", self.refusal('{"a": 1}', "--format", "trace-event"))

    def test_other_json_is_not_claimed(self):
        for other in ["found []", [[]], {"a": 1}, [1, 2],
                      [{"ph": 7.2, "ts": 1}], {"wrapped": NESTED},
                      {"wrapped": {"traceEvents": NESTED}}]:
            self.assertIn("not a trace in any known format", self.refusal(json.dumps(other)))

    def test_a_trace_may_be_empty(self):
        for empty in '{"traceEvents": []}', "[]", "\ufeff [\r\n]\n":
            self.given(empty)
            self.assertEqual(self.summary()["spans"], 0)
        self.assertIn("not a trace in any known format", self.refusal("[] found"))

    def test_metadata(self):
        self.given({"version": 1.5, "traceEvents": NESTED, "metadata": {"host": "a\"b"},
                    "otherData": {"list": [1, {"a b": "\\"}]}, "huge": [0] * 200_000})
        notes = self.metadata()
        self.assertEqual([notes[key] for key in ("version", "host", "list", "huge")],
                         ["1.5", 'a"b', '[1,{"a b":"\\\\"}]', "(too long to keep)"])

    def test_text_in_the_metadata_is_never_cut(self):
        text = "é" * 100_000
        self.given({"traceEvents": NESTED, "metadata": {"long": text, "vast": text * 30},
                    "systemTraceEvents": text})
        notes = self.metadata()
        self.assertEqual([notes[key] for key in ("long", "vast", "systemTraceEvents")],
                         [text, "(too long to keep)", "(too long to keep)"])

    def test_a_file_that_starts_where_another_stops_continues_it(self):
        first = self.given([event("B", "long", 0), event("s", "link", 1, id=1)], "1.json")
        self.given([event("f", "link", 5, id=1, bp="e"), event("E", "long", 9)], "2.json")
        summary = json.loads(self.flowprof("summary", "--json", first, self.trace).stdout)
        self.assertEqual(named(summary["stages"], "long")["total_ns"], 9 * US)
        self.assertEqual((len(summary["threads"]), summary["paths"][0]["items"]), (1, 1))

    def test_files_that_overlap_share_no_threads_or_ids(self):
        other = self.given([span("b", 2, 3), event("f", "link", 2, id=1, bp="e")], "1.json")
        self.given([span("a", 0, 10), event("s", "link", 1, id=1)], "0.json")
        self.assertEqual(self.stages(other), {"a": (1, 10 * US, 10 * US), "b": (1, 3 * US, 3 * US)})
        self.assertEqual(self.summary(other)["paths"], [])

    def test_traces_are_put_on_one_clock(self):
        for key, later in ("beginningOfTime", 150), ("baseTimeNanoseconds", 50_100):
            self.given(json.dumps({"traceEvents": [span("a", 0, 1)], key: 100})
                       + json.dumps({key: later, "traceEvents": [span("b", 0, 1)]}))
            self.assertEqual(self.story("begin"), [("begin", 0, "a"), ("begin", 50, "b")])


class Spans(Reading):
    def test_times_are_exact(self):
        self.given('[{"ph":"X","name":"a","ts":1700000000000000.123,"dur":1.0005e0}]')
        self.assertEqual([row["time"] for row in self.dump("begin", "end")],
                         [1700000000000000123, 1700000000000001124])

    def test_negative_times_are_moved(self):
        self.given([span("a", -5, 2), span("b", 1, 1)])
        self.assertEqual(self.story("begin"), [("begin", 0, "a"), ("begin", 6, "b")])
        self.assertEqual(self.metadata()["trace_event.shift_ns"], "5000")

    def test_the_longer_of_two_spans_that_start_together_is_the_parent(self):
        self.given([span("child", 0, 3), event("B", "parent", 0), event("E", "", 10)])
        self.assertEqual(self.stages(), NESTED_FIGURES)

    def test_ends_and_beginnings_of_one_time_keep_their_order(self):
        self.given([event("B", "a", 0), event("E", "a", 4), event("B", "b", 4), event("E", "b", 4),
                    event("B", "c", 4), event("E", "misnamed", 6)])
        self.assertEqual({name: figures[1] for name, figures in self.stages().items()},
                         {"a": 4 * US, "b": 0, "c": 2 * US})

    def test_the_shorter_of_two_overlapping_spans_is_asynchronous(self):
        self.given([span("early", 0, 2), span("long", 1, 10), span("inner", 4, 1),
                    span("late", 10, 3)])
        self.assertEqual(self.story("async_begin"),
                         [("async_begin", 0, "early"), ("async_begin", 10, "late")])
        self.assertEqual(self.stages()["long"], (1, 10 * US, 9 * US))

    def test_spans_without_both_ends_are_no_calls_and_no_stall(self):
        self.given([event("E", "stray", 0), event("B", "open", 1), span("a", 2, 1),
                    event("X", "endless", 2), span("negative", 2, -1),
                    span("a", 5_000_000, 1, tid=2), event("E", "stray", 5_000_000.5, tid=2)])
        summary, notes = self.summary(), self.metadata()
        self.assertEqual(self.stages(), {"a": (2, 2 * US, 2 * US)})
        self.assertEqual(summary["health"]["unfinished_spans"], 3)
        self.assertNotEqual(summary["verdict"], "stalled")
        self.assertEqual([notes[f"trace_event.{key}"] for key in
                          ("stray_ends", "unclosed_begins", "without_dur")],
                         ["2", "1", "2"])

    def test_shuffled_trees_keep_their_self_times(self):
        chance = random.Random(4)
        events, expected = [], {}
        todo = [(tid, 0, 1_000_000) for tid in range(3)]
        while todo:
            tid, start, end = todo.pop()
            cuts = sorted(chance.sample(range(start, end), 6)) if end - start > 500 else []
            children = list(zip(cuts[::2], cuts[1::2]))
            name = f"n{len(events)}"
            events.append(span(name, start, end - start, tid=tid))
            expected[name] = (1, (end - start) * US,
                              (end - start - sum(b - a for a, b in children)) * US)
            todo += [(tid, a, b) for a, b in children]
        chance.shuffle(events)
        self.assertGreater(len(events), 300)
        self.given(events)
        self.assertEqual(self.stages("--all"), expected)

    def test_asynchronous_spans(self):
        self.given([
            event("b", "same", 0, id=0), event("b", "same", 1, id=0),
            event("e", "same", 2, id=0), event("e", "same", 10, id="0x0", tid=2),
            event("b", "local", 0, id2={"local": 1}),
            event("b", "local", 1, id2={"local": 1}, pid=2),
            event("e", "local", 3, id2={"local": 1}),
            event("e", "local", 9, id2={"local": 1}, pid=2),
            event("b", "nameless", 0, id2={"global": "zz"}), event("e", "", 4, id="zz", pid=2),
            event("S", "old", 0, id=7), event("T", "old", 1, id=7), event("F", "old", 5, id=7),
            event("e", "old", 6, id=8),
        ])
        self.assertEqual({row["name"]: (row["total_ns"] / US, row["max_ns"] / US)
                          for row in self.summary()["stages"]},
                         {"same": (11, 10), "local": (11, 8), "nameless": (4, 4), "old": (5, 5)})
        self.assertEqual(self.metadata()["trace_event.stray_async_ends"], "1")

    def test_spans_that_producers_invent_occupy_no_thread(self):
        self.given({"beginningOfTime": 1, "traceEvents": [
            span("a", 0, 5), span("Total a", 0, 5, tid=2), span("step", 0, 9, tid=0),
            span("PyTorch Profiler (0)", 0, 9, pid="Spans", tid="PyTorch Profiler"),
            event("M", "thread_name", 0, tid=0, args={"name": "Critical Path"})]})
        self.assertEqual([row["top_stage"] for row in self.summary()["threads"]], ["a"])
        self.assertEqual(self.summary()["spans"], 4)

    def test_flowprofs_own_categories(self):
        self.given([span("a", 0, 10), span("", 2, 3, cat="flowprof.wait", args={"reason": "full"}),
                    span("a", 10, 2, cat="flowprof.close"), span("a", 20, 1, cat="flowprof.open"),
                    span("", 13, 2, cat="flowprof.gap", args={"lost_events": 7}),
                    span("a", 30, 5, cat="flowprof.unfinished"),
                    span("request", 0, 40, tid=2, cat="flowprof.async")])
        summary = self.summary()
        self.assertEqual(len(summary["threads"]), 1)
        row = named(summary["stages"], "a")
        self.assertEqual([row[key] for key in ("calls", "self_ns", "close_ns", "open_ns")],
                         [1, 7 * US, 2 * US, 1 * US])
        self.assertEqual((summary["lost_events"], summary["threads"][0]["blocked_ns"]), (7, 3 * US))


class Values(Reading):
    def test_args_are_typed_attributes(self):
        args = {"int": -3, "real": 2.5, "text": "é", "flag": True, "none": None, "big": 2**64 - 1,
                "nested": {"a": [1, 2]}, "nan": float("nan")}
        self.given([event("B", "a", 0, args=args), event("E", "a", 1, args={"late": 1})])
        self.assertEqual({row["subject"]: (row["detail"], row["value"])
                          for row in self.dump("attribute")},
                         {"int": (0, -3), "real": (1, 2.5), "text": (2, "é"), "flag": (2, "true"),
                          "big": (2, str(2**64 - 1)), "nested": (2, '{"a":[1,2]}'),
                          "nan": (1, None), "late": (0, 1)})

    def test_other_phases_are_instants(self):
        self.given([event(phase, phase, ts, s="g", id=1) for ts, phase in enumerate("iIRnPNOD")])
        self.assertEqual("".join(row["subject"] for row in self.dump("instant")), "iIRnPNOD")

    def test_counters(self):
        self.given([{"args": {"used": 1, "free": "2.5", "note": "x"}, **event("C", "heap", 0)},
                    event("C", "heap", 1, dur=0, args={"used": 4}),
                    event("C", "heap", 2, pid=2, args={"used": 9}),
                    event("C", "depth", 1, args={"value": 3}),
                    event("C", "depth", 1, id=2, args={"value": 5})])
        self.assertEqual({row["name"]: (row["samples"], row["last"])
                          for row in self.summary()["counters"]},
                         {"pid 1/heap used": (2, 4), "heap free": (1, 2.5), "depth": (1, 3),
                          "pid 2/heap used": (1, 9), "depth[2]": (1, 5)})

    def test_threads_and_processes_have_names(self):
        self.given([span("a", 0, 3, tid=2**40), span("a", 0, 2, pid="GPU", tid="stream 7"),
                    span("a", 0, 1, tid=-1),
                    {"ph": "M", "name": "process_name", "pid": 1, "args": {"name": "app"}},
                    event("M", "process_labels", 0, args={"labels": "CPU"}),
                    event("M", "thread_sort_index", 0, args={"sort_index": "0"}),
                    event("M", "thread_name", 0, tid=str(2**40), args={"name": "main"})])
        self.assertEqual([(row["name"], row["process"], row["tid"])
                          for row in self.summary()["threads"]],
                         [("main", "app, CPU", 2**40), ("stream 7", "GPU", None),
                          ("-1", "app, CPU", None)])


class Flows(Reading):
    def paths(self):
        return [(row["source"], row["sink"], row["items"], row["latency_max_ns"] / US)
                for row in self.summary()["paths"]]

    def causes(self):
        return {(row["stage"], row["kind"]): row["total_ns"] / US
                for row in self.json_of("why")["paths"][0]["causes"]}

    def test_why_explains_a_launch_by_its_own_receiver(self):
        self.given([span("busy", 0, 20, tid=2), span("kernel", 21, 5, tid=2),
                    event("f", "go", 21, tid=2, id=1, bp="e"),
                    span("launch", 3, 2), event("s", "go", 3, id=1),
                    event("s", "go", 6, id=2), span("other", 7, 30, tid=3),
                    event("f", "go", 7, tid=3, id=2, bp="e")])
        path = named(self.json_of("why")["paths"], "kernel", key="sink")
        self.assertEqual({(row["stage"], row["kind"]): row["total_ns"] / US
                          for row in path["causes"]},
                         {("launch", "work"): 2, ("busy", "queue"): 15, ("kernel", "wake"): 1})

    def test_an_end_binds_to_the_next_span_unless_it_says_otherwise(self):
        events = [event("s", "go", 1, id="zz"), span("around", 3, 5, tid=2),
                  span("next", 10, 1, tid=2)]
        self.given([*events, event("f", "go", 4, tid=2, id="zz")])
        self.assertEqual(self.paths(), [("go", "next", 1, 9)])
        self.given([*events, event("f", "go", 4, tid=2, id="zz", bp="e")])
        self.assertEqual(self.paths(), [("go", "around", 1, 2)])
        self.given([*events, event("f", "go", 9, tid=2, id="zz", bp="e")])
        self.assertEqual(self.paths(), [("go", "(no span)", 1, 8)])

    def test_a_flow_works_in_its_steps_and_needs_no_end(self):
        self.given([event("s", "go", 0, id=1), span("middle", 2, 5, tid=2),
                    span("last", 8, 1, tid=3),
                    event("t", "go", 3, id=1, tid=2), event("t", "go", 8, id=1, tid=3)])
        self.assertEqual(self.paths(), [("go", "last", 1, 8)])
        self.assertEqual(self.causes(),
                         {("middle", "wake"): 2, ("middle", "work"): 5, ("last", "wake"): 1})

    def test_spans_can_carry_the_flow_themselves(self):
        self.given([span("c", 9, 1, tid=3, bind_id="0x5", flow_in=True),
                    span("b", 4, 2, tid=2, bind_id=5, flow_in=True, flow_out=True),
                    span("a", 0, 1, bind_id=5, flow_out=True)])
        self.assertEqual(self.paths(), [("flow/a", "c", 1, 9)])
        self.assertEqual(self.causes()["b", "work"], 2)

    def test_a_bind_id_leads_to_every_span_that_takes_it_in(self):
        self.given([span("a", 0, 1, bind_id=1, flow_out=True),
                    span("b", 2, 1, tid=2, bind_id=1, flow_in=True),
                    span("c", 4, 1, tid=3, bind_id=1, flow_in=True),
                    span("relay", 6, 2, tid=4, bind_id=1, flow_in=True, flow_out=True),
                    span("d", 9, 1, tid=5, bind_id=1, flow_in=True),
                    span("a", 20, 1, bind_id=1, flow_out=True),
                    span("b", 23, 1, tid=2, bind_id=1, flow_in=True)])
        self.assertEqual(sorted(self.paths()),
                         [("flow/a", "b", 2, 3), ("flow/a", "c", 1, 4), ("flow/a", "d", 1, 9)])
        self.assertEqual(self.summary()["sources"][0]["in_flight"], 0)
        self.assertFalse([key for key in self.metadata() if "flow_" in key])

    def test_reused_ids_and_stray_ends(self):
        self.given([event("f", "go", 0, id=1), event("s", "go", 1, id=1),
                    event("s", "go", 2, id=1), event("f", "go", 3, id=1, cat="other"),
                    event("f", "go", 5, id=1), span("a", 5, 1), span("inner", 5, 0.5)])
        self.assertEqual(self.paths(), [("go", "a", 1, 3)])
        self.assertEqual(self.summary()["sources"][0]["in_flight"], 1)
        notes = self.metadata()
        self.assertEqual((notes["trace_event.stray_flow_events"],
                          notes["trace_event.reused_flow_ids"]), ("2", "1"))

    def test_many_sinks_go_by_category(self):
        self.given([each for n in range(5) for each in (
            event("s", "go", 10 * n, id=n), span(f"k{n}", 10 * n + n, 1, tid=2, cat="kernel"),
            event("f", "go", 10 * n + n, id=n, tid=2, bp="e"))])
        self.assertEqual(self.paths(), [("go", "(any kernel)", 5, 4)])


class Jumbles(Reading):
    """Events of every phase at random, crowded enough for ties, overlaps and reused ids."""

    SEEDS = range(30)

    @staticmethod
    def jumble(chance):
        return [event(chance.choice("XXXBEbesstffiC"), chance.choice("abc"),
                      chance.randrange(-5, 40), dur=chance.randrange(9), id=chance.randrange(2),
                      tid=chance.randrange(3), bp=chance.choice("e "), args={"n": 1},
                      bind_id=chance.randrange(2), flow_in=chance.random() < 0.2,
                      flow_out=chance.random() < 0.2) for _ in range(150)]

    @staticmethod
    def durations(events):
        stacks = {}
        for each in sorted(events, key=lambda each: each["ts"]):
            phase = each["ph"]
            stack = stacks.setdefault(each["tid"] if phase in "BE" else (each["name"], each["id"]),
                                      [])
            if phase == "X":
                yield each["dur"] * US
            elif phase in "Bb":
                stack.append(each["ts"])
            elif phase in "Ee" and stack:
                yield (each["ts"] - stack.pop()) * US

    def test_no_time_is_lost_and_items_move_in_order(self):
        for seed in self.SEEDS:
            with self.subTest(seed):
                events = self.jumble(random.Random(seed))
                self.given(events)
                summary, durations = self.summary(), list(self.durations(events))
                self.assertEqual(
                    (summary["spans"], sum(row["total_ns"] for row in summary["stages"])),
                    (len(durations), sum(durations)))
                told = [row for row in self.dump() if "time" in row]
                self.assertEqual(told, sorted(told, key=lambda row: row["time"]))
                moves, roots, arrivals = {}, {}, set()
                for row in told:
                    if row["kind"] == "derived":
                        roots[row["item"]] = roots.get(row["value"], row["value"])
                    elif row["kind"] == "done":  # branches that meet at a sink count once
                        arrivals.add((roots.get(row["item"], row["item"]), row["subject"]))
                    if row["item"]:
                        letter = "b" if row["kind"] == "derived" else row["kind"][0]
                        moves[row["item"]] = moves.get(row["item"], "") + letter
                for letters in moves.values():
                    self.assertRegex(letters, "^b(sr)*(s?|d)$")
                self.assertEqual(sum(path["items"] for path in self.json_of("why")["paths"]),
                                 len(arrivals))


if __name__ == "__main__":
    unittest.main()
