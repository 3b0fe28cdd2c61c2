"""Traces longer than the stretch that the timeline writers hold back."""

import os
import subprocess
import unittest

import decoders
import harness
import samples


class LongTraces(samples.Case):
    def make(self, frames):
        with self.trace.open("wb") as out:
            self.run_program(harness.program("long_trace"), frames, stdout=out)

    def test_the_longest_span_and_flow_are_kept(self):
        frames = 34_000  # four marks each, where 131,072 are held
        self.make(frames)
        timeline = decoders.read_trace_event(self.export(None, "trace-event"))
        main, first_make, *_, last_use = timeline.slices
        self.assertEqual((main.name, main.end - main.start, main.args),
                         ("main", (4 * frames + 3) * 1000, {"early": "first", "late": "last"}))
        self.assertEqual(timeline.lanes[main.lane], "renamed")
        self.assertEqual({one.depth for one in timeline.named("use")}, {1})
        self.assertEqual(len(timeline.flows), frames)
        origin, target = timeline.flows[-1]
        self.assertIs(target, last_use)
        self.assertEqual((origin.name, origin.start), ("item: make", first_make.start))

    def peak_kilobytes(self, to):
        process = self.start_program(harness.FLOWPROF, "convert", self.trace, "--to", to, "-o", "-",
                                     stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        self.assertEqual(status, 0)
        return usage.ru_maxrss

    @unittest.skipIf(harness.SANITIZERS, "sanitizers keep freed memory")
    def test_memory_does_not_grow_even_if_no_item_ends(self):
        """Must run first, since a child's peak starts at that of this process."""
        peaks = []
        for frames in 220_000, 520_000:
            self.make(frames)
            peaks.append({to: self.peak_kilobytes(to) for to in ("perfetto", "pprof", "dot")})
        for to, peak in peaks[1].items():
            self.assertLess(peak, peaks[0][to] + 4000, to)


if __name__ == "__main__":
    unittest.main()
