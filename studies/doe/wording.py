"""An experiment's conclusions, in sentences for someone who knows the plant."""

import math
from collections.abc import Container, Iterator, Sequence

from engine import kpis
from studies.doe.analysis import Analysis, has_replications
from studies.doe.designs import ROMAN, Design
from studies.doe.effects import Effect
from studies.doe.surface import Surface
from studies.samples import Sample
from studies.statistics import estimate
from studies.wording import count, listing, number, plain_name, plus_minus, shown, title

_MEANINGS = {
    "interaction": "a × b: add this to the effect of a when b is high; subtract it when b is low.",
    "curvature": "curvature: the middle of the range, less the average of its ends.",
    "blend": "balance: what is lost by moving a step between the two, either way on average.",
}
_RESOLUTIONS = {
    3: "a factor's effect may really be an interaction of two others. Confirm with "
    "--design fractional:4.",
    4: "the factors' effects are free of two-factor interactions, but those are mixed up with "
    "each other. --design fractional:5 separates them.",
}


def roman(resolution: int) -> str:
    return ROMAN[resolution - 1] if resolution <= len(ROMAN) else str(resolution)


def meanings(kinds: Container[str], has_total: bool) -> Iterator[str]:
    """How to read effects of these kinds."""
    if has_total:
        yield "+N: the effect of giving N more to this one, taken evenly from the others."
    yield from (meaning for kind, meaning in _MEANINGS.items() if kind in kinds)


def answer(design: Design, samples: Sequence[Sample], found: Analysis) -> str:
    return " ".join([*_no_steady_state(found), _conclusion(design, samples, found)])


def _no_steady_state(found: Analysis) -> Iterator[str]:
    if found.growing:
        yield (
            f"{title(found.response)} has no steady state at {len(found.growing):,} of "
            f"{count(len(found.used), 'point')}, so its effects hold only for runs of this length."
        )


def _conclusion(design: Design, samples: Sequence[Sample], found: Analysis) -> str:
    name = plain_name(found.response)
    if design.space.totals and found.ranking:
        return _best_point(design, samples, found)
    measured = [effect for effect in found.effects if effect.separable]
    if not measured:
        return f"These points cannot separate the effect of any factor on {name}."
    if clear := [effect for effect in measured if effect.significant]:
        least = abs(clear[0].estimate.mean) - clear[0].estimate.half_width
        rivals = [
            effect.label
            for effect in measured
            if effect.factors != clear[0].factors
            and abs(effect.estimate.mean) + effect.estimate.half_width >= least
        ]
        doubt = f" {listing(rivals, 3)} may matter as much." if rivals else ""
        return _effect(clear[0], name) + doubt
    if not any(effect.estimate.mean for effect in measured):
        return f"The factors have no effect on {name} at these points."
    return (
        f"No factor has a clear effect on {name}. The largest, {measured[0].label} at "
        f"{plus_minus(measured[0].estimate, signed=True)}, could be chance."
    )


def notes(design: Design, samples: Sequence[Sample], analyses: Sequence[Analysis]) -> list[str]:
    said = [*_no_steady_state(found) for found in analyses[1:]]
    said += [*_limits(design, samples, found) for found in analyses]
    if design.resolution:
        meaning = _RESOLUTIONS.get(design.resolution, "all the effects shown are separate.")
        said.append(f"Resolution {roman(design.resolution)}: {meaning}")
    if design.space.totals and len(design.points) != design.space.count:
        said.append("Better allocations may lie between those tried; 'naga optimize' finds them.")
    said += [_surface(found.surface) for found in analyses if found.surface]
    return list(dict.fromkeys(said))


def _best_point(design: Design, samples: Sequence[Sample], found: Analysis) -> str:
    best = found.ranking[0]
    pairs = zip(design.space.factors, design.points[best], strict=True)
    values = [f"{factor.label} = {shown(value)}" for factor, value in pairs]
    point = f"({', '.join(values)})" if len(values) <= 5 else f"point {samples[best].point.name}"
    most = "highest" if kpis.direction(found.response) == "max" else "lowest"
    ties = f"; {count(len(found.ties), 'other')} cannot be told from it" if found.ties else ""
    figure = plus_minus(estimate(samples[best].column(found.response)[: found.replications]))
    return (
        f"Of {count(len(found.used), 'allocation')}, {point} has the {most} "
        f"{plain_name(found.response)}: {figure}{ties}."
    )


def _effect(effect: Effect, name: str) -> str:
    size = plus_minus(effect.estimate.scaled(math.copysign(1, effect.estimate.mean)))
    rises = effect.estimate.mean > 0
    if effect.kind == "main":
        move = effect.change.replace(" → ", " to ", 1)
        cause = f"adding {move[1:]}" if move.startswith("+") else f"going from {move}"
        verb = "raises" if rises else "lowers"
        return f"{effect.subject} matters most: {cause} {verb} {name} by {size}."
    if effect.kind == "curvature":
        return (
            f"{effect.label} matters most, but not in a straight line: in the middle of its range, "
            f"{name} is {size} {'above' if rises else 'below'} the average of the two ends."
        )
    return (
        f"The largest effect on {name} is the {effect.change} of {effect.label}, "
        f"{plus_minus(effect.estimate, signed=True)}: choose these two together."
    )


def _limits(design: Design, samples: Sequence[Sample], found: Analysis) -> Iterator[str]:
    """What the design could not measure, and what would."""
    complete = sum(has_replications(sample, found.replications) for sample in samples)
    if missing := len(samples) - complete:
        yield f"The effects leave out {count(missing, 'point')} that failed or did not finish."
    if undefined := complete - len(found.used):
        name = plain_name(found.response)
        yield f"The effects on {name} leave out {count(undefined, 'point')} where it is undefined."
    if found.replications == 1:
        yield "One replication gives no intervals, so no effect can be called clear."
    if lost := [effect.label for effect in found.effects if not effect.separable]:
        yield f"To separate the effect of {listing(lost)}, add points that vary each by itself."
    if found.fit is None:
        return
    doubtful = [e for e in found.effects if e.separable and e.estimate.mean and not e.significant]
    if found.replications > 1 and any(effect.kind == "main" for effect in doubtful):
        more = "--replications" if found.balanced else "points or --replications"
        yield f"An effect that is not clear may still be real; more {more} would tell."
    if found.fit.pairs_left_out and not design.resolution:
        enough = "a factorial design" if design.name == "oat" else "more points"
        pairs = count(found.fit.pairs_left_out, "two-factor interaction")
        yield f"These points cannot separate {pairs}; that takes {enough}."
    if design.name == "oat":
        yield "Each effect holds with the other factors at the middle of their ranges."
    if not found.balanced and found.fit.spare_points:
        yield "The intervals also allow for what the fitted effects fail to explain."


def _surface(surface: Surface) -> str:
    subject = f"The surface for {plain_name(surface.response)} is {surface.kind}"
    if math.isnan(surface.cv_rmse):
        return f"{subject}. It needs every point, so none is spare to cross-validate it."
    said = f"{subject}; its cross-validated error is {number(surface.cv_rmse, 2)}"
    share = surface.explained(surface.cv_rmse)
    if math.isnan(share):
        return f"{said}."
    warning = ", too little to predict from" if share < 0.7 else ""
    return (
        f"{said}. It explains {math.floor(1000 * max(share, 0)) / 10:g}% of the variation{warning}."
    )
