"""Made-up runs with exact times, in a folder for each side."""

import json

from harness import Case
from tracefile import Trace


def pipeline(detect=10, frames=40, period=50, cameras=("cam",), drop_every=0, stage="detect",
             **metadata):
    """Each frame takes 2 ms in `decode` and then `detect` ms in the second stage."""
    trace = Trace()
    trace.metadata = metadata
    for index, camera in enumerate(cameras):
        thread = trace.thread(camera)
        for frame in range(frames):
            item, start = index * frames + frame + 1, frame * period
            end = start + 2 + detect
            thread.born(start, camera, item).span(start, start + 2, "decode", item)
            thread.span(start + 2, end, stage, item)
            if drop_every and frame % drop_every == 1:
                thread.drop(end, stage, item, "late")
            else:
                thread.done(end, "sink", item)
    return trace


class DiffCase(Case):
    def side(self, name, *traces):
        (self.folder / name).mkdir()
        for index, trace in enumerate(traces):
            trace.save(self.folder / name / f"{name}{index}.flowprof")

    def sides(self, old, new):
        """From the times of `detect` in each run."""
        self.side("old", *map(pipeline, old))
        self.side("new", *map(pipeline, new))

    def diff(self, *flags, sides=("old", "new"), **settings):
        return json.loads(self.flowprof("diff", "--json", *sides, *flags, **settings).stdout)

    def text(self, *flags, **settings):
        return self.flowprof("diff", "old", "new", *flags, **settings).stdout
