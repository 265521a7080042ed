"""Gives each text a float as its code, so that expressions handle floats alone."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from engine.kernel.expressions.node import TEXT, is_text
from engine.limits import MAX_JOINED_TEXTS
from engine.model.expressions.terms import ExpressionError

_STEP: Final = 9.7453140114e288  # 2 ** 960, so that codes are exact


@final
class Texts:
    def __init__(self) -> None:
        self.codes: dict[str, float] = {"": TEXT}
        self.spellings = [""]
        self.uppers = vec[float]([TEXT])  # the code of each text in upper case
        self.kept: i64 = 1  # the later ones were joined during this replication

    def code(self, text: str) -> float:
        """A code that lasts as long as the model."""
        code = self._intern(text)
        self.kept = max(self.kept, text_index(code) + 1)
        return code

    def passing(self, text: str) -> float:
        """A code that lasts until the end of the replication."""
        if len(self.spellings) - self.kept > MAX_JOINED_TEXTS:
            raise ExpressionError.because(f"Over {MAX_JOINED_TEXTS:,} different texts were joined.")
        return self._intern(text)

    def lasts(self, value: float) -> bool:
        return not is_text(value) or text_index(value) < self.kept

    def forget_passing(self) -> None:
        if len(self.spellings) > self.kept:
            for text in self.spellings[self.kept :]:
                del self.codes[text]
            del self.spellings[self.kept :]
            self.uppers = self.uppers[: self.kept]

    def decode(self, value: float) -> float | str:
        return self.spellings[text_index(value)] if is_text(value) else value

    def upper(self, value: float) -> float:
        return self.uppers[text_index(value)] if is_text(value) else value

    def _intern(self, text: str) -> float:
        if text not in self.codes:
            upper = text.upper()
            upper_code = 0.0 if upper == text else self._intern(upper)
            code = TEXT + len(self.spellings) * _STEP
            self.codes[text] = code
            self.spellings.append(text)
            self.uppers = append(self.uppers, upper_code or code)
        return self.codes[text]


def text_number(code: float) -> float:
    """Texts are numbered from 0, so that a list can stand in for a dict, which is slow."""
    return (code - TEXT) * (1 / _STEP)


def text_index(code: float) -> i64:
    return i64(text_number(code))
