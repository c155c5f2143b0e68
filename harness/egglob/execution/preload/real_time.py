"""Tell whether an entry's code has a way to real time, past the clocks that it is given.

The answer can only widen a range of ranks in the entry's favour, so there is no gain in hiding one.
"""

import re

from egglob.execution.build.languages import BY_NAME, language_of
from egglob.execution.build.source_text import MOST_SCANNED, code_of, is_code
from egglob.model import Source

# docs/rules.md lists them. Assembly lies in strings, and may give rdtsc as bytes.
_WAYS = re.compile(
    r"rdtsc|cyclecounter|cntvct|0x0f, ?0x31|syscall\s*[(;\"\\]|/proc/uptime"
    r"|sigalrm|setitimer|alarm\s*\("
    r"|(import|from) select|fd_set|select\s*\(\s*0\s*,\s*(0|null|nil)|poll\.h|pollfd"
)


_known: dict[str, bool] = {}  # by digest, since each sequence asks again


def can_read_real_time(source: Source) -> bool:
    """It may, if it has a prebuilt library or is too large to search."""
    if source.digest not in _known:
        _known[source.digest] = _search(source)
    return _known[source.digest]


def _search(source: Source) -> bool:
    code = {name: content for name, content in source.files.items() if is_code(name)}
    has_library = any(language_of(name) is BY_NAME["so"] for name in source.files)
    if has_library or sum(map(len, code.values())) > MOST_SCANNED:
        return True
    return any(
        _WAYS.search(code_of(name, content, with_strings=True).lower())
        for name, content in code.items()
    )
