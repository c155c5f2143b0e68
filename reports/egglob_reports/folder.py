"""A report's folder, in which egglob replaces only what egglob wrote."""

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import pydantic

from egglob.errors import InputError
from egglob.output.files import remove_drafts, require_ours, write_together

OFFICIAL, RESCORED = "report", "report-rescored"  # the usual folders, in a run's
PAGE = "index.html"
MANIFEST = "egglob-report.json"
CHART_NAMES = ("totals", "running-total", "points-against-time", "by-puzzle", "price-of-time")

_MARK = re.compile(b'<meta name="generator" content="egglob report">')
_OPENINGS = re.compile(
    rb"\x89PNG|\| rank \| entry|rank,entry,|rule,as_run|entry,author,|first_puzzle,last_puzzle,"
    rb"|dictionary,words,|machine,sandbox,|entry,sequence,puzzle,|puzzle,sequence,"
)
_ALIASES = re.compile(rb'"order":\[("Entry \d+",?)+\]')


class Manifest(pydantic.BaseModel):
    format: Literal["egglob-report"] = "egglob-report"
    anonymous: bool = False
    rescored: bool = False
    sha256: dict[str, list[str]] = {}  # by file: its hash; while it is being replaced, two


class ReportFolder:
    def __init__(self, path: Path, names: list[str]) -> None:
        """Raise InputError if a report can't replace what is there.

        `names` are a report's files.
        """
        self.path = path
        require_ours(path / PAGE, _MARK, "an egglob report")
        require_ours(path / MANIFEST, re.compile(b'"egglob-report"'), "an egglob report's manifest")
        self._present = {
            name: _hash((path / name).read_bytes()) if (path / name).is_file() else "a folder"
            for name in (PAGE, *names)
            if (path / name).exists()
        }
        #: Of the report that is there now.
        self.earlier = self._read_manifest()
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
        meanwhile = {"sha256": both, "anonymous": kind.anonymous and not names_remain}
        stale = dict.fromkeys(self._present.keys() - files.keys())  # as charts of ranks now gone
        first, last = (
            (MANIFEST, f"{kind.model_copy(update=its).model_dump_json(indent=1)}\n".encode())
            for its in (meanwhile, {"sha256": new})
        )
        remove_drafts(self.path)  # which may have names
        write_together(self.path, [first, *files.items(), *stale.items(), last])
        return self.path / PAGE

    def _read_manifest(self) -> Manifest | None:
        try:
            return Manifest.model_validate_json((self.path / MANIFEST).read_bytes())
        except (FileNotFoundError, pydantic.ValidationError):
            page = (self.path / PAGE).read_bytes() if (self.path / PAGE).exists() else b""
        if not page:
            return None
        # The report of a run in results format 1 has none, so its files are known by their start.
        files = {name: self.path / name for name in self._present if (self.path / name).is_file()}
        ours = (name for name, file in files.items() if _OPENINGS.match(file.read_bytes()))
        hashes = {name: [self._present[name]] for name in (PAGE, *ours)}
        return Manifest(anonymous=bool(_ALIASES.search(page)), sha256=hashes)


def holds_anonymous_report(folder: Path) -> bool:
    try:
        return Manifest.model_validate_json((folder / MANIFEST).read_bytes()).anonymous
    except (FileNotFoundError, NotADirectoryError, pydantic.ValidationError):
        return (folder / PAGE).is_file() and bool(_ALIASES.search((folder / PAGE).read_bytes()))


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
