"""The search for the best allocation, or the best values of any factors.

In the order in which a question passes through them:

    api                         `optimize` itself
    request, goal               what was asked, read and checked
    questions, target           the stages that each kind of question takes
    stages, race                search, selection and the final estimate
    optimizer                   one search as an Optuna study
    search, steering, lattice   naga's own sampler: which points to try next
    lab, sizes, recurrence      figures for points, within the budget
    scores                      what those figures say about the order of the points
    findings, collect, result   the answer
"""

from studies.optimization.api import optimize
from studies.optimization.result import OptimizeResult

__all__ = ["OptimizeResult", "optimize"]
