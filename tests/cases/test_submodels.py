"""Submodels become plain blocks, each instance with its own names and copies."""

import pytest

from engine.model.expressions import constant
from studies import load
from tests.cases.files import block, definition, errors_of, instance, line, model_of


def parameter(name, default=None, **fields):
    return {"name": name, "default": default, **fields}


def fixed(value):
    return {"distribution": "Constant", "dist_params": {"value": value}}


def use(submodel, sections=(), **arguments):
    return line(instance("a", "D", **arguments), submodels={"D": submodel}, **dict(sections))


def test_parameter_hides_a_variable_but_not_an_attribute_or_text():
    record = block("r", "RECORD", stat_name="$seen", expr="t + entity.t + ('t' == 'u')")
    mark = block("m", "ASSIGN", assignments=[{"target": "entity.t", "expr": "t"}])
    cell = definition(mark, record, parameters=[parameter("t", 1)])
    found = model_of(use(cell, {"variables": [{"name": "t"}]}, t="2 * 3")).by_name["a/r"]
    assert (found.statistic, found.value) == ("a/seen", "(6.0) + entity.t + ('t' == 'u')")


def test_delays_add_up_across_ports():
    inner = {"source": "in", "target": "exit", "delay": fixed("t")}
    outer = {"source": "src", "target": "a", "delay": fixed(2)}
    wire = definition(chains=[inner], parameters=[parameter("t", 3)])
    model = model_of(line(instance("a", "D"), chains=[outer, "a out"], submodels={"D": wire}))
    link = model.by_name["src"].next
    assert (link.to, constant(link.delay, {})) == ("out", 5)


def sorter(*outer_links):
    inner = [block("d", "DECIDE", probs=[0.1]), block("reject", "SUB_EXIT", port="bad")]
    submodels = {"D": definition(*inner, chains=["in d reject", "d exit"])}
    blocks = [instance("a", "D"), block("bin", "DISPOSE")]
    ways = [{"source": "a", "target": to, "source_port": port} for port, to in outer_links]
    return line(*blocks, chains=["src a", *ways], submodels=submodels)


def test_inner_link_order_numbers_the_outputs():
    assert model_of(sorter(("out", "out"), ("bad", "bin"))).targets["a/d"] == ["bin", "out"]


def test_open_port_cannot_renumber_later_outputs():
    assert ("E_DEAD_END", "submodels.D.links.d->reject") in errors_of(sorter(("out", "out")))


def test_port_must_be_named_where_there_are_several():
    errors = errors_of(sorter(("out", "out"), ("", "bin")))
    assert ("E_SUBMODEL_PORT", "links.a->bin.source_port") in errors


TEMPLATES = {
    "resource_sets": [{"name": "Pool", "members": ["M"]}],
    "resources": [{"name": "M", "capacity_schedule": "Shift"}],
    "schedules": [{"name": "Shift", "kind": "capacity", "points": [[5, 1]]}],
    "failures": [{"name": "Jam", "resources": ["M"], "uptime": fixed(9), "downtime": fixed(1)}],
    "fixed_costs": [{"name": "Rent", "amount": 1}],
}


def test_set_brings_its_members_with_their_shifts_and_failures_and_templates_go():
    scoped = {
        "resources": {"M": {"capacity": "n + 0.9"}},
        "schedules": {"Shift": {"points.0.1": "n"}},
        "failures": {"Jam": {"uptime.dist_params.value": "n / 4"}},
        "fixed_costs": {"Rent": {"amount": "10 * n"}},
    }
    work = block("p", "PROCESS", resource_name="$Pool")
    model = model_of(
        use(definition(work, parameters=[parameter("n", 2)], scoped=scoped), TEMPLATES)
    )
    assert [(s.name, s.members) for s in model.resource_sets] == [("a/Pool", ["a/M"])]
    assert [(r.name, r.capacity, r.schedule) for r in model.resources] == [("a/M", 2, "a/Shift")]
    assert [(s.name, s.points) for s in model.schedules] == [("a/Shift", [(5, 2)])]
    assert [(f.name, f.resources, f.uptime) for f in model.failures] == [("a/Jam", ["a/M"], 0.5)]
    assert [(cost.name, cost.amount) for cost in model.fixed_costs] == [("a/Rent", 20)]


def test_template_stays_where_a_block_uses_it_too():
    own, shared = (
        block("p", "PROCESS", resource_name="$M"),
        block("q", "PROCESS", resource_name="M"),
    )
    model = model_of(use(definition(own, shared), TEMPLATES))
    assert [failure.resources for failure in model.failures] == [["M"], ["a/M"]]


def test_scoped_alone_makes_a_copy_that_other_blocks_can_name():
    crew = {"scoped": {"resources": {"M": {"capacity": 3}}}}
    blocks = [instance("a", "Crew"), block("p", "PROCESS", resource_name="a/M")]
    data = line(*blocks, chains=["src p out"], submodels={"Crew": crew}, resources=[{"name": "M"}])
    assert [(r.name, r.capacity) for r in model_of(data).resources] == [("a/M", 3)]


def test_record_passed_as_an_argument_is_shared():
    work = block("p", "PROCESS", resource_name={"$arg": "by"})
    submodels = {
        "Step": definition(work, parameters=[parameter("by", type="name")]),
        "Pair": definition(instance("x", "Step", by="$M"), instance("y", "Step", by="$M")),
    }
    model = model_of(line(instance("a", "Pair"), submodels=submodels, resources=[{"name": "M"}]))
    assert [model.by_name[name].resource for name in ("a/x/p", "a/y/p")] == ["a/M", "a/M"]


SLOT = definition(block("b", "BUFFER", capacity={"$arg": "n"}), parameters=[parameter("n")])


@pytest.mark.parametrize(
    ("data", "code", "where"),
    [
        (use(SLOT, n=2.5), "E_SUBMODEL_ARG_TYPE", "submodels.D.blocks.b.params.capacity"),
        (use(SLOT), "E_SUBMODEL_ARG", "blocks.a.params.arguments.n"),
        (use(SLOT, n=1, m=1), "E_SUBMODEL_ARG", "blocks.a.params.arguments.m"),
        (use(SLOT, n="EXPO(1)"), "E_EXPRESSION", "blocks.a.params.arguments.n"),
        (use(SLOT | {"repeat": [{}]}, n=1), "E_UNSUPPORTED", "submodels.D.repeat"),
        (line(instance("a", "D")), "E_UNKNOWN_NAME", "blocks.a.params.definition"),
        (
            use(definition(instance("again", "D"))),
            "E_SUBMODEL_RECURSION",
            "submodels.D.blocks.again.params.definition",
        ),
    ],
)
def test_fault_is_reported_once_at_its_path(data, code, where):
    assert errors_of(data) == [(code, where)]


def test_loop_of_ports_is_refused():
    data = line(instance("a", "D"), chains=["src a a"], submodels={"D": definition()})
    assert "E_SUBMODEL_PORT" in dict(errors_of(data))


def test_exponential_nesting_is_refused():
    submodels = {
        f"D{n}": definition(instance("x", f"D{n + 1}"), instance("y", f"D{n + 1}"))
        for n in range(40)
    }
    data = line(instance("a", "D0"), submodels=submodels | {"D40": definition()})
    assert list(dict(errors_of(data))) == ["E_LIMIT"]


def test_buffer_paths_reach_each_buffer_that_a_path_sets_alone():
    submodels = {
        "Slot": SLOT,
        "Wrap": definition(instance("s", "Slot", n="room"), parameters=[parameter("room", 4)]),
        "Fixed": definition(block("b", "BUFFER", capacity=1)),
    }
    blocks = [block("b", "BUFFER", capacity=2), instance("s", "Slot", n=3), instance("w", "Wrap")]
    twins = [instance("f", "Fixed"), instance("g", "Fixed")]
    document = load(line(*blocks, *twins, submodels=submodels))

    paths = document.buffer_paths()

    assert [document.value(path) for path in paths] == [2, 3, 4]
    model = document.model(dict(zip(paths, [7, 8, 9], strict=True)))
    assert [b.capacity for b in model.blocks if b.type == "BUFFER"] == [7, 8, 9, 1, 1]
