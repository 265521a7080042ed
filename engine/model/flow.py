"""How parts can move through a model."""

from engine.model.blocks import Station
from engine.model.schema import Model


def locations(model: Model) -> dict[str, str]:
    """The node of each name that has one: the nodes themselves, and stations by name and alias."""
    found = {node.name: node.name for node in model.network.nodes} if model.network else {}
    for block in model.blocks:
        if isinstance(block, Station) and block.node:
            found.setdefault(block.name, block.node)
            found.setdefault(block.alias or block.name, block.node)
    return found
