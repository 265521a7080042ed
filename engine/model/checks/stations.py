"""The blocks that seize and release machines and workers."""

from collections import defaultdict

from engine.model.blocks import Conveyor, Queueing, Release, Work
from engine.model.checks.review import Review

_OWN_MACHINES = "machines mtbf mttr"
_QUEUE = "queue_capacity balk_if renege_after hold_until_space"


def check_stations(review: Review) -> None:
    skills = {fleet.name: {*unit.skills for unit in fleet.units} for fleet in review.model.fleets}
    for block in review.flow.blocks(Queueing):
        where = f"blocks.{block.name}"
        if block.seizes:
            _check_machine(review, block, where)
            _check_queue(review, block, where)
        if isinstance(block, Work):
            _check_work(review, block, where)
        _check_worker(review, block, where, skills)
    for release in review.flow.blocks(Release):
        where = f"blocks.{release.name}"
        review.refer(f"{where}.resource", release.resource, review.pools, "resource, set or fleet")
        if release.resource not in review.flow.workers:
            review.ignore(where, release, "worker_when_blocked", "unless a worker is released")
    _check_preemption(review)
    _check_pairing(review)


def _check_machine(review: Review, block: Queueing, where: str) -> None:
    if block.machine is None:
        if block.worker_fleet is None:
            hint = "Give it 'resource', 'worker_fleet' or, on a PROCESS, 'machines' of at least 1."
            review.missing(where, "The block has neither a machine nor a worker.", hint)
        else:
            fields = "quantity balk_if renege_after"
            review.forbid(where, block, fields, "where a worker alone is the station")
    elif block.machine in review.seizable:
        _check_quantity(review, block, block.machine, where)
    else:
        _refer_to_machine(review, block, where)


def _refer_to_machine(review: Review, block: Queueing, where: str) -> None:
    if block.resource in review.fleets and block.resource not in review.seizable:
        hint = "Name workers in 'worker_fleet', and free them with a RELEASE block."
        review.report("E_CONFLICT", f"{where}.resource", f"'{block.resource}' is a fleet.", hint)
    else:
        review.refer(f"{where}.resource", block.resource, review.seizable, "resource or set")


def _check_quantity(review: Review, block: Queueing, machine: str, where: str) -> None:
    members = review.members(machine)
    sizes = [review.model.units(review.resources[m]) for m in members if m in review.resources]
    if sizes and block.quantity > max(sizes):
        review.report(
            "E_QUANTITY",
            f"{where}.quantity",
            f"The block needs {block.quantity} of '{machine}' at once, which has {max(sizes)}.",
            "Raise the capacity, or lower the quantity.",
        )


def _check_queue(review: Review, block: Queueing, where: str) -> None:
    if block.balk_if is None and block.renege_after is None:
        review.ignore(where, block, "leave_to", "without 'balk_if' or 'renege_after'")
    elif block.leave_to is None:
        message = "Parts that balk or renege have nowhere to go."
        review.report("E_QUEUE_NO_LEAVE_LINK", where, message, "Name a block in 'leave_to'.")
    if not block.hold_until_space:
        review.ignore(where, block, "space_of", "without 'hold_until_space'")
        return
    name = block.space_of or review.model.targets[block.name][0]
    target = review.model.by_name.get(name)
    if target is None:
        code = "E_HOLD_SPACE_TARGET"
        review.refer(f"{where}.space_of", block.space_of, review.model.by_name, "block", code)
    elif not target.places or target is block:
        review.report(
            "E_HOLD_SPACE_TARGET",
            f"{where}.hold_until_space",
            f"The block cannot reserve a place at '{name}'.",
            "In 'space_of', name another block that has at least one place and a limit.",
        )


def _check_work(review: Review, block: Work, where: str) -> None:
    if not block.seizes:
        fields = f"{_OWN_MACHINES} {_QUEUE} station_capacity preempt"
        review.forbid(where, block, fields, f"with action '{block.action}', which seizes nothing")
        review.ignore(where, block, "leave_to quantity", f"with action '{block.action}'")
        if not block.releases:
            review.ignore(where, block, "resource", "with action 'Delay'")
        elif block.resource is None:
            review.missing(where, "The block does not say what it releases.", "Give 'resource'.")
        else:
            _refer_to_machine(review, block, where)
    elif block.resource is not None:
        hint = "Give the resource a 'capacity', and list it under 'failures'."
        review.forbid(where, block, _OWN_MACHINES, "together with 'resource'", hint)
    elif not block.machines:
        review.forbid(where, block, "mtbf mttr preempt", "without a machine")
    elif (block.mtbf is None) != (block.mttr is None):
        given, absent = ("mttr", "mtbf") if block.mtbf is None else ("mtbf", "mttr")
        review.missing(f"{where}.{given}", f"'{given}' needs '{absent}'.", "Give both or neither.")
    if block.station_capacity is not None:
        review.forbid(where, block, "queue_capacity", "together with 'station_capacity'")
    if block.setup is None and block.setup_cost is None:
        review.ignore(where, block, "setup_key initial_key", "without 'setup' or 'setup_cost'")
    if block.worker_fleet is None:
        review.ignore(where, block, "worker_when_blocked", "without 'worker_fleet'")


def _check_worker(review: Review, block: Queueing, where: str, skills: dict[str, set[str]]) -> None:
    review.refer(f"{where}.node", block.node, review.nodes, "network node")
    fleet = block.worker_fleet
    if fleet is None:
        review.forbid(where, block, "worker_skill", "without 'worker_fleet'", "Name the fleet.")
        return
    workers = review.flow.workers
    review.refer(f"{where}.worker_fleet", fleet, workers, "fleet of workers", "E_WORKER_FLEET")
    if fleet in workers:
        what = f"worker of '{fleet}' with the skill"
        code = "E_WORKER_SKILL_UNKNOWN"
        review.refer(f"{where}.worker_skill", block.worker_skill, skills[fleet], what, code)
    if review.model.network and block.node is None:
        message = "The worker does not know where to walk."
        review.report("E_WORKER_NO_NODE", where, message, "Give the block a 'node'.")


def _check_preemption(review: Review) -> None:
    preempting = [block for block in review.flow.blocks(Work) if block.preempt]
    if not preempting:
        return
    keepers, blockers = _unfit_for_preemption(review)
    for block in preempting:
        where, machine = f"blocks.{block.name}.preempt", block.machine
        if machine in review.sets:
            message = f"'{machine}' is a set, and only a single resource can be preempted."
            review.report("E_PREEMPT_RESOURCE_SET", where, message, "Name one of its members.")
        elif machine in keepers:
            message = (
                f"'{machine}' cannot be preempted: '{keepers[machine]}' sends parts on with it."
            )
            hint = "Every block that seizes it must be a PROCESS with action 'Seize Delay Release'."
            review.report("E_PREEMPT_SCOPE", where, message, hint)
        elif machine in blockers:
            review.report(
                "E_PREEMPT_BLOCKING",
                where,
                f"'{machine}' cannot be preempted: '{blockers[machine]}' may be blocked on it with "
                "a finished part, which has no work left to resume.",
                "Use 'priority' alone, or remove the limited space after that station.",
            )


def _unfit_for_preemption(review: Review) -> tuple[dict[str, str], dict[str, str]]:
    """For each resource, a block that sends parts on with it, and one that can block it."""
    flow = review.flow
    keepers = {b.exit_resource: b.name for b in flow.blocks(Conveyor) if b.exit_resource}
    blockers = {}
    for block in flow.blocks(Queueing):
        if block.seizes and (machine := block.machine):
            members = review.members(machine)
            if not block.releases:
                keepers.update(dict.fromkeys(members, block.name))
            elif block.hold_until_space or flow.is_blocking(block):
                blockers.update(dict.fromkeys(members, block.name))
    return keepers, blockers


def _check_pairing(review: Review) -> None:
    """What one block seizes and keeps, another must release."""
    flow = review.flow
    kept: dict[str | None, list[str]] = defaultdict(list)
    freed: dict[str | None, list[str]] = defaultdict(list)
    for block in flow.blocks(Queueing):
        if block.seizes and not block.releases:
            kept[block.machine].append(block.name)
            kept[block.worker_fleet].append(block.name)
        elif block.releases and not block.seizes:
            freed[block.machine].append(block.name)
    for belt in flow.blocks(Conveyor):
        kept[belt.exit_resource].append(belt.name)
    for release in flow.blocks(Release):
        freed[release.resource].append(release.name)
    for name, blocks in kept.items():
        if name in review.pools and name not in freed:
            message = f"'{name}' is seized here and never released; disposal does not free it."
            review.report("W_NEVER_RELEASED", f"blocks.{blocks[0]}", message, "Add a RELEASE.")
    for name, blocks in freed.items():
        if name in review.pools and name not in kept:
            message = f"No part holds '{name}' when it gets here, so the first one stops the run."
            hint = "Release the name that a SEIZE or a 'Seize Delay' took."
            review.report("W_NEVER_SEIZED", f"blocks.{blocks[0]}", message, hint)
