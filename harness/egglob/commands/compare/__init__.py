"""`egglob compare`: did an entry get worse? It also saves baselines."""
