"""A submission to a live contest, worded for a terminal."""

from egglob.figures import figure, moment, ordinal
from egglob.output.escaping import gist, shorten
from egglob.output.tables import Cell, Display, as_text
from egglob.tools.submitting import Submission, state_of

_OUTCOMES = {
    "build_error": "It did not build, so any earlier entry of yours still counts.",
    "stopped": "It was stopped, since {reason}. Any earlier entry of yours still counts.",
    "rejected": "The organiser has rejected it. The reason: {reason}",
    "judge_error": "The judge failed at it, which is not counted against you. Send it again.",
}


def worded(found: Submission) -> str:
    receipt = [
        f"Submission {found['id']}: {found['file']}, {state_of(found)}",
        f"Received {moment(found['received'])}, with SHA-256 {found['sha256']}",
    ]
    secret = [
        f"On the secret puzzles of {its['sequence']}: {figure(its['score'], 2)}"
        + "".join(f"; {verdict}: {count:,}" for verdict, count in its["failures"].items())
        for its in found["secret"]
    ]
    last = _OUTCOMES.get(found["outcome"], "").format(reason=found.get("reason"))
    if found["score"] is not None:
        last = f"Score: {figure(found['score'], 2)}. Failures: {found['failures']:,}."
    if found["outcome"] == "ok" and not found["counts"]:
        last += " Another entry of yours counts in its place."
    if found["state"] == "superseded":
        last = "A later submission of yours replaced it. It plays only if that one does not work."
    standing = found["standing"] or {}
    parts = [
        "\n".join(receipt),
        found["build_log"],
        _table(found["results"]),
        "\n".join(secret),
        last,
        _standing(standing) if standing else "",
        f"The organiser's reason: {reason}" if (reason := standing.get("reason")) else "",
    ]
    return "\n\n".join(part.rstrip() for part in parts if part)


def _standing(row: Submission) -> str:
    if not row["rank"]:
        return f"You have no rank: {row['status']}."
    ruled = (
        f", after an adjustment of {figure(row['adjustment'], 2, signed=True)}"
        if row["adjustment"]
        else ""
    )
    return (
        f"You are {ordinal(row['rank'])} as {row['entry']}, with {figure(row['score'], 2)}{ruled}."
    )


def _table(results: list[Submission]) -> str:
    rows = [
        [
            f"{its['puzzle']:,}",
            "void" if its["void"] else its["verdict"],
            figure(round(its["word_points"], 2)),
            figure(its["time_ms"], 2),
            "" if its["score"] is None else figure(its["score"], 2),
            shorten(gist(its["detail"]), 100),
        ]
        for its in results
    ]
    headings = ["puzzle", "verdict", "points", "time ms", "score", "detail"]
    numeric = [heading not in ("verdict", "detail") for heading in headings]
    return (
        as_text(Display(headings, numeric, [list(map(Cell, row)) for row in rows], []))
        if rows
        else ""
    )
