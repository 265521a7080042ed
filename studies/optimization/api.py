"""`optimize`: reads the question, checks it, and has it answered."""

import math
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from engine import kpis
from engine.formats.document import Document
from engine.problems import InputError, Problem
from engine.theory.bounds import capacity_bound
from studies.factors import Space, read_space
from studies.models import ModelSource
from studies.optimization import questions
from studies.optimization.collect import collect
from studies.optimization.goal import Goal, Reader
from studies.optimization.lab import DETAIL, ESTIMATE, Lab, corners
from studies.optimization.questions import Findings, places_of, with_total
from studies.optimization.result import OptimizeResult
from studies.samples import Point
from studies.sampling import replicate
from studies.study import Study

if TYPE_CHECKING:
    from studies.optimization.samplers import Optimizer

METHODS = {name: name for name in ("auto", "tpe", "cmaes", "nsga2", "random")}
METHODS |= {"optuna": "tpe", "optuna-nsga2": "nsga2"}
LEAST_BUDGET = 10
MOST_TOTALS = 500  # on a frontier
AMPLE_PLACES = 10_000  # in one buffer: how far a target is pursued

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
    totals, factors = _listed(total), _listed(factors)
    responses, objectives, constraints = map(_listed, (responses, objectives, constraints))
    options = {
        "total": totals,
        "target": target,
        "frontier": frontier,
        "factors": factors,
        "responses": responses,
        "goal": goal,
        "objectives": objectives,
        "constraints": constraints,
        "budget": budget,
        "method": method,
        "indifference": indifference,
    }
    with Study("optimize", model, settings, options) as study:
        sweeping = target is not None or frontier is not None
        space = _read_space(study.document, factors, totals, sweeping)
        reader = Reader(study.keys, [path for factor in space.factors for path in factor.paths])
        flag = "--objective" if objectives else "--response"
        aim = Goal(
            [
                reader.objective(text, goal, flag)
                for text in objectives or responses or [kpis.THROUGHPUT]
            ],
            [reader.constraint(text) for text in dict.fromkeys(constraints)],
            _share(indifference),
        )
        sweep = _read_frontier(frontier, space) if frontier is not None else []
        _check(study, aim, target, sweep, budget, method)
        study.check(corners(space))
        bound = _bound(study, space, aim) if target is not None else None
        study.points = [_typical(with_total(space, sweep[-1]) if sweep else space, target, bound)]

        # Optuna is imported only now that the input is known to be sound.
        from studies.optimization.samplers import Optimizer, open_storage

        database = open_storage(storage) if storage else None
        lab = Lab(study, space, aim, budget, 3 if target is not None else max(1, len(sweep) // 4))
        optimizer = Optimizer(lab, METHODS[method], database)
        found = _answer(optimizer, target, sweep)
        found.bound = bound
        return study.finish(_result(optimizer, found), failures_matter=False)


def _answer(optimizer: "Optimizer", target: float | None, sweep: list[int]) -> Findings:
    lab = optimizer.lab
    several = len(lab.goal.objectives) > 1
    found = Findings(
        "target"
        if target is not None
        else "frontier"
        if sweep
        else "pareto"
        if several
        else "best",
        target=target,
    )
    with lab.study.until_interrupted():
        if target is not None:
            questions.find_target(optimizer, found)
        elif sweep:
            questions.find_frontier(optimizer, sweep, found)
        elif several:
            questions.find_front(optimizer, found)
        else:
            questions.find_best(optimizer, found)
    if lab.study.interrupted and found.winner is None:
        reaching = [row for row in found.rows if row.verdict == "feasible"]
        fewest = min(reaching, key=lambda row: row.total).values if reaching else None
        found.winner = lab.leader if target is None else fewest
    return found


def _result(optimizer: "Optimizer", found: Findings) -> OptimizeResult:
    lab, study = optimizer.lab, optimizer.lab.study
    result = collect(lab, found, optimizer.method, optimizer.save())
    stage = DETAIL if lab.recurrence else ESTIMATE
    if found.winner is None or study.interrupted:
        return result
    if stage in lab.samples[found.winner] or study.settings.require:
        done = replicate(study, [lab.point(found.winner)], lab.detailed, stage=stage)
        result.verdicts = done["verdicts"]
        result.problems += done["problems"]
    return result


def _listed(given: float | str | Sequence[float | str] | None) -> list[str]:
    if isinstance(given, str) or not isinstance(given, Sequence):
        return [] if given is None else [str(given)]
    return [str(each) for each in given]


def _read_space(document: Document, factors: list[str], totals: list[str], sweeping: bool) -> Space:
    """With `sweeping`, the places are left free: their total is still to be chosen."""
    buffers = document.buffer_paths()
    if not (factors or buffers or any("=" in total for total in totals)):
        hint = "Add a BUFFER, even of capacity 0, or name what to vary with --factor."
        raise _refusal("", "The model has no buffers to share places among.", hint)
    if not sweeping:
        if factors or totals:
            return read_space(document, factors, totals)
        if present := sum(map(document.value, buffers)):
            return read_space(document, totals=[present])
        raise _refusal("", "The model's buffers have no places to move.", "Give some with --total.")
    if any("=" not in total for total in totals):
        raise _refusal("--total", "--target and --frontier choose the total themselves.")
    ranged = [text if "=" in text else f"{text}=int:0:{AMPLE_PLACES}" for text in factors]
    space = read_space(document, ranged, totals)
    if not places_of(space):
        used = {path for factor in space.factors for path in factor.paths}
        ranged += [f"{path}=int:0:{AMPLE_PLACES}" for path in buffers if path not in used]
        space = read_space(document, ranged, totals)
    if not places_of(space):
        raise _refusal("--factor", "There is no buffer or int factor whose total could vary.")
    return space


def _read_frontier(frontier: str | Sequence[int], space: Space) -> list[int]:
    text = frontier if isinstance(frontier, str) else ":".join(map(str, frontier))
    where = f"--frontier {text}"
    match = re.fullmatch(r"(\d{1,9}):(\d{1,9})(?::([1-9]\d{0,8}))?", text.strip())
    if not match or int(match[1]) > int(match[2]):
        raise _refusal(
            where, "Expected LOW:HIGH or LOW:HIGH:STEP, in whole numbers from low to high."
        )
    totals = range(int(match[1]), int(match[2]) + 1, int(match[3] or 1))
    if len(totals) > MOST_TOTALS:
        raise _refusal(where, f"A frontier has at most {MOST_TOTALS} totals.", "Add a :STEP.")
    for each in totals:
        with_total(space, each, where)
    return list(totals)


def _share(indifference: float | str) -> float:
    text = str(indifference).strip()
    try:
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        share = math.nan
    if not 0 < share < 1:
        message = f"Expected a share between 0 and 100%, such as 0.1%, not '{text}'."
        raise _refusal("--indifference", message)
    return share


def _check(
    study: Study,
    goal: Goal,
    target: float | None,
    sweep: list[int],
    budget: int | None,
    method: str,
) -> None:
    several, least = (
        len(goal.objectives) > 1,
        LEAST_BUDGET * (len(sweep) or (1 if target is None else 20)),
    )
    faults = [
        (method not in METHODS, "--method", f"The methods are {', '.join(METHODS)}."),
        (method == "cmaes" and several, "--method", "CMA-ES takes only one objective."),
        (
            budget is not None and budget < least,
            "--budget",
            f"At least {least} replications are needed.",
        ),
        (target is not None and not math.isfinite(target), "--target", "Expected a number."),
        (target is not None and bool(sweep), "--target", "Give --target or --frontier, not both."),
        (
            several and (target is not None or bool(sweep)),
            "--objective",
            "--target and --frontier take one objective.",
        ),
        (not study.settings.crn, "crn", "A search always uses common random numbers."),
    ]
    if problems := [Problem("E_OPTIMIZE", where, text) for found, where, text in faults if found]:
        raise InputError(*problems)


def _bound(study: Study, space: Space, goal: Goal) -> float | None:
    """The throughput that no allocation can exceed, where theory knows it."""
    buffers = set(study.document.buffer_paths())
    applies = goal.is_throughput and all(buffers >= set(factor.paths) for factor in space.factors)
    bound = capacity_bound(study.model) if applies else None
    return bound.throughput if bound else None


def _typical(space: Space, target: float | None, bound: float | None) -> Point:
    """A point that an automatic window must suit besides the model: more places settle later."""
    if target is None:
        even = [total.even() for total in space.totals]
        return Point(
            "typical", space.overrides(space.join(even, tuple(f.at(0.5) for f in space.free)))
        )
    if bound is None or not 0 < target < bound:
        return Point("typical")
    places = round(target / (bound - target))  # about what two exponential stations would need
    return Point(
        "typical", {f.paths[0]: int(min(max(places, f.low), f.high)) for f in space.factors}
    )


def _refusal(where: str, message: str, hint: str = "") -> InputError:
    return InputError(Problem("E_OPTIMIZE", where, message, hint))
