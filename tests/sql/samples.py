"""What the tests of the tables share."""

import csv
import json

from harness import Case
from tracefile import KEY, Trace


def camera(detect=80, **metadata):
    """Ten frames, 200 ms apart. Each takes `detect` and then 20 ms of `nms` inside it. Frame 4
    takes 250 ms more, so that frame 5 waits for it and frame 6 is dropped."""
    trace = Trace()
    trace.metadata = metadata
    source, worker, free = trace.thread("capture"), trace.thread("infer"), 0
    source.emit(0, "counter", "depth", value=0, subject_kind=KEY)
    for number in range(10):
        born, item = 200 * number, number + 1
        source.born(born, "cam", item).send(born, "backlog", item)
        if number == 6:
            source.drop(born + 30, "backlog", item, "overflow")
            continue
        start = max(born, free)
        free = start + detect + 20 + 250 * (number == 4)
        worker.receive(start, "backlog", item).begin(start, "detect", item)
        worker.emit(start, "attribute", "objects", value=9 if number == 4 else 1, subject_kind=KEY)
        worker.span(free - 20, free, "nms").end(free).done(free, "out", item)
    for time, bits in (1000, 0x3FF << 52), (1150, 0), (1900, 0):
        source.emit(time, "counter", "depth", value=bits, subject_kind=KEY)
    return trace


def read_csv(lines, types):
    """As docs/sql.md says."""
    parsers = {"integer": int, "real": float, "text": lambda text: text.removeprefix("'")}
    header, *rows = csv.reader(lines, strict=True)
    return header, [tuple(parsers[kind](field) if field else None
                          for kind, field in zip(types, row, strict=True)) for row in rows]


class TableCase(Case):
    def schema(self):
        tables = json.loads(self.flowprof("sql", "--schema", "--json").stdout)["tables"]
        return {table["name"]: table["columns"] for table in tables}

    def rows(self, query, *inputs, **settings):
        done = self.flowprof("sql", "--json", *(inputs or [self.trace]), query, **settings)
        return [tuple(row.values()) for row in json.loads(done.stdout)["rows"]]

    def csv_rows(self, folder, table):
        columns = self.schema()[table]
        with open(self.folder / folder / f"{table}.csv", encoding="utf-8", newline="") as lines:
            header, rows = read_csv(lines, [column["type"] for column in columns])
        self.assertEqual(header, [column["name"] for column in columns])
        return rows

    def fleet(self):
        """Two devices, on two firmwares. The later one slows `detect` down on `north` alone."""
        (self.folder / "fleet").mkdir()
        for device, firmware, detect in (("north", "1", 80), ("north", "2", 134),
                                         ("south", "1", 80), ("south", "2", 80)):
            camera(detect, device=device, firmware=firmware).save(
                self.folder / "fleet" / f"{device}{firmware}.flowprof")
        return "fleet"
