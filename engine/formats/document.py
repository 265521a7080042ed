"""A model as it was written: what paths address, and what every study starts from."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from engine.formats.base import Format
from engine.formats.markup import Positions, folded
from engine.formats.native import NativeFormat
from engine.formats.validation import validate
from engine.formats.values import plain
from engine.model.checks import check_window
from engine.model.paths import Data, Route, Tree, fold, matching, value_at
from engine.model.schema import Model
from engine.problems import InputError, Problem
lazy from engine.formats.nagasim import NagasimFormat

Overrides = Mapping[str, Any]
_NONE: Overrides = {}

_NOT_SETTINGS = re.compile(
    r"(scenarios|info|\$schema|\w+_version)(\.|$)|(.*\.)?(name|type|description)$"
)


@dataclass(frozen=True)
class Document:
    """The data of a model in one of the formats. Nothing changes it; overrides make copies."""

    name: str
    data: Data = field(repr=False)
    path: Path | None = None
    positions: Callable[[], Positions] = field(default=dict, repr=False, compare=False)
    findings: Sequence[Problem] = field(default=(), repr=False, compare=False)  # of its reader
    overridden: frozenset[Route] = field(default=frozenset(), repr=False, compare=False)

    @cached_property
    def format(self) -> Format:
        return format_of(self.data)

    @cached_property
    def scenarios(self) -> dict[str, dict[str, Any]]:
        """Each scenario's overrides, in the order written."""
        return self.format.scenarios(self.data)

    def model(self, overrides: Overrides = _NONE) -> Model:
        """The checked model. Raises `InputError` with all errors."""
        document = self.with_overrides(overrides)
        model, problems = document._check(traps=False) if overrides else self._checked
        errors = [problem for problem in problems if problem.severity == "error"]
        if model is None or errors:
            raise InputError(*map(document._located, errors))
        return model

    def problems(self) -> list[Problem]:
        """All errors and warnings, with their places in the file. Scenarios' paths count too."""
        found = [*self._checked[1], *self._bad_scenario_paths()]
        return [*self.findings, *map(self._located, found)]

    def all_problems(self) -> list[Problem]:
        """Also those of the run settings, and what each scenario brings in. This builds them."""
        window = self._window_problems()
        known = {(problem.code, problem.where) for problem in [*self._checked[1], *window]}
        found = window
        for name, overrides in self.scenarios.items():
            try:
                variant = self.with_overrides(overrides)
            except InputError:
                continue  # `problems` reports bad paths
            found += [
                self._in_scenario(name, problem)
                for problem in [*variant._checked[1], *variant._window_problems()]
                if (problem.code, problem.where) not in known
            ]
        return [*self.problems(), *map(self._located, found)]

    def with_overrides(self, overrides: Overrides) -> Document:
        """A copy with values set by path, in order. A path with `*` sets all that it matches."""
        if not overrides:
            return self
        tree = Tree(self.data, self.format)
        routes, problems = set(self.overridden), []
        for pattern, value in overrides.items():
            try:
                for path in self.expand(pattern) if "*" in pattern else [pattern]:
                    route = tree.find(path)[0]
                    tree.set(route, self.format.tidy(tree.data, route, plain(value, path)))
                    routes.add(route)
            except InputError as error:
                problems += error.problems
        if problems:
            raise InputError(*problems)
        return replace(self, data=tree.data, overridden=frozenset(routes))

    def paths(self, *, defaults: bool = True) -> dict[str, Any]:
        """Every settable path with its present value; without `defaults`, those written."""
        leaves = self._tree.leaves(defaults=defaults)
        return {path: value for path, value in leaves if not _NOT_SETTINGS.match(path)}

    def expand(self, pattern: str) -> list[str]:
        """The paths that a pattern names, in the model's order and spelling."""
        if "*" not in pattern or pattern in self._paths:
            return [self._tree.path(self._tree.find(pattern)[0])]
        if pattern not in self._matches:
            types = {path: self._block_type(path) for path in matching(pattern, self._paths)}
            # `blocks.*.duration` means the stations', not the exit's, which nobody has written.
            meant = {types[path] for path in self.paths(defaults=False) if path in types}
            self._matches[pattern] = [it for it in types if types[it] in meant or not meant]
        return list(self._matches[pattern])

    def value(self, path: str) -> Any:
        return self._tree.find(path)[1]

    def buffer_paths(self) -> list[str]:
        """The paths of all buffers' capacities, in the model's order."""
        return self.format.buffer_paths(self.data)

    def placed(self, problem: Problem) -> Problem:
        """A problem with the typed model, such as a run's, at its place in this document."""
        return self._located(self._as_written(problem))

    def _located(self, problem: Problem) -> Problem:
        """A problem at a path, with the file position in front unless an override set it."""
        if self.path is None:
            return problem
        route = self._tree.nearest(problem.where)
        starts = [route[:length] for length in range(len(route), 0, -1)]
        if self.overridden.intersection(starts):
            return problem
        known = (self._positions.get(folded(start)) for start in starts)
        place = ":".join(map(str, [self.path, *next(filter(None, known), ())]))
        return replace(problem, where=f"{place} {problem.where}".rstrip())

    def to_json(self) -> dict[str, Any]:
        return {"name": self.name, "data": self.data}

    @staticmethod
    def from_json(saved: Mapping[str, Any]) -> Document:
        return document_of(saved["data"], saved["name"])

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker needs neither the caches nor the file's text.
        return Document, (self.name, self.data, self.path)

    @cached_property
    def _tree(self) -> Tree:
        return Tree(self.data, self.format)

    @cached_property
    def _positions(self) -> Positions:
        return self.positions()

    @cached_property
    def _paths(self) -> dict[str, Any]:
        return self.paths()

    @cached_property
    def _matches(self) -> dict[str, list[str]]:
        """What patterns have expanded to; many scenarios or points may share one."""
        return {}

    @cached_property
    def _checked(self) -> tuple[Model | None, list[Problem]]:
        return self._check(traps=True)

    def _check(self, *, traps: bool) -> tuple[Model | None, list[Problem]]:
        """The model if there is one, and its problems at their paths as written."""
        try:
            translation = self.format.translate(self.data)
        except InputError as error:
            return None, error.problems
        model, problems = validate(translation.data, traps=traps)
        return model, translation.with_findings(problems)

    def _as_written(self, problem: Problem) -> Problem:
        return replace(problem, where=self.format.translate(self.data).origin(problem.where))

    def _window_problems(self) -> list[Problem]:
        if (model := self._checked[0]) is None:
            return []
        found = check_window(model, model.simulation.run_length, model.simulation.warmup)
        return [self._as_written(problem) for problem in found]

    def _block_type(self, path: str) -> str:
        route = self._tree.nearest(path)
        block = value_at(self.data, route[:2]) if route[:1] == ("blocks",) and route[2:] else None
        return str(block.get("type")) if isinstance(block, dict) else ""

    def _bad_scenario_paths(self) -> list[Problem]:
        found = []
        for name, overrides in self.scenarios.items():
            try:
                self.with_overrides(overrides)
            except InputError as error:
                found += [self._in_scenario(name, problem) for problem in error.problems]
        return found

    def _in_scenario(self, name: str, problem: Problem) -> Problem:
        if problem.where in self.scenarios[name]:
            return replace(problem, where=f"scenarios.{name}.{problem.where}")
        return replace(
            problem, where=f"scenarios.{name}", message=f"At {problem.where}: {problem.message}"
        )


def format_of(data: Data) -> Format:
    """The format that the data is in. Ours has no `links`, and its blocks have no `params`."""
    blocks = data.get("blocks")
    records = [data, *(blocks[:2] if isinstance(blocks, list) else [])]
    keys = {fold(key) for record in records if isinstance(record, dict) for key in record}
    if "schema_version" in keys or {"links", "params"} <= keys:
        return NagasimFormat()
    return NativeFormat()


def document_of(
    data: Any, name: str, path: Path | None = None, positions: Callable[[], Positions] = dict
) -> Document:
    """A document from data that nothing is known about yet. `name` serves if it has none."""
    source = str(path or name)
    if not isinstance(data, Mapping):
        message = "This is not a model, which is a set of fields such as `blocks`."
        hint = "`naga examples` has models to start from."
        raise InputError(Problem("E_NOT_A_MODEL", source, message, hint))
    data = plain(data, source)
    data = format_of(data).tidy(data, (), data)
    return Document(str(data.get("name") or name), data, path, positions)
