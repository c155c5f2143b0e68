"""What a change of rules does to what has been played."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass

from egglob.model import MEGABYTE, Rules

LIMITS = ("time_limit_s", "load_limit_s", "memory_mb")


@dataclass(frozen=True, slots=True)
class Usage:
    """How near one play came to the limits. Each is by the name of its limit."""

    most: dict[str, float]
    hit: dict[str, bool]

    @classmethod
    def of(cls, call_ns: int, load_ns: int, peak_memory: int, *hit: bool) -> "Usage":
        # The peak includes the judge's own part, so a lowered limit errs toward playing again.
        most = (call_ns / 1e9, load_ns / 1e9, peak_memory / MEGABYTE)
        return cls(dict(zip(LIMITS, most, strict=True)), dict(zip(LIMITS, hit, strict=True)))


def why_outdated(usage: Usage, then: Rules, now: Rules) -> str:
    """Empty if a play under the rules `then` still stands."""
    if then.ms_per_point != now.ms_per_point:
        return "it was told another price of time"
    for limit in LIMITS:
        old, new = getattr(then, limit), getattr(now, limit)
        if new > old and usage.hit[limit]:
            return f"it hit the old {limit}"
        if new < old and usage.most[limit] > new:
            return f"it may be over the new {limit}"
    return ""


def described(then: Rules, now: Rules) -> Iterator[str]:
    """A sentence or two for each change, with what it takes."""
    for rule, new in asdict(now).items():
        if (old := getattr(then, rule)) != new:
            yield f"{rule} was {_worded(old)} and is now {_worded(new)}{_effect(rule, old, new)}"
    if then.penalty is now.penalty is None and then.penalty_points != now.penalty_points:
        old, new = _worded(then.penalty_points), _worded(now.penalty_points)
        yield f"The penalty is unset, so it follows, from {old} to {new}. That needs only scoring."


def _effect(rule: str, old: float, new: float) -> str:
    if rule == "ms_per_point":
        return ", which needs play: entries are told the price, and may set their effort by it."
    if rule not in LIMITS:
        return ", which needs only scoring."
    who = "hit the old limit" if new > old else "may be over it"
    return (
        f", so an entry plays a sequence again only if it {who} there."
        " Others may have budgeted by the old one, and are not played again."
    )


def _worded(value: object) -> str:
    return "unset" if value is None else value if isinstance(value, str) else f"{value:,.10g}"
