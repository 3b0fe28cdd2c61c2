"""Telling the files, their ranks and their partners, and reading host traces."""

import itertools
import json
import unittest

from made import (AUTOGRAD, MadeCase, annotation, call, event, host, kineto, launch, node, op,
                  tensor)

NAMES = list("abcdef")


def ops(names=NAMES, at=0, pid=100, tid=100, records=None):
    return [op(name, at + 2 * place, at + 2 * place + 1, tid,
               {"Record function id": records + place} if records else {}, pid)
            for place, name in enumerate(names)]


def nodes(names=NAMES, first=10, **attrs):
    return [node(first + place, name, **attrs) for place, name in enumerate(names)]


def joined(graph, key="host_id"):
    return [one.attributes.get(key) for one in graph.nodes]


class Detection(MadeCase):
    def format_of(self, content, *flags):
        self.trace = self.write("a.json", content)
        return self.summary(*flags)["format"]

    def test_with_and_without_a_header(self):
        naming = {"ph": "M", "name": "thread_name", "pid": 1, "tid": 1, "args": {"name": "t"}}
        for content in (kineto(), ops(), {"traceEvents": [naming] * 100 + ops()},
                        [event("Kernel", "k", 0, 1, args={"correlation": 1})],
                        "starting\n" + json.dumps(kineto(ops())), host(), "starting\n" + host(),
                        json.dumps(json.loads(host()), sort_keys=True)):
            self.assertEqual(self.format_of(content), "pytorch", content)

    def test_other_traces_are_not_claimed(self):
        for category in ("kernel", "Kernel", "Runtime", "v8_execute"):
            content = {"schemaVersion": 1, "traceEvents": [event(category, "a", 0, 1)]}
            self.assertEqual(self.format_of(content), "trace-event")

    def test_read_plainly_on_request_also_in_a_folder(self):
        self.write("run/a.json", kineto(launch("k", 0, 2, 3)))
        graph = self.read(self.folder / "run", "--format", "trace-event")
        self.assertEqual((len(graph.spans), graph.nodes), (2, []))

    def test_an_export_has_no_nodes_and_does_not_say_so(self):
        self.given(launch("k", 0, 2, 3))
        self.flowprof("convert", self.trace, "--to", "trace-event", "-o", "export.json")
        self.assertNotIn("flowprof.execution", self.read("export.json").metadata)

    def test_counters_instants_and_flows_stay(self):
        flow = {"cat": "ac2g", "name": "ac2g", "id": 1, "bp": "e"}
        self.given(launch("k", 0, 2, 3), {"ph": "s", "pid": 100, "tid": 100, "ts": 0, **flow},
                   {"ph": "f", "pid": 0, "tid": 7, "ts": 2, **flow},
                   {"ph": "i", "name": "[memory]", "pid": 1, "tid": 1, "ts": 1},
                   {"ph": "C", "name": "power", "pid": 1, "tid": 1, "ts": 1, "args": {"value": 3}})
        self.assertEqual([row["subject"] for row in self.dump("instant", "counter")],
                         ["[memory]", "power"])
        self.assertEqual(self.summary()["paths"][0]["latency_max_ns"], 2000)


def arrow(phase, span, category="ac2g"):
    return {"ph": phase, "cat": category, "name": category, "id": span["args"]["correlation"],
            "bp": "e", **{key: span[key] for key in ("pid", "tid", "ts")}}


class Arrows(MadeCase):
    def test_an_export_draws_each_from_its_launch_to_its_kernel(self):
        for category in "ac2g", "async_cpu_to_gpu":
            pairs = [launch(f"k{at}", 1 + 2 * at, 20 + at, 21 + at) for at in range(6)]
            self.given(op("outer", 1, 15), pairs, [[arrow("s", launcher, category),
                                                    arrow("f", kernel, category)]
                                                   for launcher, kernel in pairs])
            text = self.flowprof("convert", self.trace, "--to", "trace-event", "-o", "-").stdout
            events = [one for one in json.loads(text)["traceEvents"] if one["ph"] != "M"]
            self.assertEqual({one["ph"] for one in events}, set("Xsf"))
            ends = {}
            for span, flow in zip(events, events[1:]):
                if flow["ph"] != "X":
                    ends.setdefault(flow["id"], {})[flow["ph"]] = span["name"], span["args"]
            self.assertEqual(list(ends.values()),
                             [{"s": (launcher["name"], launcher["args"]),
                               "f": (kernel["name"], kernel["args"])}
                              for launcher, kernel in pairs])

    def test_half_of_one_is_no_item(self):
        waiter, recorder = call("cudaStreamWaitEvent", 0), call("cudaEventRecord", 2)
        launcher, kernel = launch("k", 4, 6, 7)
        self.given(waiter, arrow("s", waiter), recorder, arrow("f", recorder),
                   launcher, arrow("s", launcher), kernel, arrow("f", kernel))
        self.assertEqual([row["items"] for row in self.summary()["sources"]], [1])
        self.assertNotIn("ac2g", self.flowprof("summary", self.trace).stdout)


class Steps(MadeCase):
    def steps(self, *windows):
        graph = self.given_files(*(kineto(window, rank=0) for window in windows))
        return [one.name for one in graph.nodes if one.role == "step"]

    def test_the_stub_that_stopping_the_profiler_leaves_is_none(self):
        def window(first, at):
            return [annotation(f"ProfilerStep#{first}", at, at + 100),
                    annotation(f"ProfilerStep#{first + 1}", at + 100, at + 109)]

        self.assertEqual(self.steps(window(1, 0), window(7, 500)),
                         ["ProfilerStep#1", "ProfilerStep#7"])
        self.assertEqual(len(self.steps([window(1, 0), op("add", 101, 102)])), 2)
        self.assertEqual(len(self.steps([annotation("ProfilerStep#0", -1, 0), window(1, 0)[0],
                                         annotation("ProfilerStep#2", 100, 110)])), 3)

    def test_diff_judges_their_time_on_the_device_whatever_their_number(self):
        for side, first, count, kernel in ("old", 3, 4, 100), ("new", 10, 2, 150):
            for run in range(3):
                length = kernel + run - 1
                steps = [[annotation(f"ProfilerStep#{first + at}", 5 * at, 5 * at + 5),
                          launch(f"k{side}", 5 * at, at * length, (at + 1) * length)]
                         for at in range(count)]
                self.write(f"{side}/{'abc'[run]}.json",
                           json.dumps(kineto(steps)).replace('"pid": 100', f'"pid": {run + 1}'))
        self.flowprof("merge", "--summary-only", "new", "-o", "new.flowprof")
        for new in "new", "new.flowprof":
            diff = json.loads(self.flowprof("diff", "--json", "old", new).stdout)
            self.assertEqual([diff["step_ns"][key] for key in ("old", "new", "verdict")],
                             [100_000, 150_000, "worse"])
            self.assertEqual((diff["duration_ns"]["verdict"], diff["verdict"]), ("better", "worse"))
        said = self.flowprof("diff", "old", "new", "--fail-if", "step>+20%", status=1).stdout
        self.assertRegex(said, "^Worse: the step time rose from 100 us to 150 us")
        self.flowprof("diff", "old", "new", "--fail-if", "step>+60%")
        self.assertIn("the step time rose from 99.0 us to 149 us (+51%; noise unknown)",
                      " ".join(self.flowprof("diff", "old/a.json", "new/a.json").stdout.split()))


class Folders(MadeCase):
    def setUp(self):
        super().setUp()
        self.traces = self.write("traces/a.json", kineto(ops())).parent

    def spans(self, *flags):
        return json.loads(self.flowprof("summary", "--json", self.traces, *flags).stdout)["spans"]

    def test_a_job_beside_its_export_is_not_counted_twice(self):
        for name in "job.0.et", "0.0.et", "job.flowprof", "job.json":
            self.flowprof("convert", self.traces / "a.json", "-o", self.traces / name)
            for command in "summary", "ranks", "check":
                self.assertIn("would count twice",
                              self.flowprof(command, self.traces, status=2).stderr)
            self.assertEqual(self.spans("--format", "pytorch"), len(NAMES))
            (self.traces / name).unlink()

    def test_a_script_that_reads_traces_is_none(self):
        self.write("traces/plot.py", 'STYLE = {"color": RED}\nplot(trace["traceEvents"])\n')
        self.assertEqual(self.spans(), len(NAMES))

    def test_the_summary_points_to_ranks(self):
        self.assertIn("`flowprof ranks`", self.flowprof("summary", self.traces).stdout)

    def test_a_host_trace_alone_says_where_the_times_are(self):
        said = self.flowprof("ranks", self.write("host.json", host(nodes()))).stdout
        self.assertEqual(said.splitlines()[0], "Nothing in the trace has a known length.")
        self.assertIn("the Kineto trace of the same run", said)

    def test_an_arrow_that_leads_nowhere_is_no_finding(self):
        arrow = {"ph": "s", "cat": "ac2g", "name": "ac2g", "id": 1, "pid": 100, "tid": 100, "ts": 0}
        self.flowprof("check", "--strict", self.write("arrow.json", kineto(ops(), arrow)))


class Ranks(MadeCase):
    def ranks(self, files):
        graph = self.read(*(self.write(name, content) for name, content in files.items()))
        self.caveats, self.tracks = graph.caveats, len(graph.tracks)
        return {one.name: one.rank for one in graph.nodes}

    def test_equal_pids_share_no_track_even_one_after_the_other(self):
        self.assertEqual(self.ranks({"x.json": kineto(ops("a"), rank=3),
                                     "y.json": kineto(ops("b", at=100), rank=1)}), {"a": 3, "b": 1})
        self.assertEqual((self.tracks, self.caveats), (2, {}))

    def test_the_tracks_of_several_tell_their_rank(self):
        name = {"ph": "M", "name": "thread_name", "pid": 0, "tid": 7, "args": {"name": "stream 7"}}
        both = ["rank 2", "rank 2 stream 7", "rank 5", "rank 5 stream 7"]
        for ranks, expected in ([5], [None, "stream 7"]), ([2, 5], both):
            self.given_files(*(kineto(name, launch("k", 0, 2, 3), rank=rank) for rank in ranks))
            self.assertCountEqual([row["name"] or None for row in self.summary()["threads"]],
                                  expected)

    def test_windows_of_one_rank_in_any_order(self):
        for info, rank in (({"rank": 2}, 2), ({}, 0)):
            self.assertEqual(self.ranks({"step9.json": kineto(ops("b", at=100), **info),
                                         "step3.json": kineto(ops("a"), **info)}),
                             {"a": rank, "b": rank})
            self.assertEqual((self.tracks, self.caveats), (1, {}))

    def test_one_step_twice_is_two_processes(self):
        self.assertEqual(self.ranks({f"{name}{rank}.json": kineto(ops(["ProfilerStep#1", name], at))
                                     for name, rank, at in (("a", 0, 0), ("b", 1, 100))})["b"], 1)

    def test_from_the_files_names(self):
        self.assertEqual(self.ranks({"gpt2.7.json": kineto(ops("a")),
                                     "rank-2_step100.json": kineto(ops("b"))}), {"a": 7, "b": 2})
        self.assertEqual(self.ranks({"gpt2.7.json": kineto(ops("a"))}), {"a": 0})

    def test_otherwise_distinct(self):
        self.assertEqual(self.ranks({"x.json": kineto(ops("a")), "y.json": kineto(ops("b"), rank=0),
                                     "z.1700000000.json": kineto(ops("c"))}),
                         {"a": 1, "b": 0, "c": 2})
        self.assertEqual(self.caveats, {"rank_guessed": "x.json does not tell its rank, and is "
                                        "shown as rank 1. The same goes for 1 more."})

    def test_two_that_claim_one_rank(self):
        self.assertEqual(self.ranks({"x.json": kineto(ops("a"), rank=0),
                                     "y.json": kineto(ops("b"), rank=0)}), {"a": 0, "b": 1})
        self.assertIn("y.json says it is rank 0", self.caveats["rank_taken"])
        self.ranks({"x.json": kineto(ops("a"), rank=0),
                    "y.json": kineto(ops("b", at=100, pid=5), rank=0)})
        self.assertIn("different processes", self.caveats["rank_restarted"])

    def test_base_times_put_the_ranks_on_one_scale(self):
        graph = self.given_files(*({"baseTimeNanoseconds": base, **kineto(ops(name), rank=rank)}
                                   for rank, (name, base) in enumerate((("a", 5000), ("b", 9000)))))
        self.assertEqual(graph["b"].start - graph["a"].start, 4000)


class Partners(MadeCase):
    def partners(self, *paths):
        graph = self.read(*paths)
        self.caveats = graph.caveats
        return {one.rank: one.attributes.get("scope") for one in graph.nodes}

    def test_by_pid_against_the_names_and_in_any_order(self):
        paths = [self.write("host.0.json", host(nodes(scope=1), pid=201)),
                 self.write("host.1.json", host(nodes(scope=0), pid=200)),
                 *(self.write(f"kineto.{rank}.json", kineto(ops(pid=200 + rank), rank=rank))
                   for rank in (0, 1))]
        for order in itertools.islice(itertools.permutations(paths), 0, None, 5):
            self.assertEqual((self.partners(*order), self.caveats), ({0: 0, 1: 1}, {}))

    def test_equal_pids(self):
        def reduction(rank):
            return node(30, "record_param_comms", scope=rank,
                        inputs=[[], 1, ["0", ""], rank, "allreduce", [], []])

        by_rank = (lambda rank: host(nodes(scope=rank), reduction(rank)),
                   lambda rank: ops(NAMES + ["record_param_comms"]), "10")
        by_operators = (lambda rank: host(nodes(NAMES + [str(rank)], scope=rank)),
                        lambda rank: ops(NAMES + [str(rank)]), "10")
        by_file_name = (lambda rank: host(nodes(scope=rank)), lambda rank: ops(), "01")
        for make_host, make_ops, numbers in (by_rank, by_operators, by_file_name):
            paths = [path for rank in (0, 1) for path in (
                self.write(f"host.{numbers[rank]}.json", make_host(rank)),
                self.write(f"kineto.{rank}.json", kineto(make_ops(rank), rank=rank)))]
            self.assertEqual((self.partners(*paths), self.caveats), ({0: 0, 1: 1}, {}))

    def test_a_pair_from_different_runs(self):
        graph = self.given_files(host(nodes(), pid=5), kineto(ops(records=10)))
        self.assertEqual(joined(graph), list(range(10, 16)))
        self.assertIn("a.json and b.json are from different runs (pids 5 and 100)",
                      graph.caveats["different_runs"])
        self.assertIn("different runs", self.flowprof("summary", "a.json", "b.json").stdout)

    def test_a_host_trace_with_no_partner(self):
        graph = self.given_files(host(nodes()), kineto(ops(), rank=0),
                                 host(nodes("uvwxyz"), pid=5), kineto(ops(pid=6), rank=1))
        self.assertEqual(len(graph.nodes), 12)
        self.assertEqual(list(graph.caveats), ["no_partner"])
        self.assertIn("c.json belongs with none", graph.caveats["no_partner"])

    def test_one_host_trace_through_two_windows(self):
        graph = self.given_files(host(nodes(NAMES * 2)), kineto(ops(records=16, at=100)),
                                 kineto(ops(records=10)))
        self.assertEqual((joined(graph), graph.caveats), (list(range(10, 22)), {}))


class Joins(MadeCase):
    def test_every_schema_gives_the_same_attributes(self):
        told = node(10, "a", inputs=[tensor(3), "<None>"], outputs=[[1, 2]], op_schema="a()")
        for schema in ("1.0.1", *(f"{version}-chakra.0.0.4" for version in
                                  "1.0.2 1.0.3 1.0.4 1.1.0 1.1.1 1.2.0".split())):
            graph = self.given_files(kineto(ops("a", records=10), rank=3),
                                     host(told, schema=schema))
            self.assertEqual(graph["a"].attributes, {
                "inputs.values": '[[3,1003,0,1,4,"cuda:0"],"<None>"]', "inputs.shapes": "[[],[]]",
                "inputs.types": '["Int","Int"]', "outputs.values": "[[1,2]]",
                "outputs.shapes": "[[]]", "outputs.types": '["Int"]', "host_id": 10, "rf_id": 10,
                "seq_id": -1, "scope": 0, "tid": 1, "op_schema": "a()", "Record function id": 10})
            self.assertEqual([graph.metadata[f"pytorch.host.3.{key}"] for key in
                              ("schema", "pid", "finish_ts")], [schema, "100", "2000"])

    def test_record_ids_come_before_order(self):
        graph = self.given_files(host(nodes("aaaa")), kineto(ops("aaaaaa", records=8)))
        self.assertEqual(joined(graph), [None, None, 10, 11, 12, 13])

    def test_without_record_ids_threads_line_up_in_a_longer_window(self):
        turns = [[ops("abcd", at), ops("wxyz", at + 20, tid=AUTOGRAD)] for at in (100, 200)]
        graph = self.given_files(kineto(ops("wxyz", tid=AUTOGRAD), turns),
                                 host(nodes("abcd"), nodes("wxyz", 14, tid=2)))
        self.assertEqual(joined(graph), [None] * 4 + list(range(10, 18)) + [None] * 8)

    def test_sequence_numbers_pick_the_turn(self):
        turns = ops("abcd" * 3)
        for turn in range(3):
            turns[4 * turn + 1]["args"]["Sequence number"] = turn
        graph = self.given_files(kineto(turns), host(node(9, "a"), node(10, "b", seq_id=1),
                                                     nodes("cd", 11)))
        self.assertEqual(joined(graph), [None] * 4 + [9, 10, 11, 12] + [None] * 4)

    def test_equal_starts_go_by_external_id(self):
        tied = [op(name, 5, 5 + place, args={"External id": place})
                for place, name in enumerate(NAMES)]
        graph = self.given_files(kineto(tied[::-1]), host(nodes()))
        self.assertEqual([graph[name].attributes["host_id"] for name in NAMES], list(range(10, 16)))

    def test_a_host_trace_that_began_earlier(self):
        graph = self.given_files(kineto(ops()), host(nodes(["x", "y"] + NAMES)))
        self.assertEqual(joined(graph), list(range(12, 18)))
        self.assertIn("2 of the 8 operators in b.json", graph.caveats["partly_joined"])


class Tensors(MadeCase):
    def test_the_outermost_writer_and_never_a_caller(self):
        graph = self.given_files(host(
            node(4, "inner", 3, outputs=[tensor(9)]), node(5, "sibling", 3, [tensor(9)]),
            node(3, "outer", outputs=[tensor(9)]),
            node(6, "reader", inputs=[[tensor(9), tensor(9)]])))
        self.assertEqual(graph.links("data"), ["reader data outer", "sibling data inner"])

    def test_ids_that_are_used_again(self):
        graph = self.given_files(host(
            node(3, "a", outputs=[tensor(9)]), node(4, "in_place", 2, [tensor(9)], [tensor(9)]),
            node(5, "b", inputs=[tensor(9)]), node(6, "other", inputs=[tensor(9, storage=5)]),
            node(7, "lookalike", inputs=[[9, 1009, 0, 1, 4, 5], json.dumps(tensor(9))])))
        self.assertEqual(graph.links("data"), ["b data in_place", "in_place data a"])

    def test_no_link_that_the_times_contradict(self):
        told = host(node(3, "a", outputs=[tensor(9)]), node(4, "b", inputs=[tensor(9)], tid=2))
        for start, expected in ((10, ["b data a"]), (9, [])):
            graph = self.given_files(told, kineto(
                op("a", 0, 10, args={"Record function id": 3}),
                op("b", start, 20, AUTOGRAD, {"Record function id": 4})))
            self.assertEqual(graph.links("data"), expected)


class HostAlone(MadeCase):
    def test_the_calls_are_untimed_and_in_order(self):
        graph = self.given_files(host(node(4, "inner", 3), node(3, "outer", scope=7),
                                      node(5, "next")))
        self.assertEqual(graph.metadata["flowprof.execution"], "none")
        self.assertEqual([(one.form, one.role) for one in graph.nodes], [
            ("untimed", role) for role in ("note", "note", "range", "compute", "compute")])
        self.assertEqual([link for link in graph.links() if "[" not in link],
                         ["inner launch outer", "next control inner"])

    def linked(self):
        return host({**node(4, "a", 3), "ts": 10.5, "inclusive_dur": 5, "exclusive_dur": 1},
                    {**node(5, "k", 4), "ts": 20, "inclusive_dur": 7, "cat": "kernel", "stream": 7},
                    {**node(6, "b", 3), "ts": 30, "dur": 2}, node(3, "ProfilerStep#1"))

    def test_the_linked_form_has_times_and_kernels(self):
        graph = self.given_files(self.linked())
        self.assertEqual([(one.name, one.start, one.end, one.track["tid"]) for one in graph.nodes
                          if one.end], [("ProfilerStep#1", 10500, 32000, 1), ("a", 10500, 15500, 1),
                                        ("k", 20000, 27000, 7), ("b", 30000, 32000, 1)])
        self.assertEqual((graph.links(), graph["k"].on_device), (["k launch a"], True))
        self.assertEqual(list(graph.caveats), ["guessed_times"])

    def test_the_linked_form_beside_what_it_was_made_from(self):
        raw = host(nodes("ab"))
        graph = self.given_files(self.linked(), raw, kineto(ops("ab")))
        self.assertEqual((joined(graph), graph.caveats), ([10, 11], {}))
        self.assertEqual(self.given_files(raw, self.linked())["k"].start, 20000)


class Damage(MadeCase):
    def test_what_old_writers_did_not_escape(self):
        groups = '[{"pg_name": "4", "ranks": [0, 2], "group_size": 2}]'
        schema = 'gelu(str a="none", int b=1, str c="") -> Tensor'
        text = host(node(3, "## process_group:init ##", inputs=["GROUPS"]),
                    node(4, "NAME", inputs=["WORDS"], op_schema="SCHEMA"), node(5, "last"))
        for old, new in (("GROUPS", groups), ("SCHEMA", schema), ("NAME", 'C:\\dir "x", y\n'),
                         ('"WORDS"', '-inf,inf,nan,"inf"')):
            text = text.replace(old, new)
        graph = self.given_files(text)
        told = graph['C:\\dir "x", y\n'].attributes
        self.assertEqual((told["op_schema"], told["inputs.values"]),
                         (schema, '["-inf","inf","nan","inf"]'))
        self.assertEqual((graph.metadata["flowprof.group.4"], len(graph.nodes)), ("0,2", 5))

    def test_cut_anywhere_gives_the_whole_nodes(self):
        text = host(nodes("ab"))
        for size in range(text.index("[") + 1, len(text), 23):
            graph = self.given_files(text[:size], status=3)
            self.assertEqual(len(graph.nodes), text[:size].count("\n    }"), size)
            self.assertRegex(self.told, r"a\.json: line \d+: the host trace is cut short")
            self.assertIn("a.json is cut short", graph.caveats["host_damaged"])

    def test_a_cut_trace_lacks_the_callers_and_still_joins(self):
        names = ["ProfilerStep#1", *"abcd", "module", *"efgh", "unseen"]
        text = host(nodes("abcd"), nodes("efgh", 20), node(30, "unseen"))
        graph = self.given_files(text[:text.index("unseen")], kineto(ops(names)), status=3)
        self.assertEqual(joined(graph), [None, 10, 11, 12, 13, None, 20, 21, 22, 23, None])

    def test_a_ruined_node_is_left_out(self):
        for text in (host(nodes("abc")), json.dumps(json.loads(host(nodes("abc"))), indent=4)):
            graph = self.given_files(text.replace('"id": 11', '"id" ?'), status=3)
            self.assertEqual([one.name for one in graph.nodes[2:]], ["a", "c"])
            self.assertIn("nodes that are not valid JSON", self.told)

    def test_a_kineto_trace_cut_short(self):
        text = json.dumps(kineto(launch("k", 0, 2, 3), annotation("lost", 5, 6), rank=2))
        graph = self.given_files(text[:text.index("lost")], status=3)
        self.assertEqual((graph.links(), graph["k"].rank), (["k launch cudaLaunchKernel"], 2))


if __name__ == "__main__":
    unittest.main()
