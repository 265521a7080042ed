import csv
import os

import duckdb
import numpy as np
import openpyxl
import pandas as pd
import polars
import pytest

import studies
from engine.problems import InputError, RunError
from studies.results import files
from studies.results.files import atomic, write_table
from tests.studies.evaluation.models import THROUGHPUT, line, rework_loop

READERS = {
    "parquet": pd.read_parquet,
    "csv": pd.read_csv,
    "xlsx": pd.read_excel,
}
FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(1)", "\t=1", "#N/A"]


@pytest.mark.parametrize("ending", READERS)
def test_files_hold_the_results_tables(ending, tmp_path):
    out, dataset = tmp_path / "new" / f"out.{ending}", tmp_path / f"dataset.{ending.upper()}"
    result = studies.compare_scenarios(line(), replications=3, out=out, dataset=dataset)
    same = {"check_dtype": False, "rtol": 1e-12}
    pd.testing.assert_frame_equal(READERS[ending](dataset), result.dataset, **same)
    summary = READERS[ending](out).drop(columns="Significant")
    pd.testing.assert_frame_equal(summary, result.summary.drop(columns="Significant"), **same)
    assert list(result.dataset)[:5] == ["Point", "Scenario", "Seed", "Replication", "Status"]


def test_parquet_opens_in_polars_and_duckdb(tmp_path):
    path = tmp_path / "runs.parquet"
    expected = list(studies.run(line(), replications=3, dataset=path).dataset[THROUGHPUT])
    assert list(polars.read_parquet(path)[THROUGHPUT]) == expected
    assert list(duckdb.read_parquet(str(path)).df()[THROUGHPUT]) == expected


def test_a_failed_replication_has_a_row_with_its_status_and_no_figures():
    factors = ["parameters.rework=float:0:1"]
    rows = studies.design_experiment(rework_loop(), factors=factors, replications=2).dataset
    assert list(rows)[:5] == ["Point", "parameters.rework", "Seed", "Replication", "Status"]
    assert list(rows["Status"]) == ["ok", "ok", "deadlock"]
    assert list(rows[THROUGHPUT].isna()) == [False, False, True]


def test_text_like_a_formula_stays_text_in_csv(tmp_path):
    write_table({"=name": [*FORMULAS, "-1.5"], "x": np.full(7, -2.0)}, tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(newline="") as file:
        names, numbers = zip(*csv.reader(file), strict=True)
    assert names == ("'=name", *(f"'{text}" for text in FORMULAS[:5]), "#N/A", "-1.5")
    assert set(numbers[1:]) == {"-2.0"}


def test_text_like_a_formula_stays_text_in_xlsx(tmp_path):
    write_table({"=name": [*FORMULAS, "bell\a"]}, tmp_path / "t.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "t.xlsx").active["A"]
    assert [cell.value for cell in cells] == ["=name", *FORMULAS, "bell\ufffd"]
    assert {cell.data_type for cell in cells} == {"s"}


@pytest.mark.parametrize("ending", READERS)
def test_a_column_of_mixed_kinds_becomes_text(ending, tmp_path):
    write_table({"time": [1.5, "EXPO(1)", [1, 2]]}, tmp_path / f"t.{ending}")
    assert list(READERS[ending](tmp_path / f"t.{ending}")["time"]) == ["1.5", "EXPO(1)", "[1, 2]"]


def test_a_table_too_long_for_a_sheet_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "SHEET_ROWS", 3)
    with pytest.raises(RunError, match="Parquet or CSV"):
        write_table({"x": [1, 2, 3]}, tmp_path / "t.xlsx")
    with pytest.raises(InputError, match="6 rows"):
        studies.compare_scenarios(line(), replications=2, dataset=tmp_path / "t.xlsx")


def test_a_new_file_keeps_the_link_and_permissions_and_clears_a_killed_write(tmp_path):
    path, link = tmp_path / "t.csv", tmp_path / "link.csv"
    path.touch(0o600)
    link.symlink_to(path)
    (tmp_path / ".t.csv.part").write_text("half")
    write_table({"x": [1]}, link)
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("x\n1\n", 0o600)
    assert sorted(tmp_path.iterdir()) == [link, path]


@pytest.mark.parametrize(
    ("event", "raised"), [(OSError(28, "No space"), RunError), (KeyboardInterrupt, None)]
)
def test_a_broken_write_leaves_the_old_file_and_nothing_else(event, raised, tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("old")
    with pytest.raises(raised or event), atomic(path) as file:
        file.write(b"half of the new")
        raise event
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("outputs", "cause"),
    [
        ({"out": "line.csv"}, "an input"),
        ({"dataset": "./folder.csv/../line.csv"}, "an input"),
        ({"out": "soft.csv"}, "an input"),
        ({"junit": "hard.csv"}, "an input"),
        ({"out": "a.csv", "dataset": "a.csv"}, "also given to --out"),
        ({"out": "a.txt"}, "must end in"),
        ({"report": "a.pdf"}, "must end in .html"),
        ({"out": "folder.csv"}, "a folder"),
        ({"out": "line.csv/results/a.csv"}, "cannot be made"),
        ({"out": "x" * 300 + ".csv"}, "too long"),
        ({"out": "loop.csv"}, "symbolic links"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_output_is_refused_before_any_run(outputs, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delattr("engine.simulator.Simulator.row")
    monkeypatch.delattr("engine.simulator.Simulator.series")
    table = tmp_path / "line.csv"
    table.write_text("station,time\nLoad,1\n")
    os.symlink("line.csv", "soft.csv")
    os.symlink("loop.csv", "loop.csv")
    os.link("line.csv", "hard.csv")
    os.mkdir("folder.csv")
    with pytest.raises(InputError, match=cause):
        studies.run("line.csv", **outputs)
    assert table.read_text() == "station,time\nLoad,1\n"


def test_columns_keep_their_types_and_gaps(tmp_path):
    columns = {
        "text": ["é", None, ""],
        "whole": [2**62 + 1, None, np.int64(-1)],
        "number": [1, float("nan"), 0.5],
        "flag": [np.True_, None, False],
        "figures": np.array([[1.5, 0], [np.nan, 0], [2, 0]])[:, 0],
        "empty": [None] * 3,
    }
    write_table(columns, tmp_path / "t.parquet")
    read = polars.read_parquet(tmp_path / "t.parquet")
    assert read.rows() == [
        ("é", 2**62 + 1, 1.0, True, 1.5, None),
        (None,) * 6,
        ("", -1, 0.5, False, 2.0, None),
    ]
    assert " ".join(map(str, read.dtypes)) == "String Int64 Float64 Boolean Float64 Float64"


def test_a_tilde_means_the_home_folder_to_every_function(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    studies.copy_example("robot_line", "~/line.yaml")
    studies.run("~/line.yaml", run_length=6000, replications=1, out="~/line.parquet")
    studies.write_report("~/line.parquet", "~/line.html")
    with pytest.raises(InputError, match="an input of this study"):
        studies.rerun("~/line.parquet", out="~/line.parquet")
    assert sorted(os.listdir("home")) == ["line.html", "line.parquet", "line.yaml"]
    assert os.listdir() == ["home"]
