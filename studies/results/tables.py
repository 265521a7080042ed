"""Result tables as plain columns, which become pandas frames or files only on demand."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from studies.samples import Matrix, Sample

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

Columns = dict[str, Sequence[Any] | NDArray[Any]]


def columns_of(names: Sequence[str], rows: Iterable[Sequence[Any]]) -> Columns:
    listed = list(rows)
    return {name: [row[index] for row in listed] for index, name in enumerate(names)}


def dataset_columns(samples: Sequence[Sample], scenarios: bool = False) -> Columns:
    """A row for each replication; one that failed has its status and no figures.

    The points are either `scenarios`, or those of a design with a column for each factor.
    """
    counts = [sample.n + sample.failed for sample in samples]

    def each(values: Iterable[Any]) -> list[Any]:
        return [value for value, count in zip(values, counts, strict=True) for _ in range(count)]

    points = [sample.point for sample in samples]
    columns: Columns = {"Point": each(point.name for point in points)}
    if scenarios:
        columns["Scenario"] = columns["Point"]
    else:
        for path in dict.fromkeys(path for point in points for path in point.values):
            columns[path] = each(point.values.get(path) for point in points)
    columns["Seed"] = each(sample.seed for sample in samples)
    columns["Replication"] = [number for count in counts for number in range(count)]
    columns["Status"] = [s for x in samples for s in ["ok"] * x.n + [x.status] * x.failed]
    return columns | _figures(samples, counts)


def _figures(samples: Sequence[Sample], counts: list[int]) -> Mapping[str, Matrix]:
    headers = dict.fromkeys(sample.keys for sample in samples)
    keys = {key: i for i, key in enumerate(dict.fromkeys(k for h in headers for k in h))}
    places = {header: [keys[key] for key in header] for header in headers}
    figures = np.full((len(keys), sum(counts)), np.nan)
    start = 0
    for sample, count in zip(samples, counts, strict=True):
        if sample.n:
            figures[places[sample.keys], start : start + sample.n] = sample.matrix.T
        start += count
    return dict(zip(keys, figures, strict=True))


def to_arrow(columns: Columns) -> "pa.Table":
    """NaN becomes null, and a column of mixed kinds becomes text."""
    import pyarrow as pa

    def array(values: Any) -> "pa.Array":
        try:
            return pa.array(values, from_pandas=True)
        except (pa.ArrowException, OverflowError):
            return pa.array([_as_text(value) for value in values])

    return pa.table({name: array(values) for name, values in columns.items()})


def to_frame(columns: Columns) -> "pd.DataFrame":
    frame: pd.DataFrame = to_arrow(columns).to_pandas()
    return frame


def _as_text(value: Any) -> str | None:
    return value if value is None or isinstance(value, str) else json.dumps(value, default=str)
