"""Everything that can be wrong with a well-typed model. Without errors, it can be simulated."""

from engine.model.checks.blocking import check_blocking
from engine.model.checks.blocks import check_blocks
from engine.model.checks.expressions import check_expressions
from engine.model.checks.handling import check_handling
from engine.model.checks.loops import check_loops
from engine.model.checks.names import check_names
from engine.model.checks.network import check_network
from engine.model.checks.resources import check_resources
from engine.model.checks.review import Review
from engine.model.checks.routes import check_routes
from engine.model.checks.saturation import check_saturation
from engine.model.checks.schedules import check_schedules
from engine.model.checks.stations import check_stations
from engine.model.checks.tending import check_tending
from engine.model.checks.window import check_window
from engine.model.schema import Model
from engine.problems import Problem

__all__ = ["check", "check_window"]


def check(model: Model, *, traps: bool = True) -> list[Problem]:
    """All problems at once, errors first, but for those of `check_window`.

    Without `traps`, it skips the slower searches that end only in warnings.
    """
    review = Review(model)
    check_names(review)
    check_blocks(review)
    check_stations(review)
    check_resources(review)
    check_schedules(review)
    check_handling(review)
    check_expressions(review)
    # Where two blocks share a name, nothing can be said about the way that parts take.
    if len(model.by_name) == len(model.blocks):
        check_routes(review)
        check_network(review)
        check_saturation(review)
        if traps:
            check_blocking(review)
            check_loops(review)
            check_tending(review)
    return sorted(dict.fromkeys(review.problems), key=lambda problem: problem.severity)
