"""Readers of model files and tables. Each only translates into the typed model."""
