"""Chakra files as lists of plain nodes, written and read with no code of the product's."""

import collections
import dataclasses
import json
import struct

import harness
from tracefile import MASK, Cursor, sized, varint

METADATA, LOAD, STORE, COMP, SEND, RECV, COLL = range(1, 8)
ALL_REDUCE, ALL_GATHER, ALL_TO_ALL, BARRIER = 0, 2, 6, 9
DOUBLE, INT32, INT64, UINT64, BOOL, STRING = 3, 7, 9, 13, 27, 29
USUAL = {"is_cpu_op": BOOL, "comm_src": INT32, "comm_dst": INT32, "comm_tag": INT32,
         "pg_name": STRING, "tensor_size": UINT64}

Member = collections.namedtuple("Member", "number value")


def field(number, value):
    if isinstance(value, str):
        value = value.encode(errors="surrogateescape")
    if isinstance(value, bytes):
        return varint(number << 3 | 2) + sized(value)
    return varint(number << 3) + varint(value & MASK)


def fields(data):
    found, cursor = collections.defaultdict(list), Cursor(data)
    while not cursor.at_end():
        number, wire = divmod(cursor.varint(), 8)
        found[number].append(cursor.varint() if wire == 0 else cursor.sized() if wire == 2
                             else struct.unpack("<d", cursor.read(8))[0])
    return found


def _varints(chunks):
    cursor, values = Cursor(b"".join(chunks)), []
    while not cursor.at_end():
        values.append(cursor.varint())
    return values


@dataclasses.dataclass
class Node:
    id: int
    name: str = "work"
    type: int = COMP
    data: list = ()
    ctrl: list = ()
    start: int = 0
    duration: int = 0
    attrs: dict = dataclasses.field(default_factory=dict)  # values, or Members
    inputs: dict = None
    tail: bytes = b""

    @property
    def end(self):
        return self.start + self.duration

    def __getitem__(self, name):
        return self.attrs[name].value if name in self.attrs else None

    def encode(self):
        members = {name: value if isinstance(value, Member)
                   else Member(USUAL.get(name, INT64), value) for name, value in self.attrs.items()}
        return b"".join([
            field(1, self.id), field(2, self.name), field(3, self.type),
            *[field(4, other) for other in self.ctrl], *[field(5, other) for other in self.data],
            field(6, self.start), field(7, self.duration),
            *[field(10, field(1, name) + field(*member)) for name, member in members.items()],
            self.tail])


def _decode(record):
    found, attrs = fields(record), {}
    for attribute in map(fields, found[10]):
        name, (number,) = attribute.pop(1)[0].decode(), set(attribute) - {2}
        assert name not in attrs and len(attribute[number]) == 1, name
        value = attribute[number][0]
        attrs[name] = Member(number, value.decode() if number == STRING else value)
    inputs = {number: text.decode() for message in found[8]
              for number, (text,) in fields(message).items()}
    return Node(sum(found[1]), b"".join(found[2]).decode(), sum(found[3]), _varints(found[5]),
                _varints(found[4]), sum(found[6]), sum(found[7]), attrs, inputs,
                b"".join(field(99, value) for value in found[99]))


def read(path):
    cursor, records = Cursor(path.read_bytes()), []
    while not cursor.at_end():
        records.append(cursor.sized())
    return [_decode(record) for record in records[1:]]


def collective(node_id, after=(), name="sync", **attrs):
    attrs = {"comm_type": ALL_REDUCE, "comm_size": 64, **attrs}
    return Node(node_id, name, COLL, after, duration=1,
                attrs={key: value for key, value in attrs.items() if value is not None})


def send(node_id, to, after=(), **attrs):
    node = collective(node_id, after, "send",
                      **{"comm_type": None, "comm_dst": to, "comm_tag": 0, **attrs})
    return dataclasses.replace(node, type=SEND)


def receive(node_id, source, after=(), **attrs):
    node = send(node_id, None, after, comm_src=source, **attrs)
    return dataclasses.replace(node, type=RECV, name="recv")


def longest_path(nodes):
    """By data edges alone, as Chakra's feeder goes. Each must name an earlier record."""
    finish = {}
    for node in nodes:
        finish[node.id] = node.duration + max([finish[other] for other in node.data], default=0)
    return max(finish.values())


class Case(harness.Case):
    def save(self, *ranks, groups=None):
        """A rank that is None has no file."""
        self.input = self.folder / f"in{len(list(self.folder.iterdir()))}"
        self.input.mkdir()
        for rank, nodes in enumerate(ranks):
            if nodes is not None:
                records = [field(1, "1.0.0"), *map(Node.encode, nodes)]
                (self.input / f"job.{rank}.et").write_bytes(b"".join(map(sized, records)))
        if groups:
            (self.input / "job.comm_groups.json").write_text(json.dumps(groups))
        return self.input

    def check(self, *paths, status=None):
        """The count for each rule. The whole report is in self.report."""
        done = self.flowprof("check", "--json", *paths, status=status)
        self.report = json.loads(done.stdout)
        if status is None:
            self.assertEqual(done.returncode, int(self.report["faults"] > 0), done)
        counts = {row["rule"]: row["count"] for row in self.report["findings"]}
        self.assertEqual(len(counts), len(self.report["findings"]))
        return counts

    def examples(self, rule):
        return [row["text"] for row in
                harness.named(self.report["findings"], rule, "rule")["examples"]]

    def convert(self, *argv):
        """The nodes of each rank. The files are in self.output, and what was said in self.said."""
        self.output = self.folder / f"out{len(list(self.folder.iterdir()))}"
        self.output.mkdir()
        self.said = self.flowprof("convert", *argv, "--to", "chakra", "-o",
                                  self.output / "job").stdout
        paths = sorted(self.output.glob("*.et"), key=lambda path: int(path.name.split(".")[1]))
        return [read(path) for path in paths]

    def assertRunsAsRecorded(self, nodes):
        """Every edge names an earlier record, which has ended by the time the node starts."""
        ends = {}
        for node in nodes:
            for other in [*node.data, *node.ctrl]:
                self.assertLessEqual(ends[other], node.start, node)
            self.assertNotIn(node.id, ends)
            ends[node.id] = node.end
