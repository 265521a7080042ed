"""The blocks, a module per family."""
