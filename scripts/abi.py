#!/usr/bin/env python3
"""Compares a build's two shared libraries with the ABI baseline, or renews that.

    scripts/abi.py check BUILD    fails on any change but an addition
    scripts/abi.py renew BUILD    takes the additions in; do this for each release

BUILD needs debug information, as the default build and any with FLOWPROF_TESTS have.
"""

import argparse
import pathlib
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from xml.etree import ElementTree

SOURCE = pathlib.Path(__file__).resolve().parents[1]
BASELINE = SOURCE / "tests/install/abi"
LIBRARIES = ["libflowprof", "libflowprof-trace"]
CONSTANT = re.compile(r"\b(FLP_[A-Z_]+) = |^#define (FLP_[A-Z_]+) +(?:\d{2}|\(-|U?INT\d)", re.M)


def output_of(*argv: object, text: str | None = None) -> str:
    return subprocess.run([str(word) for word in argv], input=text, stdout=subprocess.PIPE,
                          encoding="utf-8", check=True).stdout


def describe(library: pathlib.Path) -> str:
    """The library's exports and their types, with nothing of the machine that built it."""
    text = output_of("abidw", "--exported-interfaces-only", "--no-architecture", "--no-corpus-path",
                     "--no-comp-dir-path", "--no-elf-needed", "--no-show-locs", "--short-locs",
                     "--no-parameter-names", "--type-id-style", "hash",
                     "--suppressions", BASELINE / "private.abignore", library)
    if "<function-decl" not in text:
        sys.exit(f"{library} has no debug information")
    return text


def constants(include: pathlib.Path) -> set[str]:
    """Programs have these compiled in, and abidw sees only the enumerations that a call takes."""
    headers = [path for path in include.glob("flowprof/*.h") if path.name != "gstreamer.h"]
    names = {a or b for path in headers for a, b in CONSTANT.findall(path.read_text("utf-8"))}
    program = "".join(f"#include <flowprof/{path.name}>\n" for path in headers)
    program += "#include <stdio.h>\nint main(void) {\n"
    program += "".join(f'printf("{name} %lld\\n", (long long){name});\n' for name in names) + "}\n"
    with tempfile.TemporaryDirectory() as folder:
        output_of("cc", f"-I{include}", "-o", f"{folder}/print", "-x", "c", "-", text=program)
        return set(output_of(f"{folder}/print").splitlines())


def without_new_fields(description: str, baseline: pathlib.Path) -> bytes:
    """Cuts each struct that may grow down to its old size. abidiff's own rule for appended fields
    would also excuse any other change to that struct."""
    old_sizes = {struct.get("name"): int(struct.get("size-in-bits", 0))
                 for struct in ElementTree.parse(baseline).iter("class-decl")}
    corpus = ElementTree.fromstring(description)
    for struct in corpus.iter("class-decl"):
        name = struct.get("name", "")
        old_size = old_sizes.get(name)
        if old_size and re.fullmatch(r"flp_(\w+_opts|meter_reading|gpu)", name):
            struct.set("size-in-bits", str(min(old_size, int(struct.get("size-in-bits", 0)))))
            for field in struct.findall("data-member"):
                if int(field.get("layout-offset-in-bits", 0)) >= old_size:
                    struct.remove(field)
    return bytes(ElementTree.tostring(corpus))


def library_breaks(library: pathlib.Path) -> Iterator[str]:
    baseline = BASELINE / f"{library.stem}.abi"
    with tempfile.NamedTemporaryFile() as now:
        now.write(without_new_fields(describe(library), baseline))
        now.flush()
        done = subprocess.run(["abidiff", "--no-default-suppression", "--no-added-syms", baseline,
                               now.name], stdout=subprocess.PIPE, encoding="utf-8", check=False)
    if done.returncode:
        yield f"{library.name}:\n{done.stdout}"


def breaks(libraries: list[pathlib.Path], include: pathlib.Path) -> Iterator[str]:
    for library in libraries:
        yield from library_breaks(library)
    promised = set((BASELINE / "constants.txt").read_text("utf-8").splitlines())
    for constant in sorted(promised - constants(include)):
        yield f"changed or gone: {constant}"


def renew(libraries: list[pathlib.Path], include: pathlib.Path) -> None:
    for library in libraries:
        (BASELINE / f"{library.stem}.abi").write_text(describe(library), "utf-8")
    lines = sorted(constants(include))
    (BASELINE / "constants.txt").write_text("\n".join(lines) + "\n", "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("action", choices=["check", "renew"])
    parser.add_argument("build", type=pathlib.Path)
    parser.add_argument("--include", type=pathlib.Path, default=SOURCE / "include",
                        help="the headers that it was built from")
    given = parser.parse_args()
    libraries = [given.build / f"lib/{name}.so" for name in LIBRARIES]
    if given.action == "renew":
        renew(libraries, given.include)
    else:
        sys.exit("\n".join(breaks(libraries, given.include)) or 0)


if __name__ == "__main__":
    main()
