"""An entry as a competitor asks to have it played: with other params, limits, clock or flags."""

import logging
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from egglob.errors import InputError
from egglob.execution.build import sanitizers
from egglob.execution.build.languages import BY_NAME, C_FAMILY
from egglob.figures import ungrouped
from egglob.inputs.suggestions import did_you_mean
from egglob.model import MOST_MIPS, Entry, Rules

log = logging.getLogger(__name__)

# benchmarks/counted.py measures the figure.
_ABOUT_THE_DEFAULT_SPEED = (
    ", like a processor of 1998; for about as much work as by the measured clock, give --mips 5000"
)


def with_flags(entry: Entry, flags: Iterable[str]) -> Entry:
    return replace(entry, source=replace(entry.source, flags=(*entry.source.flags, *flags)))


def with_time_limit(rules: Rules, time_limit_s: float | None) -> Rules:
    if time_limit_s is not None and not 0 < time_limit_s <= 1e9:
        raise InputError(f"the time limit must be a number of seconds over 0, not {time_limit_s}")
    return replace(rules, time_limit_s=time_limit_s or rules.time_limit_s)


@dataclass(frozen=True, slots=True)
class ClockChoice:
    """What --clock and --mips ask for. None keeps a rule."""

    clock: str | None = None
    mips: float | None = None

    def __post_init__(self) -> None:
        if self.clock not in (None, "measured", "counted"):
            raise InputError(f"the clock must be measured or counted, not {self.clock!r}")
        if self.mips is not None and not 1 <= self.mips <= MOST_MIPS:
            raise InputError(f"mips must be a number from 1 to {MOST_MIPS:,}, not {self.mips}")

    @property
    def options(self) -> tuple[str, ...]:
        clock = ("--clock", self.clock) if self.clock else ()
        return (*clock, "--mips", ungrouped(self.mips)) if self.mips else clock

    def applied_to(self, rules: Rules) -> Rules:
        if (self.clock or rules.clock) == "counted":
            return replace(rules, clock="counted", mips=float(self.mips or rules.mips))
        if self.mips:
            raise InputError("--mips is for the counted clock; give --clock counted too")
        return replace(rules, clock="measured", mips=Rules().mips)

    def announced_for(self, rules: Rules) -> Rules:
        """As `applied_to`, and it says at what speed a counted clock runs."""
        chosen = self.applied_to(rules)
        if chosen.is_counted:
            advice = "" if rules.is_counted or self.mips else _ABOUT_THE_DEFAULT_SPEED
            log.info("the clock is %s%s", chosen.clock_in_words, advice)
        return chosen


def uncounted(rules: Rules, aid: str) -> Rules:
    """The rules for an aid that can't run under the counter."""
    if rules.is_counted:
        log.info("%s plays by the measured clock", aid)
    return ClockChoice("measured").applied_to(rules)


def can_sanitize(entry: Entry) -> bool:
    return BY_NAME.get(entry.source.language) in C_FAMILY


def sanitized(entry: Entry, rules: Rules) -> tuple[Entry, Rules]:
    """The entry with the sanitizers' flags, and rules with room for their memory."""
    if not can_sanitize(entry):
        log.warning("--sanitize is for C and C++, so %s is built as usual", entry.name)
        return entry, rules
    rules = replace(uncounted(rules, "--sanitize"), memory_mb=3 * rules.memory_mb + 256)
    return with_flags(entry, sanitizers.FLAGS), rules


def warn_of_unread(entry: Entry, params: Iterable[str]) -> None:
    """Warn of each param whose name is nowhere in the entry's files."""
    code = b"\n".join(entry.source.files.values()).replace(b"\0", b" ").decode("latin-1").lower()
    for name in params:
        if not re.search(rf"(?<![a-z0-9]){re.escape(name.lower())}(?![a-z0-9])", code):
            read = set(re.findall(r"egglob_param_(\w+)", code, re.ASCII))
            hint = f"; {did_you_mean(name, read)}" if read else ""
            log.warning("%s never mentions the param %r%s", entry.name, name, hint)
