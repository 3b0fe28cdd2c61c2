"""The build under test."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.figures import Unknown
from harness.process import Command, Environment, Outcome, run


@dataclass(frozen=True)
class Recording:
    outcome: Outcome  # the collector's; its CPU time includes the command's
    summary: Any
    size: int


@dataclass(frozen=True)
class Bench:
    build: Path
    scratch: Path
    rounds: int

    @property
    def flowprof(self) -> Path:
        return self.build / "bin" / "flowprof"

    def program(self, name: str) -> Path:
        return self.build / "bin" / f"bench-{name}"

    def record(self, command: Command, environment: Environment = None) -> Recording:
        path = self.scratch / "recorded.flowprof"
        path.unlink(missing_ok=True)
        outcome = run([self.flowprof, "record", "-q", "-o", path, "--", *command], environment)
        summary = json.loads(run([self.flowprof, "summary", "--json", path]).output)
        return Recording(outcome, summary, path.stat().st_size)


def require(what: str, found: int, wanted: int) -> None:
    """A figure counts only if flowprof did all the work that it was timed on."""
    if found != wanted:
        raise Unknown(f"flowprof reports {found:,} {what}, not {wanted:,}")


def require_spans(summary: Any, spans: int) -> None:
    require("lost events", summary["lost_events"] or 0, 0)  # null for an import
    require("spans", summary["spans"], spans)


def require_items(report: Any, items: int) -> None:
    require("items from source to sink", sum(path["items"] for path in report["paths"]), items)
