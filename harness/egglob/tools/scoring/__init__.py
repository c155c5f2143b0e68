"""`egglob score`: one number for a candidate, many times over. It needs no pandas."""
