"""The game: grids, dictionaries, dice, the referee and the memory layout of a call."""
