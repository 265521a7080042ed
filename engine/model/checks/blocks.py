"""The fields of the blocks that make, steer, mark and keep parts."""

from engine.limits import MAX_PARTS
from engine.model.blocks import (
    Assign,
    Batch,
    Create,
    Decide,
    Duplicate,
    Hold,
    Match,
    Recorder,
    Separate,
    Signal,
)
from engine.model.checks.review import Review, changed

_ROUNDING = 1e-9


def check_blocks(review: Review) -> None:
    flow = review.flow
    for source in flow.blocks(Create):
        _check_source(review, source, f"blocks.{source.name}")
    for decide in flow.blocks(Decide):
        _check_branches(review, decide, f"blocks.{decide.name}")
    for assign in flow.blocks(Assign):
        for target, _ in assign.steps:
            _check_target(review, target, f"blocks.{assign.name}.set")
    for duplicate in flow.blocks(Duplicate):
        _check_part_count(review, duplicate.copies, f"blocks.{duplicate.name}.copies")
    _check_statistics(review)
    _check_holds(review)
    _check_groups(review)
    _check_part_types(review)


def _check_source(review: Review, source: Create, where: str) -> None:
    ways = "interarrival saturated schedule times"
    chosen = changed(source, ways)
    if chosen:
        review.forbid(where, source, " ".join(chosen[1:]), f"together with '{chosen[0]}'")
    else:
        hint = "Give 'interarrival', 'saturated: true', 'schedule' or 'times'."
        review.missing(where, "The source does not say when parts arrive.", hint)
    if source.saturated:
        reason = "on a saturated source, which makes each part as the line takes it"
        review.forbid(where, source, "when_full parts_per_arrival", reason)
    if source.times is not None:
        review.ignore(where, source, "start_time", "with 'times', which count from 0")
    review.refer(f"{where}.sequence", source.sequence, review.sequences, "sequence")
    _check_part_count(review, source.parts_per_arrival, f"{where}.parts_per_arrival")


def _check_part_count(review: Review, count: int, where: str) -> None:
    if count > MAX_PARTS:
        message = f"At most {MAX_PARTS:,} parts can be in the system at once."
        review.report("E_LIMIT", where, message, "Let one part stand for a lot.")


def _check_branches(review: Review, decide: Decide, where: str) -> None:
    by_chance = decide.branches[0].chance is not None
    for index, branch in enumerate(decide.branches):
        at = f"{where}.branches.{index}"
        if branch.chance is None and branch.when is None:
            hint = "Give it 'chance' or 'when'; all other parts go to the block's 'next'."
            review.missing(at, "The branch does not say which parts take it.", hint)
        elif by_chance:
            review.forbid(at, branch, "when", "where branches go by 'chance'", "Use two DECIDEs.")
        else:
            review.forbid(at, branch, "chance", "where branches go by 'when'", "Use two DECIDEs.")
    total = sum(branch.chance or 0 for branch in decide.branches)
    if total > 1 + _ROUNDING or (by_chance and decide.exhaustive and total <= 1 - _ROUNDING):
        review.report(
            "E_CHANCES",
            f"{where}.branches",
            f"The chances add up to {total:.12g}, not 1.",
            "Give each branch its own fraction; only 'next' can take a remainder.",
        )
    elif len(decide.links()) == len(decide.branches):
        review.ignore(where, decide, "next", "where the branches take every part")


def _check_target(review: Review, target: str, where: str) -> None:
    model = review.model
    attribute = target.removeprefix("entity.")
    if attribute != target:
        if attribute in ("id", "creation_time") or not attribute.isidentifier():
            hint = "Choose another name, of letters, digits and underscores."
            review.report("E_ASSIGN_TARGET", where, f"'{target}' cannot be assigned.", hint)
    elif target in model.parameters:
        message = f"'{target}' is a parameter, which cannot change during a run."
        review.report("E_ASSIGN_TARGET", where, message, "Declare it under 'variables'.")
    elif target not in model.variables:
        hint = review.suggest(target, model.variables)
        hint = hint or f"Declare it under 'variables', or write entity.{target} for an attribute."
        review.report("E_ASSIGN_TARGET", where, f"There is no variable '{target}'.", hint)


def _check_statistics(review: Review) -> None:
    first: dict[tuple[str, bool], Recorder] = {}
    for block in review.flow.blocks(Recorder):
        if block.kind == "time_between":
            review.ignore(f"blocks.{block.name}", block, "value", "with kind 'time_between'")
        name = block.statistic or block.name
        other = first.setdefault((name, block.kind == "cost"), block)
        if other.kind != block.kind:
            review.report(
                "E_CONFLICT",
                f"blocks.{block.name}.kind",
                f"The statistic '{name}' is a {block.kind} here, but a {other.kind} at "
                f"'{other.name}'.",
                "Use one kind, or two names.",
            )


def _check_holds(review: Review) -> None:
    sent = {block.signal for block in review.flow.blocks(Signal)}
    for hold in review.flow.blocks(Hold):
        where = f"blocks.{hold.name}"
        if hold.signal is None:
            continue
        review.forbid(where, hold, "until", "together with 'signal'")
        if hold.signal not in sent:
            message = f"No block sends the signal '{hold.signal}', so parts stay here for ever."
            hint = review.suggest(hold.signal, sent) or "Add a SIGNAL block."
            review.report("W_SIGNAL_NEVER_SENT", f"{where}.signal", message, hint)


def _check_groups(review: Review) -> None:
    flow = review.flow
    for match in flow.blocks(Match):
        where = f"blocks.{match.name}.stores"
        review.unique(where, [kind.upper() for kind in match.stores], "part type")
        if max(match.stores.values(), default=0) >= match.size:
            message = f"The block's stores are numbered from 0 to {match.size - 1}."
            review.report("E_VALUE", where, message, "It has one store for each part of a match.")
    if not flow.blocks(Batch) and not any(match.batch for match in flow.blocks(Match)):
        for block in flow.blocks(Separate):
            message = "Nothing makes a batch, so the first part here stops the run."
            review.report("W_NO_BATCH", f"blocks.{block.name}", message, "Add a BATCH before it.")


def _check_part_types(review: Review) -> None:
    """A holding cost under a mistyped name would go unpaid."""
    costly = [kind.name for kind in review.model.part_types if kind.holding_cost]
    if not costly or "entity.e_type" in review.model.assigned:
        return
    makers = (block for block in review.model.blocks if isinstance(block, Create | Batch | Match))
    made = {block.part_type.upper() for block in makers}
    for name in costly:
        if name.upper() not in made:
            message = f"No block makes parts of type '{name}', so its holding cost never applies."
            hint = review.suggest(name, made) or "Give that type to the parts of a CREATE."
            review.report("W_NO_EFFECT", f"part_types.{name}", message, hint)
