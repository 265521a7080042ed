"""What a model format has to say about its data. `Document` does the rest."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from engine.model.paths import Addressing, Data, Route
from engine.problems import Problem


@dataclass(frozen=True)
class Translation:
    """A document in the words of the typed model.

    `problems` name paths as written. `origins` leads from a path in `data`, or the start of one,
    back to the path as written, so that later findings can be placed in the file.
    """

    data: Data
    problems: Sequence[Problem] = ()
    origins: Mapping[str, str] = field(default_factory=dict)

    def with_findings(self, findings: Iterable[Problem]) -> list[Problem]:
        """Its own problems, then those found in `data`, all at their paths as written."""
        return [*self.problems, *(replace(it, where=self.origin(it.where)) for it in findings)]

    def origin(self, path: str) -> str:
        start = path
        while start and start not in self.origins:
            start = start.rpartition(".")[0]
        return self.origins[start] if start else path


class Format(Addressing, ABC):
    """A dialect of model files. No method may change the data, which documents share."""

    def tidy(self, data: Data, route: Route, value: Any) -> Any:
        """A value in its proper spelling: the whole data once on loading, then each override."""
        return value

    @abstractmethod
    def translate(self, data: Data) -> Translation:
        """Called once per design point. Raises `InputError` if nothing can be translated."""

    @abstractmethod
    def scenarios(self, data: Data) -> dict[str, dict[str, Any]]:
        """Each scenario's overrides, by path. The data may not have been validated yet."""

    @abstractmethod
    def buffer_paths(self, data: Data) -> list[str]:
        """The paths of the buffers' capacities, in the model's order."""
