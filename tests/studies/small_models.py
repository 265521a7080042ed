"""Small models whose long-run figures are known."""


def line(*times, places=1, source=None, **station):
    """Stations s0, s1, ... with buffers b1, b2, ... between them, saturated by default."""
    blocks = [{"name": "in", "type": "CREATE", **(source or {"saturated": True})}]
    for index, time in enumerate(times):
        if index:
            blocks.append({"name": f"b{index}", "type": "BUFFER", "capacity": places})
        blocks.append({"name": f"s{index}", "type": "PROCESS", "duration": time, **station})
    return {"blocks": [*blocks, {"name": "out", "type": "DISPOSE"}]}


def queue(gap, time, **source):
    """One station behind an unlimited queue."""
    return line(time, source={"interarrival": gap, **source})


def pair(places=1):
    """Two exponential stations, whose throughput is (places + 2) / (places + 3)."""
    return line("EXPO(1)", "EXPO(1)", places=places)


def codes(result):
    return [problem.code for problem in result.problems]
