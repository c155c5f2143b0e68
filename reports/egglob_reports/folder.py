"""A report's folder, in which egglob replaces only what egglob wrote."""

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import pydantic

from egglob.errors import InputError
from egglob.output.files import remove_drafts, require_replaceable, write_together

OFFICIAL, RESCORED = "report", "report-rescored"  # the usual folders, in a run's
PAGE = "index.html"
MANIFEST = "egglob-report.json"
CHART_NAMES = ("totals", "running-total", "points-against-time", "by-puzzle", "price-of-time")

_MARK = re.compile(b'<meta name="generator" content="egglob report">')
# A page without a manifest shows by its labels that it is anonymous.
_ANONYMOUS_LABELS = re.compile(rb'"order":\[("Entry \d+",?)+\]')


class Manifest(pydantic.BaseModel):
    """The files that egglob wrote in a report's folder, and the kind of report."""

    format: Literal["egglob-report"] = "egglob-report"
    anonymous: bool = False
    rescored: bool = False
    sha256: dict[str, list[str]] = {}  # by file: its hash; while it is being replaced, two


class ReportFolder:
    def __init__(self, path: Path, names: list[str]) -> None:
        """Raise InputError unless a report, whose files are `names`, may replace what is there."""
        self.path = path
        require_replaceable(path / PAGE, _MARK, "an egglob report")
        require_replaceable(
            path / MANIFEST, re.compile(b'"egglob-report"'), "an egglob report's manifest"
        )
        self._present = {
            name: _hash((path / name).read_bytes()) if (path / name).is_file() else "a folder"
            for name in (PAGE, *names)
            if (path / name).exists()
        }
        #: The manifest of the report that is there now.
        self.earlier = _read_manifest(path)
        if PAGE in self._present and not self.earlier:
            problem = f"it has no valid {MANIFEST}, so egglob can't tell its own files from yours"
            cure = "move or delete the folder"
            if holds_anonymous_report(path):
                cure += ", and then keep the names hidden with `egglob report --anonymous`"
            raise InputError(f"{path}: {problem}; {cure}")
        ours = self.earlier.sha256 if self.earlier else {}
        if theirs := [n for n, found in self._present.items() if found not in ours.get(n, [])]:
            raise InputError(
                f"{path}: a report would replace {', '.join(theirs)}, which egglob did not write or"
                " which you have changed; move that, or choose another folder"
            )

    def replace(self, page: bytes, files: Mapping[str, bytes], kind: Manifest) -> Path:
        """Write a report, and return its page. The manifest stays true even if this is killed."""
        files = {PAGE: page, **files}
        new = {name: [_hash(content)] for name, content in files.items()}
        both = new | {name: [old, *new.get(name, [])] for name, old in self._present.items()}
        names_remain = bool(self.earlier and not self.earlier.anonymous)
        interim = {"sha256": both, "anonymous": kind.anonymous and not names_remain}
        stale = dict.fromkeys(self._present.keys() - files.keys())  # as charts of ranks now gone
        first, last = (
            (MANIFEST, f"{kind.model_copy(update=fields).model_dump_json(indent=1)}\n".encode())
            for fields in (interim, {"sha256": new})
        )
        remove_drafts(self.path)  # which may have names
        write_together(self.path, [first, *files.items(), *stale.items(), last])
        return self.path / PAGE


def holds_anonymous_report(folder: Path) -> bool:
    if manifest := _read_manifest(folder):
        return manifest.anonymous
    page = folder / PAGE
    return page.is_file() and bool(_ANONYMOUS_LABELS.search(page.read_bytes()))


def _read_manifest(folder: Path) -> Manifest | None:
    try:
        return Manifest.model_validate_json((folder / MANIFEST).read_bytes())
    except (FileNotFoundError, NotADirectoryError, pydantic.ValidationError):
        return None


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
