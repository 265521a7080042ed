"""The recurrence that gives a serial line's departures without a calendar.

Station i takes part n when the station before has finished it and part n - 1 has left. A part
leaves when it is finished and the next station has taken part n - b, for b places between them.
The times are drawn a chunk of parts at a time and serve any number of allocations.
"""

from typing import Final, final

from librt.vecs import append, extend, vec
from mypy_extensions import i64, u8

from engine.kernel.expressions.node import Expr
from engine.kernel.part import Part

CHUNK: Final = 256  # parts
TRAIL: Final = 1 << 24  # operations remembered for tracing the critical path
NEVER: Final = 1e300
UNLIMITED: Final = 1 << 40  # places

# Why an operation waited.
STARVED: Final = 1
BLOCKED_THE_ONE_BEFORE: Final = 2


@final
class Wear:
    """Failures by working time. They only lengthen jobs, whatever the buffers are."""

    def __init__(self, uptime: Expr, downtime: Expr, part: Part) -> None:
        self.uptime, self.downtime, self.part = uptime, downtime, part
        self.left = uptime.value(part)

    def repairs(self, work: float) -> float:
        lost = 0.0
        while self.left < work:
            lost += self.downtime.value(self.part)
            self.left += self.uptime.value(self.part)
        self.left -= work
        return lost


@final
class Clock:
    """Failures by the clock. Each allocation reads the same draws at its own pace."""

    def __init__(self, uptime: Expr, downtime: Expr, finish_job: bool, part: Part) -> None:
        self.uptime, self.downtime, self.finish_job, self.part = uptime, downtime, finish_job, part
        self.draws = vec[float]()  # an uptime, its repair, the next uptime...
        self.forgotten: i64 = 0

    def draw(self, number: i64) -> float:
        while number - self.forgotten >= len(self.draws):
            self.draws = append(self.draws, self.uptime.value(self.part))
            self.draws = append(self.draws, self.downtime.value(self.part))
        return self.draws[number - self.forgotten]

    def forget(self, before: i64) -> None:
        if 2 * (before - self.forgotten) > len(self.draws):
            self.draws = self.draws[before - self.forgotten :]
            self.forgotten = before


@final
class Machine:
    def __init__(self, duration: Expr, wears: list[Wear], clock: Clock | None) -> None:
        self.duration, self.wears, self.clock = duration, wears, clock


@final
class Times:
    """The arrivals of one chunk of parts, and their work plus repairs at every machine."""

    def __init__(self, machines: list[Machine], gap: Expr, start: float, part: Part) -> None:
        self.machines, self.gap, self.next_arrival, self.part = machines, gap, start, part
        self.arrivals = vec[float]([0.0] * CHUNK)
        self.jobs = vec[float]([0.0] * (CHUNK * len(machines)))  # part by part
        self.work = vec[float]([0.0] * CHUNK)

    def draw(self) -> None:
        part, jobs, work = self.part, self.jobs, self.work
        stations: i64 = len(self.machines)
        for n in range(i64(CHUNK)):
            self.arrivals[n] = self.next_arrival
            self.next_arrival += self.gap.value(part)
        for i in range(stations):
            machine = self.machines[i]
            duration = machine.duration
            for n in range(i64(CHUNK)):
                work[n] = jobs[n * stations + i] = duration.value(part)
            for wear in machine.wears:
                for n in range(i64(CHUNK)):
                    jobs[n * stations + i] += wear.repairs(work[n])


@final
class Allocation:
    """One choice of places on its way through the times, counting the parts done in a window.

    `places[i]` stand before station i. If `traced`, `crossings[i]` counts how often the critical
    path runs back through them, from a part that is taken to one that it had blocked.
    """

    def __init__(
        self, times: Times, places: list[int], warmup: float, end: float, traced: bool
    ) -> None:
        stations = len(places)
        clocks = [machine.clock for machine in times.machines]
        self.times, self.warmup, self.end, self.traced = times, warmup, end, traced
        self.plain = not traced and all(clock is None for clock in clocks)
        # An operation is one part at one station; they are numbered part by part.
        self.operations: i64 = 0
        self.lags = vec[i64]([b * stations for b in places])
        self.memory: i64 = max([b for b in places if b < UNLIMITED], default=0) * stations
        self.taken = vec[float]([0.0])  # a ring of the times at which operations began
        self.left = vec[float]([0.0] * (stations + 1))  # entry i + 1: station i's last departure
        self.fails = vec[float]([NEVER if clock is None else clock.draw(0) for clock in clocks])
        self.drawn = vec[i64]([0] * stations)  # the number of each clock's present uptime
        self.departures = vec[float]([0.0] * CHUNK)  # from the line, in the last chunk
        self.completed: i64 = 0
        self.reasons = vec[u8]([0] * (CHUNK * stations if traced else 0))
        self.trail = bytearray()
        self.crossings = vec[i64]([0] * stations)

    def advance(self) -> bool:
        """Take the present chunk through the line, and say whether the window is over."""
        while len(self.taken) <= min(self.memory, self.operations + len(self.times.jobs)):
            self.taken = extend(self.taken, [0.0] * len(self.taken))
        if self.plain:
            self._recur_plainly()
        else:
            self._recur()
        self.operations += len(self.times.jobs)
        for time in self.departures:
            if self.warmup < time <= self.end:
                self.completed += 1
        over = self.departures[CHUNK - 1] > self.end
        if self.traced:
            self.trail += memoryview(self.reasons)
            if over or len(self.trail) > TRAIL:
                self._trace()
        return over

    def _recur_plainly(self) -> None:
        """`_recur` without clocks and reasons, which fits the registers and takes half the time."""
        jobs, taken, left, lags = self.times.jobs, self.taken, self.left, self.lags
        stations, mask = len(lags), len(taken) - 1
        at, job = self.operations, i64(0)
        for n in range(i64(CHUNK)):
            done = self.times.arrivals[n]
            for i in range(stations):
                free, earlier = left[i + 1], at - lags[i]
                start = done if done > free else free
                taken[at & mask] = start
                room = taken[earlier & mask] if earlier >= 0 else 0.0
                left[i] = done if done > room else room
                done = start + jobs[job]
                at += 1
                job += 1
            left[stations] = self.departures[n] = done

    def _recur(self) -> None:
        jobs, taken, left, lags = self.times.jobs, self.taken, self.left, self.lags
        fails, reasons, traced = self.fails, self.reasons, self.traced
        stations, mask = len(lags), len(taken) - 1
        at, job = self.operations, i64(0)
        for n in range(i64(CHUNK)):
            done = self.times.arrivals[n]
            for i in range(stations):
                free, earlier, work = left[i + 1], at - lags[i], jobs[job]
                start = done if done > free else free
                if fails[i] <= start + work:
                    start = self._after_repairs(i, start, free)
                    work += self._interruptions(i, start + work)
                taken[at & mask] = start
                room = taken[earlier & mask] if earlier >= 0 else 0.0
                left[i] = done if done > room else room
                if traced:
                    reasons[job] = u8(done > free) | u8(room > done) << 1
                done = start + work
                at += 1
                job += 1
            left[stations] = self.departures[n] = done

    def _after_repairs(self, i: i64, start: float, free: float) -> float:
        """The first time from `start` at which station i, empty since `free`, is up."""
        clock = self.times.machines[i].clock
        while clock is not None and self.fails[i] <= start:
            if clock.finish_job and self.fails[i] < free:
                self.fails[i] = free
            repaired = self.fails[i] + self._repair(i, clock)
            start = repaired if repaired > start else start
        return start

    def _interruptions(self, i: i64, done: float) -> float:
        """How long failures hold up a job at station i that would be finished at `done`."""
        clock, lost = self.times.machines[i].clock, 0.0
        while clock is not None and not clock.finish_job and self.fails[i] < done + lost:
            lost += self._repair(i, clock)
        return lost

    def _repair(self, i: i64, clock: Clock) -> float:
        """The length of station i's next repair, which also settles the failure after it."""
        self.drawn[i] += 2
        downtime = clock.draw(self.drawn[i] - 1)
        self.fails[i] = self.fails[i] + downtime + clock.draw(self.drawn[i])
        return downtime

    def _trace(self) -> None:
        """Follow what each operation waited for, from the last one back to the warm-up."""
        trail, lags = bytes(self.trail), self.lags
        self.trail = bytearray()
        stations = len(lags)
        at: i64 = len(trail) - 1
        i = stations - 1
        first = max(stations, at - (self.completed + CHUNK) * stations)
        while at >= first:
            if trail[at] & STARVED:
                if i == 0:
                    at -= stations  # the source is behind, which no buffer can mend
                else:
                    at, i = at - 1, i - 1
            elif i + 1 < stations and trail[at - stations + 1] & BLOCKED_THE_ONE_BEFORE:
                i += 1
                at -= stations - 1 + lags[i]
                self.crossings[i] += 1
            else:
                at -= stations


def advance(times: Times, allocations: list[Allocation]) -> list[Allocation]:
    """Take one more chunk through the allocations, and return those whose window is not over."""
    times.draw()
    running = [allocation for allocation in allocations if not allocation.advance()]
    for i, machine in enumerate(times.machines):
        if machine.clock is not None and running:
            machine.clock.forget(min(allocation.drawn[i] for allocation in running))
    return running
