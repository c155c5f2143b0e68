"""What a change of rules does to what has been played."""

from collections.abc import Iterator
from dataclasses import asdict

from egglob.figures import figure
from egglob.model import Rules

_FOR_SCORING = ("penalty", "time_rounding")  # any other rule can change how an entry plays


def why_outdated(then: Rules, now: Rules) -> str:
    """Why a play under the rules `then` can't count under those `now`, or "" if it can."""
    changed = [rule for rule in _changed(then, now) if rule not in _FOR_SCORING]
    return f"it played under another {changed[0]}" if changed else ""


def described(then: Rules, now: Rules) -> Iterator[str]:
    """Describe each change of rules, and what it takes."""
    for rule in _changed(then, now):
        old, new = (_worded(getattr(rules, rule)) for rules in (then, now))
        effect = "only scoring" if rule in _FOR_SCORING else "play by every entry"
        yield f"{rule} was {old} and is now {new}, which needs {effect}."
    if then.penalty is now.penalty is None and then.penalty_points != now.penalty_points:
        old, new = _worded(then.penalty_points), _worded(now.penalty_points)
        yield f"The penalty is unset, so it follows, from {old} to {new}."


def _changed(then: Rules, now: Rules) -> list[str]:
    return [rule for rule, new in asdict(now).items() if getattr(then, rule) != new]


def _worded(value: str | float | None) -> str:
    return "unset" if value is None else value if isinstance(value, str) else figure(value)
