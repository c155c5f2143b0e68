"""Word ladders: turn one word into another, a letter at a time."""
