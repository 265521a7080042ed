"""Restates what the model's checks find in the words of the file."""

import re
from collections.abc import Iterable
from dataclasses import replace

from engine.formats.base import Translation
from engine.problems import Problem

# Quoted in a message or hint, as the fields of our format are.
THEIR_FIELDS = {"rank_by": "ranking_expr", "resource": "resource_name"}
OUR_FIELDS = re.compile(r"'(?:next|machines|interarrival|parameters)'|'\w+: ")
HINTS = {
    "E_QUEUE_NO_LEAVE_LINK": "Add a second link from the block.",
    "E_DEAD_END": "Add a link from it.",
    "W_HIDDEN_QUEUE": "To block the line instead, put the space directly after a station.",
    "W_RELEASE_NEVER_BLOCKS": "Release the worker first, or set 'worker_when_blocked' to 'stays'.",
    "W_TENDING_DEADLOCK": "Set 'cobot' to 'stay', or let another fleet empty the machine.",
    "W_UNREACHABLE": "Add a link to it, or remove it.",
    "W_UNUSED_RESOURCE": "Name it in a block's 'resource_name', or remove it.",
}
# Errors in our format that this one allows.
WARNINGS = {
    "E_FLEET_TOO_SMALL": "W_FLEET_TOO_SMALL",  # all its units are then on shift
    "E_NEGATIVE_TIME": "W_NEGATIVE_TIME",  # it counts as 0
    "E_UNREACHABLE": "W_UNREACHABLE",  # a TRANSPORT needs a link that no part may ever take
}
FLOW_CODES = ("E_DEAD_END", "E_UNREACHABLE", "E_NO_SOURCE", "E_LINK_TO_SOURCE")


class NagasimTranslation(Translation):
    def with_findings(self, findings: Iterable[Problem]) -> list[Problem]:
        refused = {problem.where for problem in self.problems if problem.severity == "error"}
        if refused:  # what was refused is missing from the model, so little else is certain
            findings = (f for f in findings if f.severity == "error" and f.code not in FLOW_CODES)
        around = {where[:end] for where in refused for end in _ends(where)}
        if refused and not self.data["blocks"]:
            around.add("blocks")  # a model of agents or flows has none
        restated = (self._restated(finding) for finding in findings)
        found = (problem for problem in restated if problem.where not in around)
        return list(dict.fromkeys([*self.problems, *found]))

    def _restated(self, finding: Problem) -> Problem:
        code = WARNINGS.get(finding.code, finding.code)
        where = self.origin(finding.where)
        names = THEIR_FIELDS
        if finding.where in self.origins and ".params." in where:
            names = names | {finding.where.rpartition(".")[2]: where.rpartition(".")[2]}
        hint = "" if OUR_FIELDS.search(finding.hint) else _renamed(finding.hint, THEIR_FIELDS)
        return replace(
            finding,
            code=code,
            where=where,
            message=_renamed(finding.message, names),
            hint=HINTS.get(code, hint),
        )


def _ends(path: str) -> list[int]:
    """The lengths of a path and of its starts, from that of the record that it lies in."""
    return [found.start() for found in re.finditer(r"\.|$", path)][1:] or [len(path)]


def _renamed(text: str, names: dict[str, str]) -> str:
    return re.sub(r"(?<=['`])\w+(?=['`])", lambda word: names.get(word[0], word[0]), text)
