"""Made-up execution traces, written as docs/format.md says. Times are in milliseconds."""

import itertools

from tracefile import KEY, Trace

ROLES = ["compute", "memory", "exchange", "runtime", "range", "step", "note"]
LINKS = ["data", "control", "order", "launch", "awaits"]
OPERATIONS = {"all_reduce": 0, "reduce": 1, "all_gather": 2, "gather": 3, "scatter": 4,
              "broadcast": 5, "all_to_all": 6, "reduce_scatter": 7, "reduce_scatter_block": 8,
              "barrier": 9, "send": 32, "receive": 33}
FACTS = ["operation", "size", "group", "peer", "tag"]
DEVICE, UNORDERED = 1, 2


class Job(Trace):
    def __init__(self, times="recorded", **features):
        super().__init__()
        self.metadata = {f"flowprof.{key}": str(value)
                         for key, value in {"execution": times, **features}.items()}
        self.ids, self.lanes = itertools.count(1), []

    def lane(self, rank, name, flags=0, clock=0):
        """A track of a rank whose clock is `clock` ahead."""
        self.places[f"{name} of {rank}"] = rank, flags
        self.lanes.append(Lane(self, self.thread(f"{name} of {rank}"), clock))
        return self.lanes[-1]

    def chunks(self, **options):
        self.events.clear()
        for lane in self.lanes:
            lane.write()
        return super().chunks(**options)


class Lane:
    def __init__(self, job, thread, clock):
        self.job, self.thread, self.clock, self.nodes = job, thread, clock, []

    def node(self, start, end, stage, role="compute", node_id=None, **more):
        """`more` holds facts, and for each kind of link an id or a list. Returns the node's id."""
        node_id = next(self.job.ids) if node_id is None else node_id
        role = "exchange" if "operation" in more else role
        self.nodes.append((start + self.clock, end + self.clock, stage, role, node_id, more))
        return node_id

    def tell(self, time, key, value):
        if key in LINKS:
            for other in value if isinstance(value, list) else [value]:
                self.thread.emit(time, "link", value=other, detail=LINKS.index(key))
        elif key == "group":
            self.thread.emit(time, "fact", value, detail=FACTS.index(key), subject_kind=KEY)
        else:
            self.thread.emit(time, "fact", value=OPERATIONS.get(value, value),
                             detail=FACTS.index(key))

    def write(self):
        ends = []
        for start, end, stage, role, node_id, more in sorted(
                self.nodes, key=lambda node: (node[0], -node[1])):
            while ends and ends[-1] <= start:
                self.thread.end(ends.pop())
            self.thread.begin(start, stage).emit(start, "node", value=node_id,
                                                 detail=ROLES.index(role))
            for key, value in more.items():
                self.tell(start, key, value)
            ends.append(end)
        while ends:
            self.thread.end(ends.pop())
