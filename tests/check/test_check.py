"""`flowprof check`, on graphs and recordings that have known faults."""

import gzip
import json
import random
import re
import unittest

import graphs
from graphs import Member, Node, collective, receive, send
from jobfile import DEVICE, Job
from tracefile import Trace


class Links(graphs.Case):
    def test_a_sound_graph_passes_in_a_sentence(self):
        self.save([Node(0, duration=1), Node(7, data=[0, 9]), Node(9, ctrl=[0])])
        said = self.flowprof("check", "--strict", self.input).stdout
        self.assertEqual(said.splitlines()[0], "Found no fault in 3 nodes and 3 links on 1 rank.")

    def test_each_flaw_of_a_link_or_an_id(self):
        self.save([Node(1)], [Node(1), Node(2, "a", data=[1, 1, 5], ctrl=[1, 2, 6]), Node(1, "b")])
        self.assertEqual(self.check(self.input, status=1), {
            "dangling_link": 2, "self_link": 1, "duplicate_id": 1, "repeated_link": 1})
        self.assertEqual((self.report["faults"], self.report["notes"]), (4, 1))
        self.assertEqual(self.examples("dangling_link"), [
            "node 2 `a` depends on 6 (control)", "node 2 `a` depends on 5 (data)"])
        self.assertEqual({(example["rank"], example["node"]) for row in self.report["findings"]
                          for example in row["examples"]}, {(1, 2), (1, 1)})

    def test_a_note_fails_only_a_strict_check(self):
        self.save([Node(1, start=10, duration=5), Node(2, start=12, duration=1, data=[1])])
        self.assertEqual(self.check(self.input, status=0), {"disobeyed_link": 1})
        self.check(self.input, "--strict", status=1)

    def test_a_cycle_is_printed_and_what_hangs_from_it_is_not(self):
        self.save([Node(1, "a", data=[2]), Node(2, "b", ctrl=[3]), Node(3, "c", data=[1]),
                   Node(4, "d", data=[3])])
        self.assertEqual(self.check(self.input), {"cycle": 1})
        self.assertIn(self.examples("cycle")[0], [
            "1 `a` -> 2 `b` -(control)-> 3 `c` -> 1 `a`",
            "2 `b` -(control)-> 3 `c` -> 1 `a` -> 2 `b`",
            "3 `c` -> 1 `a` -> 2 `b` -(control)-> 3 `c`"])

    def test_check_does_not_send_its_reader_to_check(self):
        self.save([Node(1, data=[2], duration=1), Node(2, data=[1], duration=1)])
        self.assertIn("check` shows it", self.flowprof("ranks", self.input).stdout)
        for flags in [], ["--json"]:
            said = self.flowprof("check", self.input, *flags, status=1).stdout
            self.assertNotIn("check` shows it", said)

    def test_a_long_cycle_needs_no_stack_and_is_shortened(self):
        count = 50_000
        self.save([Node(i, "", data=[(i + 1) % count]) for i in range(count)])
        done = self.run_program("sh", "-c", 'ulimit -s 512; exec "$@"', "sh",
                                graphs.harness.FLOWPROF, "check", self.input, status=1)
        self.assertIn(f"({count - 24} more)", done.stdout)
        self.check(self.input, "--all")
        self.assertEqual(self.examples("cycle")[0].count("->"), count)

    def test_cycles_are_found_exactly_where_there_are_any(self):
        rng = random.Random(1)
        ranks = [[Node(i, "", data=rng.sample([n for n in range(7) if n != i],
                                              rng.choice([0, 0, 1, 2])))
                  for i in range(7)] for _ in range(200)]
        self.check(self.save(*ranks), "--all")
        found = set()
        for example in self.report["findings"][0]["examples"]:
            ids = [int(word.split()[0]) for word in example["text"].split(" -> ")]
            self.assertEqual(ids[0], ids[-1])
            for waiter, awaited in zip(ids, ids[1:]):
                self.assertIn(awaited, ranks[example["rank"]][waiter].data)
            found.add(example["rank"])

        def is_cyclic(nodes):
            done = set()
            for _ in nodes:
                done |= {node.id for node in nodes if done.issuperset(node.data)}
            return len(done) < len(nodes)
        self.assertEqual(found, {rank for rank, nodes in enumerate(ranks) if is_cyclic(nodes)})
        self.assertBetween(len(found), 40, 160)

    def test_nesting_can_close_a_cycle(self):
        job = Job()
        host, gpu = job.lane(0, "main"), job.lane(0, "stream", DEVICE)
        outer = host.node(0, 10, "outer")
        gpu.node(2, 3, "kernel", launch=host.node(1, 2, "inner", data=outer))
        job.save(self.trace)
        self.assertEqual(self.check(self.trace), {"cycle": 1, "disobeyed_link": 1})

    def test_names_stay_text_and_examples_are_few(self):
        self.save([Node(i, "\x1b[2J" + "x" * 5000, data=[99]) for i in range(9)])
        said = self.flowprof("check", self.input, status=1, env={"COLUMNS": "80"}).stdout
        self.assertNotIn("\x1b", said)
        self.assertEqual((said.count("depends"), said.count("and 4 more")), (5, 1))
        self.assertLessEqual(max(map(len, said.splitlines())), 80)


class Ranks(graphs.Case):
    def test_exchanges_that_match(self):
        self.save([collective(1), send(2, 1, [1], comm_tag=3),
                   collective(3, [2], comm_type=graphs.ALL_TO_ALL, comm_size=8)],
                  [collective(5), receive(6, 0, [5], comm_tag=3),
                   collective(7, [6], comm_type=graphs.ALL_TO_ALL, comm_size=16)])
        self.assertEqual(self.check(self.input), {})

    def test_collectives_that_do_not(self):
        def rank(second, size, third=True):
            return [collective(1, comm_size=size), collective(2, [1], comm_type=second),
                    collective(3, [2])][:2 + third]
        self.save(rank(0, 64), rank(0, 64, third=False), rank(graphs.ALL_GATHER, 32))
        self.assertEqual(self.check(self.input),
                         {"size_mismatch": 1, "operation_mismatch": 1, "unmatched_collective": 1})
        self.assertRegex(self.examples("size_mismatch")[0], "64 bytes, .* rank 2 says 32 bytes")
        self.assertRegex(self.examples("operation_mismatch")[0], "all_reduce, .*2 says all_gather")
        self.assertRegex(self.examples("unmatched_collective")[0], "2 of 3 .*; rank 1 does not")

    def test_messages_that_do_not(self):
        self.save([send(1, 1, comm_tag=1), send(2, 1, comm_size=8), send(3, -1)],
                  [receive(1, 0, comm_tag=2), receive(2, 0)])
        self.assertEqual(self.check(self.input),
                         {"unmatched_message": 2, "size_mismatch": 1, "bad_peer": 1})

    def test_groups(self):
        ranks = [[collective(1, pg_name=name)] for name in "1121"]
        self.assertEqual(self.check(self.save(*ranks)), {"unlisted_group": 4})
        self.assertEqual(self.check(self.save(*ranks, groups={"1": [0, 1, 3], "2": [2]})), {})
        self.assertEqual(self.check(self.save(*ranks, groups={"1": [0, 1], "2": [2, 3]})),
                         {"not_in_group": 1, "unmatched_collective": 1})

    def test_most_ranks_are_meant_to_be_all_and_a_few_are_a_sample(self):
        one = [collective(1)]
        self.assertEqual(self.check(self.save(one, None, one, one), status=1), {"missing_rank": 1})
        self.assertEqual(self.examples("missing_rank"), ["rank 1 is missing, of 4 ranks"])
        self.assertEqual(self.check(self.save(None, [send(1, 5)]), status=0), {"part_of_job": 5})

    def test_ranks_of_a_sample_may_be_in_different_groups(self):
        self.save([collective(1)], *[None] * 6, [collective(1, comm_size=8)])
        self.assertEqual(self.check(self.input, status=0), {"part_of_job": 6, "doubtful_match": 1})

    def test_receiving_before_sending_on_both_sides_deadlocks(self):
        def rank(peer):
            return [receive(1, peer), send(2, peer, [1])]
        self.assertEqual(self.check(self.save(rank(1), rank(0))), {"deadlock": 1})
        self.assertEqual(self.examples("deadlock"), [
            "1 `recv` -> rank 1: 2 `send` -> 1 `recv` -> rank 0: 2 `send` -> 1 `recv`"])
        self.assertEqual(self.check(self.save([send(1, 1), receive(2, 1, [1])],
                                              [send(1, 0), receive(2, 0, [1])])), {})

    def test_orders_of_collectives(self):
        def check(*orders, forced):
            return self.check(self.save(
                *[[collective(1, pg_name=first), collective(2, [1] * forced, pg_name=second)]
                  for first, second in orders], groups={"1": [0, 1], "2": [0, 1]}))
        self.assertEqual(check("12", "12", forced=True), {})
        self.assertEqual(check("12", "21", forced=True), {"deadlock": 1})
        self.assertEqual(check("12", "21", forced=False), {"collective_order": 1})

    def test_an_order_that_only_the_other_ranks_impose_is_no_finding(self):
        first = [receive(1, 2), collective(2, [1], pg_name="1"), collective(3, pg_name="2"),
                 send(4, 2, [3])]
        second = [collective(1, pg_name="2"), collective(2, [1], pg_name="1")]
        self.save(first, second, [receive(1, 0), send(2, 0, [1])],
                  groups={"1": [0, 1], "2": [0, 1]})
        self.assertEqual(self.check(self.input), {})


class Attributes(graphs.Case):
    def test_each_rule(self):
        for rule, node, said in [
                ("missing_attribute", collective(1, comm_type=None), "without comm_type$"),
                ("missing_attribute", Node(1, type=graphs.SEND), "comm_size, comm_dst, comm_tag$"),
                ("missing_attribute", Node(1, type=graphs.RECV), "comm_size, comm_src, comm_tag$"),
                ("missing_attribute", Node(1, type=graphs.LOAD), "without tensor_size$"),
                ("bad_attribute", collective(1, comm_type=10), "comm_type 10$"),
                ("bad_attribute", collective(1, comm_size=-1), "comm_size -1$"),
                ("bad_attribute", collective(1, comm_size=Member(graphs.STRING, "8")), "stringVal"),
                ("bad_attribute", collective(1, involved_dim=1), "boolList is usual"),
                ("exchange_on_host", collective(1, is_cpu_op=True), "COMM_COLL_NODE"),
                ("group_name", collective(1, pg_name="tp"), "`tp`"),
                ("bad_text", Node(1, "\udcff"), "its name"),
                ("bad_text", Node(1, attrs={"x": Member(graphs.STRING, "é\udcc3")}), "attribute"),
                ("unusual_member", collective(1, comm_size=Member(graphs.UINT64, 8)), "uint64Val"),
                ("unsupported_collective", collective(1, comm_type=graphs.BARRIER), "barrier"),
                ("unknown_type", Node(1, type=8), "type 8")]:
            with self.subTest(said):
                self.assertEqual(self.check(self.save([node])), {rule: 1})
                self.assertRegex(self.examples(rule)[0], said)

    def test_what_no_consumer_reads_is_no_finding(self):
        self.save([send(1, 1, comm_type=55, comm_src=0),
                   Node(2, "é\ufffd", attrs={"pg_name": "x"})],
                  [receive(1, 0, tid=Member(graphs.STRING, "main"))])
        self.assertEqual(self.check(self.input), {})

    def test_a_file_under_another_rank_s_name(self):
        self.save([send(1, 1, comm_src=2)], [receive(1, 0)])
        self.assertEqual(self.check(self.input), {"foreign_message": 1})

    def test_the_rules_follow_a_trace_into_our_format_and_compression_does_not(self):
        path = self.save([collective(1, is_cpu_op=True)]) / "job.0.et"
        path.write_bytes(gzip.compress(path.read_bytes()))
        self.assertEqual(self.check(path), {"exchange_on_host": 1, "compressed": 1})
        self.flowprof("convert", path, "-o", self.trace)
        self.assertEqual(self.check(self.trace), {"exchange_on_host": 1})


class Recordings(graphs.Case):
    def findings(self, trace, **settings):
        trace.save(self.trace)
        return self.check(self.trace, **settings)

    def test_a_healthy_one_passes(self):
        self.record(graphs.harness.program("example-pipeline"), flags=["-q"])
        self.assertEqual(self.check(self.trace), {})
        self.assertGreater(self.report["checked"]["items"], 0)

    def test_spans(self):
        trace = Trace()
        trace.thread("a").span(0, 1, "x").end(2).begin(3, "stuck").emit(4, "async_end", value=8)
        trace.thread("b").emit(1, "async_begin", "gpu", value=9)
        self.assertEqual(self.findings(trace), {"stray_end": 2, "unfinished_span": 2})
        self.assertEqual(self.examples("stray_end")[0], "at 2.00 ms on thread `a`")
        self.assertEqual(self.examples("unfinished_span"), [
            "`stuck`, begun at 3.00 ms on thread `a`", "`gpu`, which is asynchronous"])

    def test_items(self):
        trace = Trace()
        a = trace.thread("a").born(0, "camera", 1).receive(1, "queue", 1).done(2, "screen", 1)
        a.done(3, "screen", 1).born(4, "camera", 2).born(5, "camera", 2).send(6, "queue", 2)
        self.assertEqual(self.findings(trace), {
            "unsent_item": 1, "unknown_item": 1, "reborn_item": 1, "unended_item": 1})
        self.assertEqual(self.examples("unended_item"), ["item 2, last sent to `queue`"])
        trace.metadata["flowprof.losses"] = "unmarked"
        self.assertEqual(self.findings(trace, status=0), {"patchy_item": 3, "unended_item": 1})

    def test_losses_are_the_fault_and_not_what_follows_from_them(self):
        trace = Trace()
        trace.thread("a").begin(0, "x").gap(1, 2, 40).end(3).done(4, "screen", 7)
        trace.thread("b").emit(5, "gap_begin")
        self.assertEqual(self.findings(trace), {"lost_events": 40, "endless_gap": 1})

    def test_what_a_reader_left_out(self):
        path = self.folder / "t.json"
        path.write_text(json.dumps([{"ph": "X", "name": "a", "ts": 1, "dur": 1, "pid": 1, "tid": 1},
                                    {"ph": "E", "ts": 3, "pid": 1, "tid": 1},
                                    {"ph": "e", "ts": 4, "pid": 1, "id": 1, "name": "b"}]))
        self.assertEqual(self.check(path), {"stray_end": 1, "stray_async_end": 1})

    def test_damage_outranks_a_fault_and_is_placed(self):
        path = self.save([Node(1, data=[5]), Node(2)]) / "job.0.et"
        path.write_bytes(path.read_bytes()[:-2])
        self.assertEqual(self.check(path, status=3), {"damage": 1, "dangling_link": 1})
        self.assertRegex(self.examples("damage")[0], re.escape(f"{path}: byte "))

    def test_a_part_of_a_trace_is_refused(self):
        Trace().save(self.trace)
        self.assertIn("whole trace",
                      self.flowprof("check", self.trace, "--from", "1ms", status=2).stderr)

    def test_help_lists_just_the_flags_that_a_command_takes(self):
        Job().save(self.trace)
        for command in "check", "ranks", "resources", "summary":
            listed = self.flowprof(command, "--help").stdout
            for flag in "--stage", "--source", "--from", "--to-time":
                said = self.flowprof(command, self.trace, flag, "1ms", status=None).stderr
                self.assertNotEqual(f"{flag} " in listed, f"takes no {flag}," in said, command)


if __name__ == "__main__":
    unittest.main()
