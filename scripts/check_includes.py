"""Checks that includes point one way: each folder of src/ uses only the layers below it."""

import pathlib
import re
import sys
from collections.abc import Iterator

COLLECT = {"base", "record", "model", "formats", "analysis"}
MAY_USE: dict[str, set[str]] = {
    "base": set(),
    "record": {"base"},
    "model": {"base"},
    "formats": {"base", "model"},
    "analysis": {"base", "model"},
    "collect": COLLECT,
    "present": {"base", "model", "analysis"},
    "live": COLLECT | {"collect", "present"},
    "cli": COLLECT | {"collect", "present", "live"},
    "gstreamer": set(),  # the public API alone
}
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def forbidden_includes(path: pathlib.Path, layer: str | None) -> Iterator[str]:
    allowed = MAY_USE[layer] | {layer} if layer else set()
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        match = INCLUDE.match(line)
        parts = match[1].split("/") if match else []
        if ".." in parts or (len(parts) > 1 and parts[0] in MAY_USE and parts[0] not in allowed):
            yield f"{path}:{number}: {layer or 'a public header'} may not use {'/'.join(parts)}"


def faults(root: pathlib.Path) -> Iterator[str]:
    for path in sorted(root.glob("include/**/*.h*")):
        yield from forbidden_includes(path, None)
    for path in sorted(root.glob("src/*/**/*.[ch]")):
        layer = path.relative_to(root).parts[1]
        if layer in MAY_USE:
            yield from forbidden_includes(path, layer)
        else:
            yield f"{path}: give src/{layer} its place in {pathlib.Path(__file__).name}"


if __name__ == "__main__":
    found = list(faults(pathlib.Path(sys.argv[1] if len(sys.argv) > 1 else ".")))
    sys.exit("\n".join(found) if found else 0)
