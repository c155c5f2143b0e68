"""Write a contest that anyone can run again, from what a run shows."""

import logging
from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict
from pathlib import Path

import yaml

from egglob.contest.planner import read_contest
from egglob.entries.settings import build_keys, runnable, without_empty
from egglob.errors import InputError
from egglob.model import Entry, own_files
from egglob.output.files import safe_file_stems, staged, write_new
from egglob.stages import as_written
from egglob_reports.sequence_file import COMMITMENTS, as_checksums
from egglob_reports.view import View

log = logging.getLogger("egglob.report")

CONTEST = "contest.yaml"
_STATEMENT = "statement.md"


def write_export(view: View, out: Path, only: str | None = None, with_code: bool = False) -> Path:
    """Write the contest to a new folder, and return its contest file.

    Code may name its author, so an anonymous export has none, but for `only` one entry or
    `with_code`.
    """
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} exists already; give a new or empty folder")
    withholds_code = view.anonymous and not (only or with_code)
    names = [view.find_entry(only)] if only else [] if withholds_code else view.entries()["entry"]
    # The run has no code of an entry that could not be read.
    readable = (entry for entry in map(view.code_of, names) if entry.source.files)
    entries = {entry.name: runnable(entry, view.game.signature.name) for entry in readable}
    if only and not entries:
        raise InputError(f"{only} could not be read, so the run has none of its code")
    stems = safe_file_stems({name: name for name in entries})
    folders = {name: f"entries/{stem}" for name, stem in stems.items()}
    files = {
        f"{folders[name]}/{file}": content
        for name, entry in entries.items()
        for file, content in entry.source.files.items()
    }
    files |= contest_files(view, {name: _item(entries[name], folders[name]) for name in entries})
    try:
        with staged(out.resolve()) as draft:
            write_new(draft, files)
            _require_same_puzzles(draft / CONTEST, view)
    except OSError as error:
        raise InputError(f"can't write {out}: {error.strerror}") from None
    if view.secret:
        more = "" if view.sequences else ". No puzzle is left, so it can't be run yet"
        log.info("left out as secret: %s%s", ", ".join(view.secret), more)
    if withholds_code:
        log.info("left out the entries, since code may name its author; --with-code includes them")
    return out / CONTEST


def contest_files(view: View, entries: Mapping[str, object]) -> dict[str, bytes]:
    """The contest file and the files that it names, but not the code of `entries`."""
    (game, files), sequences = view.game.ref.in_a_contest, []
    for sequence in view.sequences:
        path, files[path], item, folder = view.file_of(sequence)
        files |= {f"{folder}/{name}": text for name, text in own_files(sequence.puzzles).items()}
        final = {"final": True} if sequence.final else {}
        sequences.append({"name": sequence.name, **final, "puzzles": [item]})
    for puzzle in view.puzzles.values():
        files |= view.game.files_of(puzzle)
    if view.statement:
        files[_STATEMENT] = view.statement.encode()
    has_final = any(sequence.final for sequence in view.sequences)
    contest = {
        "name": view.name,
        "game": game,
        "statement": _STATEMENT if view.statement else None,
        "closes": as_written(view.schedule.closes) if has_final else None,
        "secret": False,
        "rules": without_empty(asdict(view.rules_as_run) | {"objective": None}),
        "entries": list(entries.values()),
        "sequences": sequences,
        "rulings": list(_rulings(view, entries)),
    }
    text = yaml.safe_dump(without_empty(contest), allow_unicode=True, sort_keys=False)
    files[CONTEST] = text.encode()
    commitments = view.commitments()
    if len(checkable := commitments[commitments["file"].isin(files)]):
        files[COMMITMENTS] = as_checksums(checkable)
    return files


def _item(entry: Entry, folder: str) -> dict[str, object]:
    params = {name.lower(): value for name, value in entry.params.items()}
    keys = {"name": entry.name, "path": folder, **build_keys(entry.source), "params": params}
    return without_empty(keys)


def _rulings(view: View, entries: Collection[str]) -> Iterator[dict[str, object]]:
    """The rulings that bear on what is exported. Its puzzles are numbered anew."""
    for place, number in enumerate(view.puzzles, 1):
        if number in view.voids:
            yield {"void": place, "reason": view.voids[number] or "Withheld"}
    for place, ruling in enumerate(view.rulings, 1):
        if ruling.entry in entries:
            yield ruling.as_item(ruling.entry) | {"reason": ruling.reason or f"Withheld ({place})"}


def _require_same_puzzles(contest: Path, view: View) -> None:
    """Check that the export reads back as the same puzzles. Another package's game may not."""
    logging.disable(logging.INFO)  # or each word list would be logged
    try:
        read = read_contest(contest, with_entries=False).puzzles if view.puzzles else []
    finally:
        logging.disable(logging.NOTSET)
    if [puzzle.digest for puzzle in read] != [puzzle.digest for puzzle in view.puzzles.values()]:
        raise InputError(f"the game {view.game.name} needs a `settings_of` to export its puzzles")
