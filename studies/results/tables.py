"""Result tables as plain columns, which become pandas frames or files only on demand."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy import pandas as pd
lazy import pyarrow as pa

from studies.samples import Matrix, Sample
from studies.statistics import Estimate

Columns = dict[str, Sequence[Any] | NDArray[Any]]

ESTIMATE_COLUMNS = ("Mean", "LB", "UB", "N")


def cells_of(estimate: Estimate) -> tuple[float, float, float, int]:
    return estimate.mean, estimate.lb, estimate.ub, estimate.n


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
    columns["Replication"] = [*range(count) for count in counts]
    columns["Status"] = [
        "ok" if number < sample.n else sample.status
        for sample, count in zip(samples, counts, strict=True)
        for number in range(count)
    ]
    return {**columns, **_figures(samples, counts)}


def _figures(samples: Sequence[Sample], counts: list[int]) -> Mapping[str, Matrix]:
    if len(samples) == 1 and not samples[0].failed:  # needs no second copy
        return dict(zip(samples[0].keys, samples[0].matrix.T, strict=True))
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


def _of_one_type(values: Sequence[Any] | NDArray[Any]) -> list[Any]:
    """A column's values as one plain type, which is text if they are mixed; None if undefined."""
    if isinstance(values, np.ndarray):
        values = values.tolist()
    plain = (value.item() if isinstance(value, np.generic) else value for value in values)
    cells = [None if value != value else value for value in plain]
    kinds = set(map(type, cells)) - {type(None)}
    if kinds <= {bool} or kinds in ({float}, {str}):
        return cells
    if kinds <= {int, float} and all(abs(cell) < 2**63 for cell in cells if cell):
        return [float(cell) if float in kinds and cell is not None else cell for cell in cells]
    return [c if c is None or isinstance(c, str) else json.dumps(c, default=str) for c in cells]


def to_arrow(columns: Columns) -> pa.Table:
    return pa.table({name: _array(values) for name, values in columns.items()})


def to_frame(columns: Columns) -> pd.DataFrame:
    frame: pd.DataFrame = to_arrow(columns).to_pandas()
    return frame


def _array(values: Sequence[Any] | NDArray[Any]) -> pa.Array:
    """Built from buffers, as `pyarrow.array` imports pandas, which outlasts a small study."""

    def build(kind: pa.DataType, present: Any, *data: Any) -> pa.Array:
        buffers = [np.packbits(present, bitorder="little"), *data]
        return pa.Array.from_buffers(kind, len(values), list(map(pa.py_buffer, buffers)))

    if isinstance(values, np.ndarray) and values.dtype == np.float64:
        return build(pa.float64(), ~np.isnan(values), np.ascontiguousarray(values))
    cells = _of_one_type(values)
    present = np.array([cell is not None for cell in cells], dtype=bool)
    kind = next((type(cell) for cell in cells if cell is not None), float)
    if kind is str:
        texts = [(cell or "").encode(errors="replace") for cell in cells]
        offsets = np.cumsum([0, *map(len, texts)], dtype=np.int32)
        return build(pa.string(), present, offsets, b"".join(texts))
    data = np.array([0 if cell is None else cell for cell in cells], dtype=kind)
    if kind is bool:
        return build(pa.bool_(), present, np.packbits(data, bitorder="little"))
    return build(pa.from_numpy_dtype(data.dtype), present, data)
