"""Reads the model files of nagasim, another simulator. Its quirks end here."""

from collections import Counter
from typing import Any

from engine.formats.base import Format, Translation
from engine.formats.nagasim.addressing import NagasimAddressing
from engine.formats.nagasim.reading import Entry, Reading, Written
from engine.formats.nagasim.sections import SCENARIOS
from engine.formats.nagasim.submodels import Expansion
from engine.formats.nagasim.translation import translate
from engine.model.paths import Data


class NagasimFormat(NagasimAddressing, Format):
    def translate(self, data: Data) -> Translation:
        return translate(data)

    def scenarios(self, data: Data) -> dict[str, dict[str, Any]]:
        written = Written({"scenarios": data.get("scenarios")}, "")
        found: dict[str, dict[str, Any]] = {}
        for scenario in Entry(Reading(), SCENARIOS, written).values.get("scenarios", []):
            overrides = found[scenario.get("name", "")] = {}
            for override in scenario.get("overrides", []):
                path = override.get("path", "")
                overrides.pop(path, None)  # a repeated path applies at its last place
                overrides[path] = override.get("value")
        return found if "Baseline" in found else {"Baseline": {}, **found}

    def buffer_paths(self, data: Data) -> list[str]:
        # A path that sets several buffers at once cannot take a share of a total.
        uses = Counter(Expansion(data, Reading()).capacity_paths)
        return [path for path, count in uses.items() if count == 1]
