"""The product's limits. Each is far above real use, and past it the refusal is quick."""

from typing import Final

MAX_FILE_BYTES = 20_000_000  # also bounds the text in a model once its aliases are expanded
MAX_UNPACKED_BYTES = 50_000_000  # of a workbook, which is a zip archive
MAX_SHEETS = 20  # that are searched for a table
MAX_NESTING = 50
MAX_VALUES = 1_000_000  # in a model with its aliases expanded, or cells in a table
MAX_BLOCKS = 20_000
MAX_UNITS = 100_000  # of one resource or fleet
MAX_UNITS_IN_ALL = 1_000_000
MAX_COUNT = 1_000_000_000  # of places, arrivals and the like
MAX_PATH_LENGTH = 1000  # characters in a path such as blocks.weld.duration

MAX_EXPRESSION_LENGTH = 500_000  # characters; measured distributions are long
MAX_EXPRESSION_DEPTH = 100
MAX_TEXT_LENGTH = 1000  # characters that an expression joins
MAX_JOINED_TEXTS = 200_000  # different ones in one replication

MAX_POINTS = 100_000  # in one design
MAX_PARTS: Final = 5_000_000  # in the system at one time
MAX_EVENTS_AT_ONCE: Final = 5_000_000  # without the clock moving
