"""Every expression can be read, names only what exists, and gives what its field needs."""

import re
from collections.abc import Collection
from functools import cached_property, lru_cache
from typing import TypeGuard

from engine.model.blocks import Batch, Buffer, Create, Hold, Logic, Match
from engine.model.checks.review import Review
from engine.model.checks.tables import check_tables
from engine.model.checks.times import check_time, may_be_negative
from engine.model.distributions import DISTRIBUTIONS
from engine.model.expressions.analysis import expected
from engine.model.expressions.folding import Constants
from engine.model.expressions.functions import PURE, check_parameters
from engine.model.expressions.syntax import GAUGES, TABLES, literal, parse
from engine.model.expressions.terms import (
    BUILT_IN_ATTRIBUTES,
    CLOCK,
    HORIZON,
    Attribute,
    Call,
    ExpressionError,
    Name,
    Term,
    constants,
    show,
    walk,
)
from engine.model.fields import Formula
from engine.model.flow import locations
from engine.model.formulas import formulas

_SET_BY_BLOCKS = ("station", "sequence", "step", "left_reason")
_MATCH_STORE = re.compile(r"(.+)_match_store_(0|[1-9][0-9]{0,8})")


def check_expressions(review: Review) -> None:
    model = review.model
    for section, values in (("parameters", model.parameters), ("variables", model.variables)):
        for name, value in values.items():
            try:
                literal(value)
            except ExpressionError as error:
                review.problems.append(error.at(f"{section}.{name}"))
    checker = _Checker(review, Constants(model.parameters, check_tables(review)))
    for where, source, formula in formulas(model):
        try:
            checker.check(where, source, formula)
        except ExpressionError as error:
            review.problems.append(error.at(where))
    for match in review.flow.blocks(Match):
        if match.match_on is not None:
            checker.check_attribute(f"blocks.{match.name}.match_on", match.match_on)


class _Checker:
    def __init__(self, review: Review, known: Constants) -> None:
        self.review = review
        self.model = model = review.model
        self.tables = {table.name for table in model.tables}
        self.known = known
        flow = review.flow
        # The paths of the times between events that recur without end.
        self.gaps = {
            f"blocks.{s.name}.interarrival" for s in flow.blocks(Create) if not s.max_arrivals
        }
        self.gaps |= {f"failures.{failure.name}.uptime" for failure in model.failures}
        self.picks = {f"blocks.{block.name}.pick": block for block in flow.blocks(Logic)}

    def check(self, where: str, source: float | str, formula: Formula) -> None:
        written = parse(source)
        term = self.known.fold(written, formula.context)
        if not isinstance(written, float):
            self._check_names(where, written, formula)
            if _is_plain_draw(term) and not formula.is_mean:
                return
            self._check_calls(where, term)
        elif written > 0 and formula.is_time:
            return
        self._check_result(where, written, term, formula)

    def _check_names(self, where: str, written: Term, formula: Formula) -> None:
        model = self.model
        for term in walk(written):
            if isinstance(term, Attribute):
                if not formula.has_part:
                    raise ExpressionError.because(
                        f"There is no part here to have '{term.name}'.",
                        "Use a variable or a parameter.",
                    )
                self.check_attribute(where, term.name)
            elif isinstance(term, Name) and term not in (CLOCK, HORIZON):
                name = term.name
                if not (
                    name in model.parameters or name in model.variables or name in formula.context
                ):
                    message = f"The name '{name}' is not known here."
                    self.review.report("E_EXPRESSION", where, message, self._hint(name, formula))

    def _hint(self, name: str, formula: Formula) -> str:
        if name in self.attributes:
            return f"Write entity.{name} for the part's attribute."
        if name in self.review.pools or name in self.tables or name in self.model.by_name:
            return f'Put the name in quotes: "{name}".'
        names = [*self.model.parameters, *self.model.variables, *formula.context, "TNOW", "HORIZON"]
        hint = self.review.suggest(name, names)
        return hint or "Declare it under 'parameters' or 'variables'; text needs quotes."

    def check_attribute(self, where: str, name: str) -> None:
        if name not in self.attributes:
            message = f"Nothing sets entity.{name}, so reading it stops the run."
            hint = self.review.suggest(name, self.attributes) or "Set it in an ASSIGN."
            self.review.report("W_ATTRIBUTE_NEVER_SET", where, message, hint)

    @cached_property
    def attributes(self) -> set[str]:
        targets = self.model.assigned
        assigned = {t.removeprefix("entity.") for t in targets if t.startswith("entity.")}
        of_steps = {n for each in self.model.sequences for step in each.steps for n in step.values}
        return {*BUILT_IN_ATTRIBUTES, *_SET_BY_BLOCKS, *assigned, *of_steps}

    def _check_calls(self, where: str, folded: Term) -> None:
        usable = True
        for call in walk(folded):
            if not isinstance(call, Call):
                continue
            if call.function in TABLES and isinstance(name := call.args[0], float | str):
                self._refer(where, name, self.tables, "table")
                if name in self.known.tables:
                    self.known.grid(name).check_arguments(len(call.args) - 1)
                else:
                    usable = False
            else:
                self._check_subjects(where, call)
        if usable:
            self.known.raise_certain_fault(folded)
        for call in walk(folded, certain=True):
            if isinstance(call, Call):
                _check_arguments(call)

    def _check_subjects(self, where: str, call: Call) -> None:
        """The names that state functions are given."""
        function, pools = call.function, self.review.pools
        for name in [arg for arg in call.args if isinstance(arg, float | str)]:
            if function == "VAR":
                self._refer(where, name, self.model.variables, "variable")
            elif function == "DISTANCE":
                self._refer(where, name, self.places, "node or station on the network")
            elif function == "NS":
                if not self._is_store_of_match(str(name)):
                    self._refer(where, name, self.stores, "store or buffer")
                if name in pools and name in self.stores:  # the resource would hide the store
                    message = f"{name!r} names both a resource and a store or buffer."
                    raise ExpressionError.because(message, "Rename one.")
            elif function in GAUGES:
                self._refer(where, name, pools, "resource, set or fleet")

    def _refer(self, where: str, name: float | str, known: Collection[str], what: str) -> None:
        spelled = name if isinstance(name, str) else show(name)
        self.review.refer(where, spelled, known, what, "E_EXPRESSION")

    @cached_property
    def places(self) -> dict[str, str]:
        return locations(self.model)

    @cached_property
    def stores(self) -> set[str]:
        flow = self.review.flow
        stores = {block.name for block in flow.blocks(Buffer)}
        stores |= {block.name + end for block in flow.blocks(Batch) for end in ("", "_batch")}
        stores |= {block.name + end for block in flow.blocks(Hold) for end in ("", "_hold")}
        return stores | {block.name for block in flow.blocks(Match)}

    def _is_store_of_match(self, name: str) -> bool:
        found = _MATCH_STORE.fullmatch(name)
        match = found and self.model.by_name.get(found[1])
        return found is not None and isinstance(match, Match) and int(found[2]) < match.size

    def _check_result(self, where: str, written: Term, term: Term, formula: Formula) -> None:
        if isinstance(term, str) and (formula.is_time or formula.is_number):
            raise ExpressionError.because(
                f"A number is needed, not the text {term!r}.",
                "A parameter holds a constant: write EXPO(weld_time) here, and a number there."
                if isinstance(written, Name)
                else "Remove the inner quotes.",
            )
        if formula.is_mean and any(map(_is_draw, walk(term))):
            raise ExpressionError.because(
                "This is the mean of an exponential time, so it cannot be random itself.",
                "Give the mean, or declare a failure with any distribution under 'failures'.",
            )
        if formula.is_mean and isinstance(term, float) and term < 0:  # it cannot count as 0
            message = f"The mean time is {term:g}."
            self.review.report("E_NEGATIVE_TIME", where, message, "Give a positive time.")
        elif formula.is_time:
            gap = where in self.gaps or where.endswith(".mtbf")
            check_time(self.review, where, written, term, gap)
        elif where in self.picks and isinstance(term, float | str):
            outputs = self.model.targets[self.picks[where].name]
            if term not in outputs and term not in range(len(outputs)):
                hint = f"Give a number from 0 to {len(outputs) - 1}, or the name of an output."
                raise ExpressionError.because(f"There is no output {show(term)}.", hint)
        elif isinstance(term, str) and where.endswith(".entity.sequence"):
            self.review.refer(where, term, self.review.sequences, "sequence")


def _is_draw(term: Term) -> TypeGuard[Call]:
    return isinstance(term, Call) and term.function in DISTRIBUTIONS


@lru_cache(maxsize=4096)
def _is_plain_draw(term: Term) -> bool:
    """Whether a folded term is a sound draw of a positive time, which suits almost any field.

    Most are, and a study checks them again at every design point.
    """
    if not _is_draw(term) or not all(isinstance(arg, float) for arg in term.args):
        return False
    _check_arguments(term)
    return not may_be_negative(term) and (expected(term) or 0) > 0


def _check_arguments(call: Call) -> None:
    values = constants(call.args)
    if call.function in DISTRIBUTIONS and values is not None:
        check_parameters(call.function, *values)
    elif call.function == "DISC" and (chances := constants(call.args[1::2])) is not None:
        unknown = ["..."] * (len(call.args) % 2)
        check_parameters("DISC", *(x for chance in chances for x in ("...", chance)), *unknown)
    elif call.function in PURE and not PURE[call.function].takes_text:
        texts = [arg for arg in call.args if isinstance(arg, str)]
        if texts:
            raise ExpressionError.because(f"A number is needed, not the text {texts[0]!r}.")
