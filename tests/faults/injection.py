"""Runs a command under injector.c, from the same files each time, and gathers what it left."""

import collections
import os
import shutil
import socket
import struct
import subprocess
import unittest

from harness import BUILD, FLOWPROF

MEMORY, DISK = 1, 2
CANNOT_INJECT = 77
ORDER, OUTCOME, CALLERS, MAX_CALLS = *map(struct.Struct, ("III", "iI", "16Q")), 65536
COMMAND_BYTES = os.path.getsize(FLOWPROF)

Fault = collections.namedtuple("Fault", "resource nth persists")
# `files` has the bytes of each file by its path in the folder, and None for each folder.
Run = collections.namedtuple("Run", "status stdout stderr files calls")


def files_in(folder, prefix=""):
    found = {}
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir():
                found[prefix + entry.name] = None
                found.update(files_in(entry.path, f"{prefix}{entry.name}/"))
            else:
                with open(entry.path, "rb", buffering=0) as file:
                    found[prefix + entry.name] = file.read()
    return found


def functions_at(offsets):
    found = subprocess.run(["addr2line", "-f", "-e", FLOWPROF], input="\n".join(map(hex, offsets)),
                           capture_output=True, text=True, check=True)
    return found.stdout.splitlines()[::2]


def _take_all(fd):
    data = os.pread(fd, os.fstat(fd).st_size, 0)
    os.ftruncate(fd, 0)
    os.lseek(fd, 0, os.SEEK_SET)
    return data


class Injector:
    def __init__(self, folder, argv, files, env):
        self.folder, self.files, self.present = folder, files, {}
        self.streams = os.memfd_create("stdout"), os.memfd_create("stderr")
        self.outcome = os.memfd_create("outcome")
        os.ftruncate(self.outcome, OUTCOME.size + MAX_CALLS * CALLERS.size)
        folder.mkdir()
        self.orders, theirs = socket.socketpair()
        with theirs:
            self.server = subprocess.Popen(
                [FLOWPROF, *argv], cwd=folder, stdin=subprocess.DEVNULL, stdout=self.streams[0],
                stderr=self.streams[1], pass_fds=[theirs.fileno(), self.outcome], env={
                    "LD_PRELOAD": BUILD / "lib/libfault_injector.so", "TMPDIR": folder,
                    "FAULT_SOCKET": str(theirs.fileno()), "FAULT_OUTCOME": str(self.outcome),
                    "FLOWPROF_GPU": "off", "LC_ALL": "C.UTF-8",
                    "MALLOC_PERTURB_": "165",  # spoils fresh and freed memory
                    **env})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.orders.close()
        self.server.wait()
        for fd in *self.streams, self.outcome:
            os.close(fd)
        shutil.rmtree(self.folder)

    def _restore(self):
        for name in sorted(self.present.keys() - self.files.keys(), reverse=True):
            (os.rmdir if self.present[name] is None else os.unlink)(self.folder / name)
        for name, data in sorted(self.files.items()):
            if data is None:
                (self.folder / name).mkdir(exist_ok=True)
            elif self.present.get(name) != data:
                (self.folder / name).write_bytes(data)

    def run(self, fault):
        self._restore()
        self.orders.sendall(ORDER.pack(*fault))
        assert self.orders.recv(1), "the server has gone"
        wait_status, calls = OUTCOME.unpack(os.pread(self.outcome, OUTCOME.size, 0))
        status = os.waitstatus_to_exitcode(wait_status)
        if status == CANNOT_INJECT:
            raise unittest.SkipTest("this kernel or container has no seccomp notification")
        self.present = files_in(self.folder)
        stdout, stderr = map(_take_all, self.streams)
        return Run(status, stdout, stderr.decode(errors="replace"), self.present, calls)

    def callers(self, nth):
        """The places in the command that led to that allocation, when it was last noted."""
        row = os.pread(self.outcome, CALLERS.size, OUTCOME.size + nth * CALLERS.size)
        return tuple(offset for offset in CALLERS.unpack(row) if 0 < offset < COMMAND_BYTES)
