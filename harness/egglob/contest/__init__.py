"""A contest file, to a plan."""
