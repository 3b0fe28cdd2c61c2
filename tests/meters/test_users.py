"""Meters and GPU figures as programs meet them: from Python, from C++, and compiled out."""

import resource
import sys
import textwrap
import unittest

from harness import BUILD, SOURCE, program
from standins import GpuCase

LIBRARY = {"PYTHONPATH": str(SOURCE / "python"),
           "FLOWPROF_LIBRARY": str(BUILD / "lib/libflowprof.so.0")}


class Python(GpuCase):
    def printed(self, text, env=LIBRARY, **settings):
        script = "from flowprof import *\nS, MS = 10**9, 10**6\n" + textwrap.dedent(text)
        return self.run_program(sys.executable, "-B", "-c", script, env=env,
                                **settings).stdout.splitlines()

    METER = """
        meter = Meter("détect", window_ns=2 * S)
        batches = [meter.mark_in(now_ns=n * 100 * MS) for n in range(11)]
        for n, batch in enumerate(batches):
            meter.mark_out(batch, 7, now_ns=n * 100 * MS + 1 * S)
        meter.mark_out(None, 8, now_ns=2 * S)
        meter.add(-1, 1 * S, now_ns=2 * S)
        meter.add(2**32 + 7, now_ns=2 * S)
        print(meter.tick(2 * S), meter.sources(), meter.read().overflow_frames)
        seven = meter.read(7)
        print(seven.state.name, seven.fps, seven.latency_mean_ns, meter.read(8).latency_mean_ns)
        meter.clear(8)
        meter.clear(-1)
        print(meter.tick(3 * S), meter.tick(4 * S), meter.sources())
        seven = meter.read(7)
        print(seven.state.name, seven.fps, seven.latency_p99_ns, seven.silent_ns)
        meter.clear()
        print(meter.read().state.name, meter.read().fps)
    """
    FIGURES = ["True [7, 8] 2", "FLOWING 10.0 1000000000 None", "False True [7]",
               "STALLED 0.0 None 2000000000", "UNKNOWN None"]

    def test_a_meter_with_no_collector(self):
        self.assertEqual(self.printed(self.METER), self.FIGURES)

    def test_a_meter_in_a_process_that_is_denied_shared_memory_and_in_its_child(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
        script = """
        import os
        Meter("détect").add(3)
        if os.fork():
            os._exit(os.wait()[1] != 0)""" + self.METER
        self.assertEqual(self.printed(script, preexec_fn=limit), self.FIGURES)

    def test_without_the_library_everything_is_unknown(self):
        script = """
        import ctypes, importlib, flowprof
        def refuse(name):
            raise OSError(name)
        ctypes.PyDLL = ctypes.CDLL = refuse
        importlib.reload(flowprof._library)
        print(gpus(), FrameCounter().read().fps)""" + self.METER
        self.assertEqual(self.printed(script)[:3],
                         ["[] None", "False [] 0", "UNKNOWN None None None"])

    def test_the_clock_is_the_monotonic_one(self):
        self.assertEqual(self.printed("""
            import time
            meter, start = Meter("model"), time.monotonic_ns()
            batch = meter.mark_in()
            time.sleep(0.01)
            meter.mark_out(batch)
            end = time.monotonic_ns()
            meter.tick(end + S)
            reading = meter.read(0)
            print(10 * MS <= reading.latency_mean_ns <= end - start)
            print(S <= reading.silent_ns <= S + end - start)
        """), ["True", "True"])

    def test_a_counter_in_memory_that_processes_share(self):
        self.assertEqual(self.printed("""
            import mmap, os
            memory = mmap.mmap(-1, FrameCounter.SIZE)
            if os.fork() == 0:
                for n in range(61):
                    FrameCounter(memory).add(4 * MS, n * 50 * MS)
                os._exit(0)
            os.wait()
            reading = FrameCounter(memory).read(3 * S)
            print(reading.fps, reading.latency_mean_ns)
        """), ["20.0 4000000"])

    def test_its_structs_are_the_headers(self):
        sizes, = self.printed("""
            from ctypes import sizeof
            from flowprof import _gpu, _library as c
            print(*map(sizeof, (c.FrameCounter, c.FrameCursor, c.Reading, _gpu._Gpu)))
        """)
        structs = "frame_counter", "frame_cursor", "meter_reading", "gpu"
        checks = "".join(f'_Static_assert(sizeof(struct flp_{name}) == {size}, "");\n'
                         for name, size in zip(structs, sizes.split()))
        self.run_program("cc", f"-I{SOURCE}/include", "-fsyntax-only", "-x", "c", "-",
                         input="#include <flowprof/gpu.h>\n#include <flowprof/meter.h>\n" + checks)

    def test_gpus(self):
        script = "for gpu in gpus(): print(*vars(gpu).values(), sep='|')"
        self.assertEqual(self.printed(script, env={**LIBRARY, **self.machine("wp")}), [
            '0|Stand-in "w"\033|GPU-0|20.0|7.0|0.0|1073741824|17179869184', "1" + "|None" * 7])
        self.assertEqual(self.printed(script, env={**LIBRARY, **self.machine()}), [])


class Example(GpuCase):
    def test_it_tells_of_the_silent_camera_and_the_gpu(self):
        output = self.run_program(program("example-meters"), env=self.machine("w")).stdout
        self.assertRegex(output, r"camera 0 +\d+\.\d fps, latency \d{3} ms")
        self.assertIn("camera 2  silent for", output)
        self.assertIn("is 20% busy", output)

    def test_compiled_out_it_needs_no_library_in_c_or_cxx(self):
        source = """
            #include <flowprof/gpu.h>
            #include <flowprof/meter.h>
            int main(void) {
                flp_meter meter = flp_declare_meter("model", NULL);
                flp_meter_in(meter, 1, FLP_NOW);
                flp_meter_out(meter, 1, 0, FLP_NOW);
                flp_meter_add(meter, 0, 1, FLP_NOW);
                flp_meter_clear(meter, 1);
                flp_frame_counter_add(NULL, 1, FLP_NOW);
                return flp_meter_tick(meter, FLP_NOW) || flp_meter_sources(meter, NULL, 0) ||
                       flp_meter_read(meter, 0).state != FLP_METER_UNKNOWN ||
                       !isnan(flp_frame_counter_read(NULL, NULL, 0).fps) || flp_gpu_read(NULL, 0);
            }"""
        for compiler, language in ("cc", "c"), ("c++", "c++"):
            self.run_program(compiler, f"-I{SOURCE}/include", "-O0", "-DFLOWPROF_DISABLE", "-Wall",
                             "-Wextra", "-Werror", "-x", language, "-", input=source)
            self.run_program("./a.out")


if __name__ == "__main__":
    unittest.main()
