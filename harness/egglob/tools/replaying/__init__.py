"""Play a stored attempt again: as a contest would, or where a debugger can reach it."""
