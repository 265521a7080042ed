"""Compares naga's figures with nagasim's on nagasim's own models, and lists those we refuse."""

import csv
import math
import re
import tempfile
from pathlib import Path

from benchmarks.nagasim_peer import SUPPORTED, bundled_models, our_answer, output_of, peer_command
from engine.model.blocks import Create
from engine.model.schema import Model
from studies import load
from studies.statistics import t_quantile

PEER_REPLICATIONS = 20
OUR_REPLICATIONS = 200
STANDARD_ERRORS = 4.5  # about a thousand figures are compared

Figures = dict[str, tuple[float, float]]  # KPI key: mean, and standard error


def _arrives_as_warmup_ends(model: Model) -> bool:
    gaps = (block.interarrival for block in model.blocks if isinstance(block, Create))
    warmup = float(model.simulation.warmup)
    steps = [warmup / gap for gap in gaps if isinstance(gap, float)]
    return warmup > 0 and any(math.isclose(count, round(count)) for count in steps)


# The figures that follow other rules on purpose (docs/nagasim.md), where a model has the feature.
DELIBERATE = {
    "down time is scheduled time": (
        lambda model: model.failures,
        r"(Usage|Idle|Down|Blocked|Starved) %|Scheduled Capacity",
    ),
    "lost parts are not completed": (
        lambda model: any(getattr(block, "leave_to", None) for block in model.blocks),
        r"^entity/.*(Time|Completed|Cost)|^system/.*(Completed|Throughput)",
    ),
    "a separated batch is not in the totals": (
        lambda model: any(block.type == "SEPARATE" for block in model.blocks),
        r"^system/(Total Entities|Throughput|Avg Throughput|Cost per)",
    ),
    "an arrival at the warm-up's end is part of it": (
        _arrives_as_warmup_ends,
        r"Created$",
    ),
}


def peer_figures(peer_env: Path, file: Path) -> Figures:
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "figures.csv")
        output_of(
            *(peer_command(peer_env), "scenarios", file, "--scenario", "Baseline"),
            *("--replications", PEER_REPLICATIONS, "--workers", 2, "--out", table),
        )
        return figures_in(table)


def figures_in(table: Path) -> Figures:
    half_width = float(t_quantile(PEER_REPLICATIONS - 1))
    return {
        row["KPI"]: (float(row["Mean"]), (float(row["UB"]) - float(row["Mean"])) / half_width)
        for row in csv.DictReader(table.read_text().splitlines())
        if row["UB"]
    }


def our_figures(file: Path) -> Figures:
    answer = our_answer("run", file, "--scenario", "Baseline", "--replications", OUR_REPLICATIONS)
    kpis = answer["kpis"].items()
    return {key: (kpi["mean"], kpi["se"]) for key, kpi in kpis if kpi["se"] is not None}


def errors_apart(key: str, ours: tuple[float, float], theirs: tuple[float, float]) -> float:
    """The gap in standard errors, beyond nagasim's rounding and our histogram's resolution."""
    (our_mean, our_se), (their_mean, their_se) = ours, theirs
    rounding = 0.005 if "%" in key or "Cost" in key else 0.0005
    resolution = 0.01 * abs(our_mean) if re.search(r"/P9\d Time", key) else 0
    gap = max(abs(our_mean - their_mean) - rounding - resolution, 0)
    # A few replications can miss a rare event altogether; our many show how they would scatter.
    their_se = max(their_se, our_se * math.sqrt(OUR_REPLICATIONS / PEER_REPLICATIONS))
    se = math.hypot(our_se, their_se)
    return gap / se if se else math.inf if gap else 0.0


def compare(file: Path, theirs: Figures) -> int:
    """Print how a model's figures agree, and return the number that do not."""
    model, ours = load(file).model(), our_figures(file)
    rules = {rule: keys for rule, (applies, keys) in DELIBERATE.items() if applies(model)}
    shared = [key for key in theirs if key in ours]
    alike = [key for key in shared if not any(re.search(keys, key) for keys in rules.values())]
    gaps = {key: errors_apart(key, ours[key], theirs[key]) for key in alike}
    apart = [key for key, gap in gaps.items() if gap > STANDARD_ERRORS]
    print(
        f"{file.stem:26}{len(alike) - len(apart):6}{len(apart):7}{max(gaps.values()):8.1f}"
        f"{len(shared) - len(alike):10}  {'; '.join(rules)}"
    )
    for key in apart:
        print(f"    {key}: naga {ours[key][0]:.6g}, nagasim {theirs[key][0]:.6g}")
    return len(apart)


def refusal(file: Path) -> str:
    """The unsupported features that our command names, or "" if it names none."""
    problems = our_answer("validate", file)["problems"]
    messages = (problem["message"] for problem in problems if problem["code"] == "E_UNSUPPORTED")
    features = (re.findall(r"'(.*?)'", message)[0] for message in messages)
    return ", ".join(dict.fromkeys(features))


def main(peer_env: Path) -> None:
    models = bundled_models(peer_env)
    print(f"{'Figures of':26}{'agree':>6}{'differ':>7}{'max SE':>8}{'set aside':>10}")
    apart = sum(compare(models[name], peer_figures(peer_env, models[name])) for name in SUPPORTED)
    print(f"{apart} figures differ by more than {STANDARD_ERRORS} standard errors.\n")

    refusals = {name: refusal(file) for name, file in models.items() if name not in SUPPORTED}
    for name, features in refusals.items():
        print(f"{name:30}{features or 'NO FEATURE NAMED'}")
    print(
        f"{sum(map(bool, refusals.values()))} of {len(refusals)} other models are refused by name."
    )
