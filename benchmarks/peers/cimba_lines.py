"""The benchmark lines in Cimba, without statistics. Runs in Cimba's own environment.

For each line of input, `STATIONS RUN_LENGTH` (0 stations: M/M/1), it prints CPU seconds and parts.
"""

import sys
import time

import cimba as cb

PLACES = 3


class Gap(cb.Model):
    parts: cb.Store[int] = cb.Store(capacity=PLACES)


class First(cb.Model):
    after: cb.Ref[Gap]

    @cb.process
    def work(self):
        while True:
            cb.hold(cb.random.exponential(1.0))
            self.after.parts.put(1)


class Middle(cb.Model):
    before: cb.Ref[Gap]
    after: cb.Ref[Gap]

    @cb.process
    def work(self):
        while True:
            part = self.before.parts.get()
            cb.hold(cb.random.exponential(1.0))
            self.after.parts.put(part)


class Line(cb.Model):
    gaps: list[Gap]
    first: First
    middle: list[Middle]
    end: cb.Ref[Gap]
    done: cb.Output[float]

    def __init__(self, stations):
        self.gaps = [Gap() for _ in range(stations - 1)]
        self.first = First()
        self.first.after = self.gaps[0]
        self.middle = [Middle() for _ in range(stations - 2)]
        for station, before, after in zip(self.middle, self.gaps, self.gaps[1:], strict=False):
            station.before, station.after = before, after
        self.end = self.gaps[-1]

    @cb.process
    def work(self):
        self.done = 0.0
        while True:
            self.end.parts.get()
            cb.hold(cb.random.exponential(1.0))
            self.done += 1.0


class SingleQueue(cb.Model):
    waiting: cb.Container
    done: cb.Output[float]

    @cb.process
    def arrive(self):
        while True:
            cb.hold(cb.random.exponential(1.25))
            self.waiting.put(1)

    @cb.process
    def work(self):
        self.done = 0.0
        while True:
            self.waiting.get(1)
            cb.hold(cb.random.exponential(1.0))
            self.done += 1.0


def measure(stations, run_length):
    model = Line(stations) if stations else SingleQueue()
    experiment = cb.Experiment(model, replications=1, window=cb.Window(duration=run_length), seed=1)
    start = time.process_time()
    results = experiment.run(workers=1)
    return time.process_time() - start, float(results[model].done.values.sum())


for request in sys.stdin:
    stations, run_length = request.split()
    print(*measure(int(stations), float(run_length)), flush=True)
