"""Small models for the tests of evaluation, checkpoints and result files."""

THROUGHPUT = "system/Throughput (per time unit)"


def line(run_length=100):
    """Three exponential stations with a place between each pair."""
    return {
        "simulation": {"run_length": run_length, "warmup": 0},
        "blocks": [
            {"name": "source", "type": "CREATE", "saturated": True},
            {"name": "a", "type": "PROCESS", "duration": "EXPO(1)"},
            {"name": "buffer_1", "type": "BUFFER", "capacity": 1},
            {"name": "b", "type": "PROCESS", "duration": "EXPO(1)"},
            {"name": "buffer_2", "type": "BUFFER", "capacity": 1},
            {"name": "c", "type": "PROCESS", "duration": "EXPO(1)"},
            {"name": "done", "type": "DISPOSE"},
        ],
        "scenarios": {
            "Front": {"blocks.buffer_1.capacity": 2, "blocks.buffer_2.capacity": 0},
            "Back": {"blocks.buffer_1.capacity": 0, "blocks.buffer_2.capacity": 2},
        },
    }


def rework_loop():
    """Deadlocks when a part is sent back to a full buffer: never with `rework` 0."""
    return {
        "simulation": {"run_length": 100, "warmup": 0},
        "parameters": {"rework": 0},
        "blocks": [
            {"name": "source", "type": "CREATE", "saturated": True},
            {"name": "infeed", "type": "BUFFER", "capacity": 1},
            {"name": "mill", "type": "PROCESS", "duration": "EXPO(1)"},
            {
                "name": "check",
                "type": "DECIDE",
                "branches": [{"when": "RAND() < rework", "to": "infeed"}],
            },
            {"name": "done", "type": "DISPOSE"},
        ],
    }
