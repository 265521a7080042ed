"""Turns the file's list of links, whose order numbers a block's outputs, into named outputs."""

from typing import NamedTuple

from engine.formats.nagasim.instances import Budget
from engine.formats.nagasim.reading import Entry, Reading, Unreadable
from engine.model.paths import Data

# Our fields for a block's outputs, in order; other types have only `next`.
OUTPUTS = {
    "DISPOSE": (),
    "SEIZE": ("next", "leave_to"),
    "PROCESS": ("next", "leave_to"),
    "MOTION": ("next", "leave_to"),
}


class Wire(NamedTuple):
    source: str
    target: str | None  # None: reported as unknown
    delay: float | str | None
    where: str


def join(
    wires: list[Wire], junctions: set[str], budget: Budget, reading: Reading
) -> dict[str, list[Wire]]:
    """Each block's outputs, in order, led through the junctions at submodel ports."""
    leaving: dict[str, list[Wire]] = {}
    for wire in wires:
        leaving.setdefault(wire.source, []).append(wire)
    outputs: dict[str, list[Wire]] = {}
    for source, own in leaving.items():
        if source in junctions:
            continue
        found = outputs[source] = []
        open_port = None
        pending = [(wire, 0) for wire in reversed(own)]
        while pending:
            wire, hops = pending.pop()
            budget.spend(1 + len(str(wire.delay)) // 100, wire.where)
            if wire.target is None or wire.target not in junctions:
                found.append(wire)
                if open_port:  # it would take the open port's number
                    reading.report(open_port.where, _dead_end(f"The port '{open_port.target}'"))
            elif hops > len(junctions):
                message = "The link leads round a loop of ports with no block in it."
                reading.report(wire.where, Unreadable(message, code="E_SUBMODEL_PORT"))
                found.append(wire._replace(target=None))
                break
            elif wire.target in leaving:
                pending += [
                    (_extended(wire, on), hops + 1) for on in reversed(leaving[wire.target])
                ]
            else:
                open_port = wire
    return outputs


def _extended(wire: Wire, onward: Wire) -> Wire:
    delay = onward.delay if wire.delay is None else wire.delay
    if wire.delay is not None and onward.delay is not None:
        delay = f"({wire.delay}) + ({onward.delay})"
    where = wire.where if onward.delay is None else onward.where
    return Wire(wire.source, onward.target, delay, where)


def _dead_end(what: str) -> Unreadable:
    return Unreadable(f"{what} leads nowhere.", "Add a link from it.", "E_DEAD_END")


def connect(block: Entry, name: str, kind: str, wires: list[Wire]) -> None:
    """Give a translated block its outputs."""
    if not wires and kind != "DISPOSE":
        where = block.written.where.removesuffix(".params")
        block.reading.report(where, _dead_end(f"The block '{name}'"))
    if kind == "DECIDE" and wires and _branch(block, name, wires):
        return
    if kind in ("DECIDE", "LOGIC"):  # with nothing to go by, it takes its first link
        outputs = [_output(block, f"outputs.{index}", wire) for index, wire in enumerate(wires)]
        block.ours.update(type="LOGIC", outputs=outputs or [{}])
        return
    fields = OUTPUTS.get(kind, ("next",))
    for wire in wires[len(fields) :]:
        message = f"This is a link too many from '{name}': a {kind} has at most {len(fields)}."
        hint = "Only a DECIDE branches."
        block.reading.report(wire.where, Unreadable(message, hint, "E_LINKS"))
    for field, wire in zip(fields, wires, strict=False):
        block.ours[field] = _output(block, field, wire)


def _branch(block: Entry, name: str, wires: list[Wire]) -> bool:
    """Pair a DECIDE's chances or conditions with its links, if they can be read and fit."""
    by_chance = block.values.get("mode") == "Chance"
    key, ours = ("probs", "chance") if by_chance else ("conditions", "when")
    tests = block.values.get(key, [])
    if "mode" not in block.values or (block.raw(key) and not tests):
        return False
    needs_else = by_chance and sum(tests) < 1 - 1e-9
    if len(wires) < len(tests) or (needs_else and len(wires) != len(tests) + 1):
        message = f"'{name}' has {len(tests)} {key} but {len(wires)} links."
        hint = "It needs one link for each, then one for all other parts."
        block.report(key, Unreadable(message, hint, "E_LINKS"))
        return False
    for wire in wires[len(tests) : -1]:
        message = f"No part takes this link: '{name}' has only {len(tests)} {key}."
        block.reading.report(wire.where, Unreadable(message, "Remove it.", "W_NO_EFFECT"))
    if not tests:
        block.ours.update(type="LOGIC", outputs=[_output(block, "outputs.0", wires[-1])])
        return True
    block.trace("branches", key)
    for index, (test, wire) in enumerate(zip(tests, wires, strict=False)):
        branch = {**_output(block, f"branches.{index}", wire), ours: test}
        block.ours.setdefault("branches", []).append(branch)
        block.trace(f"branches.{index}.{ours}", f"{key}.{index}")
    if len(wires) > len(tests):
        block.ours["next"] = _output(block, "next", wires[-1])
    elif not by_chance:
        block.ours["exhaustive"] = True
    return True


def _output(block: Entry, field: str, wire: Wire) -> Data:
    block.reading.origins[f"{block.target}.{field}"] = wire.where
    # Even a delay of 0 takes the part off its machine here; in our model only an expression does.
    return {"to": wire.target, "delay": "0" if wire.delay == 0 else wire.delay}
