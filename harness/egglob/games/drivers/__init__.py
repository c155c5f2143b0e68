"""What a competitor's kit has for running an entry where egglob is not installed."""
