"""A run's results file: SQLite, versioned, with one writer. Scores are computed from it."""
