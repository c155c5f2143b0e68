"""Rewrite each #include so that it finds the header that it found on its author's machine.

There, a project or a Makefile listed the folders, and a name's case may not have mattered.
"""

import functools
import os
import posixpath
import re
from collections.abc import Mapping, Sequence

from egglob.execution.build.source_text import is_code
from egglob.execution.build.toolchain import BuildError
from egglob.model import Cause

STAND_INS = ".egglob"  # a folder that the compiler tries after the system's

_INCLUDE = re.compile(rb'(?m)^([ \t]*+#[ \t]*+include[ \t]*+)(?:"([^"\n]++)"|<([^>\n]++)>)')
_PLAIN_HEADER = re.compile(r"(?a)([\w-]{1,50}/){0,5}\w[\w.+-]{0,100}\.[hH]\w{0,2}")
_STANDARD = re.compile(
    r"(assert|ctype|errno|float|limits|math|setjmp|signal|std\w+|string|(sys/)?time)\.h"
)
_MOST_STAND_INS = 1000
_MOST_STEPS = 500_000  # a step is a look in one folder
_LINE_STEPS = 10  # for an #include, and as many for each file that it may mean
_TOO_MANY = (
    f"an entry is limited to {_MOST_STEPS // _LINE_STEPS:,} #include lines, or fewer if it has long"
    " paths, many -I flags or many headers of one name; `exclude:` can leave out what is not needed"
)


def with_includes_rewritten(
    files: Mapping[str, bytes], flags: Sequence[str], stand_ins: Mapping[str, str]
) -> dict[str, bytes]:
    """Point each #include at the file that it means.

    Every line keeps its number. `stand_ins` has the texts of extra headers, by their lower-case
    names.
    """
    rewriter = _IncludeRewriter(
        files, ["", *(flag[2:] for flag in flags if flag[:2] == "-I")], stand_ins
    )
    rewritten = {name: rewriter.rewrite(name) if is_code(name) else files[name] for name in files}
    return rewritten | rewriter.added


class _IncludeRewriter:
    def __init__(
        self, files: Mapping[str, bytes], folders: Sequence[str], stand_ins: Mapping[str, str]
    ) -> None:
        contents = {content: content for content in files.values()}  # so that copies compare fast
        self._files = {name: contents[content] for name, content in files.items()}
        self._folders, self._stand_ins = folders, stand_ins
        self._steps, self._longest = 0, max(map(len, [*files, *folders]))
        self._by_name: dict[str, list[str]] = {}
        for file in sorted(files):
            self._by_name.setdefault(posixpath.basename(file).lower(), []).append(file)
        self.added: dict[str, bytes] = {}

    def rewrite(self, file: str) -> bytes:
        @functools.cache
        def resolve(name: bytes, quoted: bool) -> str:
            return self._resolve(os.fsdecode(name), quoted, file)

        def rewritten(line: re.Match[bytes]) -> bytes:
            self._count_steps(_LINE_STEPS, len(line[0]))
            own = resolve(line[2] or line[3], bool(line[2]))
            return line[1] + _quoted(own, file) if own else line[0]

        return _INCLUDE.sub(rewritten, self._files[file])

    def _count_steps(self, steps: int, length: int) -> None:
        """Count work toward the cap on it, which keeps a hostile entry from stalling the judge."""
        self._steps += steps * (1 + (length + self._longest) // 150)
        if self._steps > _MOST_STEPS:
            raise BuildError(Cause.REFUSED, quote=_TOO_MANY)

    def _resolve(self, name: str, quoted: bool, file: str) -> str:
        """The entry's file that an #include means but would not find, or ""."""
        folders = [posixpath.dirname(file), *self._folders] if quoted else self._folders
        for folder in folders:
            if posixpath.normpath(posixpath.join(folder, name)) in self._files:
                return ""
            self._count_steps(1, len(name))
        folded = posixpath.normpath(name.replace("\\", "/").lower())
        own, standard = self._only_match(folded, file), _STANDARD.fullmatch(folded)
        unlike_standard = not standard or (name != folded and own.endswith(name))  # as String.h
        if own and ((quoted and unlike_standard) or f"/{own}".endswith(f"/include/{name}")):
            return own
        # It may mean one of the system's, so ours is only for when that has none.
        if _PLAIN_HEADER.fullmatch(name) and len(self.added) < _MOST_STAND_INS:
            stand_in = f"{STAND_INS}/{name}"
            if own and not standard:
                self.added[stand_in] = b"#include " + _quoted(own, stand_in)
            elif folded in self._stand_ins:
                self.added[stand_in] = self._stand_ins[folded].encode()
            elif name != folded and (standard or folded == "egglob.h"):
                self.added[stand_in] = f"#include <{folded}>".encode()
        return ""

    def _only_match(self, folded: str, origin: str) -> str:
        """The file of that path, or else of that ending, or else of that name; "" if two differ."""
        named = [f for f in self._by_name.get(posixpath.basename(folded), []) if f != origin]
        self._count_steps(_LINE_STEPS * len(named), len(folded))
        at_path = [file for file in named if _relative_path(file, origin).lower() == folded]
        ending = [f for f in named if f"/{f.lower()}".endswith(f"/{folded.lstrip('./')}")]
        found = at_path or ending or named
        return found[0] if len({self._files[file] for file in found}) == 1 else ""


def _quoted(file: str, origin: str) -> bytes:
    return os.fsencode(f'"{_relative_path(file, origin)}"')


def _relative_path(file: str, origin: str) -> str:
    return posixpath.relpath(f"/{file}", posixpath.dirname(f"/{origin}"))
