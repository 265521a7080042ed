"""Puts a page together: the answer, the study's own sections, and how to reproduce them."""

import json
import shlex
from dataclasses import replace
from importlib import import_module
from os.path import expanduser
from pathlib import Path

from engine.kpis import THROUGHPUT
from engine.problems import InputError, Problem
from studies.report.findings import Findings, kpi, read
from studies.report.page import Body, Section, Table, render
from studies.results import Result
from studies.results.destinations import check_outputs
from studies.results.files import atomic
from studies.results.provenance import FUNCTIONS, Provenance
from studies.results.saved import read_saved
from studies.samples import BASELINE
from studies.wording import number, plus_minus

# Each study's page is the function `body` of the module of its name.
TITLES = {
    "run": "Simulation",
    "scenarios": "Scenario comparison",
    "doe": "Designed experiment",
    "optimize": "Optimisation",
    "verify": "Verification",
}


def write_report(source: Result | str | Path, path: str | Path) -> Path:
    """Write the page of a study's result, or of a Parquet file from `out` or `dataset`."""
    target = Path(expanduser(path))
    if isinstance(source, Result):
        check_outputs({"report": target})
        page = _page(Findings(source.to_json(), source.provenance))
    else:
        saved = Path(expanduser(source))
        check_outputs({"report": target}, [saved])
        page = _saved_page(saved)
    with atomic(target) as file:
        file.write(page.encode(errors="replace"))
    return target


def _saved_page(path: Path) -> str:
    saved = read_saved(path)
    try:
        return _page(Findings(saved.result, saved.provenance))
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        message = "The results in this file are incomplete or damaged."
        hint = "'naga rerun' with --report may make the page from its model."
        raise InputError(Problem("E_RESULTS_FILE", str(path), message, hint)) from error


def _page(found: Findings) -> str:
    data, study = found.data, found.provenance.study
    title = TITLES[study]
    body: Body = import_module(f"studies.report.{study}").body(found)
    has_model = study != "verify"
    model = json.dumps(found.provenance.model["data"], ensure_ascii=False)
    return render(
        title=title,
        subject=_subject(found) if has_model else "The engine beside queueing theory",
        answer=data["answer"],
        notes=data["notes"],
        problems=sorted(data["problems"], key=lambda problem: problem["severity"]),
        body=replace(body, sections=[*_requirements(found), *body.sections]),
        command=_command(found.provenance),
        facts=_facts(found, has_model),
        model=model if has_model else "",
    )


def _subject(found: Findings) -> str:
    scenario = found.data.get("scenario", BASELINE)
    return found.model.name if scenario == BASELINE else f"{found.model.name}, {scenario}"


def _requirements(found: Findings) -> list[Section]:
    verdicts = sorted(found.data.get("requirements", ()), key=lambda v: v["outcome"] == "passed")
    rows = [
        (
            ("✓ " if v["outcome"] == "passed" else "✗ ") + v["outcome"],
            v["requirement"],
            v["point"],
            plus_minus(read(v["estimate"])),
        )
        for v in verdicts
    ]
    met = sum(verdict["outcome"] == "passed" for verdict in verdicts)
    folded = f"All {len(rows):,} verdicts" if len(rows) > 20 else ""
    table = Table(("Verdict", "Requirement", "For", "Estimate"), rows, folded, text_columns=3)
    caption = f"{met:,} of {len(rows):,} passed. One passes only if its whole interval meets it."
    return [Section("Requirements", caption, [table])] if rows else []


def _command(source: Provenance) -> str:
    """The command line as a POSIX shell reads it, or else the call in Python."""
    if source.command:
        return shlex.join(source.command)
    given = source.options | source.settings | {"seed": source.seed}
    keywords = [f"{name}={value!r}" for name, value in given.items() if value not in (None, [])]
    model = [] if source.study == "verify" else ["model"]
    return f"studies.{FUNCTIONS[source.study]}({', '.join([*model, *keywords])})"


def _facts(found: Findings, has_model: bool) -> dict[str, str]:
    source = found.provenance
    facts = {"Seed": str(source.seed)}
    if has_model:
        unit = found.model.time_unit
        length, first = source.run_length, found.data.get("points", [found.data])[0]
        if "kpis" in first and (replications := kpi(first, THROUGHPUT).n):
            facts["Replications"] = f"{replications:,}"
        facts["Run length"] = f"{number(length, 9)} {unit}" if length else "until empty"
        facts["Warm-up"] = f"{number(source.warmup, 9)} {unit}"
    return facts | source.versions
