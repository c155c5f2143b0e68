"""The travelling salesman: visit every city once, by the shortest round trip."""

import math
import random

objective = "min"


def cities(instance: str) -> list[tuple[float, float]]:
    if "EUC_2D" not in instance:
        raise ValueError("this is no TSPLIB file of the type EUC_2D")
    rows = map(str.split, instance.partition("NODE_COORD_SECTION")[2].splitlines())
    return [(float(row[1]), float(row[2])) for row in rows if len(row) == 3]


def score(instance: str, output: str) -> int:
    places, tour = cities(instance), output.split()
    if sorted(tour) != sorted(str(city) for city in range(1, len(places) + 1)):
        raise ValueError(f"a tour must list each city from 1 to {len(places)} once")
    stops = [places[int(city) - 1] for city in tour]
    return sum(int(math.dist(stops[at - 1], stop) + 0.5) for at, stop in enumerate(stops))


def generate(size: int, seed: int) -> str:
    dice = random.Random(seed)
    rows = [f"{n} {dice.randrange(10000)} {dice.randrange(10000)}\n" for n in range(1, size + 1)]
    return f"DIMENSION: {size}\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n{''.join(rows)}EOF\n"


def size(instance: str) -> int:
    return len(cities(instance))


def picture(instance: str, output: str) -> str:
    xs, ys = zip(*(places := cities(instance)), strict=True)
    box = f"{min(xs)} {min(ys)} {max(xs) - min(xs)} {max(ys) - min(ys)}"
    points = " ".join("{:g},{:g}".format(*places[int(city) - 1]) for city in output.split())
    style = "fill: none; stroke: teal; stroke-width: 1.5; vector-effect: non-scaling-stroke"
    return f'<svg viewBox="{box}"><polygon points="{points}" style="{style}"/></svg>'
