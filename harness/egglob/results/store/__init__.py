"""A run's results file: SQLite, versioned, with one writer. It holds facts and no scores."""
