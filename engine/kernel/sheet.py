"""Where blocks and resources write their KPIs."""

from typing import Final, final


@final
class Sheet:
    """Keys are spelled out only if asked for: that takes longer than working out the figures."""

    def __init__(self, wants_keys: bool) -> None:
        self.keys: Final[list[str]] = []
        self.values: Final[list[float]] = []
        self._wants_keys = wants_keys
        self._prefix = ""

    def row(self, section: str, name: str | None = None, detail: str | None = None) -> None:
        """Begin the figures whose keys start with these words."""
        if self._wants_keys:
            words = [word for word in (section, name, detail) if word is not None]
            self._prefix = "/".join(words) + "/"

    def put(self, figure: str, value: float) -> None:
        self.values.append(value)
        if self._wants_keys:
            self.keys.append(self._prefix + figure)
