"""Aids to debugging, each of which changes how an entry is built or timed."""

import logging
from collections.abc import Iterable
from dataclasses import replace

from egglob.execution.build import sanitizers
from egglob.execution.build.languages import BY_NAME, C_FAMILY
from egglob.model import Entry, Plan, Rules

log = logging.getLogger(__name__)


def with_flags(entry: Entry, flags: Iterable[str]) -> Entry:
    return replace(entry, source=replace(entry.source, flags=(*entry.source.flags, *flags)))


def uncounted(rules: Rules, aid: str) -> Rules:
    """The rules for an aid that can't run under the counter."""
    if rules.clock != (measured := rules.by_measured_clock()).clock:
        log.info("%s plays by the measured clock", aid)
    return measured


def can_sanitize(entry: Entry) -> bool:
    return BY_NAME.get(entry.source.language) in C_FAMILY


def sanitized(entry: Entry, plan: Plan) -> tuple[Entry, Plan]:
    """The entry with the sanitizers' flags, and the plan with room for their memory."""
    if not can_sanitize(entry):
        log.warning("--sanitize is for C and C++, so %s is built as usual", entry.name)
        return entry, plan
    rules = replace(uncounted(plan.rules, "--sanitize"), memory_mb=3 * plan.rules.memory_mb + 256)
    return with_flags(entry, sanitizers.FLAGS), replace(plan, rules=rules)
