"""Play a stored attempt again, unconfined, where a debugger can reach it."""
