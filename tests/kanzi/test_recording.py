"""<flowprof/resources.h> and its example."""

import json
import unittest

from dumps import LOADER, MAIN, DumpCase, figures, walk
from harness import MS, SOURCE, named, program

ENGINE = program("kanzi_engine")


class Engine(DumpCase):
    def test_steps_stalls_and_failures(self):
        self.record(ENGINE)
        report = self.report()
        mesh, material, _, corrupt = rows = report["resources"]
        self.assertEqual(
            [(row["url"], row["type"], row["success"], row["needed_by"]) for row in rows],
            [("mesh", "mesh", True, None), ("material", None, True, 0),
             ("missing", None, False, 0), ("corrupt", None, False, 0)])
        self.assertGreaterEqual(mesh["load_ns"], 4.9 * MS)
        self.assertGreaterEqual(material["deploy_self_ns"], 1.9 * MS)
        self.assertIsNone(corrupt["ready_ns"])
        self.assertEqual(mesh["deploy_total_ns"], mesh["deploy_self_ns"] + sum(
            row["load_ns"] + (row["deploy_self_ns"] or 0) for row in rows[1:]))
        turn, = report["iterations"]
        self.assertEqual((turn["iteration"], [stall["url"] for stall in turn["stalls"]]),
                         (7, ["mesh"]))
        self.assertEqual(len(turn["synchronous_loads"]), 3)
        summary = self.summary()
        self.assertEqual(sum(path["items"] for path in summary["paths"]), 2)
        self.assertEqual(sum(drop["items"] for drop in summary["drops"]), 2)
        self.assertEqual(summary["health"]["unfinished_spans"], 0)

    def test_the_export_keeps_only_contexts_with_steps_and_their_true_beginnings(self):
        self.record(ENGINE)
        before = self.report()
        threads = json.loads(self.convert("kanzi").read_text())["ThreadContexts"]
        self.assertEqual(set(threads), {MAIN, LOADER + "0"})
        turn, = threads[MAIN]
        scene, = turn["DependencyContexts"]
        self.assertEqual((turn["ContextName"], turn["MainLoopCounter"]), ("MainLoop", "7"))
        self.assertEqual((scene["ContextName"], scene["Description"], scene["Nodes"]),
                         ("scene", "lobby", "12"))
        request = scene["DependencyContexts"][0]
        self.assertGreaterEqual(int(request["TimeStamp"]) - int(scene["TimeStamp"]), 29 * MS)
        own = [int(each.get("ResourceLoadingDuration", each.get("DeploymentDuration", 0)))
               for each in walk([turn])]
        self.assertEqual(int(turn["DependenciesDuration"]), sum(own))
        after = self.report()
        self.assertEqual(figures(after), figures(before))
        self.assertEqual(after["iterations"], before["iterations"])

    def test_an_idle_turn_costs_a_few_bytes(self):
        self.record(ENGINE, 100_000)
        self.assertEqual(self.report()["lost_events"], 0)
        self.assertLess(self.trace.stat().st_size, 100_000 * 12)

    def test_disabled_it_needs_no_library_in_c_or_cxx(self):
        for compiler, language in ("cc", "c"), ("c++", "c++"):
            (self.folder / "user").write_text("""#include <flowprof/resources.h>
                int main(void) {
                    flp_iteration_begin(0); flp_context_begin(0, "a"); flp_stall_begin("a");
                    flp_item item = flp_acquire_begin("a", true);
                    flp_load_begin(item, "b"); flp_load_end(item, true);
                    flp_deploy_begin(item); flp_deploy_end(item, true);
                    return (int)item;
                }""")
            self.run_program(compiler, f"-I{SOURCE}/include", "-O0", "-DFLOWPROF_DISABLE",
                             "-x", language, "user")
            self.run_program("./a.out")


class Example(DumpCase):
    def test_it_loads_files_with_their_includes_and_exports_as_kanzi(self):
        (self.folder / "inc").mkdir()
        for name, includes in {"a.c": "x.h gone.h", "b.c": "x.h", "inc/x.h": "y.h",
                               "inc/y.h": "x.h"}.items():
            (self.folder / name).write_text(
                "".join(f'#include "{each}"\n' for each in includes.split()))
        self.record(program("example-resources"), "inc", "a.c", "b.c")
        before = self.report()
        tree = json.loads(self.convert("kanzi").read_text())
        self.assertEqual(
            {each["ResourceUrl"]: each["Success"] for each in tree["ResourceProfilingDataSamples"]},
            {"a.c": "true", "b.c": "true", "inc/x.h": "true", "inc/y.h": "true",
             "inc/gone.h": "false"})
        after = self.report()
        self.assertEqual(figures(after), figures(before))
        rows = after["resources"]
        self.assertEqual({row["url"]: [rows[n]["url"] for n in row["dependencies"]]
                          for row in rows if row["dependencies"]},
                         {"a.c": ["inc/x.h", "inc/gone.h"], "inc/x.h": ["inc/y.h"]})
        self.assertIn(LOADER, named(rows, "b.c", "url")["loaded_in"]["thread"])


if __name__ == "__main__":
    unittest.main()
