"""What every expression is to the kernel. Values are floats; text is a float above any number."""

from typing import Final, final

from mypy_extensions import trait

from engine.kernel.part import Part

LARGEST: Final = 1e300  # as in the model's language; repeated so that it compiles to a literal
TEXT: Final = 1.0715086071862673e301  # 2 ** 1000: the code of "", and the lowest code


def is_text(value: float) -> bool:
    return value >= TEXT


def is_true(value: float) -> bool:
    return value != 0.0 and value != TEXT


class Expr:
    def value(self, part: Part) -> float:
        raise NotImplementedError

    def holds(self, part: Part) -> bool:
        """The value as a condition: anything but 0 and empty text is true."""
        return is_true(self.value(part))


@final
class Constant(Expr):
    def __init__(self, fixed: float) -> None:
        self.fixed = fixed

    def value(self, part: Part) -> float:
        return self.fixed


@trait
class Gauge:
    """Something whose state expressions can read: a resource, set, fleet, store or buffer."""

    def waiting(self) -> float:
        return 0.0

    def in_use(self) -> float:
        return 0.0

    def on_duty(self) -> float:
        return 0.0

    def idle(self) -> float:
        return 0.0
