"""Compiles the kernel with mypyc. Without a C compiler, its sources are installed alone."""

import os
from pathlib import Path

from mypyc.build import mypycify
from setuptools import setup

GCC_FLAGS = [
    "-ffp-contract=off",  # fused multiply-adds would make results depend on the processor
    "-fno-semantic-interposition",
    # Error handling makes mypyc's small functions look too big to inline.
    "--param=max-inline-insns-auto=120",
    "--param=early-inlining-insns=20",
]

sources = sorted(str(p) for p in Path("engine/kernel").rglob("*.py") if p.name != "__init__.py")

# One group, so that the C compiler can inline calls across modules.
extensions = mypycify(sources, opt_level="3", debug_level="0", group_name="engine.kernel.native")
for extension in extensions:
    extension.optional = True
    flags = [flag for flag in extension.extra_compile_args if flag != "-Werror"]
    if os.name != "nt":
        flags += GCC_FLAGS
    extension.extra_compile_args = flags

setup(ext_modules=extensions)
