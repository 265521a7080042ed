"""Figures as people read them, with no more digits than their uncertainty supports."""

import math
from collections.abc import Sequence

from engine import kpis
lazy from studies.statistics import Estimate

UNDEFINED = "–"
PLAIN_NAMES = {kpis.THROUGHPUT: "throughput", kpis.LEAD_TIME: "lead time", kpis.WIP: "WIP"}
HEADLINE_KEYS = tuple(PLAIN_NAMES)


def plain_name(key: str) -> str:
    return PLAIN_NAMES.get(key, key)


def title(key: str) -> str:
    """A KPI's name at the start of a line."""
    name = plain_name(key)
    return name if name == key else name[0].upper() + name[1:]


def unit_of(key: str, time_unit: str) -> str:
    """Other keys than the headline ones carry their unit in their name."""
    rate = f"parts per {time_unit.removesuffix('s')}"
    return {kpis.THROUGHPUT: rate, kpis.LEAD_TIME: time_unit, kpis.WIP: "parts"}.get(key, "")


def shown(value: object) -> str:
    """A factor's value."""
    return number(value) if isinstance(value, float) else str(value)


def number(value: float, digits: int = 4, *, signed: bool = False) -> str:
    """`digits` significant digits, or all those before the point; no trailing zeros."""
    if not math.isfinite(value):
        return UNDEFINED
    sign = "+" if signed and value else ""
    if 10**digits - 0.5 <= abs(value) < 1e15:
        return f"{value:{sign},.0f}"
    return f"{value + 0.0:{sign},.{digits}g}"


def plus_minus(estimate: Estimate, *, signed: bool = False) -> str:
    """Such as `0.8123 ± 0.0041`: two digits of the half-width, and the mean to match."""
    mean, half = estimate.mean, estimate.half_width
    if not half > 1e-9 * max(abs(mean), 1e-3):
        return number(mean, signed=signed)
    decimals = max(0, 1 - math.floor(math.log10(half)))
    if decimals > 8 or abs(mean) >= 1e15:
        return f"{number(mean, signed=signed)} ± {number(half, 2)}"
    return f"{mean:{'+' if signed else ''},.{decimals}f} ± {half:,.{decimals}f}"


def theory_figure(value: float, kind: str) -> str:
    """A figure from theory, with a sign if it is not exact."""
    return {"exact": "", "bound": "≤ ", "approximation": "≈ "}[kind] + number(value)


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def listing(names: Sequence[str], limit: int = 5) -> str:
    """Such as `a, b and c`, or `a, b and 7 more`."""
    if len(names) > limit:
        names = [*names[: limit - 1], f"{len(names) - limit + 1} more"]
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)
