"""Small LLVM profiles, and what `flowprof info` and `llvm-profdata show` say of one."""

import json
import re
import shutil

import harness

SEEDS = harness.SOURCE / "tests/fuzz/seeds/llvm"
SHOWN = {
    "llvm.instrumentation_level": r"Instrumentation level: (\S+)",
    "llvm.entry_first": r"entry_first = (\d)",
    "llvm.total_functions": r"Total functions: (\d+)",
    "llvm.maximum_function_count": r"Maximum function count: (\d+)",
    "llvm.maximum_internal_block_count": r"Maximum internal block count: (\d+)",
    "llvm.total_blocks": r"Total number of blocks: (\d+)",
    "llvm.total_count": r"Total count: (\d+)",
}


def own(metadata):
    """Without the derived keys."""
    return {key: value for key, value in metadata.items() if not key.startswith("llvm.")}


class Case(harness.Case):
    def seed(self, name, as_name=None):
        return shutil.copy(SEEDS / name, self.folder / (as_name or name))

    def info(self, path, **settings):
        return json.loads(self.flowprof("info", "--json", path, **settings).stdout)

    def runs(self, path):
        return [(run["name"], run["weight"], own(run["metadata"]))
                for run in self.info(path)["runs"]]

    def refusal(self, *argv, **settings):
        return self.flowprof(*argv, status=2, **settings).stderr

    def assertShows(self, path, shown):
        """`shown` is the output of `llvm-profdata show`."""
        found = {key: re.search(pattern, shown) for key, pattern in SHOWN.items()}
        expected = {key: match[1] for key, match in found.items() if match}
        self.assertGreaterEqual(len(expected), 4, shown)
        metadata = self.info(path)["metadata"]
        self.assertEqual({key: metadata.get(key) for key in expected}, expected, path)
