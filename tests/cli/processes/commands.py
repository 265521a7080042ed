"""Installed commands as processes of their own."""

import subprocess
import sysconfig
import time
from contextlib import suppress
from pathlib import Path

import psutil

SCRIPTS = Path(sysconfig.get_path("scripts"))
PATIENCE = 90  # seconds after which a process counts as hung, even on a crowded machine


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return value


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Command(subprocess.Popen):
    def __init__(self, program, *args, **options):
        words = [SCRIPTS / program, *map(str, args)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        super().__init__(words, text=True, start_new_session=True, **pipes)

    def workers(self, count=2):
        """Waits until it has that many, and all have done a few batches."""

        def at_work():
            assert self.poll() is None, self.communicate()
            children = psutil.Process(self.pid).children()
            with suppress(psutil.NoSuchProcess):
                working = [child for child in children if child.cpu_times().user > 0.45]
                return len(working) >= count and working

        return until(at_work)

    def end(self):
        """Waits for it, and returns its exit status."""
        self.out, self.err = self.communicate(timeout=PATIENCE)
        assert "Traceback" not in self.err and "E_INTERNAL" not in self.err, self.err
        return self.returncode
