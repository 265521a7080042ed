"""Runs models of many kinds, so that the C compiler learns which ways the kernel mostly takes.

`setup.py` calls it between its two compilations. It affects speed alone, never a figure.
"""

from pathlib import Path

from engine.formats.document import document_of
from engine.formats.reading import read_document
from engine.model.schema import Model
from engine.serial_line import SerialLine
from engine.simulator import Simulator

HERE = Path(__file__).parent
FILES = [*HERE.glob("*.yaml"), *HERE.parent.glob("studies/examples/*.yaml")]


def long_line(stations: int) -> Model:
    """With more events than the agenda keeps in its list."""
    blocks: list[dict[str, object]] = [{"name": "source", "type": "CREATE", "saturated": True}]
    for i in range(stations):
        blocks.append({"name": f"buffer_{i}", "type": "BUFFER", "capacity": 1 + i % 4})
        blocks.append({"name": f"station_{i}", "type": "PROCESS", "duration": "GAMMA(1, 0.8)"})
    blocks.append({"name": "done", "type": "DISPOSE"})
    data = {"simulation": {"run_length": 1500, "warmup": 100}, "blocks": blocks}
    return document_of(data, "long line").model()


def exercise(model: Model) -> None:
    run_length, warmup = float(model.simulation.run_length), float(model.simulation.warmup)
    simulator = Simulator(model, run_length, warmup)
    for replication in range(3):
        simulator.run(0, replication)
    if line := SerialLine.of(model):
        line.run(0, range(3), [line.capacities], run_length, warmup, traced=True)
        line.run(0, range(3), [line.capacities] * 3, run_length, warmup)


for each in [long_line(60), *(read_document(file).model() for file in FILES)]:
    exercise(each)
