"""Expands submodels into one flat list of blocks and links."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from engine.formats.nagasim.blocks import BLOCK, PARAMS
from engine.formats.nagasim.copies import Copies
from engine.formats.nagasim.fields import labelled
from engine.formats.nagasim.instances import Budget, Instance, argument_in
from engine.formats.nagasim.links import Wire
from engine.formats.nagasim.reading import Entry, Reading, Unreadable, Written, unsupported
from engine.formats.nagasim.sections import DEFINITION, LINK, PARAMETER
from engine.limits import MAX_BLOCKS, MAX_NESTING
from engine.model.paths import Data
from engine.problems import InputError, Problem, did_you_mean

TEXT_TYPES = ("name", "choice", "string")  # a string of any other type is an expression


class Placed(NamedTuple):
    """A block of the flat model. Without a type it could not be read."""

    name: str
    type: str | None
    where: str
    params: Written


@dataclass
class Ports:
    """An instance's entries and exits: the junction that stands for each port."""

    entries: dict[str, str] = field(default_factory=dict)
    exits: dict[str, str] = field(default_factory=dict)


class Expansion:
    """The flat model. Ports stay as junctions between wires, until the links are joined."""

    def __init__(self, data: Data, reading: Reading) -> None:
        self.blocks: list[Placed] = []
        self.wires: list[Wire] = []
        self.junctions: set[str] = set()
        self.capacity_paths: list[str] = []  # of each BUFFER whose capacity a path can set
        self.copies = Copies(data, reading)
        self.budget = Budget()
        self._reading = reading
        definitions = data.get("submodels")
        self._definitions: Data = definitions if isinstance(definitions, dict) else {}
        self._expand(data, "", Instance(reading, self.budget))

    def _expand(self, body: Data, prefix: str, instance: Instance) -> Ports:
        ports = Ports()
        inner: dict[str, Ports | None] = {}  # by block name; None for a plain block
        for where, block in labelled(body.get("blocks"), f"{prefix}blocks"):
            head = Entry(self._reading, BLOCK, Written(block, where))
            name = head.values.get("name")
            if name in inner:
                head.report(
                    "name", Unreadable(f"Two blocks are named '{name}'.", code="E_DUPLICATE_NAME")
                )
            elif name:
                inner[name] = self._place(head, instance, ports)
        for where, link in labelled(body.get("links"), f"{prefix}links"):
            self._wire(Written(link, where, instance.parameters), instance, inner)
        return ports

    def _place(self, head: Entry, instance: Instance, ports: Ports) -> Ports | None:
        name, kind = instance.prefix + head.values["name"], head.values.get("type")
        where, raw = head.where("params"), head.raw("params")
        self.budget.spend(10 + len(name) // 100, where)
        written = raw if isinstance(raw, dict) else {}
        filled = [key for key, value in written.items() if argument_in(value)]
        params = Written(instance.fill(raw, where), where, instance.parameters, filled)
        if kind == "SUBMODEL":
            call = Entry(self._reading, PARAMS[kind], params)
            if found := self._instantiate(name, call, written.get("arguments"), instance):
                return found
            kind = None
        if kind in ("SUB_ENTRY", "SUB_EXIT"):
            if instance.prefix:
                self._port(name, Entry(self._reading, PARAMS[kind], params), kind, ports)
                return None
            head.report("type", Unreadable(f"A {kind} belongs inside a submodel."))
            kind = None
        if kind == "BUFFER" and (
            path := instance.source_of(written.get("capacity"), f"{where}.capacity")
        ):
            self.capacity_paths.append(path)
        self.blocks.append(Placed(name, kind, head.written.where, params))
        if len(self.blocks) > MAX_BLOCKS:
            raise InputError(Problem("E_LIMIT", where, f"There are over {MAX_BLOCKS:,} blocks."))
        return None

    def _port(self, junction: str, params: Entry, kind: str, ports: Ports) -> None:
        side = ports.entries if kind == "SUB_ENTRY" else ports.exits
        port = params.values.get("port", "")
        if port in side:
            params.report(
                "port", Unreadable(f"Two ports are named '{port}'.", code="E_DUPLICATE_NAME")
            )
        side[port] = junction
        self.junctions.add(junction)

    def _instantiate(self, name: str, call: Entry, written: Any, outer: Instance) -> Ports | None:
        used = call.values.get("definition")
        if not used:
            return None
        if fault := self._unusable(used, outer):
            call.report("definition", fault)
            return None
        where = f"submodels.{used}"
        definition = Entry(self._reading, DEFINITION, Written(self._definitions[used], where))
        instance = Instance(self._reading, self.budget, f"{name}/", (*outer.definitions, used))
        self._bind(instance, definition, call, written, outer)
        ports = self._expand(definition.data, f"{where}.", instance)
        self.copies.make(instance, definition)
        return ports

    def _unusable(self, used: str, outer: Instance) -> Unreadable | None:
        if used not in self._definitions:
            hint = did_you_mean(used, self._definitions)
            return Unreadable(f"There is no submodel '{used}'.", hint, "E_UNKNOWN_NAME")
        if used in outer.definitions:
            chain = " > ".join([*outer.definitions, used])
            return Unreadable(f"A submodel contains itself: {chain}.", code="E_SUBMODEL_RECURSION")
        if len(outer.definitions) >= MAX_NESTING:
            return Unreadable(f"Submodels nest over {MAX_NESTING} deep.", code="E_LIMIT")
        if isinstance(self._definitions[used], dict) and self._definitions[used].get("extends"):
            return unsupported(f"'extends', in the submodel '{used}',")
        return None

    def _bind(
        self, instance: Instance, definition: Entry, call: Entry, written: Any, outer: Instance
    ) -> None:
        """Give each parameter its argument or default, evaluated over the outer parameters."""
        arguments = dict(call.values.get("arguments", {}))
        written = written if isinstance(written, dict) else {}
        for where, item in labelled(definition.raw("parameters"), definition.where("parameters")):
            self.budget.spend(5, where)
            parameter = Entry(self._reading, PARAMETER, Written(item, where))
            name, default = parameter.values.get("name", ""), parameter.raw("default")
            key = f"arguments.{name}"
            source = call.where(key) if name in arguments else parameter.where("default")
            value = arguments.pop(name, default)
            if value is None:
                message = f"The parameter '{name}' has no default, so it needs an argument."
                call.report(key, Unreadable(message, code="E_SUBMODEL_ARG"))
                value = 1.0
            if isinstance(value, str) and parameter.raw("type") not in TEXT_TYPES:
                value = outer.evaluate(value, source)
            instance.parameters[name] = value
            if path := outer.source_of(written.get(name, default), call.where(key)):
                instance.sources[name] = path
        for name in arguments:
            message = f"The submodel '{instance.definitions[-1]}' has no parameter '{name}'."
            hint = did_you_mean(name, instance.parameters)
            call.report(f"arguments.{name}", Unreadable(message, hint, "E_SUBMODEL_ARG"))

    def _wire(self, written: Written, instance: Instance, inner: dict[str, Ports | None]) -> None:
        self.budget.spend(1, written.where)
        filled = instance.fill(written.data, written.where)
        link = Entry(self._reading, LINK, Written(filled, written.where, written.parameters))
        source, target = (_end(link, end, instance, inner) for end in ("source", "target"))
        if source:
            self.wires.append(Wire(source, target, link.values.get("delay"), written.where))


def _end(link: Entry, end: str, instance: Instance, inner: dict[str, Ports | None]) -> str | None:
    """The block or junction at one end of a link; None after reporting that there is none."""
    name = link.values.get(end)
    if name not in inner:
        if name:
            hint = did_you_mean(name, inner)
            link.report(end, Unreadable(f"There is no block '{name}'.", hint, "E_UNKNOWN_NAME"))
        return None
    ports = inner[name]
    if ports is None:
        return f"{instance.prefix}{name}"
    side = ports.exits if end == "source" else ports.entries
    port = link.values.get(f"{end}_port") or (next(iter(side)) if len(side) == 1 else None)
    if port not in side:
        message = f"'{name}' has no port '{port}'." if port else f"'{end}_port' is required."
        hint = f"The ports on that side of '{name}': {', '.join(side) or 'none'}."
        link.report(f"{end}_port", Unreadable(message, hint, "E_SUBMODEL_PORT"))
    return side.get(port or "")
