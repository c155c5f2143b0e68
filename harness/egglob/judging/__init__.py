"""A plan, to attempts."""
