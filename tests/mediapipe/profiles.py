"""Makes and reads GraphProfiles as dicts, with no code of the product's. Times are microseconds."""

import json

import harness
from tracefile import MASK, Cursor, sized, varint

US = 1000
BASE = 1_700_000_000_000_000
OPEN, PROCESS, CLOSE, NOT_READY, READY, THROTTLED, UNTHROTTLED = 1, 2, 3, 4, 5, 7, 8
GPU_TASK, PACKET_QUEUED, CPU_TASK_INVOKE = 11, 15, 18
PRE_STREAM = -2**63 + 2

# A star marks a repeated field.
SCHEMA = {
    "Profile": "1 graph_trace *Trace, 2 calculator_profiles *Calculator, 3 config Config",
    "Trace": "1 base_time int64, 2 base_timestamp int64, 3 calculator_name *string,"
             "4 stream_name *string, 5 calculator_trace *Record",
    "Record": "1 node_id int32, 2 input_timestamp int64, 3 event_type int32, 4 start_time int64,"
              "5 finish_time int64, 6 input_trace *Hop, 7 output_trace *Hop, 8 thread_id int32",
    "Hop": "1 start_time int64, 2 finish_time int64, 3 packet_timestamp int64, 4 stream_id int32,"
           "6 event_data int64",
    "Calculator": "1 name string, 2 open_runtime int64, 3 close_runtime int64,"
                  "4 process_runtime Histogram, 5 process_input_latency Histogram,"
                  "6 process_output_latency Histogram, 7 input_stream_profiles *Stream",
    "Stream": "1 name string, 2 back_edge bool, 3 latency Histogram",
    "Histogram": "1 total int64, 2 interval_size_usec int64, 3 num_intervals int64, 4 count *int64",
    "Config": "1 node *Node, 10 input_stream *string, 11 max_queue_size int32,"
              "15 output_stream *string, 18 profiler_config Options",
    "Node": "1 name string, 2 calculator string, 3 input_stream *string, 4 output_stream *string,"
            "13 input_stream_info *Port, 16 max_in_flight int32",
    "Port": "1 tag_index string, 2 back_edge bool",
    "Options": "1 histogram_interval_size_usec int64, 2 num_histogram_intervals int64,"
               "4 enable_profiler bool, 5 enable_stream_latency bool, 16 trace_enabled bool",
}


def fields_of(message):
    for number, name, kind in map(str.split, SCHEMA[message].split(",")):
        yield int(number), name, kind.lstrip("*"), kind.startswith("*")


def _present(values, message):
    for number, name, kind, repeated in fields_of(message):
        if values.get(name) is not None:
            for value in values[name] if repeated else [values[name]]:
                yield number, name, kind, value


def encode(values, message="Profile"):
    out = bytearray()
    for number, _, kind, value in _present(values, message):
        if isinstance(value, int):
            out += varint(number << 3) + varint(value & MASK)
        else:
            body = (value if isinstance(value, bytes) else value.encode() if kind == "string"
                    else encode(value, kind))
            out += varint(number << 3 | 2) + sized(body)
    return bytes(out)


def as_text(values, message="Profile"):
    return "".join(
        f"{name} {{\n{as_text(value, kind)}}}\n" if kind in SCHEMA else
        f"{name}: {json.dumps(value)}\n" for _, name, kind, value in _present(values, message))


def decode(data, message="Profile"):
    fields = {number: rest for number, *rest in fields_of(message)}
    out, cursor = {name: [] for name, _, repeated in fields.values() if repeated}, Cursor(data)
    while not cursor.at_end():
        key = cursor.varint()
        name, kind, repeated = fields[key >> 3]
        value = (decode(cursor.sized(), kind) if kind in SCHEMA else
                 cursor.sized().decode() if kind == "string" else
                 (cursor.varint() + 2**63) % 2**64 - 2**63)
        if repeated:
            out[name].append(value)
        else:
            out[name] = value
    return out


def record(node, timestamp, start=None, finish=None, ins=(), outs=(), thread=0, kind=PROCESS):
    """`ins` and `outs` are stream ids, or hops."""
    def hops(streams, **times):
        return [{"stream_id": s, "packet_timestamp": timestamp, **times} if isinstance(s, int)
                else s for s in streams]
    return {"node_id": node, "input_timestamp": timestamp, "event_type": kind, "start_time": start,
            "finish_time": finish, "input_trace": hops(ins, finish_time=start),
            "output_trace": hops(outs), "thread_id": thread}


def hop(stream, timestamp, time=None, data=None):
    return {"stream_id": stream, "packet_timestamp": timestamp, "finish_time": time,
            "event_data": data}


def note(kind, node, time, thread=0):
    return record(node, None, time, thread=thread, kind=kind)


def node(name, ins="", outs="", **more):
    return {"name": name, "calculator": f"{name}Calculator", "input_stream": ins.split(),
            "output_stream": outs.split(), **more}


def histogram(total, *counts, width=None):
    return {"total": total, "count": list(counts), "interval_size_usec": width}


CHAIN = [node("Camera", outs="VIDEO:frames"), node("Detect", "IMAGE:0:frames", "boxes"),
         node("Show", "boxes")]


def chunk(records, profiles=(), nodes=CHAIN, streams="frames boxes", first=True, config=None,
          **bases):
    trace = {"base_time": BASE, "stream_name": ["", *streams.split()], "calculator_trace": records,
             "calculator_name": [n["name"] for n in nodes] if first else [], **bases}
    return {"graph_trace": [trace], "calculator_profiles": list(profiles),
            "config": {"node": nodes, **(config or {})} if first else None}


def frame(n):
    """In CHAIN: born at 1000 n, detected from 10 to 310 later, shown at 330."""
    t = 1000 * n
    return [record(0, n, None, t, outs=[1]), record(1, n, t + 10, t + 310, [1], [2]),
            record(2, n, t + 330, None, [2])]


def frames(*numbers):
    return [each for n in numbers for each in frame(n)]


def causes(why):
    return {(row["stage"], row["kind"]): row["total_ns"] / US for row in why["paths"][0]["causes"]}


class Case(harness.Case):
    def save(self, *chunks, name="trace.binarypb"):
        self.trace = self.folder / name
        self.trace.write_bytes(b"".join(c if isinstance(c, bytes) else encode(c) for c in chunks))
        return self.trace

    def stage(self, name, *keys, flags=(), **settings):
        row = harness.named(self.summary(*flags, **settings)["stages"], name)
        return tuple(row[key] for key in keys)

    def convert(self, name, *flags):
        """The new file becomes self.trace."""
        self.flowprof("convert", self.trace, "-o", name, *flags)
        self.trace = self.folder / name
        return self.trace

    def in_both_formats(self):
        """For a loop whose body checks self.trace, and then its copy as a .flowprof file."""
        yield
        yield self.convert("again.flowprof")

    def figures(self, *flags, **settings):
        """The summary, less what names the file or numbers its threads."""
        summary = self.summary(*flags, **settings)
        summary["latencies"].sort(key=str)
        return {key: value for key, value in summary.items() if key not in ("format", "threads")}
