"""The typed model, and the checks that it must pass before it is simulated."""
