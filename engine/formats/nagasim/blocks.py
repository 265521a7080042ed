"""The fields of each type of block."""

from typing import Any

from engine.formats.nagasim.durations import duration
from engine.formats.nagasim.fields import (
    NAMED,
    as_expression,
    as_list,
    as_mapping,
    as_number,
    as_text,
    choice,
    converted,
    flag,
    formula,
    ignored,
    mapping,
    number,
    part_type,
    record,
    records,
    refused,
    text,
    time_in,
    time_unit,
    verbatim,
    whole,
)
from engine.formats.nagasim.handling import CONVEYOR, CYCLE, ROUTE, SEGMENT, TENDING
from engine.formats.nagasim.reading import Entry, Field, Layout, Unreadable, unsupported
from engine.model.blocks import SETUP_NAMES

UNNAMED = "(unnamed)"  # a signal needs no name here


def _finish_create(entry: Entry) -> None:
    ours = entry.ours
    if entry.values.get("arrival_mode") == "Schedule":
        ours.pop("interarrival", None)
        if "schedule" not in ours:
            entry.report("schedule_name", _missing("Mode 'Schedule' needs a 'schedule_name'."))
        return
    ours.pop("schedule", None)
    if isinstance(ours.get("interarrival"), list):
        ours["times"] = ours.pop("interarrival")
        entry.trace("times", "dist_params.schedule")


def _missing(message: str) -> Unreadable:
    return Unreadable(message, code="E_MISSING")


CREATE = Layout(
    {
        **duration("interarrival", default=1.0),
        "e_type": part_type("DEFAULT").to("part_type"),
        "entities_per_arrival": whole(1).to("parts_per_arrival"),
        "max_arrivals": whole(),
        "start_time": number(scale=time_in("start_time_unit")),
        "start_time_unit": time_unit(),
        "arrival_mode": choice(["Interarrival", "Schedule"], refused=["Orders"]).aside,
        "schedule_name": text().to("schedule"),
        "sequence": text(),
        "population": refused(""),
    },
    _finish_create,
)

WHEN_BLOCKED = choice(["leaves", "stays"], code="E_WORKER_WHEN_BLOCKED")
QUEUE = {
    "resource_name": text().to("resource"),
    "quantity": whole(1),
    "priority": whole(),
    "queue_capacity": whole(),
    "balk_if": formula(context=("queue_length",)),
    "renege_after": formula(scale=time_in("renege_time_unit")),
    "renege_time_unit": time_unit(),
    "hold_until_space": flag(),
    "space_of": text(),
    "worker_fleet": text(),
    "worker_skill": text(),
    "node": text(),
}
WORK = {
    **QUEUE,
    "action": choice(["Seize Delay Release", "Seize Delay", "Delay Release", "Delay"]),
    "setup": formula(scale=time_in("setup_unit"), context=SETUP_NAMES),
    "setup_unit": time_unit(),
    "setup_cost": formula(context=SETUP_NAMES),
    "setup_key": formula(),
    "initial_key": verbatim(""),
    "preempt": flag(),
    "on_preempt": choice(["resume", "restart"]),
    "resample": flag().aside,
    "worker_when_blocked": WHEN_BLOCKED,
    **ignored("setup_cost_category"),
}
ONLY_WHEN_SEIZING = (
    *("queue_capacity", "balk_if", "renege_after", "hold_until_space"),
    *("preempt", "setup", "setup_cost"),
)


def _finish_queue(entry: Entry) -> None:
    if not entry.raw("worker_fleet"):
        entry.drop(["worker_skill"], "without 'worker_fleet'")
    if entry.raw("resource_name") or entry.ours.get("action") == "Delay":
        return
    if not entry.raw("worker_fleet"):
        entry.report("resource_name", _missing("'resource_name' or 'worker_fleet' is required."))
        return
    if "action" in entry.layout.fields:
        entry.ours["machines"] = 0
    entry.drop(["quantity"], "at a station that has only a worker")
    for key in ("balk_if", "renege_after"):
        if key in entry.values:
            entry.report(key, unsupported(f"'{key}' at a station that has only a worker"))


def _finish_work(entry: Entry) -> None:
    _finish_queue(entry)
    ours = entry.ours
    if entry.values.get("resample") and ours.get("on_preempt") == "restart":
        ours["on_preempt"] = "resample"
    if "setup" not in ours and "setup_cost" not in ours:
        ours.pop("setup_key", None)  # ready-made submodels set it whether or not it is needed
    if ours.get("action") in ("Delay", "Delay Release"):
        entry.drop(ONLY_WHEN_SEIZING, f"with action '{ours['action']}'")


ASSIGNMENT = Layout({"target": text().needed, "expr": formula("0").needed})


def _assignments(value: Any, entry: Entry, key: str) -> list[dict[str, float | str]]:
    steps = []
    for index, item in enumerate(as_list(value)):
        step = entry.child(ASSIGNMENT, item, f"{key}.{index}", f"set.{index}").ours
        if step.get("target", "").startswith("entity.agent"):
            entry.report(f"{key}.{index}.target", unsupported("'entity.agent'"))
        elif step.get("target") and "expr" in step:
            steps.append({step["target"]: step["expr"]})
            entry.trace(f"set.{len(steps) - 1}.{step['target']}", f"{key}.{index}.expr")
    return steps


CONDITIONS = Field(
    [], lambda value, entry, key: [as_expression(item, entry) for item in as_list(value)], None
)
DECIDE = Layout(  # its branches are made with the links
    {
        "mode": choice(["Chance", "Condition"], refused=["Policy"]).aside,
        "probs": converted([], lambda value: [as_number(p) for p in as_list(value)]).aside,
        "conditions": CONDITIONS,
        **ignored("policy", "observation", "fallback", "queue_exprs"),  # only for mode Policy
    }
)


def _finish_record(entry: Entry) -> None:
    if entry.ours.get("kind") == "time_between":
        entry.ours.pop("value", None)  # saved files spell it out for every kind


def _finish_hold(entry: Entry) -> None:
    mode = entry.values.get("mode")
    if mode == "Signal":
        entry.ours["signal"] = entry.values.get("signal_name", UNNAMED)
        entry.trace("signal", "signal_name")
    elif mode == "Condition":
        conditions = entry.values.get("conditions", [1.0])
        entry.ours["until"] = " and ".join(f"({condition})" for condition in conditions)
        entry.trace("until", "conditions")


HOLD = Layout(
    {
        "mode": choice(["Signal", "Condition", "Infinite"]).aside,
        "signal_name": text().aside,
        "conditions": CONDITIONS,
        "scan_interval": number(1.0, time_in("scan_interval_unit")),
        "scan_interval_unit": time_unit(),
    },
    _finish_hold,
)


MEMBER_TIME = {"member_time": refused(""), "member_time_unit": time_unit()}
BATCH = Layout(
    {
        "batch_size": whole(2).to("size"),
        "batched_entity_type": part_type("BATCH").to("part_type"),
        "max_wait": formula(scale=time_in("max_wait_time_unit")),
        "max_wait_time_unit": time_unit(),
        "carrier_type": refused(""),
        "carrier_capacity": refused(""),
        **MEMBER_TIME,
    }
)


def _stores(value: Any) -> dict[str, Any]:
    return {name.upper(): store for name, store in as_mapping(value).items()}


MATCH = Layout(
    {
        "number_to_match": whole(2).to("size"),
        "batch_option": flag().to("batch"),
        "batched_entity_type": part_type("BATCH").to("part_type"),
        "match_on": converted("", lambda value: as_text(value).removeprefix("entity.")),
        "type_store_map": converted({}, _stores).to("stores"),
    }
)


def _only(supported: str) -> Field:
    """A word of which every other value names a feature that we lack."""

    def read(value: Any, entry: Entry, key: str) -> None:
        if as_text(value).lower() != supported.lower():
            raise unsupported(f"The {key} '{value}'")

    return Field(supported, read, None)


SEPARATE = Layout(
    {
        "mode": _only("Retain original entity values"),
        "carrier": _only("dispose"),
        "release_order": choice(["fifo", "lifo"]).to("order"),
        "attrs": refused([]),
        **MEMBER_TIME,
    }
)

PARAMS = {
    "CREATE": CREATE,
    "PROCESS": Layout({**WORK, **duration()}, _finish_work),
    "MOTION": Layout(
        {**WORK, **CYCLE, "profile": text(), "segments": records(SEGMENT).needed}, _finish_work
    ),
    "SEIZE": Layout({**QUEUE, **duration()}, _finish_queue),
    "DELAY": Layout(duration()),
    "RELEASE": Layout(
        {
            "resource_name": text().needed.to("resource"),
            "worker_when_blocked": WHEN_BLOCKED,
            **duration(),
        }
    ),
    "BUFFER": Layout({"capacity": whole(1).needed, "level": text().aside}),
    "DISPOSE": Layout({**duration(), "scrap": flag(), "remove_agent": refused(False)}),
    "ASSIGN": Layout(
        {"assignments": Field([], _assignments, "set", layout=ASSIGNMENT)},
        lambda entry: entry.ours.setdefault("set", []),
    ),
    "RECORD": Layout(
        {
            "stat_name": text().to("statistic"),
            "kind": choice(["count", "tally", "time_between", "time_persistent", "cost"]),
            "expr": formula("1").to("value"),
            **ignored("category"),
        },
        _finish_record,
    ),
    "DECIDE": DECIDE,
    "LOGIC": Layout({"logic_class": _only("SampleLogic")}),
    "STATION": Layout({"station": text().to("alias"), "node": text(), "tending": record(TENDING)}),
    "ROUTE": ROUTE,
    "TRANSPORT": Layout(
        {
            "fleet": text().needed,
            "destination": text(),
            "priority": whole(),
            "keep_vehicle": refused(False),
        }
    ),
    "CONVEYOR": CONVEYOR,
    "BATCH": BATCH,
    "MATCH": MATCH,
    "SEPARATE": SEPARATE,
    "DUPLICATE": Layout({"number_of_duplicates": whole(2).to("copies")}),
    "HOLD": HOLD,
    "SIGNAL": Layout({"signal_name": text(UNNAMED).to("signal"), **duration()}),
    # These three are gone once the submodels are expanded.
    "SUBMODEL": Layout({"definition": text().needed, "arguments": mapping(), **ignored("preset")}),
    "SUB_ENTRY": Layout({"port": text("in")}),
    "SUB_EXIT": Layout({"port": text("out")}),
}

BLOCK = Layout(
    {
        **NAMED,
        "type": choice(list(PARAMS), refused=("TRANSFER", "CHARGE", "SEND")).needed,
        "params": verbatim({}).aside,
        "locals": refused(),
        **ignored("position", "layout_position", "layout_rotation"),
        **ignored("label_offset", "counter_offsets"),
    }
)
