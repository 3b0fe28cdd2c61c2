"""`ranks` reads a job's ranks apart, and says what it says of the whole job in one native file."""

import json
import random
import re
import sys
import unittest

from harness import CORPUS, FLOWPROF, SOURCE, Case, needs_corpus

sys.path += [str(SOURCE / "tests/pytorch"), str(SOURCE / "tests/chakra")]
import etfile  # noqa: E402
import made  # noqa: E402

DAMAGED = "The input is damaged or cut short: this is what could be read."
COLLECTIVE = 7
WINDOW = "--from", "150us", "--to-time", "900us"
ALL_REDUCE, BROADCAST = "ncclDevKernel_AllReduce_Sum_f32", "ncclDevKernel_Broadcast"


def exchange(chance, rank, ranks, kind, at):
    pair = [rank - rank % 2, rank - rank % 2 + 1]
    terms = {"In msg nelems": 8 + kind, "dtype": "Float", "Process Group Name": "0"}
    if kind == 1 and pair[1] < ranks:
        terms |= {"Process Group Name": f"pair{rank // 2}", "Process Group Ranks": str(pair),
                  "Group size": 2}
    start = at + chance.choice([10, 10, 20, 90])
    return made.launch(BROADCAST if kind == 2 else ALL_REDUCE, at, start,
                       start + chance.choice([10, 20, 30]), made.NCCL, args=terms)


def kineto_rank(chance, rank, ranks, *, ahead=0, steps=3, kernels=2, **info):
    """Its times are coarse, so that many nodes of different ranks start together."""
    events = []
    for step in range(steps):
        at = ahead + 400 * step
        events.append(made.annotation(f"ProfilerStep#{step}", at, at + 400))
        for kind in range(3):
            events += exchange(chance, rank, ranks, kind, at + 10 + 130 * kind)
        for _ in range(kernels):
            launched = at + 10 * chance.randrange(39) + 2
            events += made.launch("gemm", launched, launched + 8,
                                  launched + chance.randrange(9, 99))
    end = ahead + 400 * steps
    events.append(made.annotation(f"ProfilerStep#{steps}", end, end + chance.choice([1, 100])))
    if chance.random() < 0.5:
        events.append(made.op("aten::empty", end, end + 1))
    return made.kineto(*events, **{"rank": rank, "world_size": ranks, **info})


def chakra_rank(chance, has_starts, has_durations=True):
    nodes = []
    for at in range(1, 13):
        facts = {} if at % 3 else {"kind": COLLECTIVE, "comm_type": 0, "comm_size": 64 << at % 2}
        nodes.append(etfile.node(at, f"op{at}", has_durations * chance.choice([0, 40, 60, 90]),
                                 data=[at - 1][:at - 1], **facts,
                                 start=has_starts * chance.choice([0, 100 * at, 100 * at])))
    return etfile.file_of(*nodes)


class Apart(Case):
    def write(self, name, content):
        path = self.folder / "job" / name
        path.parent.mkdir(exist_ok=True)
        text = json.dumps(content) if isinstance(content, dict) else content
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return path

    def write_kineto(self, seed, ranks, **settings):
        chance = random.Random(seed)
        return [self.write(f"rank{rank}.json", kineto_rank(chance, rank, ranks, **settings))
                for rank in range(ranks)]

    def assertAsWhole(self, *paths, status=0, window=WINDOW):
        """Returns the result."""
        converted = self.flowprof("convert", *paths, "-o", self.trace, status=status)
        for flags in ("-j3", *window), ("-j1",):
            done = self.flowprof("ranks", "--json", *paths, *flags, status=status)
            result, whole = json.loads(done.stdout), self.json_of("ranks", *flags, status=None)
            self.assertEqual((DAMAGED in result["caveats"], result["damaged"]), (status == 3,) * 2)
            for one in result, whole:
                del one["damaged"]
                one["caveats"] = [caveat for caveat in one["caveats"] if caveat != DAMAGED]
            self.assertEqual(result, whole)
            self.assertTrue(converted.stderr.startswith(done.stderr))
        if status == 0:
            self.assertEqual(self.flowprof("ranks", *paths).stdout,
                             self.flowprof("ranks", self.trace).stdout)
        self.trace.unlink()
        return result


class Made(Apart):
    def test_kineto_traces_on_any_clocks_in_any_order(self):
        for seed in range(12):
            chance = random.Random(seed)
            paths = []
            for rank in range(4):
                ahead = chance.choice([0, 0, 0, -5000, 70]) if seed % 2 else 0
                trace = kineto_rank(chance, rank, 4 + seed % 3, ahead=ahead)
                if seed % 4 == 3:
                    trace = {"baseTimeNanoseconds": 10**18 + chance.randrange(10**6), **trace}
                paths.append(self.write(f"rank{rank}.json", trace))
            chance.shuffle(paths)
            with self.subTest(seed):
                self.assertGreaterEqual(len(self.assertAsWhole(*paths)["collectives"]), 12)

    def test_chakra_graphs_with_and_without_times(self):
        for seed, kinds in enumerate([[(1, 1)] * 3, [(0, 1)] * 3, [(0, 0)] * 3,
                                      [(1, 1), (0, 1), (0, 0)]]):
            chance = random.Random(seed)
            paths = [self.write(f"job.{2 * at}.et", chakra_rank(chance, *kind))
                     for at, kind in enumerate(kinds)]
            with self.subTest(kinds):
                self.assertEqual(self.assertAsWhole(*paths)["missing_ranks"], [1, 3])

    def test_a_rank_without_nodes(self):
        self.write("job.0.et", etfile.file_of())
        self.write("job.1.et", chakra_rank(random.Random(1), True))
        self.assertEqual(self.assertAsWhole("job")["missing_ranks"], [0])

    def test_damage_is_told_in_the_order_of_the_files(self):
        for path in self.write_kineto(1, 4)[1:]:
            path.write_text(path.read_text()[:-900])
        self.assertAsWhole("job", status=3)
        done = self.flowprof("ranks", "job", "-j4", *WINDOW, status=3)
        self.assertEqual(re.findall(r"rank(\d)\.json", done.stderr), ["1", "2", "3"])

    def test_a_file_that_is_refused(self):
        for rank in range(3):
            self.write(f"job.{rank}.et", chakra_rank(random.Random(1), True))
        self.write("groups.json", '{"1": [0, "two"]}')
        self.assertEqual(self.flowprof("ranks", "job", status=2).stderr,
                         self.flowprof("why", "job", status=2).stderr)

    def test_a_rank_that_is_there_twice(self):
        self.write("rank1.again.json", self.write_kineto(2, 3)[1].read_text())
        self.assertIn("as another trace of the same time does",
                      "".join(self.assertAsWhole("job")["caveats"]))

    def test_windows_of_one_rank(self):
        self.write_kineto(3, 2)
        for rank in range(2):
            self.write(f"rank{rank}.later.json",
                       kineto_rank(random.Random(rank), rank, 2, ahead=2000))
        self.assertEqual(len(self.assertAsWhole("job")["ranks"]), 2)

    def test_windows_that_are_numbered_like_ranks(self):
        for at in range(2):
            self.write(f"trace.{at}.json", made.kineto(made.op("aten::mm", 200 * at, 200 * at + 9)))
        self.assertEqual(len(self.assertAsWhole("job")["ranks"]), 1)

    def write_pair(self, rank, pid, host_name):
        names = "aten::mm", "aten::add", "aten::relu"
        operators = [made.op(name, 10 * at, 10 * at + 5 + rank, pid=pid,
                             args={"Record function id": 3 + at}) for at, name in enumerate(names)]
        self.write(f"rank{rank}.json", made.kineto(operators, rank=rank, world_size=3))
        nodes = [made.node(3 + at, name) for at, name in enumerate([*names, "aten::extra"])]
        return self.write(host_name, made.host(nodes, pid=pid))

    def test_host_traces_in_another_order_than_their_ranks(self):
        for rank, name in enumerate("cab"):
            self.write_pair(rank, 100 + rank, f"host_{name}.json")
        self.assertRegex(self.assertAsWhole("job")["caveats"][0], "host_a.json .* for 2 more")

    def test_pairs_that_share_a_pid(self):
        for rank in range(3):
            self.write_pair(rank, 1, f"host.{rank}.json")
        self.assertRegex(self.assertAsWhole("job")["caveats"][0], "host.0.json .* rank0.json")

    def test_a_host_trace_whose_partner_is_missing(self):
        for rank in range(3):
            self.write_pair(rank, 100 + rank, f"host.{rank}.json")
        (self.folder / "job/rank1.json").unlink()
        self.assertIn("belongs with none", "".join(self.assertAsWhole("job")["caveats"]))

    def test_too_many_names_in_all_ranks_together(self):
        for rank in range(2):
            self.write(f"job.{rank}.et", etfile.file_of(*(
                etfile.node(at, f"op{rank}.{at}", 1, start=1 + at) for at in range(50_100))))
        self.assertIn("over 100,000 names", self.flowprof("ranks", "job").stdout)

    def test_groups_that_depend_on_other_ranks(self):
        def trace(rank, world_size, **terms):
            return made.kineto(made.launch(ALL_REDUCE, 0, 5, 9 + rank, args=terms),
                               rank=rank, world_size=world_size)

        def group(*members):
            return {"Process Group Name": "7", "Process Group Ranks": str(list(members))}

        for first, second in ((trace(0, 2, **{"Group size": 2}), trace(1, 4, **{"Group size": 2})),
                              (trace(0, 4, **group(0, 2)), trace(1, 4, **group(1, 3))),
                              (trace(0, 4, **group(0, 2)), trace(1, 4))):
            self.assertAsWhole(self.write("rank0.json", first), self.write("rank1.json", second))


@needs_corpus
class Corpus(Apart):
    def test_every_job_of_several_ranks(self):
        for pattern in ("pairs/megatron_tp8/*.[256].*", "pairs/megatron_tp8/host.[01].*",
                        "reference/megatron_tp8/*.[03].*", "generated/*.gz", "kineto/sampled.*",
                        "reference/ddp_gloo_small/*", "reference/stg_dp2_tp2_pp2/*",
                        "et/astra_ring_allreduce_8/*", "et_legacy/pr149/*"):
            with self.subTest(pattern):
                result = self.assertAsWhole(*sorted((CORPUS / "chakra").glob(pattern)),
                                            window=("--from", "5ms", "--to-time", "300ms"))
                self.assertGreater(len(result["ranks"]), 1)


class Memory(Apart):
    def peak_kib(self, *paths):
        """By way of a small process, since a child starts with the peak of its parent."""
        script = ("import resource, subprocess, sys;"
                  "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
                  "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)")
        return int(self.run_program(sys.executable, "-c", script, FLOWPROF, "ranks", "-j2",
                                    *paths).stdout)

    def assertFlat(self, paths):
        self.assertLess(self.peak_kib(*paths), 1.5 * self.peak_kib(*paths[:4]))

    def test_kineto(self):
        text = json.dumps(kineto_rank(random.Random(1), 0, 1, kernels=1500, world_size=48))
        self.assertFlat([self.write(f"{rank}.json", text.replace('"rank": 0', f'"rank": {rank}'))
                         for rank in range(48)])

    def test_chakra(self):
        graph = etfile.file_of(*(etfile.node(at + 1, "op", 5, data=[at]) for at in range(20_000)))
        self.assertFlat([self.write(f"job.{rank}.et", graph) for rank in range(48)])


if __name__ == "__main__":
    unittest.main()
