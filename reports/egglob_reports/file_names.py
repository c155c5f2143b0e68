"""Names for the files that are published."""

import hashlib
import re
from collections import Counter
from collections.abc import Mapping

_DEVICE = re.compile(r"(?i)con|prn|aux|nul|(com|lpt)\d")  # no file of Windows may be called so


def file_names(wanted: Mapping[str, str]) -> dict[str, str]:
    """A safe name for each. One that had to be changed, or that clashes, ends in a hash."""
    plain = {key: re.sub(r"[^\w .@-]|^[ .-]", "_", text)[:50] for key, text in wanted.items()}
    twins = Counter(stem.casefold() for stem in plain.values())
    for key, stem in plain.items():
        if stem != wanted[key] or _DEVICE.fullmatch(stem) or twins[stem.casefold()] > 1:
            plain[key] += f"-{hashlib.sha256(key.encode()).hexdigest()[:6]}"
    return plain
