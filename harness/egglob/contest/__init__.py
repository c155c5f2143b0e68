"""Read a contest file into a plan."""
