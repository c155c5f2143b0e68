"""An entry as a competitor asks to have it played: with other params, limits, clock or flags."""

import logging
import re
from collections.abc import Iterable
from dataclasses import replace

from egglob.errors import InputError
from egglob.execution.build import sanitizers
from egglob.execution.build.languages import BY_NAME, C_FAMILY
from egglob.inputs.suggestions import did_you_mean
from egglob.model import Entry, Rules

log = logging.getLogger(__name__)


def with_flags(entry: Entry, flags: Iterable[str]) -> Entry:
    return replace(entry, source=replace(entry.source, flags=(*entry.source.flags, *flags)))


def with_time_limit(rules: Rules, time_limit_s: float | None) -> Rules:
    if time_limit_s is not None and not 0 < time_limit_s <= 1e9:
        raise InputError(f"the time limit must be a number of seconds over 0, not {time_limit_s}")
    return replace(rules, time_limit_s=time_limit_s or rules.time_limit_s)


def with_clock(rules: Rules, clock: str | None) -> Rules:
    if clock == "measured":
        return replace(rules, clock="measured", mips=Rules().mips)
    if clock not in (None, "counted"):
        raise InputError(f"the clock must be measured or counted, not {clock!r}")
    return replace(rules, clock="counted") if clock else rules


def uncounted(rules: Rules, aid: str) -> Rules:
    """The rules for an aid that can't run under the counter."""
    if rules.is_counted:
        log.info("%s plays by the measured clock", aid)
    return with_clock(rules, "measured")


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
