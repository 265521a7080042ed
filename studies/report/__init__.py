"""One self-contained HTML page for each study, drawn from its result as plain data."""

from studies.report.writing import write_report

__all__ = ["write_report"]
