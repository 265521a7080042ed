"""The fields of material handling: the network, fleets, robot motions, routes and belts."""

from engine.formats.nagasim.durations import duration
from engine.formats.nagasim.fields import (
    LENGTH_UNIT,
    NAMED,
    as_number,
    choice,
    flag,
    formula,
    ignored,
    length_in,
    number,
    records,
    refused,
    speed_in,
    speed_unit,
    text,
    time_in,
    time_unit,
    verbatim,
    whole,
)
from engine.formats.nagasim.reading import Entry, Layout, Unreadable, unsupported
from engine.formats.nagasim.resources import ROSTERED
from engine.model.expressions import constant
from engine.model.fields import SECONDS
from engine.problems import InputError

KILOGRAMS = {"kg": 1, "base": 1, "g": 0.001, "t": 1000}

STEP = Layout({"station": text().needed, "values": verbatim({})})
SEQUENCE = Layout({**NAMED, "steps": records(STEP).needed})

NODE = Layout({**NAMED, "x": number(), "y": number(), "capacity": refused()})
PATH = Layout(
    {
        "from": text().needed,
        "to": text().needed,
        "length": number(None, length_in("length_unit")),
        "length_unit": LENGTH_UNIT,
        "two_way": flag(True),
        "speed": number(None, speed_in("speed_unit")),
        "speed_unit": speed_unit(),
        "capacity": refused(),
    }
)
NETWORK = Layout({"nodes": records(NODE), "segments": records(PATH), "length_factor": number(1.0)})

FLEET_UNIT = Layout({**NAMED, "skills": verbatim([]), "home": text()})
FLEET = Layout(
    {
        **ROSTERED,
        "kind": choice(["vehicle", "worker"]),
        "count": whole(1),
        "units": records(FLEET_UNIT),
        "speed": number(None, speed_in("speed_unit")).needed,
        "speed_empty": number(None, speed_in("speed_unit")),
        "speed_unit": speed_unit(),
        "home": text(),
        "load_time": formula("0", time_in("time_unit")),
        "unload_time": formula("0", time_in("time_unit")),
        "time_unit": time_unit(),
        "dispatch": choice(["fifo", "nearest"]),
        "select": choice(["nearest", "longest_idle", "cyclic"]),
        "park": choice(["stay", "home"]),
        "arm": text(),
        "motion": choice(["network"], refused=["gantry"]).aside,
        "battery": refused(),
        "power": refused(),
        "loads": refused(1),
        "exchange": refused(False),
        **ignored("graphic", "length_m", "speed_x", "speed_y", "hoist_time"),  # drawing; gantries
    }
)

_SPEED = speed_in("speed_unit")


def _per_second(entry: Entry) -> float:
    return _SPEED(entry) / SECONDS[entry.reading.time_unit]


MOTION_PROFILE = Layout(
    {
        **NAMED,
        "speed": number(1.0, _per_second),
        "collaborative_speed": number(None, _per_second),
        "speed_unit": speed_unit("m/s"),
        "accel": number(1.0),
        "payload_unit": choice(KILOGRAMS).aside,
        "payload_max": number(None, lambda entry: entry.values.get("payload_unit", 1)),
        "payload_derate": number(1.0),
        **ignored("kind"),
    }
)


_CYCLE_TIME = time_in("time_unit")
SEGMENT = Layout(
    {
        "kind": choice(["move", "pick", "place", "tool_change", "dwell", "process"]).needed,
        "time": formula(scale=lambda entry: _CYCLE_TIME(entry.parent or entry)),
        "distance_m": number(),
        "payload_kg": number(),
        **ignored("name", "description"),
    }
)
CYCLE = {
    "time_unit": time_unit("seconds"),
    "hrc": choice({"none": False, "collaborative": True}, refused=["separation"]).to(
        "collaborative"
    ),
    "zone": refused(),
}
TENDING = Layout(
    {
        **CYCLE,
        "pick": records(SEGMENT),
        "place": records(SEGMENT),
        "cobot": choice(["leave", "stay"]),
    }
)


def _finish_route(entry: Entry) -> None:
    if entry.values.get("travel") != "network":
        return
    entry.ours.pop("duration", None)
    try:
        speed = as_number(constant(entry.values.get("speed", 1.0), {}))
    except InputError, Unreadable:
        entry.report("speed", unsupported("A 'speed' that is not a constant"))
    else:
        entry.ours["speed"] = speed * speed_in("speed_unit")(entry)


ROUTE = Layout(
    {
        **duration(context=("from_station", "to_station")),
        "travel": choice(["time", "network"]).aside,
        "speed": formula().aside,
        "speed_unit": speed_unit(),
    },
    _finish_route,
)

CONVEYOR = Layout(
    {
        "speed": number(1.0, speed_in("speed_unit")).needed,
        "speed_unit": speed_unit(),
        "spacing": number(1.0, length_in("spacing_unit")).needed,
        "spacing_unit": LENGTH_UNIT,
        "length": number(scale=length_in("length_unit")),
        "length_unit": LENGTH_UNIT,
        "from_node": text(),
        "to_node": text(),
        "accumulating": flag(True),
        "exit_resource": text(),
        **dict.fromkeys(("stops", "diverts", "merges"), refused([])),
    }
)
