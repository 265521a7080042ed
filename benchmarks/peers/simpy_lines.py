"""The benchmark lines in SimPy, without statistics. It answers like cimba_lines.py."""

import random
import sys
import time

import simpy

PLACES = 3


def station(env, mean, before, after, done):
    while True:
        part = (yield before.get()) if before else None
        yield env.timeout(random.expovariate(1 / mean))
        if after:
            yield after.put(part)
        else:
            done[0] += 1


def measure(stations, run_length):
    env, done = simpy.Environment(), [0]
    if stations:
        means, gaps = [1.0] * stations, [simpy.Store(env, PLACES) for _ in range(stations - 1)]
    else:
        means, gaps = [1.25, 1.0], [simpy.Store(env)]
    for mean, before, after in zip(means, [None, *gaps], [*gaps, None], strict=True):
        env.process(station(env, mean, before, after, done))
    start = time.process_time()
    env.run(run_length)
    return time.process_time() - start, done[0]


for request in sys.stdin:
    stations, run_length = request.split()
    print(*measure(int(stations), float(run_length)), flush=True)
