"""Where a result came from: enough to make it again."""

from dataclasses import dataclass
from typing import Any

from engine.formats.document import Document

# The function of `studies` that makes each kind of study.
FUNCTIONS = {
    "run": "run",
    "scenarios": "compare_scenarios",
    "doe": "design_experiment",
    "optimize": "optimize",
    "verify": "verify",
}


@dataclass(frozen=True)
class Provenance:
    study: str  # run, scenarios, doe, optimize or verify
    model: Any  # the document as JSON, with `set` applied
    options: dict[str, Any]  # the keywords that only this kind of study takes
    settings: dict[str, Any]  # the shared ones, as they were given
    seed: int
    run_length: float | None  # as simulated, after any "auto"
    warmup: float
    command: list[str] | None  # None from Python
    versions: dict[str, str]

    @property
    def document(self) -> Document:
        return Document.from_json(self.model)
