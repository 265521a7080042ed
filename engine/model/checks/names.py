"""Names must tell things apart."""

from collections.abc import Sequence

from engine.model.blocks import Station
from engine.model.checks.review import Review
from engine.model.expressions.syntax import KEYWORDS
from engine.model.expressions.terms import CLOCK, HORIZON
from engine.model.fields import Named

_SECTIONS = (
    "blocks",
    "resources",
    "resource_sets",
    "fleets",
    "failures",
    "schedules",
    "tables",
    "fixed_costs",
    "motion_profiles",
    "sequences",
)
_RESERVED = (*KEYWORDS, CLOCK.name, HORIZON.name)


def check_names(review: Review) -> None:
    model = review.model
    for section in _SECTIONS:
        review.unique(section, [record.name for record in getattr(model, section)], "name")
    review.unique("part_types", [kind.name.upper() for kind in model.part_types], "name")
    if model.network:
        review.unique("network.nodes", [node.name for node in model.network.nodes], "name")
    stations = review.flow.blocks(Station)
    aliases = [s.alias for s in stations if s.alias and s.alias != s.name]
    review.unique("blocks", [*{s.name for s in stations}, *aliases], "station name or alias")
    _check_pools(review)
    _check_plain_names(review)


def _check_pools(review: Review) -> None:
    """Resources, sets, fleets and the machines that blocks own are all seized by name."""
    model = review.model
    sections: dict[str, Sequence[Named]] = {
        "resources": model.resources,
        "resource_sets": model.resource_sets,
        "fleets": model.fleets,
        "blocks": model.all_resources[len(model.resources) :],
    }
    first_in: dict[str, str] = {}
    for section, records in sections.items():
        for name in [record.name for record in records]:
            if first_in.setdefault(name, section) == section:
                continue
            message, hint = f"'{name}' is also a name under {first_in[name]}.", "Rename one."
            if section == "blocks":
                message += " A block without 'resource' has machines under its own name."
                hint = f"Write 'resource: {name}' to use that one, or rename the block."
            review.report("E_DUPLICATE_NAME", f"{section}.{name}", message, hint)


def _check_plain_names(review: Review) -> None:
    model = review.model
    for name in model.variables:
        if name in model.parameters:
            message = f"'{name}' is both a parameter and a variable."
            review.report("E_DUPLICATE_NAME", f"variables.{name}", message, "Rename one.")
    for section, names in (("parameters", model.parameters), ("variables", model.variables)):
        for name in _RESERVED:
            if name in names:
                message = f"In an expression, '{name}' has a built-in meaning that hides this one."
                review.report("W_HIDDEN_NAME", f"{section}.{name}", message, "Rename it.")
