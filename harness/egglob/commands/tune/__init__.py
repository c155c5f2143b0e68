"""`egglob tune`: search an entry's params, and then see whether the gain is real."""
