"""`flowprof why` on made-up jobs whose critical path follows by hand."""

import random
import unittest

from harness import MS, Case
from jobfile import DEVICE, LINKS, ROLES, UNORDERED, Job


def two_ranks(clock=0):
    """Rank 1's host is slow to launch the all-reduce, and rank 0 ends last."""
    job = Job()
    for rank, (prepared, tail) in enumerate([(4, 9), (30, 2)]):
        host, compute, comm = (job.lane(rank, name, flags, clock * rank)
                               for name, flags in (("main", 0), ("a", DEVICE), ("b", DEVICE)))
        host.node(0, 50 + tail, "ProfilerStep#3", "step")
        host.node(1, prepared, "prepare")
        call = host.node(prepared, prepared + 2, "launch", "runtime")
        reduced = comm.node(prepared + 1, 36, "nccl", operation="all_reduce", launch=call)
        call = host.node(prepared + 2, prepared + 3, "launch", "runtime")
        kernel = compute.node(37, 47, "gemm", launch=call, order=reduced)
        host.node(prepared + 3, 49, "sync", "runtime", awaits=kernel)
    return job


class CriticalPath(Case):
    def why(self, job, *flags):
        job.save(self.trace)
        return self.json_of("why", "--path", *flags)

    def path(self, job, *flags):
        step, = self.why(job, *flags)["steps"]
        return [(row["rank"], row["part"], row["stage"], row["duration_ns"] / MS)
                for row in step["path"]]

    def test_it_crosses_host_device_and_ranks_on_any_clocks(self):
        for clock in 0, 12345:
            self.assertEqual(self.path(two_ranks(clock)), [
                (1, "between", None, 1), (1, "operator", "prepare", 29), (1, "handoff", None, 1),
                (0, "transfer", "nccl", 5), (0, "handoff", None, 1), (0, "kernel", "gemm", 10),
                (0, "handoff", "sync", 2), (0, "between", None, 10)])

    def test_it_has_the_keys_of_any_explanation(self):
        path, = self.why(two_ranks())["paths"]
        self.assertEqual((path["items"], path["latency_mean_ns"]), (1, 59 * MS))
        self.assertEqual([path["causes"][0][key] for key in ("stage", "kind", "mean_ns")],
                         ["prepare", "work", 29 * MS])
        text = " ".join(self.flowprof("why", self.trace).stdout.split())
        self.assertIn("takes 59.0 ms, and 68% of it is spent on the host. It runs through rank 1 "
                      "(53%), rank 0 (47%).", text)

    def test_a_cause_tells_its_longest_stint(self):
        causes = self.why(two_ranks())["paths"][0]["causes"]
        self.assertEqual([(row["total_ns"], row["longest_ns"]) for row in causes
                          if row["part"] == "between"], [(11 * MS, 10 * MS)])
        self.assertRegex(self.flowprof("why", self.trace).stdout,
                         r"between +11.0 ms +19% +10.0 ms +\(in no operator or range\)")

    def test_another_rank_can_end_it(self):
        self.assertEqual(self.path(two_ranks(), "--rank", "1")[-1], (1, "between", None, 3))

    def host_runs_ahead(self):
        job = Job()
        host, stream = job.lane(0, "main"), job.lane(0, "s", DEVICE)
        for step in range(3):
            host.node(2 * step, 2 * step + 2, f"ProfilerStep#{step}", "step")
            stream.node(1 + 10 * step, 11 + 10 * step, "gemm",
                        launch=host.node(2 * step, 2 * step + 1, "launch", "runtime"))
        return job

    def test_a_step_lasts_until_its_kernels_have_run(self):
        steps = self.why(self.host_runs_ahead())["steps"]
        self.assertEqual([(step["step_ns"] / MS, step["parts_ns"]["kernel"] / MS)
                          for step in steps], [(11, 10), (10, 10), (10, 10)])

    def test_steps_are_picked_by_name_number_or_time(self):
        for flags in ["--step=1"], ["--step=ProfilerStep#1"], ["--from=5ms", "--to-time=25ms"]:
            steps = self.why(self.host_runs_ahead(), *flags)["steps"]
            self.assertEqual([step["step"] for step in steps], ["ProfilerStep#1"])

    def test_wrong_requests_are_refused(self):
        two_ranks().save(self.trace)
        for flags, complaint in (["--step", "ProfilerStep#4"], "did you mean `ProfilerStep#3`"), \
                (["--rank", "2"], "no rank `2`"), (["--slowest", "3"], "no items"):
            self.assertIn(complaint, self.flowprof("why", self.trace, *flags, status=2).stderr)

    def test_a_kernel_with_no_launch_leaves_its_gap_unknown(self):
        job = Job()
        stream = job.lane(0, "s", DEVICE)
        stream.node(0, 2, "a")
        stream.node(7, 8, "b")
        self.assertEqual(self.path(job), [(0, "kernel", "a", 2), (0, "unknown", None, 5),
                                          (0, "kernel", "b", 1)])

    def test_on_an_unordered_track_only_links_count(self):
        job = Job("scheduled")
        first, second = job.lane(0, "a", UNORDERED), job.lane(0, "b", UNORDERED)
        first.node(0, 5, "beside")
        first.node(5, 6, "last", data=[second.node(0, 5, "needed"), 999])
        self.assertEqual(self.path(job), [(0, "operator", "needed", 5), (0, "operator", "last", 1)])

    def test_a_cycle_ends_the_walk(self):
        job = Job()
        lanes = [job.lane(0, name, UNORDERED) for name in "abcd"]
        lanes[0].node(0, 1, "first", node_id=9)
        lanes[1].node(4, 4, "x", node_id=1, data=2)
        lanes[2].node(4, 4, "y", node_id=2, data=1)
        lanes[3].node(4, 6, "last", node_id=3, data=1)
        self.assertEqual(self.path(job), [(0, "unknown", None, 4), (0, "operator", "last", 2)])

    def test_the_parts_of_any_graph_sum_to_its_steps(self):
        for seed in range(25):
            chance, job = random.Random(seed), Job()
            for rank in range(3):
                for index in range(3):
                    lane, time = job.lane(rank, index, chance.randrange(4)), 0
                    for _ in range(12):
                        start = time + chance.randrange(3)
                        time = start + chance.randrange(6)
                        more = {chance.choice(LINKS): chance.randrange(36 * rank, 36 * rank + 38)}
                        if chance.random() < 0.3:
                            more["operation"] = "all_reduce"
                        lane.node(start, time, "n", chance.choice(ROLES), **more)
            result = self.why(job)
            self.assertTrue(result["steps"])
            for step in result["steps"]:
                self.assertEqual(sum(row["duration_ns"] for row in step["path"]), step["step_ns"])
                self.assertEqual(sum(step["parts_ns"].values()), step["step_ns"])
            self.json_of("ranks")


if __name__ == "__main__":
    unittest.main()
