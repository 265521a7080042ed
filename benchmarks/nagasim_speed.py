"""Times naga beside nagasim on nagasim's own model files."""

import math
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import fmean

from benchmarks.nagasim_peer import SUPPORTED, bundled_models, peer_command
from benchmarks.timing import NAGA, asking, command, in_turns, one_core
from engine.simulator import Simulator
from studies import load

PEER_SECONDS = 10

# Calls nagasim's command in one process, so that its start-up is not counted.
PEER_TIMER = """
import contextlib, io, sys, time
from importlib.metadata import entry_points

(command,) = (entry.load() for entry in entry_points(group="console_scripts", name="naga"))
model = sys.argv[1]
for replications in sys.stdin:
    sys.argv = ["naga", "run", model, "--no-logs", "--replications", replications.strip()]
    start = time.process_time()
    with contextlib.redirect_stdout(io.StringIO()), contextlib.suppress(SystemExit):
        command()
    print(time.process_time() - start, flush=True)
"""


@one_core()
def seconds_a_replication(peer_env: Path, file: Path) -> tuple[float, float]:
    """nagasim's and ours. Its turns would be too long, so both share one core at the same time."""
    model = load(file).model()
    run_length, warmup = model.simulation.run_length, model.simulation.warmup
    simulator = Simulator(model, None if isinstance(run_length, str) else run_length, float(warmup))
    simulator.row(0, 0)
    # -I hides the working folder, where our own `naga` command is declared.
    words = (peer_env / "bin" / "python", "-I", "-c", PEER_TIMER, file)
    with asking(*words) as ask, ThreadPoolExecutor() as waiting:
        ask(1)
        first = fmean(float(ask(1)) for _ in range(3))
        added = math.ceil(PEER_SECONDS / first)
        answer = waiting.submit(ask, 1 + added)
        start, done = time.process_time(), 0
        while not answer.done():
            done += 1
            simulator.row(0, done)
        return (float(answer.result()) - first) / added, (time.process_time() - start) / done


def main(peer_env: Path) -> None:
    models = bundled_models(peer_env)
    print(f"{'CPU time per replication':28}{'nagasim ms':>12}{'naga ms':>10}{'ratio':>9}")
    for file in (models[name] for name in SUPPORTED):
        theirs, ours = seconds_a_replication(peer_env, file)
        print(
            f"{file.stem:28}{theirs * 1e3:12.1f}{ours * 1e3:10.3f}{theirs / ours:8.0f}x", flush=True
        )

    study = ("scenarios", models["line_with_buffers"], "--workers", 2)
    (ours,) = in_turns(3, [command(NAGA, *study)])
    theirs = command(peer_command(peer_env), *study)()
    print("\n`naga scenarios line_with_buffers.json --workers 2`, whole command:")
    print(f"nagasim {theirs:.2f} s, naga {ours:.2f} s, {theirs / ours:.0f}x")
