"""What the figures were measured on."""

import os
import platform
import re
from pathlib import Path


def find(pattern: str, *paths: Path) -> str:
    for path in paths:
        match = re.search(pattern, path.read_text(), re.MULTILINE)
        if match:
            return match.group(1)
    return "unknown"


def describe(build: Path) -> str:
    cpu = find(r"^model name\s*: (.+)", Path("/proc/cpuinfo"))
    compiler_notes = sorted(build.glob("CMakeFiles/*/CMakeCCompiler.cmake"))
    compiler = find(r'CMAKE_C_COMPILER_ID "(.+)"', *compiler_notes)
    version = find(r'CMAKE_C_COMPILER_VERSION "(.+)"', *compiler_notes)
    build_type = find(r"^CMAKE_BUILD_TYPE:\w+=(.+)", build / "CMakeCache.txt")
    return (f"CPU: {cpu}, {platform.machine()}, {len(os.sched_getaffinity(0))} cores. "
            f"Compiler: {compiler} {version}, {build_type}.")
