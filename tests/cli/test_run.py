"""What `naga run` and `naga scenarios` show."""

import json

import pytest

from tests.studies.small_models import line, queue

QUICK = ("--run-length", 500, "--warmup", 100, "--replications", 3)


@pytest.fixture
def saved(tmp_path):
    def save(model):
        path = tmp_path / "model.json"
        path.write_text(json.dumps(model))
        return path

    return save


def row(output, start):
    return next(line.split() for line in output.splitlines() if line.startswith(start))


def test_a_run_fits_one_screen_with_what_matters_first(naga, saved, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    shown = naga("run", saved(line(1, 2, 1, 1, places=3)), *QUICK).stdout
    lines = shown.splitlines()
    assert len(lines) <= 24
    assert max(map(len, lines)) <= 80
    assert " ".join(lines[2].split()) == "Throughput 0.5 parts per minute; capacity bound 0.5 (s1)"
    assert row(shown, "Bottleneck")[1] == "s1"
    assert row(shown, "s0")[2:] == ["50.0", "50.0", "0.0", "0.0"]
    assert row(shown, "b1") == ["b1", "3", "3.00", "3", "100.0"]
    assert "Little's law holds" in shown


def test_a_narrow_terminal_keeps_the_bars(naga, saved, monkeypatch):
    monkeypatch.setenv("COLUMNS", "50")
    shown = naga("run", saved(line(1, 2)), *QUICK).stdout
    assert row(shown, "s0") == ["s0", "█" * 20 + "▒" * 19]
    assert "▒ blocked" in shown


def test_a_station_table_says_which_window_it_got(naga, tmp_path):
    table = tmp_path / "line.csv"
    table.write_text("station,time\nPress,2\n")
    shown = naga("run", table, "--replications", 2).stdout
    assert "chosen to suit a cycle of 2" in shown
    assert "MSER-5" in shown


def test_a_long_line_keeps_its_bottleneck_in_view(naga, saved):
    shown = naga("run", saved(line(*[1] * 69, 2, places=0)), *QUICK).stdout
    assert "s69 ◀" in shown
    assert "Of 70 stations" in shown


def test_figures_without_a_steady_state_are_not_quoted(naga, saved):
    done = naga("run", saved(queue(1, 2)), *QUICK)
    assert row(done.stdout, "Throughput")[1] == "0.5"
    assert row(done.stdout, "WIP") == ["WIP", "no", "steady", "state"]
    assert (done.status, "W_NO_STEADY_STATE" in done.stderr) == (0, True)


@pytest.mark.parametrize("command", ["run", "scenarios"])
def test_kpi_picks_what_is_shown_while_json_keeps_all(naga, command):
    args = (command, "line_with_buffers", *QUICK, "--kpi", "station/*_4/starved")
    assert "station/station_4/Starved %" in naga(*args).stdout
    assert "station/station_1/Starved %" not in naga(*args).stdout
    assert "station/station_1/Starved %" in naga(*args, "--json").stdout


@pytest.mark.parametrize("command", ["run", "scenarios"])
@pytest.mark.parametrize(
    "typo", [("--kpi", "thruput"), ("--response", "thruput"), ("--require", "thruput>=1")]
)
def test_a_mistyped_kpi_is_refused_before_any_run(naga, command, typo):
    done = naga(command, "line_with_buffers", "--run-length", "1e12", *typo)
    assert (done.status, done.stdout) == (2, "")
    assert "Did you mean 'throughput'?" in done.stderr


def test_verdicts_are_shown_and_decide_the_status(naga, saved):
    done = naga("run", saved(line(2)), *QUICK, "--require", "wip<=1", "--require", "throughput>=1")
    assert done.status == 1
    assert (row(done.stdout, "passed")[1], row(done.stdout, "failed")[1]) == (
        "wip<=1",
        "throughput>=1",
    )


def test_the_ranking_marks_the_best_and_judges_each_difference(naga, saved):
    times = {"Quick": 1, "Slow": 4, "Broken": "1 / floor(RAND())"}
    scenarios = {name: {"blocks.s0.duration": time} for name, time in times.items()}
    done = naga("scenarios", saved(line(2) | {"scenarios": scenarios}), *QUICK)
    assert row(done.stdout, "1") == ["1", "★", "Quick", "1", "+0.5", "better"]
    assert row(done.stdout, "3") == ["3", "Slow", "0.25", "-0.25", "worse"]
    assert row(done.stdout, " " * 6) == ["Broken", "failed"]
    assert done.status == 3
