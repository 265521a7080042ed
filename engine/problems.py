"""What is wrong with an input or a run, as data that a terminal or a script can show."""

from bisect import bisect
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Literal


@dataclass(frozen=True)
class Problem:
    """One finding. Codes that start with `E_` are errors, those with `W_` warnings.

    Checks of a model set `where` to a path such as `blocks.weld.duration`; the document that the
    model came from puts the file position in front.
    """

    code: str
    where: str
    message: str
    hint: str = ""

    @property
    def severity(self) -> Literal["error", "warning"]:
        return "error" if self.code.startswith("E_") else "warning"

    def __str__(self) -> str:
        place = f"{self.where}: " if self.where else ""
        return f"{place}{self.message} {self.hint}".rstrip() + f" [{self.code}]"


class NagaError(Exception):
    """Anything that a user can cause."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = list(problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class InputError(NagaError):
    """A model, an option or a file is refused before anything is simulated."""


class RunError(NagaError):
    """A replication cannot go on: a deadlock (`E_DEADLOCK`), a bad value or a limit."""


def run_error(code: str, where: str, message: str, hint: str) -> RunError:
    return RunError(Problem(code, where, message, hint))


def nearest_name(name: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    by_folded = {option.casefold(): option for option in known}
    folded, options = name.casefold(), sorted(by_folded)
    # Comparing is slow, so among very many names only alphabetical neighbours are tried.
    first = max(0, min(bisect(options, folded) - 250, len(options) - 500))
    near = get_close_matches(folded[:200], options[first : first + 500], n=1, cutoff=cutoff)
    return by_folded[near[0]] if near else None


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A hint with the nearest known name, or "" if none is near."""
    near = nearest_name(name, known)
    return "" if near is None else f"Did you mean '{near}'?"
