"""The clock and the future events."""


class Calendar:
    def __init__(self) -> None:
        self.now = 0.0
