"""Translates a whole file."""

from typing import Any

from engine.formats.nagasim.blocks import PARAMS
from engine.formats.nagasim.fields import labelled
from engine.formats.nagasim.findings import NagasimTranslation
from engine.formats.nagasim.links import Wire, connect, join
from engine.formats.nagasim.reading import Entry, Layout, Reading, Unreadable, Written, unsupported
from engine.formats.nagasim.sections import (
    FILE,
    LEVEL,
    RECORDS,
    SIMULATION,
    UNCHECKED,
    VARIABLE,
)
from engine.formats.nagasim.submodels import Expansion, Placed
from engine.model.paths import Data


def translate(data: Data) -> NagasimTranslation:
    reading = _start(data)
    file = Entry(reading, FILE, Written(data, ""), "")
    simulation = Entry(
        reading, SIMULATION, Written(file.raw("simulation"), "simulation"), "simulation"
    )
    flat = Expansion(data, reading)
    outputs = join(flat.wires, flat.junctions, flat.budget, reading)
    model = {
        **file.ours,
        "time_unit": reading.time_unit,
        "simulation": simulation.ours,
        "blocks": [_block(block, outputs.get(block.name, []), reading) for block in flat.blocks],
    }
    if model.get("network", {}).keys().isdisjoint(["nodes", "segments"]):
        model.pop("network", None)  # saved files spell an empty one out
    users = [[block.params.data for block in flat.blocks], [wire.delay for wire in flat.wires]]
    records = flat.copies.records(users)
    for section, layout in RECORDS.items():
        model[section] = [_record(item, layout, section, reading).ours for item in records[section]]
    model["variables"] = _variables(records["variables"], reading)
    _check_rest(file, simulation, flat.blocks, records["resources"])
    return NagasimTranslation(model, reading.problems, reading.origins)


def _start(data: Data) -> Reading:
    """A reading that knows the file's time unit, on which most fields depend."""
    simulation = Entry(Reading(), SIMULATION, Written(data.get("simulation") or {}, ""))
    return Reading(simulation.values.get("time_unit", "minutes"))


def _block(block: Placed, wires: list[Wire], reading: Reading) -> Data:
    target = f"blocks.{block.name}"
    if block.type is None:  # refused; a stand-in keeps the rest of the flow checkable
        outputs = [{"to": wire.target} for wire in wires]
        ours: Data = {"type": "LOGIC", "outputs": outputs} if wires else {"type": "DISPOSE"}
    else:
        entry = Entry(reading, PARAMS[block.type], block.params, target)
        connect(entry, block.name, block.type, wires)
        ours = {"type": block.type, **entry.ours}
    reading.origins[target] = block.where
    return {"name": block.name, **ours}


def _record(written: Written, layout: Layout, section: str, reading: Reading) -> Entry:
    name = written.data.get("name") if isinstance(written.data, dict) else None
    return Entry(reading, layout, written, f"{section}.{name}")


def _variables(records: list[Written], reading: Reading) -> Data:
    variables: Data = {}
    for written in records:
        variable = _record(written, VARIABLE, "variables", reading)
        name = variable.values.get("name")
        if name in variables:
            fault = Unreadable(f"Two variables are named '{name}'.", code="E_DUPLICATE_NAME")
            variable.report("name", fault)
        elif name:
            variables[name] = variable.values.get("initial", 0.0)
    return variables


def _check_rest(
    file: Entry, simulation: Entry, blocks: list[Placed], resources: list[Written]
) -> None:
    """What our model has no place for, and so cannot check."""
    reading = file.reading
    if file.raw("fleets") and not file.raw("network"):
        file.report("fleets", Unreadable("A fleet needs a 'network'.", code="E_MISSING"))
    for key in filter(file.raw, UNCHECKED):
        hint = "--require states what a result must meet."
        file.report(key, Unreadable(f"The file's '{key}' are not checked.", hint, "W_NOT_CHECKED"))
    if simulation.values.get("energy_price") not in (None, "0"):
        for resource in resources:
            if isinstance(resource.data, dict) and resource.data.get("power"):
                reading.report(
                    f"{resource.where}.power", unsupported("'power' with 'energy_price'")
                )
    mirrors = _mirrors(file.raw("submodels"), blocks)
    for where, level in labelled(file.raw("levels"), "levels"):
        name = Entry(reading, LEVEL, Written(level, where)).values.get("name")
        if name and name not in mirrors:
            reading.report(where, unsupported("An entry of 'levels' that mirrors no BUFFER"))


def _mirrors(definitions: Any, blocks: list[Placed]) -> set[str]:
    """The levels that buffers name, in definitions too, whether or not those are used."""
    params = [block.params.data for block in blocks]
    for body in definitions.values() if isinstance(definitions, dict) else ():
        inner = labelled(body.get("blocks"), "") if isinstance(body, dict) else []
        params += [block.get("params") for _, block in inner if isinstance(block, dict)]
    return {str(given.get("level")).lstrip("$") for given in params if isinstance(given, dict)}
