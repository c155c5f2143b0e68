"""An entry as a competitor asks to have it played: with other params, or with sanitizers."""

import logging
import re
from collections.abc import Iterable
from dataclasses import replace

from egglob.execution.build import sanitizers
from egglob.execution.build.languages import BY_NAME, C_FAMILY
from egglob.inputs.suggestions import did_you_mean
from egglob.model import Entry, Rules

log = logging.getLogger(__name__)


def with_flags(entry: Entry, flags: Iterable[str]) -> Entry:
    return replace(entry, source=replace(entry.source, flags=(*entry.source.flags, *flags)))


def can_sanitize(entry: Entry) -> bool:
    return BY_NAME.get(entry.source.language) in C_FAMILY


def sanitized(entry: Entry, rules: Rules) -> tuple[Entry, Rules]:
    """The entry with the sanitizers' flags, and rules with room for their memory."""
    if not can_sanitize(entry):
        log.warning("--sanitize is for C and C++, so %s is built as usual", entry.name)
        return entry, rules
    return with_flags(entry, sanitizers.FLAGS), replace(rules, memory_mb=3 * rules.memory_mb + 256)


def warn_of_unread(entry: Entry, params: Iterable[str]) -> None:
    """Warn of each param whose name is nowhere in the entry's files."""
    code = b"\n".join(entry.source.files.values()).replace(b"\0", b" ").decode("latin-1").lower()
    for name in params:
        if not re.search(rf"(?<![a-z0-9]){re.escape(name.lower())}(?![a-z0-9])", code):
            read = set(re.findall(r"egglob_param_(\w+)", code, re.ASCII))
            hint = f"; {did_you_mean(name, read)}" if read else ""
            log.warning("%s never mentions the param %r%s", entry.name, name, hint)
