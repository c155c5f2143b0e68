"""EggLob: grids, dice and the referee."""
