"""Charts and pages, made from the standings. Internal: use `egglob.load()`."""
