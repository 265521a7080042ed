"""What the pages hold, read without a browser."""

import html
import json
import re

import pandas as pd
import pyarrow.parquet as pq
import pytest

import studies
from engine import kpis
from studies.report import flow, replay
from studies.states import STATES
from tests.studies.small_models import codes, line, pair, queue

SHORT = {"replications": 3, "run_length": 200, "warmup": 20, "workers": 1}
FLAGS = ["--replications", 3, "--run-length", 200, "--warmup", 20, "--workers", 1]


class Page:
    def __init__(self, path):
        self.source = path.read_text(encoding="utf-8").partition("</main>")[0]
        self.text = html.unescape(re.sub(r"<script.*?</script>|<[^>]+>", " ", self.source))
        self.sections = {}
        for part in self.source.split("<h2>")[1:]:
            data = re.findall(r'<script type="application/json">(.*?)</script>', part)
            self.sections[part.partition("</h2>")[0]] = [json.loads(each) for each in data]

    def traces(self, title):
        return {trace["name"]: trace for trace in self.sections[title][0]["data"]}


@pytest.fixture
def report(tmp_path):
    def make(study, *args, **settings):
        result = study(*args, **SHORT | settings, report=tmp_path / "page.html")
        return result, Page(tmp_path / "page.html")

    return make


@pytest.mark.parametrize(
    "command",
    [
        ["run"],
        ["scenarios"],
        ["doe", "--factor", "blocks.buffer_*.capacity=int:0:4"],
        ["optimize", "--total", 2],
    ],
    ids=lambda command: command[0],
)
def test_saved_results_give_the_same_page(naga, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    files = ["--report", "first.html", "--out", "out.parquet", "--dataset", "rows.parquet"]
    assert naga(command[0], "line_with_buffers", *command[1:], *FLAGS, *files).status == 0
    assert naga("report", "out.parquet").stdout == "Wrote out.html\n"
    assert naga("report", "rows.parquet", "--out", "new/rows.html").status == 0
    pages = {(tmp_path / name).read_bytes() for name in ("first.html", "out.html", "new/rows.html")}
    assert len(pages) == 1


def test_bad_files_are_refused_and_nothing_is_written(naga, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    studies.run(pair(), **SHORT, out="good.parquet")
    table = pq.read_table("good.parquet")
    damaged = table.schema.metadata | {b"naga.result": b"{}"}
    pq.write_table(table.replace_schema_metadata(damaged), "damaged.parquet")
    pq.write_table(table.replace_schema_metadata(), "foreign.parquet")
    for args, code in [
        (["missing.parquet"], "E_RESULTS_FILE"),
        (["foreign.parquet"], "E_RESULTS_FILE"),
        (["damaged.parquet"], "E_RESULTS_FILE"),
        (["good.parquet", "--out", "good.parquet"], "E_OUTPUT"),
        (["good.parquet", "--out", "page.pdf"], "E_OUTPUT"),
    ]:
        outcome = naga("report", *args)
        assert outcome.status == 2 and code in outcome.stderr
    assert {path.suffix for path in tmp_path.iterdir()} == {".parquet"}


def test_a_run_shows_its_own_figures(report):
    result, page = report(studies.run, line("EXPO(1)", "EXPO(2)", places=3))
    bars = page.traces("Where each station&#39;s time goes")
    for state in STATES:
        shares = [result.kpis[f"station/{name}/{state.kpi}"].mean for name in ("s0", "s1")]
        assert bars[state.name]["x"] == pytest.approx(shares)
        assert bars[state.name]["marker"]["color"] == state.colour
    content = result.kpis["buffer/b1/Avg Content"].mean
    assert page.traces("Buffer content")["average content"]["x"] == pytest.approx([content])
    assert re.search(r'station bottleneck"[^>]*>\s*<title>s1 ', page.source)


def test_the_lead_time_histogram_has_the_mean_of_its_replication(report):
    result, page = report(studies.run, pair(3), replications=1, run_length=400)
    bars = page.traces("Lead time")[""]
    mean = sum(x * share / 100 for x, share in zip(bars["x"], bars["y"], strict=True))
    assert sum(bars["y"]) == pytest.approx(100)
    assert mean == pytest.approx(result.kpis[kpis.LEAD_TIME].mean, abs=bars["x"][1] - bars["x"][0])


def test_figures_without_a_steady_state_are_not_quoted(report):
    _, page = report(studies.run, queue(1, 2))
    assert page.text.count("keeps growing") == 2


def test_a_deadlock_is_explained_and_replayed(report):
    model = line(1, places=1)
    model["blocks"][1:2] = [
        {"name": "b", "type": "BUFFER", "capacity": 1},
        model["blocks"][1],
        {"name": "again", "type": "DECIDE", "branches": [{"chance": 0.9, "to": "b"}]},
    ]
    _, page = report(studies.run, model)
    station = next(track for track in page.sections["Replay"][0]["tracks"] if track["station"])
    assert "E_DEADLOCK" in page.text
    assert station["rows"][-1][2:] == [0, 1, 0, 0, 0]


@pytest.mark.parametrize(
    "model",
    [queue(1, 0.5, max_arrivals=5), queue(1, 0, max_arrivals=1), line(source={"times": []})],
    ids=["a few parts", "no time", "no part"],
)
def test_a_run_that_ends_by_itself_has_a_page(report, model):
    result, page = report(studies.run, model, run_length="until_empty", warmup=0, replications=1)
    assert result.exit_status == 0
    assert "until empty" in page.text
    assert "nan" not in page.text.split()


def test_a_large_model_is_drawn_around_its_bottleneck_with_a_bounded_replay(report, monkeypatch):
    monkeypatch.setattr(flow, "MAX_BLOCKS", 9)
    monkeypatch.setattr(replay, "REPLAY_ROWS", 200)
    _, page = report(studies.run, line(*[1] * 10, 3, *[1] * 10), replications=2)
    film = page.sections["Replay"][0]
    assert re.findall(r'<li title="(\w+)"', page.source) == ["s8", "s9", "s10", "s11", "s12"]
    assert sum(len(track["rows"]) for track in film["tracks"]) < 200


def test_routed_jumps_are_drawn_through_one_junction():
    model = studies.load(
        {
            "sequences": [{"name": "plan", "steps": [{"station": "saw"}]}],
            "blocks": [
                {"name": "in", "type": "CREATE", "interarrival": 2, "sequence": "plan"},
                {"name": "go", "type": "ROUTE"},
                {"name": "out", "type": "DISPOSE"},
                {"name": "saw", "type": "STATION"},
                {"name": "cut", "type": "PROCESS", "duration": 1, "next": "go"},
            ],
        }
    ).model()
    drawing = flow.draw(model, {}, [])
    along = [shape.lines[0] for shape in sorted(drawing.shapes, key=lambda shape: shape.spot.x)]
    assert [name for name in along if name != "out"] == ["in", "go", "next step", "saw", "cut"]
    assert sum(link.back for link in drawing.links) == 1


def test_the_trace_file_holds_the_timeline(tmp_path):
    path = tmp_path / "trace.parquet"
    studies.run(line(1, 10, places=2), **SHORT, trace=path)
    rows = pd.read_parquet(path).query("Block == 's0'")
    assert rows[["Time", "Working", "Blocked"]].values[:4].tolist() == [
        [0, 1, 0],
        [4, 0, 1],
        [11, 1, 0],
        [12, 0, 1],
    ]


def test_a_trace_that_is_cut_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr("studies.results.trace.TRACE_ROWS", 50)
    assert "W_TRACE_CUT" in codes(studies.run(pair(), **SHORT, trace=tmp_path / "trace.csv"))


def test_scenarios_are_marked_as_possibly_best_better_and_worse(report):
    scenarios = {"fast": {"blocks.s*.duration": 0.5}, "slow": {"blocks.s*.duration": 2}}
    _, page = report(studies.compare_scenarios, line(1, 1), scenarios)
    assert page.traces("Scenarios by throughput")["may be the best"]["x"] == [2]
    throughput, lead_time = (
        page.traces(f"{name} against the baseline") for name in ("Throughput", "Lead time")
    )
    assert (throughput["clearly better"]["x"], throughput["clearly worse"]["x"]) == ([1], [-0.5])
    assert lead_time["clearly better"]["x"] == [-1]


def test_a_design_may_have_categories_and_a_single_replication(report):
    factors = ["blocks.s0.duration=cat:EXPO(1)|2|3", "blocks.b1.capacity=int:0:3"]
    _, page = report(studies.design_experiment, pair(), factors, replications=1, surrogate="linear")
    ticks = [
        chart["layout"]["xaxis"].get("ticktext")
        for chart in page.sections["Throughput at every point"]
    ]
    assert ["EXPO(1)", "2", "3"] in ticks


def test_an_allocation_is_shown_before_and_after(report):
    model = line("EXPO(1)", "EXPO(1)", "EXPO(1)", places=0)
    model["blocks"][2]["capacity"] = 4
    _, page = report(studies.optimize, model, run_length=2000, indifference=0.01)
    places, blocked = page.traces("Where the places go"), page.traces("Time blocked")
    assert (places["before"]["y"], places["after"]["y"]) == ([4, 0], [2, 2])
    assert blocked["after"]["y"][1] < blocked["before"]["y"][1]


@pytest.mark.parametrize(
    ("question", "title"),
    [
        (["--frontier", "0:2"], "What places buy"),
        (["--target", 0.72], "What places buy"),
        (["--target", 5], "To reproduce this"),
        (["--objective", "throughput:max", "--objective", "wip:min"], "The Pareto front"),
        (["--total", 2, "--constraint", "wip<=0.1"], "Where the places go"),
    ],
    ids=["frontier", "target", "unreachable", "pareto", "infeasible"],
)
def test_each_question_of_a_search_has_its_page(naga, tmp_path, question, title):
    model, path = tmp_path / "model.json", tmp_path / "page.html"
    model.write_text(json.dumps(line("EXPO(1)", "EXPO(1)", "EXPO(0.2)")))
    flags = [*FLAGS, "--indifference", "5%", "--report", path, "--json"]
    answer = naga("optimize", model, *question, *flags).json["answer"]
    page = Page(path)
    assert title in page.sections
    assert f'content="{answer}"' in html.unescape(page.source)


def test_the_foot_of_a_page_from_python_reproduces_it(report):
    result, page = report(studies.run, pair(), seed=7, set={"blocks.b1.capacity": 5})
    call, model = map(html.unescape, re.findall(r"<pre[^>]*>(.*?)</pre>", page.source))
    again = eval(call, {"studies": studies, "model": json.loads(model)})
    assert again.kpis == result.kpis
