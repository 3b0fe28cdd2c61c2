"""Readers of what `convert` writes, made from the formats' descriptions. They are as strict as the
strictest viewer, and share no code with the product."""

import collections
import dataclasses
import decimal
import gzip
import json
import re
import struct

from tracefile import MS, Cursor


def fields(data):
    """A protobuf message, as lists of values by field number."""
    found, cursor = collections.defaultdict(list), Cursor(data)
    while not cursor.at_end():
        number, wire = divmod(cursor.varint(), 8)
        size = {0: None, 1: 8, 2: -1, 5: 4}[wire]
        size = cursor.varint() if size == -1 else size
        found[number].append(cursor.varint() if size is None else cursor.read(size))
        assert size is None or len(found[number][-1]) == size
    return found


def packed(data):
    cursor, values = Cursor(data), []
    while not cursor.at_end():
        values.append(cursor.varint())
    return values


def text(values):
    return values[0].decode(errors="replace") if values else ""


@dataclasses.dataclass
class Slice:
    lane: tuple
    name: str
    category: str
    start: int
    end: int
    args: dict
    depth: int = 0

    def __str__(self):
        return f"{self.name}@{self.start / MS:g}"


class Timeline:
    """An instant is a slice of no length."""

    def __init__(self):
        self.slices, self.flows, self.counters, self.metadata = [], [], [], {}
        self.lanes, self.processes = {}, {}  # names by (pid, tid) and by pid
        self._leaving = {}

    def leave(self, flow, origin):
        assert flow not in self._leaving
        self._leaving[flow] = origin

    def arrive(self, flow, target):
        self.flows.append((self._leaving.pop(flow), target))

    def check(self):
        assert not self._leaving, "flows that lead nowhere"
        assert all(0 < part < 2**31 for lane in self.lanes for part in lane)
        return self

    def rows(self):
        """In milliseconds."""
        return [(self.lanes.get(one.lane), one.depth, one.name, one.start / MS, one.end / MS)
                for one in self.slices]

    def hops(self):
        return sorted(f"{origin} > {target}" for origin, target in self.flows)

    def named(self, name):
        return [one for one in self.slices if one.name == name]


def _refuse(word):
    raise ValueError(f"{word} is not JSON")


def _without_repeats(pairs):
    assert len(dict(pairs)) == len(pairs), pairs
    return dict(pairs)


def _ns(microseconds):
    assert microseconds >= 0 and microseconds * 1000 % 1 == 0
    return int(microseconds * 1000)


def _plain(args):
    return {key: float(value) if isinstance(value, decimal.Decimal) else value
            for key, value in args.items()}


def read_trace_event(data):
    """As Perfetto does it: ties keep the file's order, and a flow event belongs to the top of its
    thread's stack, which only a later slice pops."""
    assert data.startswith(b'{"')
    whole = json.loads(data, parse_float=decimal.Decimal, parse_constant=_refuse,
                       object_pairs_hook=_without_repeats)
    timeline, stacks = Timeline(), collections.defaultdict(list)
    timeline.metadata = whole["metadata"]
    origin = int(timeline.metadata.pop("flowprof.origin_ns"))
    for event in sorted(whole["traceEvents"], key=lambda event: event.get("ts", 0)):
        lane, phase, name = (event["pid"], event["tid"]), event["ph"], event["name"]
        time, args = origin + _ns(event.get("ts", 0)), _plain(event.get("args", {}))
        stack = stacks[lane]
        if phase == "M":
            names, key = {"thread_name": (timeline.lanes, lane),
                          "process_name": (timeline.processes, lane[0])}[name]
            names[key] = args["name"]
        elif phase == "C":
            timeline.counters.append((name, time, args["value"]))
        elif phase == "s":
            timeline.leave(event["id"], stack[-1])
        elif phase == "f":
            assert event["bp"] == "e"
            timeline.arrive(event["id"], stack[-1])
        else:
            end = time + {"X": _ns(event.get("dur", -(phase == "X"))), "i": 0}[phase]
            while stack and stack[-1].end <= time:
                stack.pop()
            assert not stack or end <= stack[-1].end, f"{event} does not nest"
            stack.append(Slice(lane, name, event["cat"], time, end, args, len(stack)))
            timeline.slices.append(stack[-1])
    return timeline.check()


class _Perfetto:
    def __init__(self):
        self.timeline, self.stacks = Timeline(), collections.defaultdict(list)
        self.tracks, self.counters, self.interned, self.events = {}, {}, None, []

    def take_packet(self, packet):
        assert packet[10] == [1] and len(packet[11] + packet[60] + packet[126]) == 1
        if sum(packet[13]) & 1:
            self.interned = {}
        for table, entries in fields(b"".join(packet[12])).items():
            for entry in map(fields, entries):
                self.interned[table, entry[1][0]] = text(entry[2])
        for track in packet[60]:
            self.take_track(fields(track))
        for event in packet[11]:
            assert packet[13] == [2] and self.interned is not None
            self.events.append((packet[8][0], self.resolve(fields(event))))
        for entry in map(fields, fields(b"".join(packet[126]))[1]):
            self.timeline.metadata[text(entry[1])] = text(entry[3])

    def take_track(self, track):
        uuid, name = track[1][0], text(track[2])
        if track[3]:
            process = fields(track[3][0])
            self.tracks[uuid] = process[1][0], None
            self.timeline.processes[process[1][0]] = text(process[6])
            return
        if track[4]:
            thread = fields(track[4][0])
            lane, name = (thread[1][0], thread[2][0]), text(thread[5])
            assert lane[0] in self.timeline.processes
        else:
            lane = self.tracks[track[5][0]][0] if track[5] else 1, 2**30 + len(self.tracks)
        names, key = (self.counters, uuid) if track[8] else (self.timeline.lanes, lane)
        self.tracks[uuid], names[key] = lane, name

    def resolve(self, event):
        """Interned names and tracks must be known by now, in the file's order."""
        assert event[11][0] in self.tracks
        args = {}
        for note in map(fields, event[4]):
            value = (struct.unpack("<d", note[5][0])[0] if note[5] else
                     (note[4][0] + 2**63) % 2**64 - 2**63 if note[4] else text(note[6]))
            args[self.interned[3, note[1][0]]] = value
        event["args"] = args
        event["names"] = [self.interned[table, iid] for table, number in ((2, 10), (1, 3))
                          for iid in event[number]]
        return event

    def take_event(self, time, event):
        uuid, kind = event[11][0], event[9][0]
        stack = self.stacks[uuid]
        if kind == 4:
            self.timeline.counters.append(
                (self.counters[uuid], time, *struct.unpack("<d", event[44][0])))
        elif kind == 2:
            stack[-1].args.update(event["args"])
            stack.pop().end = time
        elif event["names"] != ["metadata", "flowprof.metadata"]:
            made = Slice(self.tracks[uuid], *event["names"], time, time, event["args"], len(stack))
            self.timeline.slices.append(made)
            stack += [made] * {1: 1, 3: 0}[kind]
            for flow in event[48]:
                self.timeline.arrive(flow, made)
            for flow in event[47]:
                self.timeline.leave(flow, made)


def read_perfetto(data):
    reader = _Perfetto()
    for packet in fields(data)[1]:
        reader.take_packet(fields(packet))
    for time, event in sorted(reader.events, key=lambda pair: pair[0]):
        reader.take_event(time, event)
    assert not any(reader.stacks.values()), "slices that never end"
    return reader.timeline.check()


Profile = collections.namedtuple("Profile", "types samples duration comments")


def read_pprof(data):
    """Its samples are values by (thread, stack from the root)."""
    profile = fields(gzip.decompress(data))
    strings = [text([string]) for string in profile[6]]
    assert strings[0] == ""
    functions, frames, samples = {}, {}, {}
    for function in map(fields, profile[5]):
        assert function[1][0] and function[1][0] not in functions and not function[3]
        functions[function[1][0]] = strings[function[2][0]]
    for location in map(fields, profile[4]):
        frames[location[1][0]] = functions[fields(location[4][0])[1][0]]
    for sample in map(fields, profile[2]):
        labels = {strings[label[1][0]]: strings[label[2][0]] for label in map(fields, sample[3])}
        key = labels.get("thread"), ";".join(frames[at] for at in reversed(packed(sample[1][0])))
        samples[key] = [sum(pair) for pair in zip(packed(sample[2][0]), samples.get(key, [0] * 3))]
    types = [(strings[kind[1][0]], strings[kind[2][0]]) for kind in map(fields, profile[1])]
    return Profile(types, samples, profile[10][0], [strings[at] for at in profile[13]])


Graph = collections.namedtuple("Graph", "nodes edges clusters")
_LABEL = r'label="((?:[^"\\]|\\.)*)"'


def _lines(label):
    parts = [""]
    for piece in re.findall(r"\\.|.", label):
        if piece == r"\n":
            parts.append("")
        else:
            assert len(piece) == 1 or piece[1] in '"\\', f"Graphviz would expand {piece}"
            parts[-1] += piece[-1]
    return [part.replace("&amp;", "&") for part in parts]


def read_dot(data):
    """By a node's name: the other lines of its label, and its clusters. By an edge's ends: its
    label and its other attributes."""
    graph, names, within = Graph({}, {}, {}), {}, []
    for line in data.decode().splitlines()[1:-1]:
        if found := re.fullmatch(rf" *(n\d+) \[{_LABEL}.*\];", line):
            name, *rest = _lines(found[2])
            names[found[1]], graph.nodes[name], graph.clusters[name] = name, rest, list(within)
        elif found := re.fullmatch(rf" *(n\d+) -> (n\d+) \[{_LABEL}(.*)\];", line):
            graph.edges[names[found[1]], names[found[2]]] = (found[3].strip() + found[4])
        elif found := re.fullmatch(rf" *subgraph cluster\d+ {{ {_LABEL};", line):
            within += _lines(found[1])
        elif line.strip() == "}":
            within.pop()
        else:
            assert re.fullmatch(rf" *((graph|node|edge) \[.*\]|{_LABEL});", line), line
    assert not within
    return graph
