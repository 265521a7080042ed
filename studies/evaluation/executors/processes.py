"""Worker processes on this machine.

The standard pools do not serve: one dead worker breaks them, they cannot be stopped in mid-task,
and their workers outlive a parent that is killed.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, wait
from types import ModuleType
from typing import Any, NamedTuple
lazy from multiprocessing import resource_tracker

from studies.evaluation.executors import TICK_SECONDS, Executor, Lost

_ATTEMPTS = 3
# Sharing pays above these seconds of work: to start workers, and for a round on running ones.
_START_SECONDS = {"fork": 0.15, "forkserver": 1.0, "spawn": 1.0}
_ROUND_SECONDS = 0.003


class _Task(NamedTuple):
    label: Any
    item: Any
    attempt: int = 1


class Processes(Executor):
    """Starts its workers when they are first needed, and replaces those that die."""

    def __init__(self, count: int) -> None:
        # A daemon, such as a worker of the caller's own pool, may not have children.
        self.workers = 1 if multiprocessing.current_process().daemon else count
        self._running: dict[Connection, multiprocessing.Process] = {}
        self._unshared = 0.0

    def pays(self, seconds: float | None) -> bool:
        if seconds is None:
            return bool(self._running)
        if self.workers == 1 or seconds < _ROUND_SECONDS:
            return False
        # Many small rounds add up: the more there were, the more are likely to come.
        return bool(self._running) or seconds + self._unshared > _START_SECONDS[_start_method()]

    def note_unshared(self, seconds: float) -> None:
        self._unshared += seconds

    def run[Label, Item, Answer](
        self,
        function: Callable[[Item], Answer],
        tasks: Iterable[tuple[Label, Item]],
        tick: Callable[[], None],
    ) -> Iterator[tuple[Label, Answer | Lost]]:
        waiting = (_Task(label, item) for label, item in tasks)
        busy: dict[Connection, _Task] = {}

        def send(task: _Task) -> None:
            pipe = next((pipe for pipe in self._running if pipe not in busy), None) or self._start()
            busy[pipe] = task
            with suppress(OSError):  # a dead worker is noticed when its answer is read
                pipe.send((function, task.item))

        answers: list[tuple[Label, Answer | Lost]] = []
        try:
            while True:
                while len(busy) < self.workers and (task := next(waiting, None)):
                    send(task)
                yield from answers  # only now, so that no worker waits for the caller
                answers.clear()
                if not busy:
                    return
                tick()
                ready = wait(list(busy), TICK_SECONDS)
                for pipe in [pipe for pipe in busy if pipe in ready]:
                    task, answer = busy.pop(pipe), self._receive(pipe)
                    if isinstance(answer, Lost) and task.attempt < _ATTEMPTS:
                        send(task._replace(attempt=task.attempt + 1))
                    else:
                        answers.append((task.label, answer))
        finally:
            self._stop(busy)

    def close(self) -> None:
        self._stop(list(self._running))

    def _receive(self, pipe: Connection) -> Any:
        try:
            answer, error = pipe.recv()
        except EOFError, OSError:
            self._stop([pipe])
            return Lost()
        if error:
            raise error
        return answer

    def _start(self) -> Connection:
        context: Any = multiprocessing.get_context(_start_method())
        ours, theirs = context.Pipe()
        process = context.Process(target=_serve, args=(theirs,), daemon=True)
        with _interrupts_held(), _main_module_hidden():
            process.start()
            self._running[ours] = process
        theirs.close()
        return ours  # type: ignore[no-any-return]

    def _stop(self, pipes: Iterable[Connection]) -> None:
        stopping = [(pipe, self._running.pop(pipe)) for pipe in pipes if pipe in self._running]
        for _, process in stopping:
            process.kill()
        for pipe, process in stopping:
            process.join()
            pipe.close()


def _start_method() -> str:
    """The caller's choice if there is one; else fork, which is far quicker, where it is safe."""
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    return multiprocessing.get_start_method(allow_none=True) or ("fork" if can_fork else "spawn")


@contextmanager
def _main_module_hidden() -> Iterator[None]:
    """A spawned worker would run the user's script again. It needs nothing from there."""
    main = sys.modules["__main__"]
    chosen = multiprocessing.get_start_method(allow_none=True)
    sys.modules["__main__"] = ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main
        multiprocessing.set_start_method(chosen, force=True)  # spawning fixes it as a side effect


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """A new worker inherits the mask, so Ctrl-C cannot strike it while it starts."""
    if sys.platform == "win32":
        yield
        return
    if _start_method() != "fork":
        resource_tracker.ensure_running()  # starting it would lift the mask
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        while True:
            function, item = pipe.recv()
            try:
                reply: tuple[Any, Exception | None] = function(item), None
            except Exception as error:
                reply = None, error
            pipe.send(reply)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
