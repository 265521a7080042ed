"""The parts of the evaluator: batches of work, who does them, and where their rows are kept."""
