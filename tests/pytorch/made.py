"""Made-up Kineto and host traces. Times are microseconds."""

import itertools
import json

from graph import GraphCase

PID, MAIN, AUTOGRAD, WORKER = 100, 100, 101, 102
COMPUTE, NCCL, SIDE = 7, 20, 30
BACKWARD = "autograd::engine::evaluate_function: "
correlations = itertools.count(1)


def event(category, name, start, end, tid=MAIN, pid=PID, args=None):
    return {"ph": "X", "cat": category, "name": name, "pid": pid, "tid": tid, "ts": start,
            "dur": end - start, "args": args or {}}


def op(name, start, end, tid=MAIN, args=None, pid=PID):
    return event("cpu_op", name, start, end, tid, pid, args)


def annotation(name, start, end, tid=MAIN, args=None):
    return event("user_annotation", name, start, end, tid, args=args)


def call(name, start, end=None, tid=MAIN):
    """Make the calls in their order, since each takes the next correlation id."""
    return event("cuda_runtime", name, start, start + 1 if end is None else end, tid,
                 args={"correlation": next(correlations)})


def work(launcher, name, start, end, stream=COMPUTE, category="kernel", args=None):
    return event(category, name, start, end, stream, 0,
                 {**launcher["args"], "stream": stream, **(args or {})})


def launch(name, at, start, end, stream=COMPUTE, tid=MAIN, args=None):
    launcher = call("cudaLaunchKernel", at, tid=tid)
    return [launcher, work(launcher, name, start, end, stream, args=args)]


def synced(waiter, name, stream=-1, on_stream=None, record=None):
    """The call with its `cuda_sync` event."""
    args = {"wait_on_stream": on_stream, "wait_on_cuda_event_record_corr_id":
            record["args"]["correlation"] if record else -1} if on_stream else {}
    return [waiter, work(waiter, name, waiter["ts"], waiter["ts"] + waiter["dur"], stream,
                         "cuda_sync", args)]


def flat(items):
    return [leaf for item in items for leaf in (flat(item) if isinstance(item, list) else [item])]


def kineto(*events, **info):
    header = {"distributedInfo": info} if info else {}
    return {"schemaVersion": 1, "deviceProperties": [], **header, "traceEvents": flat(events)}


def tensor(number, elements=1, size=4, storage=None):
    return [number, storage or number + 1000, 0, elements, size, "cuda:0"]


def node(number, name, parent=2, inputs=(), outputs=(), **attrs):
    def side(values):
        return {"values": list(values), "shapes": [[] for _ in values],
                "types": ["Int" for _ in values]}

    attrs = {"rf_id": number, "seq_id": -1, "scope": 0, "tid": 1, "op_schema": "", **attrs}
    return {"id": number, "name": name, "ctrl_deps": parent, "inputs": side(inputs),
            "outputs": side(outputs),
            "attrs": [{"name": key, "type": "any", "value": value} for key, value in attrs.items()]}


def flattened(modern):
    """The same node in the layout of schema 1.0.1."""
    sides = {key: modern[side + "s"][part] for side in ("input", "output") for key, part in
             ((side + "s", "values"), (side + "_shapes", "shapes"), (side + "_types", "types"))}
    return {"name": modern["name"], "id": modern["id"], "parent": modern["ctrl_deps"],
            **{attr["name"]: attr["value"] for attr in modern["attrs"]}, **sides}


def host(*nodes, pid=PID, schema="1.1.1-chakra.0.0.4", stamps=(1000, 2000)):
    """The text, laid out as PyTorch does it."""
    nodes = [node(2, "[pytorch|profiler|execution_trace|thread]", 1, rf_id=0), *flat(nodes),
             node(1, "[pytorch|profiler|execution_trace|process]", 1, rf_id=0, tid=0)]
    lines = (json.dumps(flattened(one) if schema == "1.0.1" else one)[1:-1] for one in nodes)
    return (f'{{\n  "schema": "{schema}", "pid": {pid}, "time": "2024-01-01 00:00:00", '
            f'"start_ts": {stamps[0]},\n  "nodes": ['
            + ",".join(f"\n    {{\n      {line}\n    }}" for line in lines)
            + f'\n  ],\n  "finish_ts": {stamps[1]}\n}}')


class MadeCase(GraphCase):
    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return path

    def given(self, *events, **info):
        return self.read(self.write("kineto.json", kineto(*events, **info)))

    def given_files(self, *contents, status=0):
        return self.read(*(self.write(f"{'abcdefgh'[at]}.json", content)
                           for at, content in enumerate(contents)), status=status)
