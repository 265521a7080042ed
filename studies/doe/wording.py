"""An experiment's conclusions, in sentences for someone who knows the plant."""

import math
from collections.abc import Iterator, Sequence

from engine import kpis
from studies.doe.analysis import Analysis
from studies.doe.designs import ROMAN, Design
from studies.doe.effects import Effect
from studies.doe.surface import Surface
from studies.factors import Value
from studies.samples import Sample
from studies.statistics import estimate
from studies.wording import count, listing, number, plus_minus

_PLAIN_NAMES = {kpis.THROUGHPUT: "throughput", kpis.LEAD_TIME: "lead time", kpis.WIP: "WIP"}
_RESOLUTIONS = {
    3: "a factor's effect may really be an interaction of two others. Confirm with "
    "--design fractional:4.",
    4: "the factors' effects are free of two-factor interactions, but those are mixed up with "
    "each other. --design fractional:5 separates them.",
}


def plain_name(key: str) -> str:
    return _PLAIN_NAMES.get(key, key)


def roman(resolution: int) -> str:
    return ROMAN[resolution - 1] if resolution <= len(ROMAN) else str(resolution)


def shown(value: Value) -> str:
    return number(value) if isinstance(value, float) else str(value)


def answer(design: Design, samples: Sequence[Sample], found: Analysis) -> str:
    name = plain_name(found.response)
    if design.space.totals and found.ranking:
        return _best_point(design, samples, found)
    measured = [effect for effect in found.effects if effect.separable]
    if not measured:
        return f"These points cannot separate the effect of any factor on {name}."
    clear = [effect for effect in measured if effect.significant]
    if clear:
        return f"The largest effect on {name}: {_effect(clear[0], design)}."
    if not any(effect.estimate.mean for effect in measured):
        return f"The factors have no effect on {name} at these points."
    return (
        f"No factor has a clear effect on {name}. The largest, {measured[0].label} at "
        f"{plus_minus(measured[0].estimate, signed=True)}, could be chance."
    )


def notes(design: Design, samples: Sequence[Sample], analyses: Sequence[Analysis]) -> list[str]:
    said = [note for found in analyses for note in _limits(design, samples, found)]
    if design.resolution:
        meaning = _RESOLUTIONS.get(design.resolution, "all the effects shown are separate.")
        said.append(f"Resolution {roman(design.resolution)}: {meaning}")
    if design.space.totals and len(design.points) != design.space.count:
        said.append("Better allocations may lie between those tried; 'naga optimize' finds them.")
    said += [_surface(found.surface) for found in analyses if found.surface]
    return list(dict.fromkeys(said))


def _best_point(design: Design, samples: Sequence[Sample], found: Analysis) -> str:
    best = found.ranking[0]
    values = [shown(value) for value in design.points[best]]
    point = f"({', '.join(values)})" if len(values) <= 12 else f"point {samples[best].point.name}"
    most = "highest" if kpis.direction(found.response) == "max" else "lowest"
    ties = f"; {count(len(found.ties), 'other')} cannot be told from it" if found.ties else ""
    return (
        f"Of {count(len(found.used), 'allocation')}, {point} has the {most} "
        f"{plain_name(found.response)}, {plus_minus(estimate(samples[best].column(found.response)))}{ties}."
    )


def _effect(effect: Effect, design: Design) -> str:
    size = plus_minus(effect.estimate.scaled(math.copysign(1, effect.estimate.mean)))
    rises = effect.estimate.mean > 0
    if effect.kind == "curvature":
        side = "higher" if rises else "lower"
        return f"it is {size} {side} in the middle of {effect.label} than halfway between its ends"
    if effect.kind != "main":
        return f"the {effect.change} {effect.label}, {plus_minus(effect.estimate, signed=True)}"
    free = any(factor.name in effect.factors for factor in design.space.free)
    move = (
        f"going {effect.change} in {effect.label}"
        if free
        else f"{effect.change} for {effect.label}"
    )
    move = move.replace("going ", "going from ", 1).replace(" → ", " to ", 1)
    return f"{move} {'raises' if rises else 'lowers'} it by {size}"


def _limits(design: Design, samples: Sequence[Sample], found: Analysis) -> Iterator[str]:
    """What the design could not measure, and what would."""
    complete = sum(sample.status == "ok" for sample in samples)
    if missing := len(samples) - complete:
        yield f"The effects leave out {count(missing, 'point')} that failed or did not finish."
    if undefined := complete - len(found.used):
        name = plain_name(found.response)
        yield f"The effects on {name} leave out {count(undefined, 'point')} where it is undefined."
    if found.replications == 1:
        yield "One replication gives no intervals, so no effect can be called clear."
    if lost := [effect.label for effect in found.effects if not effect.separable]:
        yield f"These points cannot separate the effect of {listing(lost)}: each must vary by itself."
    if found.fit is None:
        return
    if found.fit.pairs_left_out and not design.resolution:
        enough = "a factorial design" if design.name == "oat" else "more points"
        yield (
            f"These points cannot separate {count(found.fit.pairs_left_out, 'two-factor interaction')}; "
            f"that takes {enough}."
        )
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
