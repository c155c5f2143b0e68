"""A contest's way through its stages, and the end of its secrets."""
