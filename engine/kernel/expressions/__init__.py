"""Expressions as trees of compiled objects, built once per model."""
