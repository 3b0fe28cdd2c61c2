"""Makes up a trace with the layout, the events and the fields of PyTorch's profiler, Kineto."""

import random
from dataclasses import dataclass
from pathlib import Path

KERNELS = [f"void at::native::vectorized_elementwise_kernel<4, at::native::Functor{n}<float>, "
           f"at::detail::Array<char*, 3> >(int, at::native::Functor{n}<float>, "
           "at::detail::Array<char*, 3>)" for n in range(80)]
OPERATORS = [f"aten::{verb}{suffix}" for suffix in ("", "_", "_backward", "_strided")
             for verb in "add mul sum view copy empty linear matmul softmax transpose".split()]
OPERATORS_PER_KERNEL = 4

OPERATOR = """
  {
    "ph": "X", "cat": "cpu_op", "name": "%s", "pid": 1102, "tid": 1102,
    "ts": %s, "dur": %s,
    "args": {
      "External id": %d, "Record function id": 0, "Sequence number": %d, "Ev Idx": %d%s
    }
  },"""
SHAPES = ', "Input type": ["float", "float"], "Input Dims": [[2048, 512], [512]]'
LAUNCH = """
  {
    "ph": "X", "cat": "kernel", "name": "%(kernel)s", "pid": 0, "tid": 7,
    "ts": %(start)s, "dur": %(runs)s,
    "args": {
      "External id": %(id)d,
      "queued": 0, "device": 0, "context": 1,
      "stream": 7, "correlation": %(id)d,
      "registers per thread": 30,
      "shared memory": 0,
      "blocks per SM": 5.300000,
      "warps per SM": 21.200001,
      "grid": [424, 1, 1],
      "block": [128, 1, 1],
      "est. achieved occupancy %%": 33
    }
  },
  {
    "ph": "f", "id": %(id)d, "pid": 0, "tid": 7, "ts": %(start)s,
    "cat": "ac2g", "name": "ac2g", "bp": "e"
  },
  {
    "ph": "X", "cat": "cuda_runtime", "name": "cudaLaunchKernel", "pid": 1102, "tid": 1102,
    "ts": %(launch)s, "dur": %(takes)s,
    "args": {
      "External id": %(id)d,
      "cbid": 211, "correlation": %(id)d
    }
  },
  {
    "ph": "s", "id": %(id)d, "pid": 1102, "tid": 1102, "ts": %(launch)s,
    "cat": "ac2g", "name": "ac2g"
  },"""
HEAD = '\n{\n  "schemaVersion": 1,\n  "traceEvents": ['
TAIL = """
  {
    "name": "thread_name", "ph": "M", "ts": 0, "pid": 0, "tid": 7,
    "args": {
      "name": "stream 7 "
    }
  }
  ],
  "displayTimeUnit": "ns"
}"""


@dataclass(frozen=True)
class Trace:
    path: Path
    size: int
    spans: int
    flows: int


def microseconds(ns: int) -> str:
    return f"{ns // 1000}.{ns % 1000:03d}"


def write(path: Path, size: int) -> Trace:
    """Nested operators, the innermost of which launches a kernel, until the file has that size."""
    chance = random.Random(1)
    host: list[str] = []
    device: list[str] = []
    now = device_free = 1_712_195_495_505_000_000
    while size > 0:
        takes, runs = chance.randrange(4_000, 12_000), chance.randrange(2_000, 50_000)
        margins = [chance.randrange(500, 4_000) for _ in range(OPERATORS_PER_KERNEL)]
        length = takes + 2 * sum(margins)
        end = now + length
        for margin in margins:
            number = len(host)
            host.append(OPERATOR % (chance.choice(OPERATORS), microseconds(now),
                                    microseconds(length), number, number // 3, number,
                                    SHAPES if chance.random() < 0.5 else ""))
            size -= len(host[-1])
            now, length = now + margin, length - 2 * margin
        start = max(now + takes + 1_000, device_free)
        device.append(LAUNCH % {
            "kernel": chance.choice(KERNELS), "id": len(host), "launch": microseconds(now),
            "takes": microseconds(takes), "start": microseconds(start), "runs": microseconds(runs)})
        size -= len(device[-1])
        now, device_free = end + chance.randrange(1_000, 5_000), start + runs
    with path.open("w", encoding="ascii") as file:
        file.writelines([HEAD, *host, *device, TAIL])
    return Trace(path, path.stat().st_size, len(host) + 2 * len(device), len(device))
