import csv
from dataclasses import replace
from xml.etree import ElementTree

from studies.verification import experiments, study


def test_the_engine_agrees_with_theory(naga, tmp_path):
    out, junit = tmp_path / "checks.csv", tmp_path / "checks.xml"
    done = naga("verify", "--json", "--out", out, "--junit", junit)
    checks = done.json["checks"]
    assert done.status == 0
    assert all(check["passed"] for check in checks)
    assert {check["kind"] for check in checks} == {"exact", "bound", "approximation"}
    exact = [check for check in checks if check["kind"] == "exact" and check["theory"]]
    assert max(check["tolerance"] / check["theory"] for check in exact) < 0.1
    assert len(list(csv.DictReader(out.read_text("utf-8-sig").splitlines()))) == len(checks)
    assert len(ElementTree.parse(junit).findall(".//testcase")) == len(checks) + 1


def test_a_wrong_model_exits_with_1(naga, monkeypatch):
    wrong = replace(experiments.single_server(0.5), claims=experiments.single_server(0.6).claims)
    monkeypatch.setattr(study, "experiments", lambda: [wrong])
    done = naga("verify")
    assert done.status == 1
    assert "disagrees with theory in 2 of 2 checks" in done.stdout
