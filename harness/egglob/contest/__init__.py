"""A contest file and its submissions, to a plan."""
