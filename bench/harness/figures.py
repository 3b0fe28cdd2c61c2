"""Figures that may be unknown, and the targets that they are held to."""

import operator
import statistics
from dataclasses import dataclass
from typing import Callable, Mapping, Optional


class Unknown(Exception):
    """A measurement could not be made, or did not measure what it should have. Says why."""


@dataclass(frozen=True)
class Figure:
    """A value for each round, or the reason that there is none.

    Arithmetic goes round by round, so that a ratio compares runs made at nearly the same time.
    """

    values: tuple[float, ...] = ()
    why_unknown: Optional[str] = None

    @property
    def median(self) -> float:
        return statistics.median(self.values)

    def map(self, function: Callable[[float], float]) -> "Figure":
        return Figure(tuple(map(function, self.values)), self.why_unknown)

    def _pair(self, other: "Figure", function: Callable[[float, float], float]) -> "Figure":
        return Figure(tuple(map(function, self.values, other.values)),
                      self.why_unknown or other.why_unknown)

    def __sub__(self, other: "Figure") -> "Figure":
        return self._pair(other, operator.sub)

    def __truediv__(self, other: "Figure") -> "Figure":
        if any(value <= 0 for value in other.values):
            return Figure(why_unknown="the divisor was lost in the machine's noise")
        return self._pair(other, operator.truediv)


Sample = Mapping[str, float]


class Samples:
    """What one contender measured in each round. Index it by a field's name for a Figure."""

    def __init__(self) -> None:
        self._rounds: list[Sample] = []
        self._why_unknown: Optional[str] = None

    def take(self, measure: Callable[[], Sample]) -> None:
        """One failure spoils them all: keeping just the rounds that went well would flatter."""
        if self._why_unknown is None:
            try:
                self._rounds.append(measure())
            except Unknown as reason:
                self._rounds, self._why_unknown = [], str(reason)

    def __getitem__(self, field: str) -> Figure:
        return Figure(tuple(sample[field] for sample in self._rounds), self._why_unknown)


def interleave(rounds: int, *contenders: Callable[[], Sample]) -> list[Samples]:
    """Run each contender once a round, so that the machine's changing speed meets them alike."""
    results = [Samples() for _ in contenders]
    for _ in range(rounds):
        for samples, measure in zip(results, contenders):
            samples.take(measure)
    return results


@dataclass(frozen=True)
class Row:
    """A line of the table. The median meets the target or misses it."""

    what: str
    figure: Figure
    unit: str
    at_most: Optional[float] = None
    at_least: Optional[float] = None

    @property
    def verdict(self) -> str:
        if self.at_most is None and self.at_least is None:
            return ""
        if self.figure.why_unknown:
            return "unknown"
        too_high = self.at_most is not None and self.figure.median > self.at_most
        too_low = self.at_least is not None and self.figure.median < self.at_least
        return "missed" if too_high or too_low else "met"
