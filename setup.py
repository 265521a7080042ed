"""Compiles the kernel with mypyc. If that fails, its sources are installed alone."""

import os
import shutil
import subprocess
import sys
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import BaseError, CCompilerError

KERNEL = Path("engine/kernel")
GROUP = "engine.kernel.native"  # one library, so that the C compiler can inline across modules
LIBRARY = f"{GROUP}__mypyc"
RECORD = "built_from.txt"  # the sources' digests, by which the tests notice a stale build
SOURCES = sorted(path for path in KERNEL.rglob("*.py") if path.name != "__init__.py")

FLAGS = [
    "-ffp-contract=off",  # fused multiply-adds would make results depend on the processor
    "-fno-semantic-interposition",
    "-fomit-frame-pointer",  # Python's own flags keep it, for profilers
    "-fno-tree-slp-vectorize",  # reading two fields at once stalls if they were written apart
    "--param=builtin-expect-probability=100",  # or a few error checks make the rest look rare
    # Error handling makes mypyc's small functions look too big to inline.
    "--param=max-inline-insns-auto=130",
    "--param=inline-unit-growth=150",
    "--param=early-inlining-insns=20",
]
ON_ALL_CORES = "-flto=auto"  # or GCC would use one, as the kernel is one file of C
# GCC compiles twice: first to count the ways that a training run takes, then to favour those.
COUNTING = ["-fprofile-generate", "--param=inline-unit-growth=0"]  # quicker to compile
FAVOURING = [
    "-fprofile-use",
    "-fprofile-partial-training",  # what the training did not reach is optimised as usual
    "-fno-tracer",  # it would put a branch back into the tournament's loop
]
# mypyc exits on a type error.
FAILURES = (BaseError, CCompilerError, subprocess.CalledProcessError, SystemExit)


class CompileC(build_ext):
    """Compiles what mypyc wrote, with those of our flags that the compiler understands."""

    def build_extensions(self):
        is_unix = self.compiler.compiler_type == "unix"
        flags = [flag for flag in FLAGS if is_unix and self.understands(flag)]
        for extension in self.extensions:
            kept = [flag for flag in extension.extra_compile_args if flag != "-Werror"]
            extension.extra_compile_args = kept + flags
        if is_unix and self.understands("-fprofile-partial-training"):
            self.build_with_training()
        else:
            super().build_extensions()

    def build_with_training(self):
        (library,) = (extension for extension in self.extensions if extension.name == LIBRARY)
        flags = [*library.extra_compile_args, ON_ALL_CORES]
        library.extra_compile_args = library.extra_link_args = flags + COUNTING
        super().build_extensions()
        train(Path(self.build_lib))
        library.extra_compile_args = library.extra_link_args = flags + FAVOURING
        self.build_extension(library)

    def understands(self, flag):
        with TemporaryDirectory() as folder:
            probe = Path(folder, "probe.c")
            probe.write_text("int main(void) { return 0; }\n")
            try:
                self.compiler.compile([str(probe)], folder, extra_postargs=[flag, "-Werror"])
            except CCompilerError:
                return False
        return True


class BuildKernel(build_ext):
    """Builds all of the kernel or none: its modules cannot be imported without their library."""

    def run(self):
        built = self.build_lib / KERNEL
        remove_build(built)
        record = "".join(f"{sha256(p.read_bytes()).hexdigest()}  {p.as_posix()}\n" for p in SOURCES)
        try:
            self.compile_kernel()
        except FAILURES as error:
            remove_build(built)
            self.warn(f"The kernel could not be compiled, and will run interpreted: {error}")
        else:
            (built / RECORD).write_text(record)
        if self.inplace:
            remove_build(KERNEL)
            for path in files_of_build(built):
                shutil.copy(path, KERNEL / path.relative_to(built))

    def compile_kernel(self):
        # Not at the top of the file, which pip also runs twice just for the metadata.
        from mypyc.build import mypycify

        self.distribution.ext_modules = mypycify(
            [str(path) for path in SOURCES], opt_level="3", debug_level="0", group_name=GROUP
        )
        with TemporaryDirectory() as folder:  # or the counts of an older build would be added
            options = {"build_lib": self.build_lib, "build_temp": folder}
            command = CompileC(self.distribution, **options, parallel=True, force=True)
            command.ensure_finalized()
            command.run()


def train(built):
    """Runs `training` on a copy of the engine."""
    with TemporaryDirectory() as folder:
        for sources in ("engine", "studies/examples", "training"):
            shutil.copytree(sources, Path(folder, sources), ignore_dangling_symlinks=True)
        shutil.copytree(built / KERNEL, Path(folder, KERNEL), dirs_exist_ok=True)
        compiled = os.environ | {"NAGA_INTERPRETED": ""}
        subprocess.run([sys.executable, "-m", "training"], cwd=folder, env=compiled, check=True)


def files_of_build(folder):
    return [path for pattern in ("*.so", "*.pyd", RECORD) for path in folder.rglob(pattern)]


def remove_build(folder):
    for path in files_of_build(folder):
        path.unlink()


# The extension only tells setuptools that there is something to compile.
setup(ext_modules=[Extension(LIBRARY, [])], cmdclass={"build_ext": BuildKernel})
