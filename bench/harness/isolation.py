"""Gives the peers a network and run-time folders of their own.

Tracy's packaged client announces itself by UDP broadcast. LTTng's daemon and its clients meet at
fixed paths, where the system's own daemon may be.
"""

import ctypes
import fcntl
import os
import socket
import struct
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Callable

from harness.figures import Sample, Unknown

CLONE_NEWNS, CLONE_NEWUSER, CLONE_NEWNET = 0x00020000, 0x10000000, 0x40000000
MS_REC, MS_PRIVATE = 0x4000, 0x40000
SIOCSIFFLAGS, IFF_UP = 0x8914, 1

libc = ctypes.CDLL(None, use_errno=True)


def check(result: int) -> None:
    if result != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def become_root_of_namespace() -> None:
    uid, gid = os.geteuid(), os.getegid()
    check(libc.unshare(CLONE_NEWUSER))
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"0 {uid} 1")
    Path("/proc/self/gid_map").write_text(f"0 {gid} 1")


def enter_namespaces() -> None:
    if os.geteuid() != 0:
        become_root_of_namespace()
    check(libc.unshare(CLONE_NEWNS | CLONE_NEWNET))
    check(libc.mount(None, b"/", None, ctypes.c_ulong(MS_REC | MS_PRIVATE), None))
    for folder in (b"/var/run", b"/dev/shm"):
        check(libc.mount(b"tmpfs", folder, b"tmpfs", ctypes.c_ulong(0), None))
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


def enter_and_measure(measure: Callable[[], Sample]) -> Sample:
    try:
        enter_namespaces()
    except OSError as error:
        raise Unknown("LTTng and Tracy run only in namespaces of their own, which this system "
                      f"refuses: {error.strerror}") from error
    return measure()


def isolated(measure: Callable[[], Sample]) -> Sample:
    """Call `measure`, which must be picklable, in a child process with private namespaces."""
    with ProcessPoolExecutor(1, get_context("fork")) as child:
        return child.submit(enter_and_measure, measure).result()
