"""The suite tests today's kernel sources, both compiled and interpreted."""

import os
import shutil
import subprocess
import sys
import sysconfig
from hashlib import sha256
from pathlib import Path

import pytest

import engine.kernel

ROOT = Path(__file__).parents[1]
KERNEL = ROOT / "engine/kernel"
REBUILD = "Compile it again with: pip install -v -e '.[test]'"

pytestmark = pytest.mark.skipif(
    os.environ.get("NAGA_INTERPRETED") == "1", reason="the sources were asked for"
)


def has_compiler():
    command = os.environ.get("CC") or sysconfig.get_config_var("CC") or "cl"
    return shutil.which(command.split()[0]) is not None


def interpreted(*args):
    environment = os.environ | {"NAGA_INTERPRETED": "1"}
    return subprocess.run(
        [sys.executable, *args], cwd=ROOT, env=environment, capture_output=True, text=True
    )


def test_kernel_is_compiled_from_its_present_sources():
    if not engine.kernel.is_compiled():
        assert not has_compiler(), f"The kernel is not compiled. {REBUILD}"
        pytest.skip("no C compiler")
    record = KERNEL / "built_from.txt"
    assert record.exists(), f"The compiled kernel has no record of its sources. {REBUILD}"
    recorded = record.read_text().splitlines()
    present = {
        f"{sha256(path.read_bytes()).hexdigest()}  {path.relative_to(ROOT).as_posix()}"
        for path in KERNEL.rglob("*.py")
        if path.name != "__init__.py"
    }
    changed = sorted({line.split()[1] for line in present.symmetric_difference(recorded)})
    assert not changed, f"The compiled kernel hides edits to {', '.join(changed)}. {REBUILD}"


def test_sources_can_be_asked_for():
    assert "interpreted kernel" in interpreted("-m", "naga_cli", "--version").stdout


@pytest.mark.skipif(not engine.kernel.is_compiled(), reason="this run is interpreted already")
@pytest.mark.parametrize("folder", ["tests/engine", "tests/cases"])
def test_suite_passes_interpreted(folder, tmp_path):
    options = ["-q", "-p", "no:cacheprovider", f"--basetemp={tmp_path}"]
    done = interpreted("-m", "pytest", *options, folder)
    assert done.returncode == 0, done.stdout + done.stderr
