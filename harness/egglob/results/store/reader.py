"""Read a stored run. Attempts that no longer count are left out, unless asked for by heat."""

import contextlib
import hmac
import json
import os
import re
import shlex
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from egglob.errors import InputError
from egglob.inputs.suggestions import find_competitor
from egglob.inputs.yaml_file import YamlFile
from egglob.model import (
    Answer,
    Attachment,
    Entry,
    Finding,
    Gradebook,
    Plan,
    Puzzle,
    PuzzleSequence,
    Sample,
    Source,
    Uploaded,
    Verdict,
    digest_of,
)
from egglob.results.store import schema
from egglob.results.store.connection import ResultsFile
from egglob.results.store.entries import stored_files
from egglob.results.store.events import Events
from egglob.results.store.state import Secrecy, read_secrecy
from egglob.results.store.uploads import PRACTICE_QUOTA, Upload, Uploads
from egglob.stages import Stage

# CROSS JOIN fixes the order of SQLite's loops.
_ATTEMPTS = """
    competitors CROSS JOIN entries ON entries.competitor = competitors.id
    CROSS JOIN plays ON plays.entry = entries.id CROSS JOIN attempts USING (entry, heat)
    CROSS JOIN puzzles ON puzzles.id = attempts.puzzle CROSS JOIN setups ON setups.id = setup"""
_COUNTED = "entries.in_contest AND counts"
_IN_CONTEST = "puzzles.in_contest AND plays.sequence = puzzles.sequence"
_DUE = f"(NOT final OR {schema.IN_FINAL})"
_OF_AN_ENTRY = "entries.id = (SELECT version FROM competitors WHERE name = ?) AND counts"
_OF_A_PLAY = "competitor = (SELECT id FROM competitors WHERE name = ?) AND heat = ?"


@dataclass(frozen=True, slots=True)
class Evidence:
    entry: str
    heat: int
    puzzle: int
    finding: Finding
    answer: Answer | None
    given: Answer | None  # as in Attempt
    log: str
    build_log: str
    left_out: str


class StoredEntry(NamedTuple):
    entry: str
    author: str
    language: str
    params: str  # as JSON
    source_sha256: str


class StoredRun:
    """A run's results file, open for reading. Recreate it after the run changes."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.parent if folder.name == schema.FILE_NAME else folder
        self._path = (self.folder / schema.FILE_NAME).absolute()
        if not self._path.is_file():
            raise InputError(f"{folder}: there is no run here (no {schema.FILE_NAME})")
        self._file = ResultsFile(self._path)
        with self._file.connection() as database:
            database.execute("BEGIN")  # so that these agree, though a judge moves on
            self.stage, self.schedule = schema.read_stage(database)
            self.game = schema.read_game(database)
            [(name, rules, statement, per_day, practice_per_day, in_final)] = database.execute(
                f"SELECT name, rules, statement, submissions_per_day, {PRACTICE_QUOTA},"
                f" {schema.IN_FINAL} FROM contest"
            )
        self.name: str = name
        self.rules = schema.unpack_rules(rules)
        self.statement: str = statement
        self.submissions_per_day: int | None = per_day
        self.practice_per_day: int = practice_per_day
        #: Whether a final has begun, so that it alone decides the ranks.
        self.in_final = bool(in_final)
        self.events = Events(self._file)

    def attempts(self, entry: str | None = None, heat: int | None = None) -> pd.DataFrame:
        """The facts of each attempt, in puzzle order. A named entry may be one that was removed."""
        chosen = _COUNTED if entry is None else _OF_AN_ENTRY if heat is None else _OF_A_PLAY
        values = (value for value in (entry, heat) if value is not None)
        return self._attempts(f"{chosen} AND {_DUE if heat is None else 'TRUE'}", *values)

    def attempts_by(self, versions: Collection[int]) -> pd.DataFrame:
        """The attempts of these versions of entries, whether or not they are in the contest."""
        chosen = f"entries.id IN (SELECT value FROM json_each(?)) AND counts AND {_IN_CONTEST}"
        return self._attempts(f"{chosen} AND {_DUE}", json.dumps(list(versions)))

    def counted_heats(self) -> list[tuple[str, int, str]]:
        """Each entry's name, its version, and a list of the heats that count for it."""
        return self._file.rows(
            f"""
            SELECT name, entry, group_concat(heat) FROM competitors
            JOIN entries ON competitor = competitors.id JOIN plays ON entry = entries.id
            WHERE {_COUNTED} GROUP BY entry"""
        )

    def _attempts(self, condition: str, *values: str | int) -> pd.DataFrame:
        return self._file.frame(
            f"""
            SELECT name AS entry, plays.sequence, number AS puzzle, dimension, grid,
                final_grid, verdict, {schema.DETAIL} AS detail, words, word_points, phase, cause,
                coalesce(anonymous_detail, {schema.DETAIL}) AS anonymous_detail,
                cpu_ns, wall_ns, queued_ns, peak_memory, load_ns, restarted, host, machine, sandbox,
                puzzles.digest AS puzzle_digest, heat, sitting, calls, probe_ns, instructions,
                void_reason NOT NULL AS void, entries.id AS version,
                iif(final, 'final', 'provisional') AS stage, reads_real_time,
                puzzle_name, best_known, puzzles.id AS puzzle_id
            FROM {_ATTEMPTS} JOIN heats ON heats.id = heat
            WHERE {condition} ORDER BY name, number""",
            *values,
        ).astype(
            {"void": bool, "reads_real_time": bool, "instructions": "Int64", "best_known": float}
        )

    @cached_property
    def extremes(self) -> pd.DataFrame:
        """The `lowest` and `highest` legal value of the ranked entries, by `puzzle_id`.

        A final and the puzzles before it each have their own: those who have a score on all.
        """
        query = f"""
            WITH scored AS (
                SELECT entries.id AS entry, puzzles.id AS puzzle_id, final, verdict, word_points,
                    void_reason IS NULL AS is_needed
                FROM {_ATTEMPTS}
                WHERE {_COUNTED} AND verdict NOT IN ('build_error', 'judge_error')
                    AND competitors.id NOT IN (
                        SELECT competitor FROM rulings
                        WHERE kind = 'disqualify' AND withdrawn IS NULL AND competitor NOT NULL)),
            ranked AS (
                SELECT entry, final FROM scored GROUP BY entry, final HAVING sum(is_needed) = (
                    SELECT count(*) FROM puzzles
                    WHERE in_contest AND void_reason IS NULL AND puzzles.final = scored.final))
            SELECT puzzle_id, min(word_points) AS lowest, max(word_points) AS highest FROM scored
            WHERE verdict = 'ok' AND (entry, final) IN ranked GROUP BY puzzle_id ORDER BY 1"""
        return self._file.frame(query).set_index("puzzle_id").astype(float)

    @cached_property
    def field_mark(self) -> str:
        """A mark that changes whenever one entry's answers may have changed another's score."""
        if self.rules.charges_time:
            return ""
        ends = self.extremes
        if self.rules.scoring == "relative":
            ends = ends[["highest" if self.rules.sign > 0 else "lowest"]]
        return digest_of(ends.to_csv())

    def find_entry(self, written: str) -> str:
        """The stored name for a name or an id that a user typed, even if it has been removed."""
        if_unknown = f"{self.folder} has no entry {written!r}"
        return find_competitor(written, self.events.competitors(), if_unknown).name

    def entries(self) -> list[StoredEntry]:
        rows = self._file.rows(
            """
            SELECT name, author, language, params, sha256
            FROM entries JOIN competitors ON competitors.id = competitor
            JOIN sources ON sources.digest = source WHERE in_contest ORDER BY name"""
        )
        return [StoredEntry(*row) for row in rows]

    def setups(self) -> pd.DataFrame:
        """The conditions that each entry played under."""
        return self._file.frame(
            f"""
            SELECT name AS entry, setups.* FROM {_ATTEMPTS} WHERE {_COUNTED}
            GROUP BY name, setups.id ORDER BY name, setups.id"""
        ).drop(columns=["id", "reads_real_time"])

    def puzzle_facts(self) -> pd.DataFrame:
        return self._file.frame(
            """
            SELECT number AS puzzle, sequence, dimension, grid, origin, name AS word_list,
                size AS word_list_size, word_list AS word_list_sha256, sample_size, sample_key,
                puzzle_name, best_known
            FROM puzzles JOIN word_lists ON word_lists.digest = word_list
            WHERE in_contest ORDER BY number"""
        )

    @cached_property
    def public_names(self) -> dict[int, str]:
        """The name of each puzzle that has one and is not secret, by its number."""
        query = "SELECT number, puzzle_name, sequence FROM puzzles WHERE in_contest"
        rows = self._file.rows(query)
        return {n: name for n, name, sequence in rows if name and sequence not in self.secret_names}

    def find_puzzle(self, given: str) -> int:
        """The number that was given; or else that of the one puzzle with this name."""
        if re.fullmatch("[0-9]{1,18}", given):
            return int(given)
        query = "SELECT number FROM puzzles WHERE in_contest AND puzzle_name = nullif(?, '')"
        if len(numbers := [number for (number,) in self._file.rows(query, given)]) != 1:
            which = f"puzzles {' and '.join(map(str, numbers))} are" if numbers else "no puzzle is"
            raise InputError(f"{which} called {given!r}; give a puzzle's number")
        return int(numbers[0])

    @cached_property
    def is_final(self) -> dict[int, bool]:
        """Whether each puzzle is a final's, by its number."""
        rows = self._file.rows("SELECT number, final FROM puzzles WHERE in_contest ORDER BY number")
        return {number: bool(final) for number, final in rows}

    @property
    def has_puzzles(self) -> bool:
        return bool(self.is_final)

    def ranking_grids(self) -> set[str]:
        """The grids of the puzzles that now decide the ranks."""
        query = "SELECT grid FROM puzzles WHERE in_contest AND final = ?"
        return {grid for (grid,) in self._file.rows(query, self.in_final)}

    @property
    def is_released(self) -> bool:
        """Whether nothing is secret, and the contest can't reopen on the same puzzles."""
        is_open_to_all = self.stage is Stage.OVER and not self.secret_names
        return is_open_to_all and self.ranking_grids() <= self.secrecy.released_grids

    def gradebook(self) -> Gradebook | None:
        [(packed,)] = self._file.rows("SELECT gradebook FROM contest")
        return Gradebook(**json.loads(packed)) if packed else None

    def require_up_to_date(self, consequence: str) -> None:
        """Raise InputError if the contest file, where it still exists, has unapplied changes."""
        [(stored, digest)] = self._file.rows("SELECT file, file_digest FROM contest")
        path = Path(os.path.normpath(self.folder.resolve() / os.fsdecode(stored or "")))
        if stored is None or not path.exists():
            return
        with contextlib.suppress(InputError):  # the run will name the mistake
            if YamlFile(path).digest() == digest:
                return
        command = shlex.join(["egglob", "run", str(path), "--out", str(self.folder)])
        problem = f"{path} has changes that the run has not taken in"
        raise InputError(f"{problem}, so {consequence}. First: {command}")

    @cached_property
    def secrecy(self) -> Secrecy:
        with self._file.connection() as database:
            return read_secrecy(database)

    def salt_of(self, sequence: PuzzleSequence) -> str:
        """The salt of a sequence's commitment. It reveals nothing of another sequence's."""
        [(key,)] = self._file.rows("SELECT salt_key FROM contest")
        puzzles = digest_of([puzzle.digest for puzzle in sequence.puzzles])
        return hmac.digest(key.encode(), puzzles.encode(), "sha256").hex()

    def committed(self) -> set[str]:
        """The sequences that are or were secret."""
        rows = self._file.rows(
            "SELECT DISTINCT sequence FROM puzzles WHERE in_contest AND committed"
        )
        return {name for (name,) in rows}

    @cached_property
    def never_secret(self) -> set[int]:
        query = "SELECT number FROM puzzles WHERE in_contest AND NOT committed"
        return {number for (number,) in self._file.rows(query)}

    @cached_property
    def voids(self) -> dict[int, str]:
        """The reason for each void puzzle, by its number."""
        voids = "SELECT number, void_reason FROM puzzles WHERE in_contest AND void_reason NOT NULL"
        return dict(self._file.rows(f"{voids} ORDER BY number"))

    @cached_property
    def sequences(self) -> tuple[PuzzleSequence, ...]:
        return self._sequences("in_contest")

    @property
    def secret_names(self) -> list[str]:
        return [sequence.name for sequence in self.sequences if sequence.secret]

    @property
    def due(self) -> tuple[PuzzleSequence, ...]:
        """The sequences, without a final that has yet to begin."""
        return tuple(part for part in self.sequences if self.in_final or not part.final)

    def as_practice(self) -> Plan:
        """A plan with this run's puzzles and rules, and no entries."""
        private = (str(self.folder),)
        return Plan(self.name, self.game, self.rules, (), self.due, private_paths=private)

    @cached_property
    def puzzles(self) -> dict[int, Puzzle]:
        return {puzzle.number: puzzle for part in self.sequences for puzzle in part.puzzles}

    def puzzles_of(self, heat: int) -> dict[int, Puzzle]:
        """The puzzles that a heat played, which may since have been replaced."""
        played = "id IN (SELECT puzzle FROM plays JOIN attempts USING (entry, heat) WHERE heat = ?)"
        return {p.number: p for part in self._sequences(played, heat) for p in part.puzzles}

    def entry(self, name: str, heat: int | None = None) -> Entry:
        """An entry as it last stood, or as it played in that heat."""
        in_heat = "entries.id IN (SELECT entry FROM plays WHERE heat = ?2)"
        chosen = f"competitor = competitors.id AND {in_heat}" if heat else "entries.id = version"
        return self._entry(name, chosen, heat)

    def _entry(self, name: str, chosen: str, value: int | None) -> Entry:
        [(author, params, digest, language, main, flags, *rest)] = self._file.rows(
            f"""
            SELECT author, params, source, language, main, flags, dialect, refusal
            FROM competitors JOIN entries ON {chosen}
            JOIN sources ON sources.digest = source WHERE name = ?1""",
            *filter(None, [name, value]),
        )
        with self._file.connection() as database:
            files = stored_files(database, digest)
        if any(Path(path).is_absolute() or ".." in Path(path).parts for path in files):
            raise InputError(f"{self._path}: a file of {name!r} lies outside its entry")
        source = Source(language, files, main, tuple(json.loads(flags)), *rest)
        return Entry(name, source, json.loads(params), author)

    def uploaded(self, rejected: Collection[str]) -> dict[str, Uploaded]:
        """Each sender's best upload by key, leaving out those with the `rejected` ids."""
        with self._file.connection() as database:
            best = Uploads(database).best_of_each_sender(rejected)
        return {upload.key: Uploaded(self.entry_in(upload), works) for upload, works in best}

    def entry_in(self, upload: Upload) -> Entry:
        """The stored entry of an upload, which must have had a turn."""
        entry = self._entry(upload.sender, "entries.id = ?2", upload.version)
        return replace(entry, key=upload.key, upload=upload.number, sha256=upload.sha256)

    def evidence_by(self, version: int, puzzles: Collection[int]) -> Iterator[Evidence]:
        """The raw answers and logs of one version of an entry at these puzzles, in order."""
        chosen = "number IN (SELECT value FROM json_each(?)) AND entries.id = ? AND counts"
        return self._evidence(f"{_IN_CONTEST} AND {chosen}", json.dumps(list(puzzles)), version)

    def logs_by(self, version: int) -> dict[int, str]:
        """What a version printed, by puzzle."""
        query = f"""
            SELECT number, log FROM {_ATTEMPTS} CROSS JOIN evidence USING (entry, heat, puzzle)
            WHERE {_IN_CONTEST} AND entries.id = ? AND counts AND log != ''"""
        return dict(self._file.rows(query, version))

    def build_of(self, version: int) -> list[str]:
        """A version's last build log, and any reason that it failed. No amendment ends those."""
        query = f"""
            SELECT build_log, iif(verdict = 'build_error', {schema.DETAIL}, '') FROM {_ATTEMPTS}
            WHERE entries.id = ?
            ORDER BY verdict = 'build_error' AND counts DESC, heat DESC LIMIT 1"""
        return [text for row in self._file.rows(query, version) for text in row]

    def evidence(self) -> Iterator[Evidence]:
        """The raw answers and logs that count, one at a time, by puzzle."""
        return self._evidence(f"{_IN_CONTEST} AND {_COUNTED}")

    def every_answer(self) -> Iterator[tuple[tuple[int, int, int], Puzzle, Answer, bool]]:
        """Each whole answer of any version: its key, its puzzle, and whether its score counts."""
        puzzles = {p.digest: p for part in self._sequences("TRUE") for p in part.puzzles}
        query = f"""
            SELECT entry, heat, puzzle, puzzles.digest, answer, {_COUNTED} AND {_IN_CONTEST}
                AND verdict != 'judge_error' AND void_reason IS NULL
            FROM puzzles CROSS JOIN entries CROSS JOIN plays ON plays.entry = entries.id
            CROSS JOIN attempts USING (entry, heat) CROSS JOIN evidence USING (entry, heat, puzzle)
            WHERE puzzle = puzzles.id AND final_grid NOT NULL"""
        with self._file.connection() as database:
            for entry, heat, puzzle, digest, packed, counts in database.execute(query):
                yield (entry, heat, puzzle), puzzles[digest], schema.unpack_answer(packed), counts

    def evidence_at(self, puzzle: int, heats: Collection[int]) -> dict[tuple[str, int], Evidence]:
        """A puzzle's evidence by entry and heat, since which heat counts may change."""
        condition = f"{_IN_CONTEST} AND number = ? AND heat IN ({', '.join('?' * len(heats))})"
        return {
            (found.entry, found.heat): found for found in self._evidence(condition, puzzle, *heats)
        }

    def evidence_of(self, entry: str, heat: int, puzzle: int) -> Evidence:
        chosen, values = f"number = ? AND {_OF_A_PLAY}", (puzzle, entry, heat)
        # Only the puzzles that have not been replaced have an index by number.
        current = list(self._evidence(f"puzzles.in_contest AND {chosen}", *values))
        [found] = current or self._evidence(chosen, *values)
        return found

    def _evidence(self, condition: str, *values: object) -> Iterator[Evidence]:
        # Puzzles are the outer loop, so that SQLite need not sort the answers.
        query = f"""
            SELECT name, heat, number, verdict, {schema.DETAIL}, words, word_points,
                answer, final_grid IS NOT NULL, log, build_log, left_out
            FROM puzzles CROSS JOIN entries CROSS JOIN competitors ON competitors.id = competitor
            CROSS JOIN plays ON plays.entry = entries.id
            CROSS JOIN attempts USING (entry, heat) CROSS JOIN evidence USING (entry, heat, puzzle)
            CROSS JOIN setups ON setups.id = setup
            WHERE puzzle = puzzles.id AND {condition} ORDER BY number"""
        with self._file.connection() as database:
            rows = database.execute(query, values)
            for name, heat, number, verdict, detail, words, points, packed, whole, *texts in rows:
                given = packed and schema.unpack_answer(packed)
                finding = Finding(Verdict(verdict), "", words, points, quote=detail)
                yield Evidence(name, heat, number, finding, given if whole else None, given, *texts)

    def _sequences(self, condition: str, *values: object) -> tuple[PuzzleSequence, ...]:
        chosen = f"FROM puzzles WHERE {condition}"
        used = f"digest IN (SELECT word_list {chosen})"
        lists = f"SELECT digest, name, size, words FROM word_lists WHERE {used}"
        attachments = {
            digest: Attachment(name, size, digest, packed)
            for digest, name, size, packed in self._file.rows(lists, *values)
            if digest != schema.NO_ATTACHMENT
        }
        rows = self._file.rows(
            "SELECT sequence, secret, final, number, grid, dimension, word_list, sample_size,"
            f" sample_key, origin, puzzle_name, best_known {chosen} ORDER BY number",
            *values,
        )

        def puzzle_in(row: tuple[Any, ...]) -> Puzzle:
            number, grid, size, digest, sample_size, key, *rest = row[3:]
            sample = key and Sample(sample_size, key)
            return Puzzle(number, grid, size, attachments.get(digest), sample, *rest)

        return tuple(
            PuzzleSequence(name, tuple(map(puzzle_in, group)), *map(bool, flags))
            for (name, *flags), group in groupby(rows, key=lambda row: row[:3])
        )


def stored_run(folder: Path) -> StoredRun | None:
    return StoredRun(folder) if (folder / schema.FILE_NAME).is_file() else None
