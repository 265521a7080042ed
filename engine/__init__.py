"""One model, one replication: reading a model, checking it and simulating it."""

__version__ = "0.1.0"
