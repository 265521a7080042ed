"""Runs the benchmarks: python -m benchmarks [NAME ...]"""

import argparse
from pathlib import Path

from benchmarks import commands, kernel, nagasim_agreement, nagasim_speed, optimizer, scaling
from benchmarks.environments import environment
from engine.kernel import is_compiled

BENCHMARKS = {
    "kernel": lambda args: kernel.lines(environment(args.peers, "cimba")),
    "blocks": lambda args: kernel.families(environment(args.peers, "cimba")),
    "nagasim": lambda args: nagasim_speed.main(environment(args.peers, "nagasim")),
    "agreement": lambda args: nagasim_agreement.main(environment(args.peers, "nagasim")),
    "commands": lambda args: commands.main(),
    "scaling": lambda args: scaling.main(),
    "optimizer": lambda args: optimizer.main(args.lines),
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"of {', '.join(BENCHMARKS)}; default: all")
    parser.add_argument("--peers", type=Path, default=Path(".peers"), help="peers' environments")
    parser.add_argument("--lines", type=Path, nargs="*", default=[], help="folders of more lines")
    args = parser.parse_args()
    if unknown := set(args.names) - set(BENCHMARKS):
        parser.error(f"no benchmark is called {', '.join(unknown)}")
    if not is_compiled():
        parser.error(
            "the kernel in this folder is not compiled: install it with `pip install -e .`"
        )
    for name in args.names or BENCHMARKS:
        print(f"\n== {name} ==", flush=True)
        BENCHMARKS[name](args)


if __name__ == "__main__":
    main()
