"""`egglob compare`: tell whether a solver got worse."""
