"""Short ways to write a model and to look at its run."""

import pytest

from engine.problems import RunError
from engine.simulator import Simulator
from studies.models import load


def block(kind, name, /, **fields):
    return {"name": name, "type": kind, **fields}


def arrivals(*times, name="source", **fields):
    return block("CREATE", name, times=list(times), **fields)


def every(gap, name="source", **fields):
    return block("CREATE", name, interarrival=gap, **fields)


def saturated(name="source", **fields):
    return block("CREATE", name, saturated=True, **fields)


def machine(name, duration, **fields):
    return block("PROCESS", name, duration=duration, **fields)


def buffer(capacity, name="store", **fields):
    return block("BUFFER", name, capacity=capacity, **fields)


def done(name="done", **fields):
    return block("DISPOSE", name, **fields)


def failure(resource, uptime, downtime, name="fault", **fields):
    return {"name": name, "resources": [resource], "uptime": uptime, "downtime": downtime, **fields}


def document(*blocks, **sections):
    return load({"blocks": list(blocks), **sections})


def simulator(*blocks, until=None, warmup=0, **sections):
    """Without `until`, the model runs until it is empty."""
    return Simulator(document(*blocks, **sections).model(), until, warmup)


def run(*blocks, **options):
    return simulator(*blocks, **options).run(0, 0)


def run_error(*blocks, **options):
    with pytest.raises(RunError) as caught:
        run(*blocks, **options)
    return caught.value.problems[0]


class Timeline:
    """The KPIs of a run, and when its blocks were in which state."""

    def __init__(self, *blocks, **options):
        model = simulator(*blocks, **options)
        self.kpis = model.run(0, 0)
        self.rows = model.trace(0, 0)
        self.end = model.warmup + self.kpis["system/Simulation Time"]

    def steps(self, name, state):
        """Each time at which a count changes, with the new count. It starts at 0."""
        steps, count = [], 0
        for row in self.rows:
            if row.block == name and getattr(row, state) != count:
                count = getattr(row, state)
                steps.append((round(row.time, 9), count))
        return steps

    def spells(self, name, state):
        """The intervals in which a count is not 0."""
        edges = []
        for time, count in [*self.steps(name, state), (self.end, 0)]:
            if (count > 0) == (len(edges) % 2 == 0):
                edges.append(time)
        return [(a, b) for a, b in zip(edges[::2], edges[1::2], strict=True) if a < b]
