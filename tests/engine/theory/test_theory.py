import pytest

from engine.model.schema import Model
from engine.theory import queues
from engine.theory.bounds import capacity_bound, is_overloaded
from engine.theory.markov import solve


def test_two_equal_stations_have_their_closed_form():
    for places in range(5):
        assert solve([1, 1], [places]).throughput == pytest.approx((places + 2) / (places + 3))


def test_three_stations_without_buffers_give_hunts_figure():
    assert solve([1, 1, 1], [0, 0]).throughput == pytest.approx(22 / 39)


def test_two_stations_are_the_loss_queue():
    # The first machine is the arrival process, and holds one of the queue's parts when blocked.
    shares = queues.mm1k_distribution(0.9, room=5)
    assert solve([0.9, 1], [3]).throughput == pytest.approx(0.9 * (1 - shares[-1]))


def test_a_lone_machine_that_fails_works_at_its_effective_time():
    solution = solve([0.5], [], [30], [6])
    assert solution.throughput == pytest.approx(1 / queues.effective_time(2, 30, 6))
    assert solution.down == pytest.approx([6 / 36])


def test_a_large_chain_conserves_flow_and_time():
    rates = [1, 1.2, 0.9, 1.1]
    solution = solve(rates, [5, 5, 5], [50, None, 30, 40], [5, None, 3, 2])
    assert solution.states > 1500
    for i, rate in enumerate(rates):
        assert rate * solution.working[i] == pytest.approx(solution.throughput)
        shares = (solution.working, solution.blocked, solution.starved, solution.down)
        assert sum(share[i] for share in shares) == pytest.approx(1)


def test_the_waiting_formulas_agree_where_they_overlap():
    wait = queues.pollaczek_khinchine_wait(0.8, service=2, service_scv=1)
    assert 0.4 * (wait + 2) == pytest.approx(queues.mm1_wip(0.8))
    lower, upper = queues.wait_bounds(0.8, 2, 1, 1)
    assert lower == pytest.approx(wait)  # Marshall's bound is sharp for Poisson arrivals
    assert upper > wait


def test_a_station_that_no_part_reaches_does_not_bound_the_line():
    model = Model(
        blocks=[
            {"name": "in", "type": "CREATE", "interarrival": "EXPO(2)"},
            {"name": "saw", "type": "PROCESS", "duration": 1},
            {"name": "out", "type": "DISPOSE"},
            {"name": "spare", "type": "STATION"},
            {"name": "old saw", "type": "PROCESS", "duration": 10, "next": "out"},
        ]
    )
    assert capacity_bound(model) == (1, "saw")
    assert not is_overloaded(model)
