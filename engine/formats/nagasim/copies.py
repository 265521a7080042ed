"""The records that submodel instances copy from top-level templates."""

import re
from collections.abc import Iterator
from typing import Any

from engine.formats.nagasim.addressing import NagasimAddressing
from engine.formats.nagasim.fields import is_number, labelled
from engine.formats.nagasim.instances import Instance
from engine.formats.nagasim.reading import (
    Entry,
    Reading,
    Unreadable,
    Written,
    mismatch,
    unsupported,
)
from engine.model.paths import Data, Tree
from engine.problems import InputError, did_you_mean

# What `$Name` copies. Each may name records of later sections, but not of earlier ones.
NAMED_BY_BLOCKS = ("resource_sets", "resources", "fleets", "schedules", "motion_profiles")
COPIED = (*NAMED_BY_BLOCKS, "variables", "failures", "fixed_costs")
QUOTED = re.compile(r"""(["'])(.*?)\1""")


class Copies:
    def __init__(self, data: Data, reading: Reading) -> None:
        self._reading = reading
        self._written = {
            section: [Written(item, where) for where, item in labelled(data.get(section), section)]
            for section in COPIED
        }
        self._templates = {
            section: {name: record for record in records if (name := _name(record))}
            for section, records in self._written.items()
        }
        self._failures_of: dict[str, list[str]] = {}
        for name, failure in self._templates["failures"].items():
            for resource in _names(failure.data.get("resources")):
                self._failures_of.setdefault(resource, []).append(name)
        self._made: dict[str, list[Written]] = {section: [] for section in COPIED}
        self._copied: set[tuple[str, str]] = set()

    def make(self, instance: Instance, definition: Entry) -> None:
        """Copy what an instance names in its blocks or in `scoped`, and what that brings along."""
        edits = self._edits(instance, definition)
        named = (name for section, name in edits if section not in ("failures", "fixed_costs"))
        instance.own_names.update(dict.fromkeys(named))
        done: set[str] = set()
        while names := [name for name in instance.own_names if name not in done]:
            done.update(names)
            for section in (*NAMED_BY_BLOCKS, "variables"):
                for name in filter(self._templates[section].__contains__, names):
                    self._copy(section, name, instance, edits)
        failures = (*self._failures_of.get(own, ()) for own in instance.own_names)
        for name in dict.fromkeys(failures):
            self._copy("failures", name, instance, edits)
        for section, name in edits:
            if section == "fixed_costs":
                self._copy(section, name, instance, edits)

    def records(self, users: list[Any]) -> dict[str, list[Written]]:
        """Each section with its copies, less the templates that `users` have no use for."""
        if not self._copied:
            return self._written
        used, found = set(_mentions(users)), {}
        dropped = {(section, name) for section, name in self._copied if section == "fixed_costs"}
        for section in NAMED_BY_BLOCKS:
            dropped |= {
                (at, name) for at, name in self._copied if at == section and name not in used
            }
            found[section] = self._kept(section, dropped)
            used.update(_mentions([_without_name(record.data) for record in found[section]]))
        gone = {name for section, name in dropped if section in ("resources", "fleets")}
        failures = (
            _without_resources(failure, gone) for failure in self._kept("failures", dropped)
        )
        found["failures"] = list(filter(None, failures))
        return {section: self._kept(section, dropped) for section in COPIED} | found

    def _kept(self, section: str, dropped: set[tuple[str, str]]) -> list[Written]:
        kept = (item for item in self._written[section] if (section, _name(item)) not in dropped)
        return [*kept, *self._made[section]]

    def _edits(self, instance: Instance, definition: Entry) -> dict[tuple[str, str], Written]:
        """The definition's `scoped` fields for each template."""
        edits = {}
        for section, templates in definition.values.get("scoped", {}).items():
            where = definition.where(f"scoped.{section}")
            if section == "levels":
                continue
            if section not in COPIED:
                self._reading.report(where, unsupported(f"A copy of '{section}'"))
                continue
            if not isinstance(templates, dict):
                self._reading.report(where, mismatch(templates, "a record of templates"))
                continue
            for name, fields in templates.items():
                instance.budget.spend(1, where)
                if name not in self._templates[section]:
                    hint = did_you_mean(name, self._templates[section])
                    code = "E_VALUE" if hint else "W_NO_EFFECT"  # a typo, or a deleted template
                    fault = Unreadable(f"'{section}' has no template '{name}'.", hint, code)
                    self._reading.report(f"{where}.{name}", fault)
                elif not isinstance(fields, dict):
                    self._reading.report(f"{where}.{name}", mismatch(fields, "a record of fields"))
                else:
                    edits[section, name] = Written(fields, f"{where}.{name}")
        return edits

    def _copy(
        self, section: str, name: str, instance: Instance, edits: dict[tuple[str, str], Written]
    ) -> None:
        template = self._templates[section][name]
        copy = {**template.data, "name": f"${name}"}
        if section == "failures":
            own = (item for item in _names(copy["resources"]) if item in instance.own_names)
            copy["resources"] = [f"${resource}" for resource in own]
        if members := _names(copy.get("members")):
            copy["members"] = [f"${member}" for member in members]
        if copy.get("capacity_schedule"):
            copy["capacity_schedule"] = f"${copy['capacity_schedule']}"
        copy = instance.fill(copy, template.where)
        if edit := edits.get((section, name)):
            copy = self._edited(section, copy, edit, instance)
        self._made[section].append(Written(copy, template.where, instance.parameters))
        self._copied.add((section, name))

    def _edited(self, section: str, copy: Data, edit: Written, instance: Instance) -> Data:
        addressing = NagasimAddressing()
        tree = Tree({section: [copy]}, addressing)
        for path, written in edit.data.items():
            where = f"{edit.where}.{path}"
            value = instance.fill(written, where)
            if isinstance(written, str) and not written.startswith("$"):
                value = instance.evaluate(value, where)
            try:
                route = tree.find(f"{section}.{copy['name']}.{path}")[0]
            except InputError as error:
                fault = Unreadable(
                    f"The template has no '{path}'.", error.problems[0].hint, "E_PATH"
                )
                self._reading.report(where, fault)
                continue
            default = addressing.defaults(tree.data, route[:-1], {}).get(str(route[-1]))
            tree.set(route, int(value) if type(default) is int and is_number(value) else value)
        edited: Data = tree.data[section][0]
        return edited


def _name(record: Written) -> str | None:
    name = record.data.get("name") if isinstance(record.data, dict) else None
    return name if isinstance(name, str) else None


def _names(value: Any) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def _without_name(data: Any) -> Any:
    return {**data, "name": None} if isinstance(data, dict) else data


def _without_resources(failure: Written, gone: set[str]) -> Written | None:
    listed = _names(failure.data.get("resources")) if _name(failure) else []
    left = [resource for resource in listed if resource not in gone]
    if left == listed:
        return failure
    return Written({**failure.data, "resources": left}, failure.where) if left else None


def _mentions(value: Any) -> Iterator[str]:
    """Every string within a value, and every quoted name within those."""
    if isinstance(value, str):
        yield value
        yield from (found[2] for found in QUOTED.finditer(value))
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _mentions(item)
