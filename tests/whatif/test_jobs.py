"""`flowprof whatif` on execution traces."""

import json
import unittest

from harness import CORPUS, MS, Case, needs_corpus
from jobfile import DEVICE, UNORDERED, Job


def two_ranks():
    """Each launches a kernel and an all-reduce, and waits. Rank 1's kernel is the slower."""
    job = Job()
    for rank, kernel_end in enumerate([12, 32]):
        host, stream = (job.lane(rank, name, flags, 1000 * rank)
                        for name, flags in (("main", 0), ("stream", DEVICE)))
        host.node(0, 40, "step", "step")
        host.node(0, 4, "matmul")
        stream.node(2, kernel_end, "big_gemm", launch=host.node(2, 3, "launch", "runtime"))
        reduced = stream.node(kernel_end, 38, "nccl", operation="all_reduce",
                              launch=host.node(4, 5, "launch", "runtime"))
        host.node(5, 38, "sync", "runtime", awaits=reduced)
    return job


class Jobs(Case):
    def step_ms(self, job, *speedups):
        job.save(self.trace)
        result = self.json_of("whatif", *(f"--speedup={speedup}" for speedup in speedups))
        self.assertEqual(result["replayed"]["duration_ns"], result["recorded"]["duration_ns"])
        return result["predicted"]["paths"][0]["latency_mean_ns"] / MS

    def test_a_collective_starts_when_its_last_member_is_ready(self):
        for speedups, step in [
                (["@rank:0=2"], 40 - 1 / 2), (["@network=3"], 2 + 30 + 2 + 2),
                (["*gemm=2"], 2 + 15 + 6 + 2), (["@kernels=2", "@network=2"], 2 + 15 + 3 + 2),
                (["@host=2"], 1 + 30 + 6 + 1), (["@memory=9"], 40),
                (["@rank:1=10"], 2 + 10 + 6 + (2 + 0.2) / 2), (["@rank:0=0.25"], 8 + 40 + 6 + 5)]:
            self.assertAlmostEqual(self.step_ms(two_ranks(), *speedups), step, 3, speedups)

    def test_an_operator_takes_its_calls_and_kernels_along(self):
        self.assertEqual(self.step_ms(two_ranks(), "matmul=2"), 1 + 15 + 6 + 2)

    def slow_launches(self):
        """Two calls of 10 ms, each of whose kernels starts 1 ms after it and takes 4 ms."""
        job = Job()
        host, stream = job.lane(0, "main"), job.lane(0, "stream", DEVICE)
        host.node(0, 25, "step", "step")
        for at in 0, 10:
            kernel = stream.node(at + 11, at + 15, "gemm",
                                 launch=host.node(at, at + 10, "launch", "runtime"))
        host.node(20, 25, "sync", "runtime", awaits=kernel)
        return job

    def test_a_kernel_comes_sooner_after_a_faster_launch(self):
        self.assertEqual(self.step_ms(self.slow_launches(), "launch=2"), 5 + 5 + 1 + 4)

    def test_a_busy_device_hides_the_launch(self):
        self.assertEqual(self.step_ms(self.slow_launches(), "gemm=0.2"), 11 + 20 + 20)

    def test_a_path_that_is_mostly_unknown_makes_a_guess(self):
        job = Job()
        stream = job.lane(0, "stream", DEVICE)
        stream.node(0, 10, "gemm"), stream.node(90, 100, "gemm")
        job.save(self.trace)
        said = " ".join(self.flowprof("whatif", self.trace).stdout.split())
        self.assertTrue(said.startswith("This is a guess"), said)
        self.assertIn("For 80% of the critical path", said)

    def test_gains_are_ranked(self):
        two_ranks().save(self.trace)
        gains = {gain["stage"]: gain for gain in self.json_of("whatif")["gains"]}
        # From 2.7x on the step takes 19 + 1/factor ms, and 98% of the gain in rate is 19.2 ms.
        self.assertBetween(gains["@rank:1"]["stops_at_factor"], 4.9, 5.3)
        self.assertFalse(gains["@memory"]["lowers_latency"])

    def test_gains_are_of_the_mean_step_as_a_prediction_is(self):
        job = Job()
        host = job.lane(0, "main")
        for start, end, stage in (0, 10, "a"), (10, 20, "a"), (20, 90, "rare"):
            host.node(start, end, "step", "step")
            host.node(start, start + (60 if stage == "rare" else 5), stage)
        job.save(self.trace)
        said = self.flowprof("whatif", self.trace).stdout
        self.assertIn("at best the step time would go from 30.0 ms to", said)
        self.assertRegex(said, r"rare +-33% +-67%")

    def test_a_receive_waits_for_its_send_and_a_send_for_nobody(self):
        job = Job("scheduled")
        first, second = (job.lane(rank, "s", UNORDERED) for rank in range(2))
        first.node(10, 11, "send", operation="send", peer=1, data=first.node(0, 10, "a"))
        second.node(1, 6, "b", data=second.node(0, 1, "recv", operation="receive", peer=0))
        job.save(self.trace)
        result = self.json_of("whatif", "--speedup", "a=2")
        self.assertEqual([result[run]["duration_ns"] / MS
                          for run in ("recorded", "replayed", "predicted")], [11, 16, 11])
        self.assertIn("makes the ranks wait for each other", result["caveats"][0])

    def test_collectives_in_opposite_orders_are_told_of(self):
        job = Job()
        for rank, groups in enumerate(["ab", "ba"]):
            stream = job.lane(rank, "s", DEVICE)
            for index, group in enumerate(groups):
                stream.node(5 * index, 5 * index + 4, "c", operation="all_reduce", group=group)
        job.save(self.trace)
        self.assertIn("Dependencies form cycles", " ".join(self.json_of("whatif")["caveats"]))

    def test_wrong_requests_get_a_clear_error(self):
        two_ranks().save(self.trace)
        for flag, complaint in ("--speedup=@gpu=2", "none of @host"), \
                ("--speedup=@rank:7=2", "no rank `7`"), ("--cores=2", "is for pipelines"):
            self.assertIn(complaint, self.flowprof("whatif", self.trace, flag, status=2).stderr)

    @needs_corpus
    def test_megatron_replays_with_its_waits_derived(self):
        def forecast(*flags):
            folder = CORPUS / "chakra/pairs/megatron_tp8"
            result = json.loads(self.flowprof("whatif", "--json", folder, *flags).stdout)
            return [result[run]["paths"][0]["latency_mean_ns"]
                    for run in ("recorded", "replayed", "predicted")]
        recorded, replayed, without_transfer = forecast("--speedup=@network=1000")
        self.assertAlmostEqual(replayed / recorded, 1, delta=0.03)
        self.assertLess(replayed - without_transfer, 51 * MS)  # of 241 ms and more in collectives
        # With hosts that take no time, the devices' own work is left: 132 ms and 50 ms of transfer.
        self.assertBetween(forecast("--speedup=@host=1000")[2], 182 * MS, 280 * MS)


if __name__ == "__main__":
    unittest.main()
