"""What the importer made of some files, as nodes with their links and facts."""

import collections
import dataclasses
import json

from harness import Case, program

ROLES = "compute memory exchange runtime range step note".split()
LINKS = "data control order launch await".split()
FACTS = "operation bytes group peer tag".split()
OPERATIONS = dict(enumerate("all_reduce reduce all_gather gather scatter broadcast all_to_all "
                            "reduce_scatter reduce_scatter_block barrier".split()))
OPERATIONS.update({32: "send", 33: "receive"})
INFERRED = 128


@dataclasses.dataclass(eq=False)
class Node:
    name: str
    start: int
    track: dict
    form: str  # the event that began it
    parent: "Node | None" = None
    end: int | None = None
    id: int | None = None
    role: str | None = None
    links: list = dataclasses.field(default_factory=list)  # of kind, node, whether inferred
    facts: dict = dataclasses.field(default_factory=dict)
    attributes: dict = dataclasses.field(default_factory=dict)

    @property
    def rank(self):
        return self.track["rank"]

    @property
    def on_device(self):
        return bool(self.track["flags"] & 1)

    def linked(self, kind):
        return [node for its_kind, node, _ in self.links if its_kind == kind]


class Graph:
    def __init__(self, rows):
        self.metadata = {row["key"]: row["value"] for row in rows if row["kind"] == "metadata"}
        self.caveats = {key.removeprefix("flowprof.caveat."): value for key, value
                        in self.metadata.items() if key.startswith("flowprof.caveat.")}
        self.tracks = {row["id"]: row for row in rows if row["kind"] == "track"}
        self.spans, self._open, self._async = [], collections.defaultdict(list), {}
        latest = None
        for row in rows:
            latest = self._take(row, latest)
        self.nodes = [span for span in self.spans if span.id is not None]
        by_id = {(node.rank, node.id): node for node in self.nodes}
        assert len(by_id) == len(self.nodes), "an id is used twice"
        for node in self.nodes:
            node.links = [(kind, by_id[node.rank, other], inferred)
                          for kind, other, inferred in node.links]

    def _begin(self, row):
        span = Node(row["subject"], row["time"], self.tracks[row["track"]], row["kind"])
        self.spans.append(span)
        if span.form == "begin":
            around = self._open[row["track"]]
            span.parent = next((other for other in reversed(around) if other.id), None)
            around.append(span)
        elif span.form == "async_begin":
            self._async[row["value"]] = span
        return span

    def _take(self, row, latest):
        kind, detail = row["kind"], row.get("detail")
        if kind in ("begin", "async_begin", "untimed"):
            return self._begin(row)
        if kind == "end":
            self._open[row["track"]].pop().end = row["time"]
        elif kind == "async_end":
            self._async.pop(row["value"]).end = row["time"]
        elif kind == "node":
            latest.id, latest.role = row["value"], ROLES[detail]
        elif kind == "link":
            latest.links.append((LINKS[detail % INFERRED], row["value"], detail >= INFERRED))
        elif kind == "fact":
            latest.facts[FACTS[detail]] = row["subject"] or (
                OPERATIONS[row["value"]] if detail == 0 else row["value"])
        elif kind == "attribute" and latest:
            latest.attributes[row["subject"]] = row["value"]
        return None if kind == "instant" else latest

    def __getitem__(self, name):
        node, = (node for node in self.nodes if node.name == name)
        return node

    def links(self, *kinds):
        """As "b order? a", where b follows a and the mark says that it is inferred."""
        return sorted(f"{node.name} {kind}{'?' * inferred} {other.name}" for node in self.nodes
                      for kind, other, inferred in node.links if not kinds or kind in kinds)

    def exchanges(self):
        return [node for node in self.nodes if node.role == "exchange"]

    def points(self):
        """For each (node, whether its end), the points that it follows."""
        follows, last = {}, {}
        for node in self.nodes:
            follows[node, False], follows[node, True] = [], [(node, False)]
            if node.form == "begin":
                place = (node.track["id"], node.parent)
                if place in last or node.parent:
                    follows[node, False].append(
                        (last[place], True) if place in last else (node.parent, False))
                last[place] = node
            for kind, other, _ in node.links:
                follows[node, kind == "await"].append((other, kind != "launch"))
        for (_, parent), child in last.items():
            if parent:
                follows[parent, True].append((child, True))
        return follows


def time_of(point):
    node, is_end = point
    return node.end if is_end and node.end is not None else node.start


class GraphCase(Case):
    def read(self, *paths, status=0, attributes=True):
        self.told = self.flowprof("convert", *paths, "-o", self.trace, status=status).stderr
        lines = self.run_program(program("dump_trace"), self.trace, "--tracks").stdout
        wanted = (line for line in lines.splitlines()
                  if attributes or '"attribute"' not in line[:22])
        return Graph(json.loads(f"[{','.join(wanted)}]"))
