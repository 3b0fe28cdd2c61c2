"""Kanzi dumps as users capture them, and as they go wrong."""

import gzip
import json
import re
import unittest

from dumps import (LOADER, MAIN, SCENE, DumpCase, acquire, context, deploy, dump, figures, load,
                   loop, relaunched, sample, scene, text_of)
from harness import CORPUS, named, needs_corpus

TEXT = text_of(scene())
MESH = 8, "Mesh", "mesh"


@needs_corpus
class City(DumpCase):
    def check(self):
        city = named(self.report()["resources"], "kzb://scroll_view/Mesh Data/City", "url")
        expected = {"type": "Kanzi.Mesh", "success": True, "queued_ns": 4900, "load_ns": 1473400,
                    "wait_ns": 54465200, "deploy_self_ns": 719800, "deploy_total_ns": 43838400,
                    "unlisted_ns": 26222200, "ready_ns": 99794300}
        self.assertEqual({key: city[key] for key in expected}, expected)

    def test_the_manuals_figures_also_after_a_trip(self):
        for name in "city-reconstructed.json", "city-reconstructed-escaped.json":
            self.trace = CORPUS / "kanzi" / name
            self.check()
            self.convert("flowprof")
            self.check()

    def test_unlisted_time_counts_only_for_the_innermost_deployment(self):
        report = self.report((CORPUS / "kanzi/city-reconstructed.json").read_bytes()[:7272],
                             status=3)
        self.assertEqual([row["unlisted_ns"] for row in report["resources"][:2]],
                         [26222200, 16850800])

    def test_it_is_written_back_as_boost_wrote_it(self):
        self.trace = original = CORPUS / "kanzi/city-reconstructed.json"
        self.convert("flowprof")
        self.assertEqual(self.convert("kanzi").read_text().strip(), original.read_text().strip())


class Captures(DumpCase):
    def test_each_form_gives_the_same_figures(self):
        logged = f'info:generic> Got {{a}}\nabout "ThreadContexts"\n{TEXT}info:generic> Bye }}\n'
        lines = ["starting", *TEXT.splitlines()]
        lines.insert(20, "another thread says {hello}")
        forms = {
            "plain": TEXT,
            "log lines around it": logged,
            "a log that starts like an array": "[12:00:01] up\n" + TEXT,
            "a log that starts with JSON": '{"level": "info"}\n' + TEXT,
            "a long log": "info:generic> a line\n" * 50_000 + TEXT,
            "a key across two looks": "x" * (65536 - 14) + TEXT,
            "a prefix on each line": "".join(
                f"[{n / 8}] info:generic> {line}\r\n" for n, line in enumerate(lines)),
            "CRLF": logged.replace("\n", "\r\n"),
            "UTF-8 with a mark": TEXT.encode("utf-8-sig"),
            "UTF-16": logged.replace("\n", "\r\n").encode("utf-16"),
            "UTF-16 big-endian": logged.encode("utf-16-be"),
            "gzip": gzip.compress(logged.encode()),
            "escaped slashes": TEXT.replace("/", "\\/"),
            "bare numbers and booleans": re.sub(r'"(\d+|true|false)"', r"\1", TEXT),
            "real empty lists": TEXT.replace('""', "[]"),
            "sorted keys on one line": json.dumps(json.loads(TEXT), sort_keys=True),
            "reversed keys": json.dumps(json.loads(
                TEXT, object_pairs_hook=lambda pairs: dict(reversed(pairs)))),
            "unknown keys": json.dumps({"Version": {"a": [1]}, **json.loads(TEXT), "Z": "1"}),
            "dumped twice": logged + logged,
            "the table's name for own deployment": re.sub(
                r'(DeployedResourceUrl.*\s*)"DeploymentDuration', r'\1"ResourceLoadingDuration',
                TEXT),
        }
        for name, content in forms.items():
            with self.subTest(name):
                report = self.report(content)
                self.assertEqual((report["format"], figures(report)), ("kanzi", SCENE))

    def test_copies_in_samples_count_once(self):
        self.save(TEXT)
        loads = named(self.summary()["stages"], "ResourceLoading")
        self.assertEqual((loads["calls"], loads["self_ns"]), (6, 500 + 2440 + 30 + 10 + 40 + 30))

    def test_all_fourteen_kinds_and_an_unknown_one(self):
        kinds = ["AcquireResourcesAsynchronously", "FinishingQueue::processTask", "Node::attach",
                 "PrefabTemplateInstantiate", "PrefabTemplateNodeInstantiate", "MessageTrigger",
                 "Application::progressDeploymentQueue", "WaitingLoadingQueueTaskCompletion",
                 "Application::progressDeploymentQueueOverride(default)", "MySampler"]
        dictionary = 16, "Dictionary", ""
        tree = acquire("mesh", 100, 200, load(MESH, 110, 120, 9), deploy(
            MESH, 130, 190, 7, context("AcquireAnonymousResource", 140, 180,
                                       load(dictionary, 150, 160, 5),
                                       deploy(dictionary, 160, 170, 6))))
        for n, kind in enumerate(kinds, 1):
            tree = context(kind, 100 - n, 200 + n, tree)
        report = self.report(dump({MAIN: [loop(0, 0, 300, tree)]}))
        self.assertEqual(figures(report), [("mesh", 9, 10, 7, 18, 90), (None, 5, 0, 6, 6, 30)])
        self.assertEqual(len([row for row in self.summary()["stages"] if row["calls"]]), 15)

    def test_without_samples_steps_are_matched_and_success_is_unknown(self):
        report = self.report({**scene(), "ResourceProfilingDataSamples": ""})
        self.assertEqual(figures(report), SCENE)
        self.assertEqual({row["success"] for row in report["resources"]}, {None})

    def test_a_request_that_nothing_answers_is_one_unfinished_resource(self):
        report = self.report(dump({MAIN: [
            acquire("mesh", start, start + 5, asynchronously=True) for start in (0, 10)]}))
        self.assertEqual((figures(report), report["unfinished"]), ([("mesh", *[None] * 5)], 1))

    def test_contexts_that_only_samples_have_are_on_no_known_thread(self):
        report = self.report({**scene(), "ThreadContexts": ""})
        self.assertEqual(figures(report), SCENE)
        self.assertEqual(report["resources"][2]["needed_by"], 0)
        self.assertIsNone(report["resources"][0]["loaded_in"]["thread"])
        self.assertEqual((report["loaders"], report["iterations"]), ([], []))

    def test_a_step_that_never_ran_is_unknown_whether_absent_or_empty(self):
        request = acquire("mesh", 0, 10, asynchronously=True)
        for empty in {}, {"LoadingContext": "", "DeploymentContext": ""}:
            failed = sample(MESH, request, success=False, LoadingDuration=0, DeploymentDuration=0)
            report = self.report(dump({MAIN: [request]}, [{**failed, **empty}]))
            self.assertEqual(figures(report), [("mesh", None, None, None, None, None)])
            self.assertEqual(report["failed"], 1)

    def test_a_sample_with_no_contexts_keeps_what_it_states(self):
        self.save(dump({}, [sample(MESH, LoadingDuration=7, DeploymentDuration=9)]))
        for to in "flowprof", "kanzi":
            self.convert(to)
            self.assertEqual(figures(self.report()), [("mesh", 7, None, None, 9, None)])

    def test_a_context_id_may_come_again_after_a_reset(self):
        first, second = load(MESH, 0, 10, 9), load(MESH, 50, 60, 8)
        second["ContextID"] = first["ContextID"]
        report = self.report("".join(text_of(dump({MAIN: [each]})) for each in (first, second)))
        self.assertEqual([row["load_ns"] for row in report["resources"]], [9, 8])

    def test_a_dump_made_inside_the_main_loop(self):
        second = 10**9
        self.save(dump({MAIN: [loop(5, 0, 0, acquire(
            "mesh", second, 2 * second, load(MESH, second, second + 10, 9)))]}))
        row, = self.report()["iterations"]
        self.assertEqual((row["iteration"], row["duration_ns"], row["load_ns"]), (5, None, 9))
        self.assertNotEqual(self.summary()["verdict"], "stalled")

    def test_two_launches_keep_their_resources_apart_despite_equal_ids(self):
        other = self.folder / "other.json"
        other.write_bytes(relaunched(TEXT).encode())
        self.assertEqual(figures(self.report(TEXT, other)), SCENE + SCENE)

    def test_deep_trees(self):
        depth = 2000
        opening = "".join(f'{{"ContextID": "{n}", "ContextName": "Scope", "TimeStamp": "{n}",'
                          f' "Duration": "{2 * (depth - n) + 10}", "DependencyContexts": ['
                          for n in range(depth))
        tree = opening + json.dumps(load(MESH, depth, depth + 10, 9)) + "]}" * depth
        report = self.report(f'{{"ThreadContexts": {{"{MAIN}": [{tree}]}}}}')
        self.assertEqual(report["resources"][0]["load_ns"], 9)


class Faults(DumpCase):
    def complaint(self, content, *flags):
        self.save(content)
        done = self.flowprof("resources", *flags, self.trace, status=2)
        self.assertEqual(done.stdout, "")
        self.assertIn("dump.json: ", done.stderr)
        return done.stderr

    def test_any_cut_gives_exit_3_and_no_wrong_figure(self):
        data = TEXT.encode()
        samples = data.index(b'"ResourceProfilingDataSamples')
        for size in [*range(40, samples, 131), *range(samples, samples + 3000, 97), len(data) - 2]:
            with self.subTest(size):
                report = self.report(data[:size], status=3)
                for found in figures(report):
                    self.assertTrue(any(all(a in (b, None) for a, b in zip(found, whole))
                                        for whole in SCENE), found)
                if size >= samples:
                    self.assertEqual(figures(report), SCENE)

    def test_a_cut_keeps_the_contexts_that_were_open(self):
        report = self.report(TEXT[:TEXT.index("kzb://a/Base")], status=3)
        self.assertIn(SCENE[0], figures(report))
        car, _, paint = report["resources"]
        self.assertEqual((car["unlisted_ns"], paint["unlisted_ns"]), (0, 198))
        self.assertEqual(report["iterations"][0]["held_up_ns"], 443)

    def test_bad_values_name_the_line_the_field_and_the_value(self):
        for field, value in [("Duration", "1,5"), ("TimeStamp", "-3"), ("TimeStamp", "9" * 19),
                             ("AcquireAsynchronously", "yes"), ("ContextID", str(2**64))]:
            with self.subTest(field):
                said = self.complaint(dump({MAIN: [{**acquire("a", 0, 9), field: value}]}))
                self.assertRegex(said, f'line 12.*{field} is "{value}"')

    def test_bad_shapes(self):
        nameless = acquire("a", 0, 9)
        del nameless["ContextName"]
        self.assertIn("has no ContextName", self.complaint(dump({MAIN: [nameless]})))
        self.assertRegex(self.complaint(dump({MAIN: acquire("a", 0, 9)})),
                         "line 3.*should be an array, not an object")
        self.assertIn("line 6", self.complaint(TEXT.replace('",\n', '"\n', 1)))
        self.assertIn("ThreadContexts", self.complaint("a log\n", "--format", "kanzi"))

    def test_a_log_line_inside_the_dump_is_named_with_advice(self):
        lines = TEXT.splitlines(keepends=True)
        lines.insert(20, "info:generic> Loaded something\n")
        self.assertRegex(self.complaint("".join(lines)), "line 21.*other output.*delete it")

    def test_one_launch_in_two_files_is_refused(self):
        earlier = self.folder / "earlier.json"
        earlier.write_bytes(TEXT[:TEXT.index("kzb://a/Base")].encode())
        (self.folder / "copy.json").write_bytes(TEXT.encode())
        for first in earlier, self.folder / "copy.json":
            self.assertRegex(self.complaint(TEXT, first),
                             f"dump.json: it repeats contexts of .*{first.name}")
        self.assertIn("count twice", self.flowprof("summary", self.folder, status=2).stderr)

    def test_times_that_cannot_be(self):
        self.assertIn("ResourceAcquire context with TimeStamp 5 does not fit in its parent",
                      self.complaint(dump({MAIN: [loop(0, 0, 9, acquire("a", 5, 10))]})))
        self.assertIn("TimeStamp 0 overlaps the ResourceLoading with TimeStamp 8", self.complaint(
            dump({LOADER + "0": [load(MESH, 0, 9, 1), load(MESH, 8, 12, 1)]})))


if __name__ == "__main__":
    unittest.main()
