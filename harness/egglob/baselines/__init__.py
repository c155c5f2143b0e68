"""A baseline: an entry's scores and puzzles in one file, and its source in another beside it."""
