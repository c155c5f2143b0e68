"""A tile game's reference solver against any opponent, in one contest, by net score.

The manual's figures are from `bubbles OPPONENT.c builtin:saver --style samegame`, `bubbles
builtin:saver --style breaker --count 24`, `bubbles --style samegame --file POSITIONS.txt --seconds
10` and `alchemy builtin:line-filler --count 150`.
"""

import argparse
from pathlib import Path

import common
from duel import located, ratio_with_interval


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", choices=["bubbles", "alchemy"])
    parser.add_argument("opponents", nargs="*", help="entries: paths, or builtin:NAME")
    parser.add_argument("--style", help="of Bubbles")
    parser.add_argument("--sizes", type=int, nargs="+")
    parser.add_argument("--count", type=int, default=30)
    parser.add_argument("--seed", type=int, default=7001)
    parser.add_argument("--file", type=Path, help="puzzles, in place of generated ones")
    parser.add_argument("--seconds", type=float, help="for each puzzle, with time all but free")
    parser.add_argument("--clock", choices=["measured", "counted"], default="measured")
    asked = parser.parse_args()
    rules = {"time_limit_s": asked.seconds, "ms_per_point": 1e9} if asked.seconds else {}
    generate = {"count": asked.count, "seed": asked.seed}
    generate |= {"sizes": asked.sizes} if asked.sizes else {}
    puzzles = {"file": str(asked.file.resolve())} if asked.file else {"generate": generate}
    with common.workshop() as folder:
        rows = common.hold(
            folder,
            game=asked.game,
            entries=["builtin:reference", *map(located, asked.opponents)],
            rules=rules | {"clock": asked.clock},
            puzzles=[puzzles | ({"style": asked.style} if asked.style else {})],
        ).results()
    for size, attempts in rows.groupby("dimension"):
        ours = attempts[attempts["entry"] == "reference"]
        for entry, own in attempts.groupby("entry"):
            ratio = ratio_with_interval(ours["score"], own["score"])
            print(
                f"size {size}, {entry}: {own['score'].mean():,.0f} net in"
                f" {own['time_ms'].mean():,.0f} ms (at most {own['time_ms'].max():,.0f});"
                f" {own['word_points'].sum():,.0f} points in all"
                + ("" if entry == "reference" else f"; the reference nets {ratio} times that")
            )


if __name__ == "__main__":
    main()
