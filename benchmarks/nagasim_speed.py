"""Times naga beside nagasim on nagasim's own model files."""

import time
from functools import partial
from pathlib import Path

from benchmarks.nagasim_peer import (
    SUPPORTED,
    bundled_models,
    output_of,
    peer_command,
)
from benchmarks.timing import NAGA, best_of, command
from engine.simulator import Simulator
from studies import load

ROUNDS = 4
PEER_REPLICATIONS = 2
OUR_SECONDS = 0.3  # of replications, in each round

# Calls nagasim's command in one process, so that its start-up is not counted: first to warm it,
# then with one replication and with more. The difference is the time of the added ones.
PEER_TIMER = """
import contextlib, io, sys, time
from importlib.metadata import entry_points

(command,) = (entry.load() for entry in entry_points(group="console_scripts", name="naga"))
model, added, rounds = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])

def seconds(replications):
    sys.argv = ["naga", "run", model, "--no-logs", "--replications", str(replications)]
    start = time.process_time()
    with contextlib.redirect_stdout(io.StringIO()), contextlib.suppress(SystemExit):
        command()
    return time.process_time() - start

seconds(1)
few, many = zip(*[(seconds(1), seconds(1 + added)) for _ in range(rounds)])
print((min(many) - min(few)) / added)
"""


def our_seconds(file: Path) -> float:
    """CPU time of one replication with all its KPIs, over the file's own window."""
    model = load(file).model()
    run_length, warmup = model.simulation.run_length, model.simulation.warmup
    simulator = Simulator(model, None if isinstance(run_length, str) else run_length, float(warmup))
    simulator.run(0, 0)
    start, done = time.process_time(), 0
    while (spent := time.process_time() - start) < OUR_SECONDS:
        done += 1
        simulator.run(0, done)
    return spent / done


def main(peer_env: Path) -> None:
    models = bundled_models(peer_env)
    print(f"{'CPU time per replication':28}{'nagasim ms':>12}{'naga ms':>10}{'ratio':>9}")
    for file in (models[name] for name in SUPPORTED):
        python = peer_env / "bin" / "python"
        theirs = float(output_of(python, "-c", PEER_TIMER, file, PEER_REPLICATIONS, ROUNDS))
        (ours,) = best_of(ROUNDS, [partial(our_seconds, file)])
        print(
            f"{file.stem:28}{theirs * 1e3:12.1f}{ours * 1e3:10.3f}{theirs / ours:8.0f}x", flush=True
        )

    study = ("scenarios", models["line_with_buffers"], "--workers", 2)
    (ours,) = best_of(3, [command(NAGA, *study)])
    theirs = command(peer_command(peer_env), *study)()
    print("\n`naga scenarios line_with_buffers.json --workers 2`, whole command:")
    print(f"nagasim {theirs:.2f} s, naga {ours:.2f} s (best of 3), {theirs / ours:.0f}x")
