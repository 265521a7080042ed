"""The pages as a browser shows them."""

import json
import shlex

import pytest

import studies
from studies.verification.experiments import experiments
from studies.verification.study import run_experiments
from tests.studies.small_models import line

HOSTILE = "</script><i>x</i>"
SHORT = ["--replications", 3, "--run-length", 150, "--warmup", 10, "--workers", 1]
FACTORS = ["--factor", "blocks.*.capacity=int:0:4"]


def hostile_model():
    model = line("EXPO(1)", "EXPO(2)", "EXPO(1)", places=2)
    model["blocks"][2]["name"] = f"{HOSTILE}b"
    model["blocks"][3]["name"] = HOSTILE
    return model | {"name": HOSTILE, "scenarios": {HOSTILE: {"blocks.b2.capacity": 0}}}


def slide(page, time):
    page.locator("input[type=range]").evaluate(
        "(slider, time) => { slider.value = time; slider.dispatchEvent(new Event('input')) }", time
    )


@pytest.mark.parametrize(
    ("command", "titles"),
    [
        (["run"], ["The flow", "Buffer content", "Lead time", "Warm-up", "Replay"]),
        (["scenarios"], ["Scenarios by throughput", "Throughput against the baseline"]),
        (
            ["doe", *FACTORS, "--design", "full:3", "--surrogate", "quadratic"],
            ["What moves throughput", "Interactions", "Response surface of throughput"],
        ),
        (
            ["optimize", "--budget", 60],
            ["Where the places go", "Time blocked", "Time starved", "The search"],
        ),
    ],
    ids=lambda value: value[0],
)
def test_a_page_draws_offline_and_shows_markup_as_text(naga, visit, tmp_path, command, titles):
    model, path = tmp_path / "it's $(a) <b>model.json", tmp_path / "page.html"
    model.write_text(json.dumps(hostile_model()))
    args = [*map(str, [command[0], model, *command[1:], *SHORT, "--report", path, "--json"])]
    answer = naga(*args).json["answer"]
    page = visit(path)

    assert page.locator("h1").text_content() == answer
    assert set(titles) <= set(page.locator("h2").all_text_contents())
    assert page.locator(".chart").count() == page.locator(".chart:has(.cartesianlayer)").count() > 0
    assert page.locator("i, svg [style*=italic]").count() == 0
    assert HOSTILE in page.title()
    overflows = "(boxes) => boxes.some((box) => box.scrollWidth > box.clientWidth)"
    assert not page.locator(".scroll").evaluate_all(overflows)
    assert any(HOSTILE in text for text in page.locator(".chart text").all_text_contents())
    assert shlex.split(page.locator(".command").text_content()) == ["naga", *args]


def test_a_verification_shows_theory_beside_the_simulation(visit, tmp_path):
    path = tmp_path / "page.html"
    result = run_experiments(experiments()[:1], {"report": path, "workers": 1})
    texts = visit(path).locator(".chart text").all_text_contents()
    assert {"Theory", "Simulated", result.checks[0].name, "✓ agrees"} <= set(texts)


def test_the_replay_follows_the_trace(visit, tmp_path):
    """Times of 1 and 10 with two places: s0 fills the buffer by 3, and is blocked from 4 to 11."""
    model, path = line(1, 10, places=2), tmp_path / "page.html"
    model["blocks"][3]["name"] = HOSTILE
    studies.run(model, run_length=101, warmup=0, replications=2, workers=1, report=path)
    page = visit(path)
    notes, clock = page.locator(".stage .note"), page.locator("output")

    assert page.locator(".timeline li").all_text_contents() == ["s0", HOSTILE]
    assert notes.all_text_contents()[1:4] == ["working", "0 of 2", "starved"]
    slide(page, 2.5)
    assert notes.all_text_contents()[1:4] == ["working", "1 of 2", "working"]
    slide(page, 7.0)
    assert notes.all_text_contents()[1:4] == ["blocked", "2 of 2", "working"]

    start = clock.text_content()
    page.get_by_role("button", name="Play").click()
    clock.filter(has_not_text=start).wait_for()
    page.get_by_role("button", name="Pause").click()
    stopped = clock.text_content()
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    assert clock.text_content() == stopped

    page.get_by_label("Time", exact=True).press("End")
    assert clock.text_content() == "101.0 minutes"
    page.locator(".strips").click()  # its middle
    assert float(clock.text_content().split()[0]) == pytest.approx(50.5, abs=0.5)

    colours = "(shapes) => shapes.map((shape) => getComputedStyle(shape).fill)"
    blocked = page.locator(".share.blocked, .strips .blocked").evaluate_all(colours)
    assert set(blocked) == {"rgb(230, 159, 0)"}
