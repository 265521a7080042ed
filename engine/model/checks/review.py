"""What the checks share: the model, its names, and the problems found so far."""

from collections.abc import Collection, Iterable

from engine.model.fields import Record
from engine.model.flow import Flow
from engine.model.schema import Model
from engine.problems import Problem, did_you_mean

# Each suggestion compares a name with all others.
_MAX_SUGGESTIONS = 20
_MAX_LISTED = 12


class Review:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.flow = Flow(model)
        self.problems: list[Problem] = []
        self.resources = {resource.name: resource for resource in model.all_resources}
        self.sets = {group.name: group for group in model.resource_sets}
        self.fleets = {fleet.name: fleet for fleet in model.fleets}
        self.schedules = {schedule.name: schedule for schedule in model.schedules}
        self.profiles = {profile.name: profile for profile in model.motion_profiles}
        self.sequences = {sequence.name for sequence in model.sequences}
        self.nodes = {node.name for node in model.network.nodes} if model.network else set()
        self.seizable = self.resources.keys() | self.sets.keys()
        self.pools = self.seizable | self.fleets.keys()
        self._suggestions = 0

    def members(self, machine: str) -> list[str]:
        """The resources that a name stands for: a set's members, or else itself."""
        return self.sets[machine].members if machine in self.sets else [machine]

    def report(self, code: str, where: str, message: str, hint: str) -> None:
        self.problems.append(Problem(code, where, message, hint))

    def refer(
        self,
        where: str,
        name: str | None,
        known: Collection[str],
        what: str,
        code: str = "E_UNKNOWN_NAME",
    ) -> None:
        """Reports a name that is given but is not among the known ones."""
        if name is not None and name not in known:
            listed = f"Choose from {listing(known)}." if known else f"The model has no {what}."
            hint = self.suggest(name, known) or listed
            self.report(code, where, f"There is no {what} '{name}'.", hint)

    def suggest(self, name: str, known: Iterable[str]) -> str:
        self._suggestions += 1
        return did_you_mean(name, known) if self._suggestions <= _MAX_SUGGESTIONS else ""

    def unique(self, where: str, names: Iterable[float | str], what: str) -> None:
        seen = set()
        for name in names:
            if name in seen:
                message = f"The {what} {name!r} occurs more than once."
                self.report("E_DUPLICATE_NAME", where, message, "Rename or remove one.")
            seen.add(name)

    def missing(self, where: str, message: str, hint: str) -> None:
        self.report("E_MISSING", where, message, hint)

    def forbid(self, where: str, record: Record, fields: str, reason: str, hint: str = "") -> None:
        """Refuses those of the fields that are set: without them the model means something else."""
        for field in changed(record, fields):
            message = f"'{field}' cannot be used {reason}."
            self.report("E_CONFLICT", f"{where}.{field}", message, hint or "Remove one of them.")

    def ignore(self, where: str, record: Record, fields: str, reason: str) -> None:
        """Warns of those of the fields that are set, though they have no effect."""
        for field in changed(record, fields):
            message = f"'{field}' has no effect {reason}."
            self.report("W_NO_EFFECT", f"{where}.{field}", message, "Remove it, if that is meant.")


def changed(record: Record, fields: str) -> list[str]:
    """Which of the fields, given with spaces between, differ from their defaults."""
    written = record.model_fields_set
    return [
        field
        for field in fields.split()
        if field in written
        and getattr(record, field)
        != type(record).model_fields[field].get_default(call_default_factory=True)
    ]


def listing(names: Collection[str]) -> str:
    """The first few names, for a message."""
    if len(names) > 10 * _MAX_LISTED:
        return f"the {len(names):,} in the model"
    ordered = sorted(names) if isinstance(names, set) else list(names)
    return ", ".join(ordered[:_MAX_LISTED] + ["..."] * (len(ordered) > _MAX_LISTED))
