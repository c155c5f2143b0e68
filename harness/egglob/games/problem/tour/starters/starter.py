"""Always go to the nearest city that is left. Standard error is your log."""

import math
import sys

lines = sys.stdin.read().partition("NODE_COORD_SECTION")[2].splitlines()
left = {row[0]: (float(row[1]), float(row[2])) for row in map(str.split, lines) if len(row) == 3}

here = (0.0, 0.0)
while left:
    city = min(left, key=lambda name: math.dist(here, left[name]))
    here = left.pop(city)
    print(city)
