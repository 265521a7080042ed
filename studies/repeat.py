"""Making a saved result again, from the metadata of its Parquet file alone."""

import json
import math
from collections.abc import Iterator
from dataclasses import fields
from os.path import expanduser
from pathlib import Path
from typing import Any, get_type_hints

from pydantic import ConfigDict, TypeAdapter, ValidationError

import studies
from engine.problems import InputError, Problem
from studies.results.destinations import check_outputs
from studies.results.provenance import FUNCTIONS
from studies.results.result import Result
from studies.results.saved import Saved, read_saved
from studies.settings import RECORDED, Settings, flag
from studies.statistics import ROUNDING


def rerun(path: str | Path, **settings: Any) -> Result:
    """Run the study that wrote a Parquet file again, and note whether it `differs`.

    `settings` say how to run and where to write, such as `workers` and `out`. Those that decide
    the figures come from the file.
    """
    if fixed := [name for name in settings if name in (*RECORDED, "set")]:
        message = "A rerun takes this from the file."
        raise InputError(*(Problem("E_SETTING", flag(name), message) for name in fixed))
    path = Path(expanduser(path))
    check_outputs(Settings.of(settings).outputs, [path])
    saved = read_saved(path)
    source = saved.provenance
    function = getattr(studies, FUNCTIONS.get(source.study, ""), None)
    if function is None or not _is_only_a_study(saved, function):
        message = "Its metadata asks for something other than a study."
        raise InputError(Problem("E_RESULTS_FILE", str(path), message))
    model = [] if source.study == "verify" else [source.document]
    result: Result = function(*model, **source.options, **source.settings, **settings)
    again = dict(_figures(result.to_json()))
    result.differs = not all(
        math.isclose(figure, again.get(place, math.nan), rel_tol=ROUNDING, abs_tol=ROUNDING)
        for place, figure in _figures(saved.result)
    )
    if result.differs:
        versions = ", ".join(f"{name} {version}" for name, version in source.versions.items())
        message = f"The figures differ from those in this file, which was made with {versions}."
        result.problems.append(Problem("W_RERUN_DIFFERS", str(path), message))
    return result


def _is_only_a_study(saved: Saved, function: Any) -> bool:
    """A file may come from anyone, so it gets no say in what is written or connected to."""
    barred = {setting.name for setting in fields(Settings)} | {"model", "settings", "storage"}
    types = get_type_hints(function)
    return set(saved.provenance.settings) <= set(RECORDED) and all(
        name in types.keys() - barred - {"return"} and _is_of_type(value, types[name])
        for name, value in saved.provenance.options.items()
    )


def _is_of_type(value: Any, kind: Any) -> bool:
    adapter = TypeAdapter(kind, config=ConfigDict(arbitrary_types_allowed=True))
    try:
        adapter.validate_json(json.dumps(value), strict=True)
    except ValidationError:
        return False
    return True


def _figures(data: Any, place: str = "") -> Iterator[tuple[str, float]]:
    """The numbers in a result's JSON. New wording or further keys do not make it another result."""
    if isinstance(data, int | float):
        yield place, data
    elif isinstance(data, dict | list):
        for key, item in data.items() if isinstance(data, dict) else enumerate(data):
            yield from _figures(item, f"{place}/{key}")
