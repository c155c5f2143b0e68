"""`egglob try`: one puzzle, and all that the entry printed. To start fast, it needs no pandas."""
