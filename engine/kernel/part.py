"""A part, as expressions see it. (The kernel adds its own bookkeeping fields.)"""

from librt.vecs import vec
from mypy_extensions import i64


class Part:
    def __init__(self) -> None:
        self.id: i64 = 0
        self.e_type = 0.0  # the text code of its upper-case type name
        self.creation_time = 0.0
        self.cost = 0.0
        self.attributes = vec[float]()  # by slot; NaN until set
