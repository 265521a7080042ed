"""How many replications a search may run in all, and gives a point at each stage."""

from dataclasses import dataclass

from studies.optimization.request import Request

# The default budget, in parts that pass through the model and as bounds on its replications.
_KERNEL_BUDGET = 2e7, 600, 20_000
_RECURRENCE_BUDGET = 5e8, 2_000, 200_000
_BUDGETS_FOR_A_TARGET, _TOTALS_TO_A_BUDGET = 3, 4  # a search from a neighbour's answer is cheap

# Replications, unless the user gives a number.
_GLANCE, _FIRST, _FINAL, _LEAST_DETAILED = 2, 4, 8, 4
_FINAL_PARTS, _DETAILED_PARTS = 5e5, 1e5  # on the recurrence, and on the kernel beside it
_SAMPLES_IN_A_BUDGET = 16  # at least


@dataclass(frozen=True)
class Sizes:
    budget: int
    glance: int  # shows where long strides lead, but not whether a constraint is met
    first: int  # a point's first proper sample
    final: int  # the least for the final estimate
    detailed: int  # on the kernel, for the KPIs that the recurrence cannot give


def plan_sizes(request: Request, parts: float, on_recurrence: bool) -> Sizes:
    """`parts` pass through the model in one replication."""
    budget = request.options.budget or _default_budget(request, parts, on_recurrence)
    most = max(2, budget // _SAMPLES_IN_A_BUDGET)
    asked = request.study.settings.replications
    first = max(2, min(asked or _FIRST, most))
    glance = first if asked or request.goal.constraints else _GLANCE
    final = detailed = max(2, min(request.study.replications(_FINAL), most))
    if on_recurrence and not asked:
        final = min(max(final, int(_FINAL_PARTS / parts)), most)
        detailed = min(max(_LEAST_DETAILED, int(_DETAILED_PARTS / parts)), detailed)
    return Sizes(budget, glance, first, final, detailed)


def _default_budget(request: Request, parts: float, on_recurrence: bool) -> int:
    all_parts, least, most = _RECURRENCE_BUDGET if on_recurrence else _KERNEL_BUDGET
    one_search = min(max(int(all_parts / parts), least), most)
    if request.kind == "target":
        return _BUDGETS_FOR_A_TARGET * one_search
    return max(1, len(request.totals) // _TOTALS_TO_A_BUDGET) * one_search
