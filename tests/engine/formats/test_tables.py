import zipfile
from datetime import date, time, timedelta

import pytest
from openpyxl import Workbook

from engine.formats.points import read_points
from engine.problems import InputError
from studies.inspection import validate
from studies.models import load

LINE = """\
station,time,machines,mtbf,mttr,buffer
Load,1.5,1,1200.5,10,4
Schweißen,"TRIA(0.7, 1, 1.3)",1,60,12,
Paint,EXPO(1.8),2,,,2
Test,0.9,1,,,
"""
GERMAN = """\
sep=;
Linie 3, Stand Mai;;

Buffer size ; Machine;Cycle time;MTBF;Mean time to repair;No. of machines;
4;Load;1,5;1.200,5;10;1;
0;Schweißen;"TRIA(0,7; 1; 1,3)";60;12;1;
;;;;;;
2; Paint ;expo(1,8);-;-;2;
;Test;0,9;0;0;1;
"""


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def save(content, encoding="utf-8"):
        if isinstance(content, Workbook):
            content.save("line.xlsx")
            return "line.xlsx"
        (tmp_path / "line.csv").write_bytes(content.encode(encoding))
        return "line.csv"

    return save


def workbook(*rows):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    return book


def test_a_table_is_a_saturated_serial_line(saved):
    document = load(saved(LINE))
    model = document.model()
    assert " ".join(model.by_name) == (
        "source Load buffer_1 Schweißen buffer_2 Paint buffer_3 Test done"
    )
    assert [document.value(path) for path in document.buffer_paths()] == [4, 0, 2]
    assert model.blocks[0].saturated
    assert (model.by_name["Paint"].duration, model.by_name["Paint"].machines) == ("EXPO(1.8)", 2)
    assert (model.by_name["Load"].mtbf, model.by_name["Test"].mtbf) == (1200.5, None)
    assert (model.simulation.run_length, model.simulation.warmup) == ("auto", "auto")
    assert document.problems() == []


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (GERMAN, "cp1252"),
        (GERMAN.replace('"', ""), "utf-8"),
        (GERMAN.replace("0,7; 1; 1,3", "0,7, 1, 1,3"), "utf-8-sig"),
        (LINE.replace(", ", "|").replace(",", "\t").replace("|", ", "), "utf-16"),
        (LINE.replace('"', "").replace("\n", "\r"), "utf-8"),
        (LINE.replace("buffer\n", "buffer\n,min,-,min,min,pcs\n"), "utf-8"),
        (LINE.replace("1200.5", '"1,200.5"') + "Total,4.2,5,,,6\n", "utf-8"),
        (LINE + "\nSource: time study\n", "utf-8"),
        (LINE + "Total time,4.2\nAverage,1.1\nSource: time study\n", "utf-8"),
        (LINE.replace("time,machines", "Avg. cycle time,# of machines"), "utf-8"),
    ],
)
def test_other_ways_to_save_it(saved, text, encoding):
    assert load(saved(LINE)).model() == load(saved(text, encoding)).model()


@pytest.mark.parametrize(
    "text",
    [
        "Station,Cycle time (s),MTBF (h),MTTR [min]\nA,90,0.7,6",
        "station,time_s,MTBF in hours,mttr / min\nA,90,0.7,6",
        "station,time,mtbf,mttr\nA,90 s,0.7h,0:06:00",
        "station,time,mtbf,mttr\n,s,h,min\nA,90,0.7,6",
        ",s,h,min\nstation,time,mtbf,mttr\nA,90,0.7,6",
    ],
)
def test_units_are_converted(saved, text):
    model = load(saved(text)).model()
    station = model.by_name["A"]
    assert model.time_unit == "seconds"
    assert (station.duration, station.mtbf, station.mttr) == (90, 2520, 360)


def test_units_scale_expressions(saved):
    document = load(saved("station,time (min),mtbf (h),mttr (h)\nA,1,1 + 1,1"))
    assert document.value("blocks.A.mtbf") == "(1 + 1) * 60.0"


@pytest.mark.parametrize(
    ("text", "code", "place", "words"),
    [
        ("station,time,MTFB,mttr\nA,1,9,1", "E_COLUMN", "1:3", "Did you mean 'mtbf'?"),
        ("station,tmie\nA,1", "E_COLUMN", "1:2", "Did you mean 'time'?"),
        ("station,time,Buffer before\nA,1,2", "E_COLUMN", "1:3", "Did you mean 'buffer'?"),
        ("station,time,machine\nA,1,2", "E_COLUMN", "1:3", "Did you mean 'machines'?"),
        ("station,time,Qty\nA,1,2", "E_COLUMN", "1:3", "Did you mean 'machines'?"),
        ("station,time,Queue size\nA,1,2\nB,1", "E_COLUMN", "1:3", "Did you mean 'buffer'?"),
        ("station,time,Uptime\nA,1,90", "E_COLUMN", "1:3", "Did you mean 'mtbf'?"),
        ("station,time,Unit\nA,30,s\nB,1,min", "E_COLUMN", "1:3", "column of units"),
        ("station,time,Business unit\nA,1,Trucks", "W_COLUMN_UNUSED", "1:3", "'Business unit'"),
        ("station,time\nA,45-50", "E_CELL", "2:2 time", "may be a range"),
        ("station,time,machines\nA,1,0", "E_CELL", "2:3 machines", "no machine"),
        ("station,time,Cycle time\nA,1,2", "E_COLUMN", "1:3", "both give `time`"),
        ("station,time (parts/h)\nA,1", "E_COLUMN", "1:2", "no unit of time"),
        ("station,time,buffer (m)\nA,1,", "E_COLUMN", "1:3", "counts places"),
        ("station,buffer\nA,", "E_COLUMN", "1", "No column gives `time`"),
        ("station,time,Notes\nA,1,new", "W_COLUMN_UNUSED", "1:3", "'Notes'"),
        ("station,time,Machine type\nA,1,KR 10", "W_COLUMN_UNUSED", "1:3", "'Machine type'"),
        ("station,time,mtbf (h),mttr (h)\nA,1,9,1", "E_UNIT", "1:2", "has no unit"),
        ("station,time (s),mtbf (s),mttr\nA,1,9,1", "W_UNIT_ASSUMED", "1:4", "in seconds"),
        ('station,time\nA,"1,200"', "E_CELL", "2:2 time", "1.2 or 1200"),
        ("station;time\nA;1.200", "E_CELL", "2:2 time", "1.2 or 1200"),
        ("station;time\nA;max(1,5, 2)", "E_CELL", "2:2 time", "decimal commas"),
        ("station,time\nA,1:30", "E_CELL", "2:2 time", "minutes and seconds"),
        ("station,time\nA,exp(2)", "E_CELL", "2:2 time", "EXPO(mean)"),
        ("station,time\nA,1\nB,", "E_CELL", "3:2 time", "no time"),
        ("station,time,buffer\nA,1,3", "E_CELL", "2:3 buffer", "last station"),
        ("station,time\nA,1,5", "E_LAYOUT", "2:3", "more cells"),
        ("station,time\n", "E_LAYOUT", "1", "No row"),
        ("station,time,buffer\nA,1,-1\nB,1", "E_VALUE", "2:3 blocks.buffer_1.capacity", "least 0"),
        ("Title\nstation,time\nA,EXPO(x)", "E_EXPRESSION", "3:2 blocks.A.duration", "'x'"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named(saved, text, code, place, words):
    [problem] = validate(saved(text))
    assert (problem.code, problem.where) == (code, f"line.csv:{place}")
    assert words in str(problem)


def test_three_decimals_among_decimal_commas(saved):
    document = load(saved("station;time\nA;1,250\nB;EXPO(1,111)"))
    assert [document.value(f"blocks.{name}.duration") for name in "AB"] == [1.25, "EXPO(1.111)"]


def test_names_stay_as_written(saved):
    model = load(saved("station,time\nNA,1\n010,1\n1.10,1\nsource,1")).model()
    assert {"NA", "010", "1.10", "source"} < model.by_name.keys()


def test_a_workbook_with_time_cells_behind_a_cover_sheet(saved):
    book = workbook(["Line 3"])
    sheet = book.create_sheet("Stations")
    sheet.append([None, "Station", "Time", "MTBF", "MTTR"])
    sheet.append([None, 10, time(0, 1, 30), timedelta(hours=30), time(0, 5)])
    station = load(saved(book)).model().by_name["10"]
    assert (station.duration, station.mtbf, station.mttr) == (90, 108000, 300)


def test_a_unit_in_a_number_format_is_converted(saved):
    book = workbook(["station", "time", "mtbf", "mttr"], ["A", 90, 0.7, 6])
    for cell, shown in zip(book.active[2][1:], ['0 "s"', r"0.0\ \h", '#,##0" min"'], strict=True):
        cell.number_format = shown
    station = load(saved(book)).model().by_name["A"]
    assert (station.duration, station.mtbf, station.mttr) == (90, 2520, 360)


def test_a_formula_gives_its_saved_result(saved):
    with zipfile.ZipFile(saved(workbook(["station", "time"], ["A", "=60/40"]))) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    with zipfile.ZipFile("line.xlsx", "w") as book:
        for name, part in parts.items():
            book.writestr(name, part.replace(b"60/40</f>", b"60/40</f><v>1.5</v>"))
    assert load("line.xlsx").value("blocks.A.duration") == 1.5


@pytest.mark.parametrize(
    ("cell", "words"),
    [("=60/40", "not saved"), ("#DIV/0!", "#DIV/0!"), (date(2030, 5, 1), "2030-05-01")],
)
def test_cells_without_a_number(saved, cell, words):
    [problem] = validate(saved(workbook(["station", "time"], ["A", cell])))
    assert problem.where == "line.xlsx:2:2 time"
    assert words in problem.message


def test_a_formula_that_failed_is_named_in_text_files_too(saved):
    [problem] = validate(saved("station,time (min),mtbf (h),mttr (h)\nA,1,#DIV/0!,2\n"))
    assert problem.where.startswith("line.csv:2:3")
    assert problem.message == "The cell shows the error #DIV/0!."


@pytest.mark.parametrize("cell", ["about 3", "1) + (2"])
def test_a_time_that_cannot_be_read_is_quoted_without_its_conversion(saved, cell):
    [problem] = validate(saved(f"station,time (min),mtbf (h),mttr (h)\nA,1,{cell},2\n"))
    assert problem.where.startswith("line.csv:2:3")
    assert problem.message.startswith(f"Cannot read '{cell}':")


def test_a_merged_cell_is_not_taken_for_an_empty_one(saved):
    book = workbook(["station", "time", "machines"], ["A", 1, 2], ["B", 1])
    book.active.merge_cells("C2:C3")
    [problem] = validate(saved(book))
    assert (problem.where, "merged" in problem.message) == ("line.xlsx:3:3 machines", True)


def test_of_two_like_sheets_the_open_one_is_read(saved):
    book = workbook(["station", "time"], ["A", 1])
    book.active = book.copy_worksheet(book.active)
    book.active["B2"] = 2
    document = load(saved(book))
    assert document.value("blocks.A.duration") == 2
    assert [problem.code for problem in document.problems()] == ["W_SHEET_UNUSED"]


def test_a_table_of_points(saved):
    text = (
        "Plan v1.2\n\nScenario;Blocks.Buffer_*.Capacity;blocks.station_1.duration (s);Notes\n"
        "Größer;6;90;x\nSlow;;EXPO(1,5);\nAs it is;;;\n"
    )
    points, warnings = read_points(saved(text, "cp1252"), load("line_with_buffers"))
    buffers = {f"blocks.buffer_{n}.capacity": 6 for n in (1, 2, 3)}
    assert points == {
        "Größer": buffers | {"blocks.station_1.duration": 1.5},
        "Slow": {"blocks.station_1.duration": f"(EXPO(1.5)) * {1 / 60}"},
        "As it is": {},
    }
    assert [warning.code for warning in warnings] == ["W_COLUMN_UNUSED"]


def test_one_column_of_decimal_commas(saved):
    file = saved("blocks.station_1.duration\n1,5\n2")
    points, _ = read_points(file, load("line_with_buffers"))
    assert points == {
        "1": {"blocks.station_1.duration": 1.5},
        "2": {"blocks.station_1.duration": 2},
    }


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("name,blocks.buffer_1.capcity\nA,1", "'blocks.buffer_1.capacity'?"),
        ("name,Buffer 2\nA,1", "'blocks.buffer_2.capacity'?"),
        ("scenaro,blocks.buffer_1.capacity\nA,1", "'scenario'?"),
        ("name,blocks.buffer_1.capacity (min)\nA,1", "not a time"),
        ("name,blocks.buffer_1.capacity\nA,1\nA,2", "Two rows"),
        ("blocks.buffer_1.capacity,blocks.*.capacity\n1,2", "Two columns"),
        ("name,Notes\nA,1", "No column is a path"),
    ],
)
def test_points_that_are_refused(saved, text, words):
    with pytest.raises(InputError) as refusal:
        read_points(saved(text), load("line_with_buffers"))
    assert words in str(refusal.value)


def test_a_path_may_be_headed_with_what_it_counts(saved):
    points = read_points(saved("blocks.buffer_1.capacity (pcs)\n3"), load("robot_line"))
    assert points == ({"1": {"blocks.buffer_1.capacity": 3}}, [])
