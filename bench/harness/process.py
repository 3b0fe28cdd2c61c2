"""Runs a program and tells what it cost."""

import os
import re
import subprocess
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Mapping, Optional, Sequence, Union

from harness.figures import Unknown

Command = Sequence[Union[str, int, Path]]
Environment = Optional[Mapping[str, str]]

TIMEOUT_S = 120
POLL_S = 0.005
# The caller's own settings for these would change what is measured.
IGNORED_VARIABLES = ("FLOWPROF_", "GST_", "LTTNG_", "TRACY_")


def clean_environment() -> dict[str, str]:
    return {key: value for key, value in os.environ.items()
            if not key.startswith(IGNORED_VARIABLES)}


@dataclass(frozen=True)
class Outcome:
    output: bytes
    cpu_ns: float  # of all its threads, and of the children that it waited for
    peak_mib: Mapping[str, float]  # by field of /proc/PID/status, for the process alone
    wall_ns: float  # to within POLL_S

    def fact(self, name: str) -> int:
        """The value from the program's line "name integer"."""
        match = re.search(rf"^{name} (\d+)$", self.output.decode(), re.MULTILINE)
        if not match:
            raise Unknown(f"a program did not report `{name}`")
        return int(match.group(1))


class Process:
    """A running program. Leaving the `with` block ends it, if it has not ended by then."""

    def __init__(self, command: Command, environment: Environment = None) -> None:
        self._name = " ".join(Path(str(word)).name for word in command[:2])
        self._output, self._errors = tempfile.TemporaryFile(), tempfile.TemporaryFile()
        self._peak_mib: dict[str, float] = {}
        self._start_ns = time.monotonic_ns()
        try:
            self._child = subprocess.Popen(
                [str(word) for word in command], env={**clean_environment(), **(environment or {})},
                stdin=subprocess.DEVNULL, stdout=self._output, stderr=self._errors)
        except OSError as error:
            raise Unknown(f"cannot run {Path(str(command[0])).name}: {error.strerror}") from error

    def __enter__(self) -> "Process":
        return self

    def __exit__(self, *_: object) -> None:
        self._child.terminate()  # first, since a killed parent would leave its children behind
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(timeout=5)
        self._child.kill()
        self._child.wait()
        self._output.close()
        self._errors.close()

    def stop(self) -> Outcome:
        self._child.terminate()
        return self.wait()

    def wait(self, timeout_s: float = TIMEOUT_S) -> Outcome:
        deadline = time.monotonic() + timeout_s
        while self._child.returncode is None:
            self._sample_memory()
            pid, status, usage = os.wait4(self._child.pid, os.WNOHANG)
            if pid:
                self._child.returncode = os.waitstatus_to_exitcode(status)
                if status == 0:
                    self._output.seek(0)
                    cpu_ns = (usage.ru_utime + usage.ru_stime) * 1e9
                    return Outcome(self._output.read(), cpu_ns, self._peak_mib,
                                   time.monotonic_ns() - self._start_ns)
            elif time.monotonic() > deadline:
                raise Unknown(f"`{self._name}` did not end within {timeout_s} s")
            else:
                time.sleep(POLL_S)
        raise self._failure()

    def _sample_memory(self) -> None:
        """The peak that wait4() gives is no use: it includes this interpreter's, from the fork."""
        status = Path(f"/proc/{self._child.pid}/status").read_text()
        for field, kib in re.findall(r"^(\w+):\s+(\d+) kB", status, re.MULTILINE):
            self._peak_mib[field] = max(self._peak_mib.get(field, 0), int(kib) / 1024)

    def _failure(self) -> Unknown:
        self._errors.seek(0)
        lines = self._errors.read().decode(errors="replace").strip().splitlines()
        return Unknown(f"`{self._name}` ended with status {self._child.returncode}"
                       + (f": {lines[-1]}" if lines else ""))


def run(command: Command, environment: Environment = None) -> Outcome:
    with Process(command, environment) as process:
        return process.wait()
