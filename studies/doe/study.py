"""Running a design: from the options to the points, and from their samples to a result."""

import math
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from engine.problems import InputError, Problem
from studies.doe.analysis import analyse
from studies.doe.designs import Design, make_design
from studies.doe.result import DoeResult
from studies.doe.surface import SURROGATES
from studies.doe.table import table_design
from studies.doe.terms import as_matrix
from studies.factors import read_space
from studies.models import ModelSource
from studies.points import NamedPoints, PointTable
from studies.samples import Point
from studies.sampling import replicate
from studies.settings import listed
from studies.study import Study
from studies.wording import count

REPLICATIONS = 10
LARGE = 500  # points at the default replications, from which a design says how long it will take


def design_experiment(
    model: ModelSource,
    factors: str | Sequence[str] = (),
    *,
    responses: str | Sequence[str] = (),
    design: str | PointTable | None = None,
    total: float | str | Sequence[float | str] | None = None,
    surrogate: str | None = None,
    announce: Callable[[str], None] | None = None,
    **settings: Any,
) -> DoeResult:
    """Simulate a design over `factors`, and measure their effects on `responses`.

    `factors`, `design` and `total` are written as on the command line. `design` may also be a
    table of points: a file, a frame, or a mapping from names to `{path: value}`. `announce` is
    told the size and expected time of a large design before it starts.
    """
    factors, responses, totals = listed(factors), listed(responses), listed(total)
    if isinstance(design, str) and _is_file(design):
        design = Path(design)
    inputs = [design] if isinstance(design, Path) else []
    options = {"factors": factors, "responses": responses, "total": totals, "surrogate": surrogate}
    with Study("doe", model, settings, options, inputs) as study:
        if surrogate not in (None, *SURROGATES):
            message = f"Expected linear, quadratic or auto, not '{surrogate}'."
            raise InputError(Problem("E_SETTING", "--surrogate", message))
        keys = study.responses(responses)
        asked = design if design is None or isinstance(design, str) else study.read_points(design)
        study.options["design"] = asked
        chosen = _design(study, asked, factors, totals)
        points = _points(chosen)
        replications = study.replications(REPLICATIONS)

        study.piloted = _extremes(chosen, points)
        if announce and len(points) * max(replications / REPLICATIONS, 1) >= LARGE:
            study.check(study.piloted)
            announce(_forecast(study, len(points), replications))
        done = replicate(study, study.check(points), replications, keys)
        with threadpool_limits(1):  # on a busy core, BLAS threads wait longer than they work
            analyses = list(analyse(chosen, done["samples"], keys, surrogate))
        result = DoeResult(
            **done,
            design=chosen,
            analyses=analyses,
            shown=list(dict.fromkeys(keys + study.shown)),
            window_notes=study.window.notes,
        )
        return study.finish(result)


def _is_file(design: str) -> bool:
    return Path(design).suffix[1:].isalpha()


def _design(
    study: Study, asked: str | NamedPoints | None, factors: list[str], totals: list[Any]
) -> Design:
    if isinstance(asked, Mapping):
        if factors:
            message = "A table of points names its own factors, in its headings."
            raise InputError(Problem("E_DESIGN", "--factor", message, "Leave out --factor."))
        design, warnings = table_design(study.document, asked, totals)
        study.problems += warnings
        return design
    if not (factors or totals):
        hint = "Give --factor PATH=int:LOW:HIGH ('naga inspect' lists paths), --total or a table."
        raise InputError(Problem("E_FACTOR", "--factor", "There is nothing to vary.", hint))
    return make_design(read_space(study.document, factors, totals), asked, study.seed)


def _points(design: Design) -> list[Point]:
    names = design.point_names or map(str, range(len(design.points)))
    return [
        Point(name, design.space.overrides(p)) for name, p in zip(names, design.points, strict=True)
    ]


def _extremes(design: Design, points: list[Point]) -> list[Point]:
    """The points with most factors low and most high, which an automatic window must suit."""
    x = as_matrix(design.space, design.points)
    height = ((x - x.min(axis=0)) / np.maximum(np.ptp(x, axis=0), 1e-300)).sum(axis=1)
    return [points[i] for i in dict.fromkeys([height.argmin(), height.argmax()])]


def _forecast(study: Study, points: int, replications: int) -> str:
    """Times the first replications of the extreme points, which the study then keeps."""
    evaluator = study.evaluator

    def seconds_for(point: Point, n: int) -> float:
        began = perf_counter()
        evaluator.evaluate([point], min(n, replications))
        return perf_counter() - began

    # A point's first replication also builds its model.
    first, later = (min(seconds_for(point, n) for point in study.piloted) for n in (1, 2))
    seconds = points * (first + (replications - 1) * later) / study.workers
    size = f"{count(points, 'point')} × {count(replications, 'replication')}"
    return f"{size}: expect about {_duration(seconds)}."


def _duration(seconds: float) -> str:
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * length:
            return count(round(seconds / length), unit)
    return count(math.ceil(seconds), "second")
