"""Each peer lives in an environment of its own: nagasim also installs a command called `naga`."""

import subprocess
import venv
from pathlib import Path

REQUIREMENTS = {"cimba": ["cimba==0.9.6", "simpy>=4.1,<5"], "nagasim": ["nagasim==0.18.0"]}


def environment(folder: Path, peer: str) -> Path:
    path = (folder / peer).resolve()
    if not any(path.glob(f"lib/python*/site-packages/{peer}-*")):
        print(f"Installing {peer} into {path}", flush=True)
        venv.create(path, with_pip=True)
        pip = [path / "bin" / "python", "-m", "pip", "install", "--quiet"]
        subprocess.run([*pip, *REQUIREMENTS[peer]], check=True)
    return path
