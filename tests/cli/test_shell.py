"""What all commands share: help, failures, and safe output."""

import json
import os
import subprocess
import sys

import pytest

from naga_cli import render, terminal
from naga_cli.main import COMMANDS
from studies.states import STATES

QUICK = ("line_with_buffers", "--run-length", "300", "--warmup", "0", "--replications", "2")


def process(*args, **environment):
    command = [sys.executable, "-m", "naga_cli", *args]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, env=os.environ | environment, **pipes)


@pytest.mark.parametrize("command", COMMANDS)
def test_each_help_has_an_example(naga, command):
    done = naga(command, "--help")
    assert done.status == 0
    assert f"Example: naga {command}" in done.stdout


@pytest.mark.parametrize(
    ("args", "unwanted"),
    [
        (["--help"], {"numpy", "studies"}),
        (["validate", "line_with_buffers"], {"numpy", "engine.simulator", "rich.table"}),
        (["run", *QUICK], {"pandas", "scipy", "pyarrow", "optuna", "plotly"}),
    ],
)
def test_a_command_imports_only_what_it_needs(args, unwanted):
    _, report = process(*args, PYTHONPROFILEIMPORTTIME="1").communicate()
    imported = {line.rpartition("|")[2].strip() for line in report.decode().splitlines()}
    assert "typer" in imported
    assert not imported & unwanted


@pytest.mark.parametrize(
    ("args", "hint"),
    [
        (["rnu"], "'run'"),
        (["run"], "MODEL"),
        (["run", "line_with_buffers", "--replicatons", "3"], "--replications"),
        (["run", "line_with_buffers", "--replications", "many"], "whole number"),
        (["run", "line_with_buffers", "--set", "capacity"], "PATH=VALUE"),
        (["run", "line_with_bufers"], "line_with_buffers"),
    ],
)
def test_bad_usage_gives_one_json_object_and_status_2(naga, args, hint):
    done = naga(*args, "--json")
    assert done.status == 2
    [problem] = done.json["problems"]
    assert set(problem) == {"code", "severity", "where", "message", "hint"}
    assert hint in done.stderr


@pytest.mark.parametrize(
    ("error", "status", "code"),
    [
        (KeyboardInterrupt(), 130, "E_INTERRUPTED"),
        (MemoryError(), 3, "E_MEMORY"),
        (OSError(28, "No space left on device"), 3, "E_SYSTEM"),
        (ZeroDivisionError(), 3, "E_INTERNAL"),
    ],
)
def test_no_failure_ends_in_a_traceback(naga, monkeypatch, error, status, code):
    def fail(*_, **__):
        raise error

    monkeypatch.delenv("NAGA_TRACEBACK")
    monkeypatch.setattr("naga_cli.run.run", fail)
    done = naga("run", "line_with_buffers", "--json")
    assert (done.status, done.codes) == (status, [code])


@pytest.mark.parametrize("compiled", [True, False])
def test_an_interpreted_kernel_is_never_kept_quiet(naga, monkeypatch, compiled):
    for module in ("naga_cli.main", "naga_cli.study"):
        monkeypatch.setattr(f"{module}.is_compiled", lambda: compiled)
    assert ("compiled" in naga("--version").stdout) == compiled
    done = naga("run", *QUICK, "--json")
    assert ("W_INTERPRETED" in done.codes) == ("W_INTERPRETED" in done.stderr) == (not compiled)


@pytest.mark.parametrize(
    ("line", "offer"), [("naga sce", "scenarios"), ("naga run --wa", "--warmup")]
)
def test_completion_offers_commands_and_flags(line, offer):
    words = {"COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
    offers, _ = process(_NAGA_COMPLETE="complete_bash", **words).communicate()
    assert offers.decode().split() == [offer]


def test_a_closed_pipe_loses_neither_the_files_nor_the_verdict(tmp_path):
    junit = tmp_path / "verdicts.xml"
    with process("run", *QUICK, "--require", "throughput>=2", "--junit", str(junit)) as child:
        child.stdout.close()
        errors = child.stderr.read()
    assert child.returncode == 1
    assert b"Pipe" not in errors
    assert junit.exists()


@pytest.mark.parametrize(("redirect", "status"), [(">&-", 0), ("2>&-", 0), (">/dev/full", 3)])
def test_an_unusable_stream_gives_no_traceback(redirect, status):
    if not os.path.exists("/dev/full"):
        pytest.skip("needs Linux")
    command = ["sh", "-c", f'"$0" -m naga_cli examples --json {redirect}', sys.executable]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == status
    assert "Traceback" not in done.stderr


def test_an_ascii_terminal_gets_ascii_signs():
    shown, _ = process("run", *QUICK, PYTHONIOENCODING="ascii").communicate()
    assert "+/-" in shown.decode("ascii")
    assert b"####" in shown
    assert b"?" not in shown


@pytest.mark.parametrize("wrap", [str, terminal.text])
def test_no_line_ends_inside_an_estimate(capsys, monkeypatch, wrap):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    for columns in range(15, 30):
        monkeypatch.setenv("COLUMNS", str(columns))
        terminal.show(wrap("Throughput is 0.710 ± 0.087 parts per minute"))
        lines = capsys.readouterr().out.splitlines()
        assert len(lines) > 1
        assert any("0.710 ± 0.087" in line for line in lines)


def test_a_table_too_wide_for_the_terminal_loses_nothing(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    row = ["3, 6, 3", *["3.56 ± 0.11"] * 5]
    terminal.show(render.table(["Places", *[">Blocked %"] * 5], [row]))
    assert capsys.readouterr().out.splitlines()[1] == "  ".join(row)


@pytest.mark.parametrize("command", ["run", "scenarios"])
def test_names_stay_text(naga, tmp_path, command):
    name = "[red]:smile:\x1b[2J"
    model = tmp_path / "model.json"
    source = {"name": "in", "type": "CREATE", "saturated": True}
    station = {"name": "[red]", "type": "PROCESS", "duration": 1}
    blocks = [source, station, {"name": "out", "type": "DISPOSE"}]
    model.write_text(json.dumps({"name": name, "blocks": blocks, "scenarios": {"[red]": {}}}))
    done = naga(command, model, "--run-length", 50)
    assert r"[red]:smile:\x1b[2J" in done.stdout
    assert done.stdout.count("[red]") > 1
    refused = naga(command, model, "--kpi", name)
    assert r"[red]:smile:\x1b[2J" in refused.stderr


@pytest.mark.parametrize(
    "shares", [(100, 0, 0, 0, 0), (33.3, 33.3, 33.4, 0, 0), (22.5,) * 4 + (10,)]
)
def test_state_bars_are_equally_long_and_legible_without_colour(shares):
    bar = render.state_bar(dict(zip(STATES, shares, strict=True)), 20).plain
    assert len(bar) == 20
    assert len(set(bar)) == sum(map(bool, shares))
