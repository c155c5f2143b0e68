"""What a change of rules does to what has been played."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass

from egglob.figures import figure
from egglob.model import MEGABYTE, Rules


@dataclass(frozen=True, slots=True)
class Usage:
    """How near one play came to the limits."""

    timed_out: bool
    timed_out_loading: bool
    ran_out_of_memory: bool
    may_have_wanted_memory: bool  # it crashed, was refused some, or was not watched for that
    longest_call_ns: int
    peak_memory: int  # with the judge's own part, so a lowered limit errs toward playing again
    address_space: int


def why_outdated(usage: Usage, then: Rules, now: Rules) -> str:
    """Why a play under the rules `then` can't count under those `now`, or "" if it can."""
    if then.ms_per_point != now.ms_per_point:
        return "it was told another price of time"
    if (then.clock, then.mips) != (now.clock, now.mips):
        return "it played by another clock"
    over_memory = (
        usage.peak_memory > now.memory_mb * MEGABYTE
        or usage.address_space > now.address_space_mb * MEGABYTE
    )
    hit_and_over = {
        "time_limit_s": (usage.timed_out, usage.longest_call_ns > now.time_limit_s * 1e9),
        # It may have been built and loaded from a cache, so its true time is not known.
        "load_limit_s": (usage.timed_out_loading, True),
        "memory_mb": (usage.ran_out_of_memory, over_memory),
    }
    for limit, (hit, over) in hit_and_over.items():
        old, new = getattr(then, limit), getattr(now, limit)
        if new > old and hit:
            return f"it hit the old {limit}"
        if new < old and over:
            return f"it may be over the new {limit}"
    if then.memory_mb != now.memory_mb and usage.may_have_wanted_memory:
        return "it may play otherwise under the new memory_mb"
    return ""


def described(then: Rules, now: Rules) -> Iterator[str]:
    """Describe each change of rules, and what must be played again for it."""
    for rule, new in asdict(now).items():
        if (old := getattr(then, rule)) != new:
            yield f"{rule} was {_worded(old)} and is now {_worded(new)}{_effect(rule, old, new)}"
    if then.penalty is now.penalty is None and then.penalty_points != now.penalty_points:
        old, new = _worded(then.penalty_points), _worded(now.penalty_points)
        yield f"The penalty is unset, so it follows, from {old} to {new}. That needs only scoring."


def _effect(rule: str, old: float, new: float) -> str:
    if rule == "ms_per_point":
        return ", which needs play: entries are told the price, and may set their effort by it."
    if rule in ("clock", "mips"):
        return ", which needs play: entries may set their effort by the clock."
    if rule in ("penalty", "time_rounding"):
        return ", which needs only scoring."
    if rule == "load_limit_s" and new < old:
        return ", which needs play: an entry that was cached may be over it when built afresh."
    who = "may have hit the old limit" if new > old else "may be over it"
    return (
        f", so an entry plays a sequence again only if it {who} there."
        " Others may have budgeted by the old one, and are not played again."
    )


def _worded(value: str | float | None) -> str:
    return "unset" if value is None else value if isinstance(value, str) else figure(value)
