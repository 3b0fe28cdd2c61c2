"""A record is a text file of promises, one a line: a name, two spaces or more, and its type."""

import os
import pathlib
import re

FOLDER = pathlib.Path(__file__).parent
# A real that happens to be whole is printed as an integer.
ALSO_FITS = {"number": "integer"}


def read(name):
    lines = (FOLDER / name).read_text(encoding="utf-8").splitlines()
    return dict(re.split(" {2,}", line) for line in lines if line and not line.startswith("#"))


def write(name, promises):
    lines = (FOLDER / name).read_text(encoding="utf-8").splitlines()
    comments = [line for line in lines if line.startswith("#")]
    rows = [f"{key:<48}  {kind}" for key, kind in sorted(promises.items())]
    (FOLDER / name).write_text("\n".join([*comments, *rows, ""]), encoding="utf-8")


def compare(promised, found):
    """The promises that are broken, as sentences, and what is new. What was only ever null may
    gain a type."""
    broken, new = [], {}
    for key, kind in found.items():
        before = promised.get(key)
        if before is None or before == "null" != kind:
            new[key] = kind
        elif kind not in (before, ALSO_FITS.get(before)):
            broken.append(f"`{key}` was {before}, and is {kind}")
    return [*broken, *(f"`{key}` is gone" for key in promised if key not in found)], new


def check(case, name, found):
    promised = read(name)
    broken, new = compare(promised, found)
    if broken:
        case.fail(f"Users rely on what tests/promises/{name} lists:\n" + "\n".join(broken))
    if new and os.environ.get("FLOWPROF_PROMISE"):
        write(name, {**promised, **new})
    elif new:
        case.fail(f"Not yet in tests/promises/{name}: {new}\nTo promise them for good, run "
                  "`FLOWPROF_PROMISE=1 ctest -R promises` in the build folder, and check the types "
                  "that it writes: a real that is whole in every sample passes for an integer.")
