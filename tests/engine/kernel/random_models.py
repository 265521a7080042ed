"""Seeded random models: a chain of stages from all block families, with branches and loops.

Times are continuous, so that unrelated events never tie.
"""

import random
from itertools import count

from engine.kernel.plan import Plan
from engine.kernel.replication import Replication
from engine.kernel.wiring import wire
from engine.problems import InputError, RunError
from tests.engine.kernel.building import block, buffer, document, done, every, machine, saturated

NODES = ["n0", "n1", "n2"]
NETWORK = {
    "nodes": [{"name": name, "x": index} for index, name in enumerate(NODES)],
    "segments": [{"from": "n0", "to": "n1"}, {"from": "n1", "to": "n2", "length": 1.37}],
}
LINE = ("station", "station", "space")
WAITING = (*LINE, *LINE, "shared", "worked", "held", "belt", "delay", "branch", "branch", "carried")
ALL = (
    *WAITING,
    "batched",
    "matched",
    "gated",
    "preempting",
    "routed",
    "noted",
    "robot",
    "signalled",
    "split",
)


class Draft:
    """Each kind of stage is a method that gives its blocks."""

    def __init__(self, seed, stages, parts):
        self.random = random.Random(seed)
        self._numbers = count()
        self.sections = {
            "resources": [],
            "failures": [],
            "schedules": [],
            "sequences": [],
            "network": NETWORK,
            "motion_profiles": [{"name": "arm", "speed": 1, "accel": 1}],
            "part_types": [{"name": "PART", "holding_cost": 0.5}],
        }
        self._add_shared_resources()
        self._branches = []
        chain = [getattr(self, self.pick(*stages))() for _ in range(self.random.randint(2, 7))]
        chain.append([done(duration=self.pick(0, self.time()))])
        for branch in self._branches:
            branch["to"] = self.pick(*chain)[0]["name"]
        self.blocks = [*self._source(parts), *(each for stage in chain for each in stage)]
        if any("leave_to" in each for each in self.blocks):
            self.blocks.append(done("gone"))

    def pick(self, *choices):
        return self.random.choice(choices)

    def sometimes(self, chance, **fields):
        return fields if self.random.random() < chance else {}

    def time(self, mean=1.0):
        return f"EXPO({mean * self.random.uniform(0.5, 1.5):.3f})"

    def name(self, stem):
        return f"{stem}{next(self._numbers)}"

    def _source(self, parts):
        if self.sometimes(0.3, saturated=True):
            return [saturated(max_arrivals=parts), *self._simple_station()]
        return [every(self.time(), when_full=self.pick("wait", "lose"), max_arrivals=parts)]

    def _add_shared_resources(self):
        self.shared_names = [self._resource(self.pick(1, 2, 3)) for _ in range(2)]
        rule = self.pick("preferred", "cyclic", "random", "least_busy", "most_free")
        self.sections["resource_sets"] = [
            {"name": "any", "members": self.shared_names, "rule": rule}
        ]
        self.sections["fleets"] = [
            self._fleet("crew"),
            self._fleet("cart", kind="vehicle", load_time=self.time(0.1), unload_time=0.0713)
            | self.sometimes(0.6, arm="arm"),
        ]

    def _fleet(self, name, **fields):
        units = self.pick(1, 2, 3)
        fields |= {"name": name, "count": units, "speed": self.random.uniform(3, 9)}
        fields |= {"park": self.pick("stay", "home"), "dispatch": self.pick("fifo", "nearest")}
        fields["select"] = self.pick("nearest", "longest_idle", "cyclic")
        return fields | self._availability(name, units)

    def _resource(self, units):
        name = self.name("r")
        fields = {"name": name, "capacity": units, **self._availability(name, units)}
        fields |= self.sometimes(0.2, cost_busy=2, cost_idle=1, cost_per_use=0.5)
        fields |= self.sometimes(0.1, discipline="lifo")
        self.sections["resources"].append(fields)
        return name

    def _availability(self, name, units):
        for _ in range(self.pick(0, 0, 1, 1, 2)):
            basis = self.pick("working", "clock", "count")
            fields = {"name": self.name("f"), "resources": [name], "basis": basis}
            fields["uptime"] = self.pick(1, 3) if basis == "count" else self.time(5)
            fields |= {"downtime": self.time(), **self.sometimes(0.3, finish_job=True)}
            fields |= self.sometimes(0.3 if basis == "clock" else 0, all_units=True)
            self.sections["failures"].append(fields)
        if not self.sometimes(0.2, shifts=True):
            return {}
        points = [[self.random.uniform(2, 9), value] for value in (units, self.pick(0, units - 1))]
        self.sections["schedules"].append({"name": name, "points": points, "repeat": True})
        return {"schedule": name}

    def _queue(self, whole_station=True):
        size = self.pick(1, 2, 3)
        own = {"station_capacity" if whole_station else "queue_capacity": size}
        fields = dict(self.pick({}, {}, {}, {"queue_capacity": size}, own))
        fields |= self.sometimes(0.07, balk_if="queue_length >= 2", leave_to="gone")
        return fields | self.sometimes(0.07, renege_after=self.time(3), leave_to="gone")

    def _work(self, **fields):
        fields |= self.sometimes(0.1, setup=self.time(0.3), setup_key="entity.id % 2")
        return machine(self.name("m"), self.time(), **fields)

    def station(self):
        work = self._work(resource=self._resource(self.pick(1, 1, 1, 2, 3)), **self._queue())
        if self.sometimes(0.1, reserves=True):
            return [work | {"hold_until_space": True}, buffer(self.pick(1, 2), self.name("b"))]
        return [work, *self.pick([], self.space())]

    def plain(self):
        return [self._work(resource=self._resource(self.pick(1, 1, 2, 3))), *self.space()]

    def space(self):
        return [buffer(self.pick(0, 0, 1, 2, 3), self.name("b"))]

    def shared(self):
        fields = {"priority": self.pick(0, 1), **self._queue(), **self.sometimes(0.15, quantity=2)}
        return [self._work(resource=self.pick(*self.shared_names, "any"), **fields)]

    def worked(self):
        fields = {"worker_fleet": "crew", "node": self.pick(*NODES)}
        fields["worker_when_blocked"] = self.pick("leaves", "stays")
        if self.sometimes(0.3, alone=True):
            return [self._work(machines=0, queue_capacity=self.pick(0, 2), **fields)]
        return [self._work(resource=self._resource(self.pick(1, 2)), **fields, **self._queue())]

    def held(self):
        resource = self.pick(self._resource(self.pick(1, 2, 3)), "any")
        inside = self.pick(self.delay, self.space, self.belt, self._simple_station)()
        return [
            block("SEIZE", self.name("take"), resource=resource, **self._queue(False)),
            *inside,
            block("RELEASE", self.name("give"), resource=resource),
        ]

    def _simple_station(self):
        return [*self.pick([], self.space()), self._work(resource=self._resource(1))]

    def belt(self):
        fields = {"speed": self.random.uniform(1, 3), "spacing": 1, "length": self.pick(1, 2.5, 3)}
        belt = block("CONVEYOR", self.name("belt"), accumulating=self.pick(True, False), **fields)
        if not self.sometimes(0.2, seizes=True):
            return [belt]
        resource = self._resource(1)
        unload = machine(self.name("m"), self.time(), resource=resource, action="Delay Release")
        return [belt | {"exit_resource": resource}, unload]

    def delay(self):
        return [block("DELAY", self.name("d"), duration=self.time())]

    def branch(self):
        self._branches.append({"chance": self.pick(0.1, 0.3)})
        decide = block("DECIDE", self.name("fork"), branches=self._branches[-1:])
        return [*self._simple_station(), decide]

    def _stop(self):
        cycles = {kind: [{"kind": kind, "time": self.time(0.2)}] for kind in ("pick", "place")}
        tending = self.sometimes(0.6, tending=cycles | {"cobot": self.pick("leave", "stay")})
        return block("STATION", self.name("stop"), node=self.pick(*NODES), **tending)

    def carried(self):
        origin, target = self._stop(), self._stop()
        trip = block("TRANSPORT", self.name("trip"), fleet="cart", destination=target["name"])
        return [origin, *self.pick([], self._simple_station()), trip, target]

    def batched(self):
        batch = block("BATCH", self.name("pack"), size=self.pick(2, 3), max_wait=self.time(3))
        return [batch, *self._simple_station(), block("SEPARATE", self.name("unpack"))]

    def matched(self):
        twin = "IF(entity.id == entity.pair, 'left', 'right')"
        return [
            block("ASSIGN", self.name("mark"), set={"entity.pair": "entity.id"}),
            block("DUPLICATE", self.name("split")),
            block("ASSIGN", self.name("side"), set={"entity.e_type": twin}),
            *self._simple_station(),
            *self.delay(),
            block("MATCH", self.name("join"), match_on="pair", batch=True),
        ]

    def gated(self):
        resource = self._resource(1)
        gate = block("HOLD", self.name("gate"), until=f"NQ('{resource}') < 2")
        return [gate, self._work(resource=resource)]

    def preempting(self):
        resource = self._resource(self.pick(1, 2))
        again = self.pick("resume", "restart", "resample")
        slow = self._work(resource=resource, priority=1, on_preempt=again, **self._queue())
        urgent = self._work(resource=resource, preempt=True)
        return [slow, *self.delay(), urgent, *self.delay()]

    def routed(self):
        stop, sequence = self._stop(), self.name("way")
        self.sections["sequences"].append({"name": sequence, "steps": [{"station": stop["name"]}]})
        return [
            block("ASSIGN", self.name("plan"), set={"entity.sequence": f"'{sequence}'"}),
            block("ROUTE", self.name("go"), duration=self.time(0.3)),
            stop,
        ]

    def robot(self):
        cycle = [{"kind": "move", "distance_m": 2}, {"kind": "process", "time": self.time()}]
        return [block("MOTION", self.name("robot"), profile="arm", segments=cycle, **self._queue())]

    def signalled(self):
        """A copy of each part comes later and frees those that wait."""
        gate, copy = self.name("gate"), self.name("copy")
        is_copy = {"when": "entity.id != entity.pair", "to": copy}
        onwards = self.delay()
        return [
            block("ASSIGN", self.name("mark"), set={"entity.pair": "entity.id"}),
            block("DUPLICATE", self.name("split")),
            block("DECIDE", self.name("sort"), branches=[is_copy]),
            block("HOLD", gate, signal=gate, next=onwards[0]["name"]),
            block("SIGNAL", copy, signal=gate, duration=self.time()),
            done(self.name("spent"), scrap=True),
            *onwards,
        ]

    def split(self):
        left, right, merge = self.station(), self.station(), self.space()
        left[-1]["next"] = merge[0]["name"]
        outputs = [left[0]["name"], right[0]["name"]]
        choose = block("LOGIC", self.name("choose"), outputs=outputs, pick="DUNIF(0, 1)")
        return [choose, *left, *right, *merge]

    def noted(self):
        kind = self.pick("count", "tally", "time_between", "time_persistent", "cost")
        return [block("RECORD", self.name("note"), kind=kind, value="TNOW")]


def random_models(seeds, stages=ALL, parts=0, beside=()):
    """Each seed with its model, but for those that validation refuses."""
    for seed in seeds:
        draft = Draft(seed, stages, parts)
        try:
            yield seed, document(*draft.blocks, *beside, **draft.sections).model()
        except InputError:
            continue


def plain_lines(seeds):
    """Lines that cannot deadlock, whose stations therefore deal with each other directly."""
    for seed in seeds:
        draft = Draft(seed, ("plain", "plain", "plain", "noted"), 0)
        unshared = draft.sections | {"fleets": [], "resource_sets": []}
        unshared["failures"] = [f for f in unshared["failures"] if f["resources"][0][0] == "r"]
        yield seed, document(*draft.blocks, **unshared).model()


def figures(model, short_cuts=True):
    """The KPIs of a short run, or the code of its error."""
    plan = Plan(model)
    if not short_cuts:
        plan.plain = {}
    world = wire(plan)
    try:
        row = Replication(world, 0, 0, 80.0, lambda: None).measure(80.0, 10.0)
    except RunError as error:
        return error.problems[0].code
    assert len(set(world.keys)) == len(world.keys)
    return dict(zip(world.keys, row, strict=True))
