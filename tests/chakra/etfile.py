"""Made-up Chakra files, byte by byte, and what the tests of them share."""

import json
import struct

import harness

INVALID, METADATA, MEM_LOAD, MEM_STORE, COMP, SEND, RECV, COLL = range(8)
KINDS = ("double float int32 int64 uint32 uint64 sint32 sint64 fixed32 fixed64 sfixed32 sfixed64 "
         "bool string bytes").split()
FIXED = {"double": "<d", "float": "<f", "fixed32": "<I", "fixed64": "<Q", "sfixed32": "<i",
         "sfixed64": "<q"}
USUAL = {"comm_src": "int32", "comm_dst": "int32", "comm_tag": "int32", "tensor_size": "uint64"}
EXTREMES = {"double": [0.0, -0.0, 0.1, -1.5e300, 5e-324, float("inf")],
            "float": [0.0, 0.5, -2.0**127, 2.0**-149, float("-inf")],
            "bool": [False, True], "string": ["", 'a "b"\n\\ \u00e9\U0001f600\ufffd'],
            "bytes": [b"", b"\0", b"\xff\xfe", b"\xfb\xff\xbe"],
            **{kind: [0, 2**int(kind[-2:]) - 1] if kind[0] in "uf"
               else [0, -1, -2**(int(kind[-2:]) - 1), 2**(int(kind[-2:]) - 1) - 1]
               for kind in KINDS[2:12]}}
US = 1000


def varint(value):
    value &= 2**64 - 1
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def field(number, value):
    """An integer, or else text or bytes."""
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    value = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(value)) + value


def bare(kind, value):
    if kind in FIXED:
        return struct.pack(FIXED[kind], value)
    return varint(value << 1 ^ value >> 63 if kind.startswith("sint") else value)


def member(kind, value):
    number = 3 + 2 * KINDS.index(kind)
    if isinstance(value, list):
        if kind in ("string", "bytes"):
            return field(number + 1, b"".join(field(1, each) for each in value))
        packed = b"".join(bare(kind, each) for each in value)
        return field(number + 1, field(1, packed) if packed else b"")
    if kind in ("string", "bytes"):
        return field(number, value)
    wire = {4: 5, 8: 1}[struct.calcsize(FIXED[kind])] if kind in FIXED else 0
    return varint(number << 3 | wire) + bare(kind, value)


def attribute(name, value, number=10):
    """`value` may be a pair of a kind and a value, or None for no member."""
    if not isinstance(value, tuple):
        value = USUAL.get(name, {bool: "bool", str: "string"}.get(type(value), "int64")), value
    return field(number, field(1, name) + (b"" if value[1] is None else member(*value)))


def every_attribute(number=10):
    """All thirty members, with the values at the ends of each one's range."""
    return b"".join(attribute(kind, (kind, value), number) for kind, values in EXTREMES.items()
                    for value in [*values, values, []])


def node(node_id, name="op", duration=0, kind=COMP, ctrl=(), data=(), start=0, more=b"", **attrs):
    parts = [(1, node_id), (2, name), (3, kind), (4, b"".join(map(varint, ctrl))),
             (5, b"".join(map(varint, data))), (6, start), (7, duration)]
    return (b"".join(field(*part) for part in parts if part[1]) + more
            + b"".join(attribute(*pair) for pair in attrs.items()))


HEADER = field(1, "1.0.0")


def file_of(*nodes, header=HEADER):
    records = nodes if header is None else (header, *nodes)
    return b"".join(varint(len(record)) + record for record in records)


class Case(harness.Case):
    def save(self, *nodes, name="job.0.et", header=HEADER):
        return self.save_bytes(file_of(*nodes, header=header), name)

    def save_bytes(self, content, name="job.0.et"):
        self.trace = self.folder / name
        self.trace.parent.mkdir(exist_ok=True)
        self.trace.write_bytes(content)
        return self.trace

    def result(self, command, *paths, **settings):
        return json.loads(self.flowprof(command, "--json", *paths, **settings).stdout)

    def convert(self, source, to, output, *flags, **settings):
        return self.flowprof("convert", source, "--to", to, "-o", output, *flags, **settings)

    def given_back(self, *steps, source=None):
        """Rank 0's file, after a trip through these formats."""
        source = source or self.trace
        for i, step in enumerate(steps):
            self.convert(source, step, f"step-{i}")
            source = f"step-{i}"
        self.convert(source, "chakra", "back")
        return (self.folder / "back.0.et").read_bytes()

    def nodes(self, **settings):
        """The model's nodes in the order of their events, with times in microseconds."""
        nodes, latest = [], {}
        for event in self.dump(**settings):
            kind = event["kind"]
            if kind in ("begin", "untimed"):
                assert "end" in latest.get(event["track"], ["end"]), "spans nest"
                nodes.append({"name": event["subject"], "start": event["time"] // US, "links": [],
                              "facts": {}, "attributes": {}, "track": event["track"]})
                latest[event["track"]] = nodes[-1]
            own = latest.get(event.get("track"))
            if kind in ("end", "untimed"):
                own["end"] = event["time"] // US if kind == "end" else None
            elif kind == "node":
                own.update(id=event["value"], role=event["detail"])
            elif kind == "link":
                own["links"].append((["data", "ctrl"][event["detail"]], event["value"]))
            elif kind == "fact":
                fact = ["operation", "bytes", "group", "peer", "tag"][event["detail"]]
                own["facts"][fact] = event["subject"] or event["value"]
            elif kind == "attribute" and own and event["detail"] != 3:
                own["attributes"][event["subject"]] = event["value"]
        return nodes

    def times(self):
        return {each["id"]: (each["start"], each["end"]) for each in self.nodes()}

    def metadata(self):
        return {row["key"]: row["value"] for row in self.dump("metadata")}

    def caveats(self):
        return " ".join(self.summary()["caveats"])
