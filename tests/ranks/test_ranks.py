"""`flowprof ranks` on made-up jobs whose figures follow by hand."""

import unittest

from harness import MS, Case, named
from jobfile import DEVICE, UNORDERED, Job
from tracefile import Trace


def in_ms(row, *keys):
    return [row[key] and row[key] / MS for key in keys]


def all_reduces(arrivals, transfer=2, clocks=None, **features):
    """`arrivals` has, for each all-reduce, when each rank comes to it."""
    job = Job(**features)
    for rank in range(len(arrivals[0])):
        stream = job.lane(rank, "stream", DEVICE, clocks[rank] if clocks else 0)
        for times in arrivals:
            stream.node(times[rank], max(times) + transfer, "nccl", operation="all_reduce",
                        size=8_000_000)
    return job


class Ranks(Case):
    def ranks(self, job, *flags):
        job.save(self.trace)
        return self.json_of("ranks", *flags)

    def text(self, *flags):
        return " ".join(self.flowprof("ranks", self.trace, *flags).stdout.split())


class Breakdown(Ranks):
    def one_rank(self):
        job = Job()
        host, compute, comm = job.lane(0, "main"), *(job.lane(0, name, DEVICE) for name in "ab")
        host.node(0, 40, "step#1", "step")
        host.node(40, 90, "step#2", "step")
        launch = [host.node(at, at + 1, "launch", "runtime") for at in (1, 2, 3, 38, 60)]
        compute.node(10, 20, "gemm", launch=launch[0])
        comm.node(16, 30, "nccl", operation="all_reduce", launch=launch[1])
        compute.node(32, 35, "copy", "memory", launch=launch[2])
        compute.node(45, 50, "late", launch=launch[3])
        compute.node(63, 70, "gemm", launch=launch[4])
        compute.node(74, 80, "unlaunched")
        return job

    def test_figures_are_unions_over_the_device(self):
        rank, = self.ranks(self.one_rank())["ranks"]
        self.assertEqual(in_ms(rank, "span_ns", "busy_ns", "compute_ns", "comm_ns", "memory_ns",
                               "overlap_ns", "exposed_comm_ns"), [70, 41, 28, 14, 3, 4, 10])

    def test_idle_time_is_split_by_when_the_next_work_was_launched(self):
        rank, = self.ranks(self.one_rank())["ranks"]
        self.assertEqual(in_ms(rank, "idle_ns", "idle_host_ns", "idle_launch_ns",
                               "idle_unknown_ns"), [29, 3 + 10, 2 + 7 + 3, 4])

    def test_work_belongs_to_the_step_that_launched_it(self):
        steps = self.ranks(self.one_rank())["ranks"][0]["steps"]
        self.assertEqual([[step["step"], *in_ms(step, "step_ns", "compute_ns", "comm_ns")]
                          for step in steps], [["step#1", 50, 15, 14], ["step#2", 40, 13, 0]])

    def test_the_text_shows_idle_time_of_unknown_cause(self):
        self.one_rank().save(self.trace)
        said = self.flowprof("ranks", self.trace, env={"COLUMNS": "200"}).stdout
        self.assertRegex(said, r"launch +unknown\n.* 12.0 ms +4.00 ms\n")

    def test_steps_come_back_from_chakra(self):
        job = self.one_rank()
        job.lanes[0].node(89, 90, "ends with its step")
        before = self.ranks(job)["ranks"][0]["steps"]
        self.flowprof("convert", self.trace, "--to", "chakra", "-o", "job")
        self.trace = self.folder / "job.0.et"
        after = self.json_of("ranks")["ranks"][0]["steps"]
        self.assertEqual(*([[step["step"], *in_ms(step, "step_ns", "compute_ns", "comm_ns")]
                            for step in steps] for steps in (before, after)))

    def test_one_rank_cannot_tell_waiting_from_transfer(self):
        result = self.ranks(self.one_rank())
        self.assertEqual([result["ranks"][0]["wait_caused_ns"], result["wait_ns"],
                          result["collectives"][0]["transfer_ns"]], [None] * 3)
        self.assertIn("computes for 40% of its 70.0 ms, only communicates for 14%", self.text())

    def test_a_rank_without_a_device_is_measured_on_its_host(self):
        job = Job()
        main, worker = job.lane(0, "main"), job.lane(0, "gloo")
        main.node(0, 100, "step", "step")
        main.node(10, 30, "outer")
        main.node(12, 20, "inner")
        worker.node(25, 40, "gloo:all_reduce", operation="all_reduce")
        rank, = self.ranks(job)["ranks"]
        self.assertEqual(rank["measured_on"], "host")
        self.assertEqual(in_ms(rank, "span_ns", "compute_ns", "comm_ns", "overlap_ns",
                               "idle_host_ns"), [30, 20, 15, 5, None])

    def test_a_pipeline_is_refused(self):
        trace = Trace()
        trace.thread("t").span(0, 1, "a")
        trace.save(self.trace)
        self.assertIn("has no ranks", self.flowprof("ranks", self.trace, status=2).stderr)


class Waiting(Ranks):
    ARRIVALS = [[0, 1, 10, 2], [20, 21, 30, 22], [43, 40, 40, 40]]

    def test_the_last_to_come_is_charged_with_the_others_waits(self):
        result = self.ranks(all_reduces(self.ARRIVALS))
        self.assertEqual([in_ms(rank, "wait_caused_ns", "wait_ns", "transfer_ns")
                          for rank in result["ranks"]],
                         [[9, 20, 6], [0, 21, 6], [54, 3, 6], [0, 19, 6]])
        self.assertEqual([row["last_rank"] for row in result["collectives"]], [2, 2, 0])
        self.assertEqual(result["stragglers"], [2])
        self.assertIn("Rank 2 holds the others up, causing 86% (54.0 ms) of the 63.0 ms",
                      self.text())

    def test_bandwidth_leaves_out_the_waiting(self):
        row, = self.ranks(all_reduces(self.ARRIVALS))["traffic"]
        self.assertEqual([row["count"], row["bytes_per_s"], row["bus_bytes_per_s"]], [3, 4e9, 6e9])

    def test_clocks_are_aligned_and_change_no_wait(self):
        plain = self.ranks(all_reduces(self.ARRIVALS))
        skewed = self.ranks(all_reduces(self.ARRIVALS, clocks=[500, 0, 7_000_000, 503]))
        self.assertEqual([rank["clock_ahead_ns"] / MS for rank in skewed["ranks"]],
                         [0, -500, 6_999_500, 3])
        self.assertEqual((skewed["collectives"], skewed["caveats"]), (plain["collectives"], []))

    def test_taking_turns_makes_no_straggler(self):
        turns = [[10 * turn + 5 * (rank == turn) for rank in range(4)] for turn in range(4)]
        self.assertEqual(self.ranks(all_reduces(turns))["stragglers"], [])
        self.assertIn("No one rank holds the others up", self.text())

    def test_a_slight_delay_makes_no_straggler(self):
        self.assertEqual(self.ranks(all_reduces([[0, 0.1], [100, 100.1]]))["stragglers"], [])

    def test_a_stretch_of_time_keeps_the_matching(self):
        result = self.ranks(all_reduces(self.ARRIVALS), "--from", "5ms")
        self.assertEqual([(row["number"], row["wait_ns"] / MS) for row in result["collectives"]],
                         [(1, 27), (2, 9)])

    def test_groups_are_matched_apart_and_chain_the_clocks(self):
        job = Job(**{"group.a": "0,1", "group.b": "1,2"})
        lanes = [job.lane(rank, "s", DEVICE, clock) for rank, clock in enumerate([0, 100, 300])]
        for group, rank, start, end in ("a", 0, 0, 9), ("a", 1, 8, 9), ("b", 1, 10, 15), \
                ("b", 2, 13, 15):
            lanes[rank].node(start, end, "nccl", operation="all_gather", group=group)
        result = self.ranks(job)
        self.assertEqual([in_ms(rank, "wait_caused_ns", "clock_ahead_ns")
                          for rank in result["ranks"]], [[0, 0], [8, 100], [3, 300]])
        self.assertEqual(result["caveats"], [])

    def test_collectives_pair_in_the_order_of_their_launch(self):
        job = Job()
        for rank, starts in enumerate([(5, 6), (7, 6)]):
            main = job.lane(rank, "main")
            for index, start in enumerate(starts):
                job.lane(rank, f"worker{index}").node(
                    start, 20, "gloo", operation="all_reduce", size=100 + index,
                    launch=main.node(index, index + 1, "c10d"))
        result = self.ranks(job)
        self.assertEqual(([row["bytes"] for row in result["collectives"]], result["caveats"]),
                         ([100, 101], []))

    def test_messages_pair_by_tag_and_an_early_send_waits_for_nobody(self):
        job = Job()
        first, second = job.lane(0, "s", DEVICE), job.lane(1, "s", DEVICE)
        first.node(0, 1, "send", operation="send", peer=1, tag=7)
        first.node(30, 32, "send", operation="send", peer=1, tag=8)
        second.node(10, 32, "recv", operation="receive", peer=0, tag=8)
        second.node(40, 41, "recv", operation="receive", peer=0, tag=7)
        result = self.ranks(job)
        self.assertEqual([(row["from_rank"], row["to_rank"], row["tag"], row["wait_ns"] / MS)
                          for row in result["messages"]], [(0, 1, 7, 0), (0, 1, 8, 20)])
        self.assertEqual(in_ms(result["ranks"][0], "message_wait_caused_ns", "wait_caused_ns"),
                         [20, None])

    def test_a_scheduled_graph_goes_by_lengths_alone(self):
        job = Job("scheduled")
        for rank, length in enumerate([9, 2]):
            job.lane(rank, "s", DEVICE | UNORDERED).node(0, length, "c", operation="all_reduce")
        result = self.ranks(job)
        self.assertEqual([in_ms(rank, "wait_caused_ns", "clock_ahead_ns")
                          for rank in result["ranks"]], [[0, None], [7, None]])


class Doubts(Ranks):
    def test_missing_ranks_are_named_and_the_rest_analysed(self):
        job = all_reduces([[0, 5, 1]], world_size=8)
        job.places["stream of 2"] = 3, DEVICE
        result = self.ranks(job)
        self.assertEqual(result["missing_ranks"], [2, 4, 5, 6, 7])
        self.assertIn("Ranks 2, 4-7 of 8 are missing", self.text())
        self.assertEqual(named(result["ranks"], 1, "rank")["wait_caused_ns"], 9 * MS)

    def test_collectives_that_disagree_have_unknown_waits(self):
        for other in {"operation": "all_gather", "size": 4}, {"operation": "all_reduce", "size": 5}:
            job = Job()
            job.lane(0, "s", DEVICE).node(0, 9, "c", operation="all_reduce", size=4)
            job.lane(1, "s", DEVICE).node(5, 9, "c", **other)
            self.assertIsNone(self.ranks(job)["wait_ns"])
            self.assertIn("disagree on the operation or size of 1 exchange", self.text())

    def test_a_collective_that_one_rank_lacks_is_told(self):
        job = all_reduces([[0, 1]])
        job.lanes[0].node(20, 30, "nccl", operation="all_reduce")
        self.assertIn("1 exchange had no counterpart", self.ranks(job)["caveats"][0])

    def test_a_size_is_not_taken_from_another_operation(self):
        job = Job()
        job.lane(0, "s", DEVICE).node(0, 9, "c", operation="all_reduce", size=4)
        job.lane(1, "s", DEVICE).node(5, 9, "c", operation="all_to_all", size=900)
        self.assertEqual(self.ranks(job)["collectives"][0]["bytes"], 4)

    def test_a_size_of_the_job_that_is_only_inferred_says_so(self):
        job = all_reduces([[0, 0]])
        job.places["stream of 1"] = 2, DEVICE
        self.assertIn("Rank 1 of at least 3 is missing, so any waiting that it causes",
                      self.ranks(job)["caveats"][0])
        self.assertIn("No one rank of those in the trace holds", self.text())

    def test_members_that_wake_late_do_not_move_a_clock_too_far(self):
        for clock, ahead in (0, 0), (100, 101):  # the ends alone would say 4 more
            job = Job()
            first, second = job.lane(0, "gloo"), job.lane(1, "gloo", clock=clock)
            for start, late in (0, 4), (20, 4), (40, 0):
                first.node(start, start + 1 + late, "gloo", operation="all_reduce")
                second.node(start, start + 1 + 2 * late, "gloo", operation="all_reduce")
            result = self.ranks(job)
            self.assertEqual(result["ranks"][1]["clock_ahead_ns"], ahead * MS)
            self.assertEqual(result["caveats"], [])

    def test_exchanges_on_the_host_of_a_device_are_told(self):
        job = Job()
        job.lane(0, "s", DEVICE).node(0, 9, "gemm")
        job.lane(0, "gloo").node(2, 8, "gloo", operation="all_reduce")
        self.assertIn("leaves out the 1 exchange that ran on a host", self.ranks(job)["caveats"][0])

    def test_ranks_of_different_runs_are_suspected(self):
        job = Job()
        for rank, period in enumerate([10, 17]):
            stream = job.lane(rank, "s", DEVICE)
            for turn in range(5):
                stream.node(turn * period, turn * period + 1, "nccl", operation="all_reduce")
        self.assertIn("In 4 collectives one rank finished before another began",
                      self.ranks(job)["caveats"][0])

    def test_long_tables_keep_the_straggler_and_names_stay_text(self):
        job = Job()
        for rank in range(40):
            job.lane(rank, "s", DEVICE).node(9 * (rank == 33), 10, "c", operation="all_reduce",
                                             group="\x1b[2J")
        self.ranks(job)
        text = self.flowprof("ranks", self.trace).stdout
        self.assertRegex(text, r"\n +33 .*\nand 24 more")
        self.assertNotIn("\x1b", text)


if __name__ == "__main__":
    unittest.main()
