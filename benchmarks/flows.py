"""Models to time: lines of any length, and one small flow for each family of blocks."""

from typing import Any

Model = dict[str, Any]


def block(name: str, kind: str, /, **fields: Any) -> dict[str, Any]:
    return {"name": name, "type": kind, **fields}


def line(stations: int, **fields: Any) -> Model:
    """Exponential stations of mean 1 with three places between them, never starved."""
    blocks = [block("source", "CREATE", saturated=True)]
    for i in range(1, stations + 1):
        blocks.append(block(f"station_{i}", "PROCESS", **{"duration": "EXPO(1)", **fields}))
        blocks.append(block(f"buffer_{i}", "BUFFER", capacity=3))
    return {"blocks": [*blocks[:-1], block("done", "DISPOSE")]}


def flow(*blocks: dict[str, Any], gap: float = 1.25, **sections: Any) -> Model:
    source = block("source", "CREATE", interarrival=f"EXPO({gap})")
    return {"blocks": [source, *blocks, block("done", "DISPOSE")], **sections}


def work(name: str, mean: float = 1, **fields: Any) -> dict[str, Any]:
    return block(name, "PROCESS", duration=f"EXPO({mean})", **fields)


def single_queue() -> Model:
    """M/M/1 at load 0.8."""
    return flow(work("server"))


def closed_queue(length: int, discipline: str) -> Model:
    """A loop in which so many parts wait."""
    ranking = {} if discipline == "fifo" else {"rank_by": "TNOW + EXPO(100)"}
    return {
        "resources": [{"name": "oven", "discipline": discipline, **ranking}],
        "blocks": [
            block("source", "CREATE", times=[0], parts_per_arrival=length + 1),
            work("bake", resource="oven"),
            block("again", "DECIDE", branches=[{"to": "bake", "when": "TNOW >= 0"}]),
            block("done", "DISPOSE"),
        ],
    }


NETWORK = {
    "nodes": [{"name": "a"}, {"name": "b", "x": 10}, {"name": "c", "x": 10, "y": 10}],
    "segments": [{"from": "a", "to": "b"}, {"from": "b", "to": "c"}],
}

FAMILIES: dict[str, Model] = {
    "failures": line(5, mtbf=50, mttr=4),
    "parallel machines": line(5, machines=3),
    "own queues": flow(*(work(f"cell_{i}", queue_capacity=3) for i in range(5)), gap=1.6),
    "rework, attributes": flow(
        block("tag", "ASSIGN", set={"entity.size": "UNIF(0.5, 1.2)"}),
        block("cut", "PROCESS", duration="entity.size"),
        block("check", "DECIDE", branches=[{"to": "cut", "chance": 0.15}]),
        block("age", "RECORD", kind="tally", value="TNOW - entity.creation_time"),
        work("pack"),
    ),
    "shared, preempted": flow(
        work("rough", 0.5, resource="mill", priority=1),
        work("finish", 0.5, resource="mill", preempt=True),
        resources=[{"name": "mill"}],
    ),
    "sets, reneging": flow(
        work("serve", 2, resource="desks", renege_after="EXPO(3)", leave_to="done"),
        resources=[{"name": "left"}, {"name": "right"}],
        resource_sets=[{"name": "desks", "members": ["left", "right"], "rule": "cyclic"}],
    ),
    "seize, release, shifts": flow(
        block("take", "SEIZE", resource="press"),
        block("form", "DELAY", duration="EXPO(1)"),
        block("free", "RELEASE", resource="press"),
        resources=[{"name": "press", "schedule": "day"}],
        schedules=[{"name": "day", "points": [[480, 2], [240, 0]], "repeat": True}],
    ),
    "workers": flow(
        *(work(f"cell_{node}", 0.5, worker_fleet="crew", node=node) for node in "abc"),
        network=NETWORK,
        fleets=[{"name": "crew", "count": 2, "speed": 100, "park": "home"}],
    ),
    "conveyor": flow(
        work("load"),
        block("belt", "CONVEYOR", length=10, spacing=1, speed=4),
        work("unload", queue_capacity=1),
    ),
    "transport": flow(
        block("dock", "STATION", node="a"),
        block("carry", "TRANSPORT", fleet="carts", destination="cell"),
        block("cell", "STATION", node="c"),
        work("weld"),
        network=NETWORK,
        fleets=[{"name": "carts", "kind": "vehicle", "count": 3, "speed": 20, "load_time": 0.2}],
    ),
    "batches": flow(
        work("fill"),
        block("lot", "BATCH", size=4, max_wait=6),
        work("cure", 3),
        block("split", "SEPARATE"),
        work("label"),
    ),
    "CONWIP": flow(
        block("cards", "HOLD", until="inside < 12"),
        block("in", "ASSIGN", set={"inside": "inside + 1"}),
        *(work(f"cell_{i}") for i in range(3)),
        block("out", "ASSIGN", set={"inside": "inside - 1"}),
        variables={"inside": 0},
    ),
}
