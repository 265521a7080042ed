"""Resources, sets and failures."""

from engine.limits import MAX_UNITS_IN_ALL
from engine.model.blocks import Conveyor, Queueing, Work
from engine.model.checks.review import Review
from engine.model.resources import Resource


def check_resources(review: Review) -> None:
    model = review.model
    for resource in model.resources:
        _check_discipline(review, resource, f"resources.{resource.name}")
    for group in model.resource_sets:
        where = f"resource_sets.{group.name}.members"
        review.unique(where, group.members, "member")
        for member in group.members:
            review.refer(where, member, review.resources, "resource")
    _check_failures(review)
    _check_use(review)
    _check_size(review)


def _check_discipline(review: Review, resource: Resource, where: str) -> None:
    if resource.discipline in ("fifo", "lifo"):
        review.ignore(where, resource, "rank_by rerank", f"with discipline {resource.discipline}")
    elif resource.rank_by is None:
        message = f"The discipline '{resource.discipline}' needs a value to rank parts by."
        review.missing(f"{where}.discipline", message, "Give 'rank_by', such as entity.due.")


def _check_failures(review: Review) -> None:
    breakable = review.resources.keys() | review.fleets.keys()
    with_mtbf = {block.name for block in review.flow.blocks(Work) if block.mtbf is not None}
    for failure in review.model.failures:
        where = f"failures.{failure.name}"
        review.unique(f"{where}.resources", failure.resources, "resource")
        for name in failure.resources:
            review.refer(f"{where}.resources", name, breakable, "resource or fleet")
            if failure.name == "breakdown" and name in with_mtbf:
                message = f"The 'mtbf' of '{name}' is already a failure called 'breakdown'."
                review.report("E_DUPLICATE_NAME", where, message, "Rename this one.")
        if failure.basis != "clock":
            reason = f"with basis '{failure.basis}', which each unit counts for itself"
            review.forbid(where, failure, "all_units", reason, "Write 'basis: clock'.")


def _check_use(review: Review) -> None:
    used = {block.machine for block in review.flow.blocks(Queueing)}
    used |= {belt.exit_resource for belt in review.flow.blocks(Conveyor)}
    used |= {*group.members for group in review.model.resource_sets if group.name in used}
    for resource in review.model.resources:
        if resource.name not in used:
            review.report(
                "W_UNUSED_RESOURCE",
                f"resources.{resource.name}",
                "No block uses this resource.",
                f"Write 'resource: {resource.name}' on the blocks that need it.",
            )


def _check_size(review: Review) -> None:
    model = review.model
    units = sum(map(model.units, model.all_resources)) + sum(map(model.units, model.fleets))
    if units > MAX_UNITS_IN_ALL:
        message = f"There are {units:,} machines and movers; the limit is {MAX_UNITS_IN_ALL:,}."
        review.report("E_LIMIT", "", message, "Where parts never wait, use a DELAY.")
