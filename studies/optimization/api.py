"""`optimize`: reads the question, has it answered, and gathers the result."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from engine.problems import InputError, Problem
from studies.models import ModelSource
from studies.optimization.collect import collect
from studies.optimization.lab import DETAIL, ESTIMATE, Lab
from studies.optimization.request import Options, Request
from studies.optimization.result import OptimizeResult
from studies.sampling import replicate
from studies.settings import listed
from studies.study import Study
lazy from studies.optimization.optimizer import Optimizer, open_storage
lazy from studies.optimization.questions import answer

Texts = str | Sequence[str]


def optimize(
    model: ModelSource,
    *,
    total: float | str | Sequence[float | str] = (),
    target: float | None = None,
    frontier: str | Sequence[int] | None = None,
    factors: Texts = (),
    responses: Texts = (),
    goal: str | None = None,
    objectives: Texts = (),
    constraints: Texts = (),
    budget: int | None = None,
    method: str = "auto",
    indifference: float | str = 0.001,
    storage: str | None = None,
    **settings: Any,
) -> OptimizeResult:
    """Find the best values of some factors; by default, where the model's places should go.

    `total` fixes the sum of the factors, as `12` or `"PATTERN=12"` or a list of such. Instead,
    `target` asks for the fewest places that reach a throughput, and `frontier=(low, high)` for
    the best allocation of each total. `budget` counts replications, and `indifference` is the
    share of the objective that is not worth resolving. The rest is written as for the command.

        result = optimize("line_with_buffers", total=12)
        result.best.values, result.gain, result.summary
    """
    if settings.get("precision") is not None:
        message, hint = "A search chooses its own replications.", "Set `indifference` instead."
        raise InputError(Problem("E_SETTING", "precision", message, hint))
    options = Options(
        total=_listed(total),
        target=_number(float, target, "--target"),
        frontier=None if frontier is None else ":".join(_listed(frontier)),
        factors=_listed(factors),
        responses=_listed(responses),
        goal=goal,
        objectives=_listed(objectives),
        constraints=_listed(constraints),
        budget=_number(int, budget, "--budget"),
        method=method,
        indifference=str(indifference).strip(),
    )
    with Study("optimize", model, settings, asdict(options)) as study:
        request = Request(study, options)
        database = open_storage(storage) if storage else None
        study.piloted = request.variants()
        lab = Lab(request)
        optimizer = Optimizer(lab, request.method, database)
        found = answer(optimizer)
        result = collect(lab, found, optimizer.method, optimizer.save())
        if study.settings.require and found.winner is not None and not study.interrupted:
            stage = DETAIL if lab.recurrence else ESTIMATE
            checked = replicate(study, [lab.point(found.winner)], lab.sizes.detailed, stage=stage)
            result.verdicts = checked["verdicts"]
        return study.finish(result, failures_matter=False)


def _listed(given: float | str | Sequence[float | str] | None) -> list[str]:
    return [str(each) for each in listed(given)]


def _number[Number: (int, float)](kind: type[Number], given: Any, flag: str) -> Number | None:
    try:
        return None if given is None else kind(given)
    except TypeError, ValueError, OverflowError:
        raise InputError(Problem("E_SETTING", flag, f"Expected a number, not {given!r}.")) from None
