"""`convert --to kanzi`."""

import json
import unittest

from dumps import (MAIN, SCENE, DumpCase, context, dump, figures, load, loop, relaunched, scene,
                   text_of)
from tracefile import Trace

MESH = 8, "Mesh", "mesh"


class Writing(DumpCase):
    def written_back(self, tree):
        self.save(tree)
        self.convert("flowprof")
        return self.convert("kanzi").read_text(encoding="utf-8")

    def test_a_dump_comes_back_byte_for_byte(self):
        tree = scene()
        self.assertEqual(self.written_back(tree), text_of(tree))

    def test_unknown_contexts_and_fields_come_back(self):
        tree = dump({"Worker": [context('My "Sampler"', 5, 9, Empty="", ResourceUrl="a\\b\x1b",
                                        LoadedResourceID="none")]})
        self.assertEqual(json.loads(self.written_back(tree)), tree)

    def test_contexts_on_no_thread_stay_in_their_samples(self):
        tree = {**scene(), "ThreadContexts": ""}
        self.assertEqual(self.written_back(tree), text_of(tree))

    def test_own_deployment_gets_the_name_that_the_examples_use(self):
        tree = dump({MAIN: [context("ResourceDeployment", 0, 9, ResourceLoadingDuration=7)]})
        written, = json.loads(self.written_back(tree))["ThreadContexts"][MAIN]
        self.assertEqual(written["DeploymentDuration"], "7")
        self.assertNotIn("ResourceLoadingDuration", written)

    def test_a_scope_that_never_closed_has_no_duration(self):
        first = loop(0, 0, 0, load(MESH, 5, 9, 3))
        tree = dump({MAIN: [first, loop(1, 20, 30, load(MESH, 25, 29, 2))]})
        written = self.written_back(tree)
        del first["Duration"], first["DependenciesDuration"]
        self.assertEqual(json.loads(written), tree)
        self.assertEqual([row["duration_ns"] for row in self.report()["iterations"]], [None, 10])

    def test_several_files_follow_one_another(self):
        self.save(scene())
        other = self.folder / "other.json"
        other.write_bytes(relaunched(text_of(scene())).encode())
        self.flowprof("convert", self.trace, other, "--to", "kanzi", "-o", "both")
        self.trace = self.folder / "both"
        self.assertEqual(figures(self.report()), SCENE + SCENE)

    def test_a_trace_without_resources_is_refused(self):
        trace = Trace()
        trace.thread("main").span(0, 5, "ResourceLoading")
        trace.save(self.trace)
        done = self.flowprof("convert", self.trace, "--to", "kanzi", "-o", "out", status=2)
        self.assertIn("no resource loading", done.stderr)
        self.assertFalse((self.folder / "out").exists())


if __name__ == "__main__":
    unittest.main()
