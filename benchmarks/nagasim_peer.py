"""Finds nagasim's command and bundled models in its environment, and runs both programs."""

import json
import subprocess
from pathlib import Path
from typing import Any

from benchmarks.timing import NAGA

# The models shipped with nagasim 0.18.0 that use only features that we have.
SUPPORTED = (
    *("single_server", "single_server_general", "decide_routing", "machine_with_breakdowns"),
    *("two_teller_set", "job_shop_jackson", "priority_rework", "impatient_customers"),
    *("table_process_times", "two_cell_line", "hold_on_store", "hold_signal_flow"),
    *("job_shop_routed", "mfg_line_library", "clinic_library", "warehouse_forklifts"),
    *("line_with_buffers", "automation_cell", "call_centre_day"),
)


def bundled_models(peer_env: Path) -> dict[str, Path]:
    files = peer_env.glob("lib/python*/site-packages/nagasim/models/*.json")
    return {file.stem: file for file in sorted(files)}


def peer_command(peer_env: Path) -> Path:
    return peer_env / "bin" / "naga"


def output_of(*command: object) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout


def our_answer(*arguments: object) -> dict[str, Any]:
    """What our command says in JSON, whether or not it succeeds."""
    words = [str(word) for word in (NAGA, *arguments, "--json")]
    answer: dict[str, Any] = json.loads(subprocess.run(words, capture_output=True).stdout)
    return answer
