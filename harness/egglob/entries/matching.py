"""Find the submissions that a pattern matches. Nothing in one of them can stop the search."""

import fnmatch
import glob
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from egglob.entries.members import LITTER, archive_ending
from egglob.entries.revisions import split_revision
from egglob.errors import InputError
from egglob.execution.build.languages import language_of
from egglob.inputs.text import locate

_DOCUMENTATION = re.compile(
    r"(?i)(read[ _-]?me|licen[cs]e|copying)\b.*|egglob\.h|submission_metadata\.yml"
)


def is_pattern(written: str, folder: Path) -> bool:
    """Whether a path has wildcards, and no file or folder has exactly that name."""
    return _has_wildcard(written) and not os.path.lexists(locate(written, folder))


def expand_pattern(written: str, folder: Path, may_be_empty: bool = False) -> dict[Path, bool]:
    """Map each path that an item of `entries` matches to whether it is a stray link.

    A stray link must not be followed. `may_be_empty` allows an inbox with nothing in it.
    """
    if not is_pattern(written, folder):
        if not (os.path.lexists(path := locate(written, folder)) or split_revision(path)):
            raise InputError(f"{path}: no such file or folder")
        return {path: False}
    matches = {
        path: is_stray
        for path, is_stray in _walk(*_split_pattern(written, folder), folder)
        if not _is_documentation(path)
        if not (written.endswith(("/", "/.")) and os.path.isfile(path))
    }
    at = written.find("@", max(map(written.rfind, "*?]")))
    if not matches and at > 0:  # a file's name may have an @ too
        found = expand_pattern(written[:at], folder, may_be_empty).items()
        return {p if is_stray else Path(f"{p}{written[at:]}"): is_stray for p, is_stray in found}
    if not matches and not (may_be_empty and _is_empty(_split_pattern(written, folder)[0])):
        raise InputError(f"the pattern {written!r} matches no entry in {folder.absolute()}")
    return {path: matches[path] for path in sorted(matches, key=str)}


def inbox_item_of(match: Path, pattern: str, folder: Path) -> Path:
    """The file or folder, directly in the inbox, that is this match or holds it."""
    inbox, _ = _split_pattern(pattern, folder)
    return inbox / match.relative_to(inbox).parts[0]


def links_outside(path: Path) -> bool:
    """Whether a path is a link to something outside the folder that holds it."""
    return os.path.islink(path) and _real(path.parent) not in _real(path).parents


def is_readme_or_litter(path: Path) -> bool:
    """Whether a path is a README or the like, which a shell's pattern matches and ours skips."""
    is_litter = path.name != ".." and LITTER.fullmatch(path.name) and not split_revision(path)
    return _is_documentation(path) or bool(is_litter)


def may_be_entry(path: Path) -> bool:
    return bool(os.path.isdir(path) or language_of(path) or archive_ending(path))


def _split_pattern(pattern: str, folder: Path) -> tuple[Path, Sequence[str]]:
    """Split a pattern into the inbox, which ends before the first wildcard, and the rest."""
    parts = locate(pattern, Path()).parts
    first = next(at for at, part in enumerate(parts) if _has_wildcard(part))
    wild = [*parts[first:], "*"] if parts[-1] == "**" else parts[first:]
    return folder.joinpath(*parts[:first]), wild


def _walk(inbox: Path, parts: Sequence[str], contest_folder: Path) -> Iterator[tuple[Path, bool]]:
    """Yield each match, and whether it is a stray link.

    An unreadable folder counts as a match, so that its owner hears of it.
    """
    waiting = [(inbox, 0)] if os.path.isdir(inbox) else []
    while waiting:
        folder, at = waiting.pop()
        part, is_last = parts[at], at == len(parts) - 1
        if part == "**":
            waiting.append((folder, at + 1))
        try:
            names = _names_in(folder, part)
        except OSError:
            if folder == inbox:
                raise
            yield folder, False
            continue
        for path in (folder / name for name in names):
            is_link = os.path.islink(path)
            # Beside the contest file lie its secrets, so no link there is safe.
            if is_link and (
                links_outside(path) or _real(contest_folder).is_relative_to(_real(folder))
            ):
                if is_last or (os.path.isdir(path) if part == "**" else not os.path.isfile(path)):
                    yield path, True
            elif is_last:
                yield path, False
            elif os.path.isdir(path) and not (is_link and part == "**"):  # or it could loop
                waiting.append((path, at if part == "**" else at + 1))


def _is_empty(inbox: Path) -> bool:
    return os.path.isdir(inbox) and not _names_in(inbox, "*")


def _names_in(folder: Path, part: str) -> list[str]:
    if not _has_wildcard(part):
        return [part] if os.path.lexists(folder / part) else []
    return [name for name in fnmatch.filter(os.listdir(folder), part) if not LITTER.fullmatch(name)]


def _has_wildcard(text: str) -> bool:
    return text != glob.escape(text)


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _is_documentation(path: Path) -> bool:
    return bool(_DOCUMENTATION.fullmatch(path.name)) and not may_be_entry(path)
