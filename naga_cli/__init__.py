"""The `naga` command: a module per command, and the rendering that they share."""
