"""The reference solver against any opponent, in one contest, by net score.

The best points known are the best of three runs of 16 boards, kept with --out and read with --best-
from: one plain, one --alone, and one with --variant ms=0 --ms-per-point 640, in which the solver
takes eight times as long. The interval leaves out the luck that the solver's memory carries from
board to board.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

import common
import egglob
from egglob.games.boggle.board import DIMENSIONS
from egglob.games.boggle.dice import roll_grids

DRAWS = 10_000


def ratio_with_interval(ours: "pd.Series[float]", theirs: "pd.Series[float]") -> str:
    """The ratio of the totals, and its 95% interval from a bootstrap over the boards."""
    draws = np.random.default_rng(1).integers(len(ours), size=(DRAWS, len(ours)))
    ratios = ours.to_numpy()[draws].sum(axis=1) / theirs.to_numpy()[draws].sum(axis=1)
    low, high = np.quantile(ratios, [0.025, 0.975])
    return f"{ours.sum() / theirs.sum():.3f} ({low:.3f} to {high:.3f})"


def located(name: str) -> str:
    return name if name.startswith("builtin:") else str(Path(name).resolve())


def show(rows: pd.DataFrame, others: list[Path]) -> None:
    ours = rows[rows["entry"] == "reference"].set_index("puzzle")
    variants = rows[rows["entry"].str.startswith("opponent")]
    # On each size, the opponent gets whichever of its variants did best there.
    best_variants = (
        variants.groupby(["dimension", "entry"])["score"].sum().groupby("dimension").idxmax()
    )
    chosen = pd.MultiIndex.from_frame(variants[["dimension", "entry"]]).isin(list(best_variants))
    theirs = variants[chosen].set_index("puzzle").sort_index()
    known = pd.concat([rows, *(egglob.load(folder).results() for folder in others)])
    best = ours["grid"].map(known.groupby("grid")["word_points"].max())

    for size, boards in [*ours.groupby("dimension"), ("all", ours)]:
        top = best[boards.index].mean()
        for name, side in {"reference": boards, "opponent": theirs.loc[boards.index]}.items():
            net, time_ms, points = side[["score", "time_ms", "word_points"]].mean()
            shares = f"{net / top:.1%} of the best known, or {points / top:.1%} before time"
            ratio = f"; the reference nets {ratio_with_interval(boards['score'], side['score'])}"
            spent = f"{size:>3} {name:9} {net:6,.0f} net in {time_ms:6,.0f} ms"
            print(f"{spent}; {shares}" + (ratio if name == "opponent" else ""))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "opponent",
        nargs="?",
        default="builtin:annealer",
        help="a path, PATH@REVISION or builtin:NAME",
    )
    parser.add_argument(
        "--variant", nargs="+", default=[], metavar="NAME=VALUE", help="a param each"
    )
    parser.add_argument("--dictionary", default="builtin:english")
    parser.add_argument("--boards", type=int, default=40)
    parser.add_argument("--seed", type=int, default=7001)
    parser.add_argument("--ms-per-point", type=float, default=20)
    parser.add_argument("--clock", choices=["measured", "counted"], default="measured")
    parser.add_argument("--alone", action="store_true", help="each board in a sequence of its own")
    parser.add_argument("--out", type=Path, help="keep the run here; a finished one is only read")
    parser.add_argument(
        "--best-from",
        nargs="+",
        type=Path,
        default=[],
        metavar="DIR",
        help="other runs on these boards and words, for the best points known",
    )
    asked = parser.parse_args()

    opponents = [
        {"name": f"opponent {setting}", "path": located(asked.opponent)}
        | ({"params": dict([setting.split("=", 1)])} if setting else {})
        for setting in asked.variant or [""]
    ]
    with common.workshop() as folder:
        grids = roll_grids(asked.boards, DIMENSIONS, asked.seed)
        sequences = [[grid] for grid in grids] if asked.alone else [grids]
        contest = common.contest_file(
            folder,
            entries=["builtin:reference", *opponents],
            dictionary=located(asked.dictionary),
            rules={"ms_per_point": asked.ms_per_point, "clock": asked.clock},
            sequences=[
                {"name": f"s{n}", "puzzles": puzzles} for n, puzzles in enumerate(sequences)
            ],
        )
        rows = egglob.run(contest, asked.out or folder / "out").results()
    print(f"verdicts: {rows['verdict'].value_counts().to_dict()}")
    load_ms = rows.loc[rows["entry"] == "reference", "load_ms"].max()
    print(f"the reference loaded in {load_ms:,.0f} ms")
    show(rows, asked.best_from)


if __name__ == "__main__":
    main()
