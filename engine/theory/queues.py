"""Closed forms for single servers. `load` is the arrival rate times the mean service time."""

from collections.abc import Iterable


def mm1_wip(load: float) -> float:
    """Mean number of parts, waiting or in service, in an M/M/1 queue."""
    return load / (1 - load)


def jackson_wip(loads: Iterable[float]) -> float:
    """Mean number of parts in a series of exponential stations with unlimited queues."""
    return sum(map(mm1_wip, loads))


def pollaczek_khinchine_wait(load: float, service: float, service_scv: float) -> float:
    """Exact mean wait in an M/G/1 queue. An scv is a squared coefficient of variation."""
    return kingman_wait(load, service, 1, service_scv)


def kingman_wait(load: float, service: float, arrival_scv: float, service_scv: float) -> float:
    """Approximate mean wait in a G/G/1 queue: close at high loads, exact for Poisson arrivals."""
    return load / (1 - load) * (arrival_scv + service_scv) / 2 * service


def mm1k_distribution(load: float, room: int) -> list[float]:
    """Shares of time with 0 to `room` parts in an M/M/1/K queue; the last is the share lost."""
    weights = [load**parts for parts in range(room + 1)]
    total = sum(weights)
    return [weight / total for weight in weights]


def effective_time(service: float, mtbf: float, mttr: float) -> float:
    """Mean time for which a job occupies a machine that fails while it works."""
    return service * (1 + mttr / mtbf)


def wait_bounds(
    load: float, service: float, arrival_scv: float, service_scv: float
) -> tuple[float, float]:
    """Marshall's lower and Kingman's upper bound on the mean wait in a G/G/1 queue.

    The lower one needs gaps between arrivals with an increasing failure rate, such as Erlang's.
    """
    gap = service / load
    upper = (arrival_scv * gap**2 + service_scv * service**2) / (2 * (gap - service))
    return upper - (arrival_scv + load) * gap / 2, upper
