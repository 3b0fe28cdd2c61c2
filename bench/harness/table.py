"""The results as Markdown that also reads well in a terminal."""

from harness.figures import Row

HEADINGS = ("What", "Median", "Range", "Target", "Result")


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def quantity(value: float, unit: str) -> str:
    return number(value) + (unit if unit in ("", "x") else f" {unit}")


def target(row: Row) -> str:
    limits = (("at least", row.at_least), ("at most", row.at_most))
    return ", ".join(f"{words} {quantity(limit, row.unit)}"
                     for words, limit in limits if limit is not None)


def cells(row: Row) -> tuple[str, ...]:
    if row.figure.why_unknown:
        return (row.what, "unknown", "", target(row), row.verdict)
    low, high = number(min(row.figure.values)), number(max(row.figure.values))
    return (row.what, quantity(row.figure.median, row.unit),
            f"{low} to {high}" if low != high else "", target(row), row.verdict)


def lay_out(headings: tuple[str, ...], body: list[tuple[str, ...]]) -> str:
    widths = [max(map(len, column)) for column in zip(headings, *body)]
    rule = tuple("-" * width for width in widths)
    return "\n".join("| " + " | ".join(map(str.ljust, line, widths)) + " |"
                     for line in (headings, rule, *body))


def render(rows: list[Row]) -> str:
    lines = [lay_out(HEADINGS, [cells(row) for row in rows])]
    reasons = dict.fromkeys(row.figure.why_unknown for row in rows if row.figure.why_unknown)
    if reasons:
        lines += ["", "Unknown because:", *(f"- {reason}" for reason in reasons)]
    return "\n".join(lines)
