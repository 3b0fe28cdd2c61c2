"""Made-up Chakra traces."""

import random
from collections.abc import Iterable, Iterator
from pathlib import Path

HEADER = b"\x0a\x051.0.0"
COMPUTE, COLLECTIVE = 4, 7
OPERATORS, KERNELS = 120, 50


def varint(value: int) -> bytes:
    value &= 2**64 - 1
    out = bytearray()
    while value > 127:
        out.append(value & 127 | 128)
        value >>= 7
    out.append(value)
    return bytes(out)


def number(field: int, value: int) -> bytes:
    return varint(field << 3) + varint(value)


def sized(field: int, value: bytes) -> bytes:
    return varint(field << 3 | 2) + varint(len(value)) + value


def integer(name: str, value: int) -> bytes:
    return sized(10, sized(1, name.encode()) + number(27 if name == "is_cpu_op" else 9, value))


def write(path: Path, nodes: Iterable[bytes]) -> Path:
    with path.open("wb") as file:
        file.write(varint(len(HEADER)) + HEADER)
        file.writelines(varint(len(node)) + node for node in nodes)
    return path


def tensors(field: int, count: int) -> bytes:
    parts = [[51234, 51235, 0, 802816, 4, "cuda:0"], [32, 64, 56, 56], "Tensor(float)"]
    return sized(field, b"".join(sized(1 + i, repr([part] * count).encode())
                                 for i, part in enumerate(parts)))


def description(chance: random.Random, thread: int, on_host: bool) -> tuple[bytes, bytes, bytes]:
    """A node's fields before its dependencies, and those before and after its `rf_id`."""
    kind = chance.randrange(OPERATORS if on_host else KERNELS)
    name = f"aten::operator_{kind}" if on_host else f"void kernel_{kind}<{'float, ' * 14}int>()"
    schema = f"{name[:18]}({'Tensor input, ' * (kind % 11)}Scalar alpha=1) -> Tensor"
    facts = {"fw_parent": 0, "seq_id": -1, "scope": 0, "tid": thread, "fw_tid": 0}
    return (sized(2, name.encode()) + number(3, COMPUTE),
            number(7, 1 + int(chance.lognormvariate(2.5, 1))) + tensors(8, 1 + kind % 5)
            + tensors(9, 1),
            b"".join(integer(*fact) for fact in facts.items())
            + sized(10, sized(1, b"op_schema") + sized(29, schema.encode()))
            + integer("is_cpu_op", on_host) + integer("stream", 0 if on_host else 7))


def converted(count: int) -> Iterator[bytes]:
    """As Chakra's PyTorch converter writes them: a chain of operators, each under a caller, from
    two threads in turn; and a kernel after one in four."""
    chance = random.Random(1)
    kinds = {(thread, on_host): [description(chance, thread, on_host) for _ in range(2000)]
             for thread in (1, 2) for on_host in (True, False)}
    operator = 0
    for node in range(1, count + 1):
        on_host, thread = node % 5 != 0, 1 + node // 3000 % 2
        head, middle, tail = chance.choice(kinds[thread, on_host])
        deps = varint(operator) + (varint(node - node % 3000) if on_host and thread == 2 else b"")
        caller = max(operator - chance.randrange(4), 0) if on_host else operator
        yield (number(1, node) + head + sized(4, varint(caller)) + sized(5, deps) + middle
               + integer("rf_id", node) + tail)
        operator = node if on_host else operator


def chain(count: int) -> Iterator[bytes]:
    """Each has a name of its own, lasts 1 us, and waits for the next in the file."""
    kind, duration = number(3, COMPUTE), number(7, 1)
    own = varint(0)
    for node in range(count):
        name, after = b"layer_%d" % node, varint(node + 1)
        yield b"\x08%b\x12%c%b%b\x2a%c%b%b" % (own, len(name), name, kind, len(after), after,
                                               duration)
        own = after


def training(count: int, rank: int) -> Iterator[bytes]:
    """A chain in which every tenth is an all-reduce."""
    reduces = number(3, COLLECTIVE), integer("comm_type", 0) + integer("comm_size", 1 << 20)
    for node in range(1, count + 1):
        kind, attributes = reduces if node % 10 == 0 else (number(3, COMPUTE), b"")
        yield (number(1, node) + sized(2, b"step_%d" % (node % 10)) + kind
               + sized(5, varint(node - 1)) + number(7, 100 + (node * 7 + rank) % 13) + attributes)
