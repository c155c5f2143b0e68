"""WordGame: one call for each puzzle, which passes a dictionary and takes words back."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from egglob.execution.worker.protocol import Memory
from egglob.figures import count_of
from egglob.games.interface import Case, Game, Solver
from egglob.games.words.callers import FirstArguments, NativeCaller, PythonCaller
from egglob.games.words.dictionary import Dictionary, dictionary_of, name_of
from egglob.games.words.lists.reader import BUNDLED, BUNDLED_NOTICE, bundled_words
from egglob.games.words.settings import (
    LoadedWords,
    WordSettings,
    as_lines,
    bundled_name,
    dictionary_section,
    export_path,
)
from egglob.inputs.folder import ContestFolder
from egglob.model import Answer, Attachment, Finding, Nouns, Plan, Puzzle, Verdict

_CASE_DICTIONARIES: dict[tuple[str, ...], Dictionary] = {}  # kept for the next check


_MOST_DICTIONARIES = 4  # of a contest's, in a check
NOT_A_WORD = "it is not from the dictionary"


class WordCase(NamedTuple):
    rule: str
    grid: str
    words: Iterable[str]


class WordGame(Game):
    nouns = Nouns("word points", "words", "dictionary", "dictionaries")
    settings = WordSettings

    @abstractmethod
    def first_arguments(self, grid: str, address: int) -> FirstArguments:
        """A native entry's first two arguments. `address` is the grid's."""

    @abstractmethod
    def size_of(self, grid: str) -> int: ...

    @abstractmethod
    def word_cases(self) -> Iterable[WordCase]: ...

    @property
    def viewer(self) -> Sequence[Path]:
        return (self.folder / "viewer",)

    def read_settings(self, settings: WordSettings, folder: ContestFolder) -> LoadedWords:
        return LoadedWords.read(settings, folder)

    def puzzle(self, number: int, grid: str, settings: LoadedWords) -> Puzzle:
        words, sample = settings.attachment, settings.sample_for(number)
        return Puzzle(number, grid, self.size_of(grid), words, sample)

    def settings_of(self, puzzle: Puzzle) -> dict[str, object]:
        return {"dictionary": dictionary_section(puzzle)}

    def files_of(self, puzzle: Puzzle) -> dict[str, bytes]:
        assert puzzle.attachment
        words = puzzle.attachment
        return {} if bundled_name(words) else {export_path(words): as_lines(words)}

    def bundled_files_of(self, puzzle: Puzzle) -> dict[str, bytes]:
        assert puzzle.attachment
        if not (name := bundled_name(puzzle.attachment)):
            return {}
        return {f"dictionaries/{name}.txt": as_lines(puzzle.attachment), **_notice()}

    def kit_puzzle(self, puzzle: Puzzle, path: str) -> dict[str, bytes]:
        assert puzzle.attachment
        bundled = bundled_name(puzzle.attachment)
        name, lines = bundled or puzzle.attachment.digest[:12], as_lines(puzzle.attachment)
        if puzzle.sample:
            name = f"{name}-for-{puzzle.number}"
            lines = dictionary_of(puzzle).text.replace(b"\0", b"\n")
        file = f"dictionaries/{name}.txt"
        files = {
            path: f"dictionary: {file}\n{self.as_written(puzzle.grid)}\n".encode(),
            file: lines,
        }
        return files | (_notice() if bundled else {})

    def bundled_attachments(self) -> Iterator[Attachment]:
        return (bundled_words(name).attachment for name in BUNDLED)

    def settings_like(self, puzzle: Puzzle) -> LoadedWords:
        assert puzzle.attachment
        return LoadedWords(puzzle.attachment, sampling=None)

    def memory(self, puzzles: Sequence[Puzzle], native: bool) -> Memory:
        lists = {puzzle.attachment for puzzle in puzzles if puzzle.attachment}
        if not native:
            return PythonCaller.memory(lists)
        return NativeCaller.memory(lists, min(map(_words_in_force, puzzles)))

    def player(self, solver: Solver) -> Callable[[Puzzle], Answer]:
        if solver.native:
            return NativeCaller(solver, self.first_arguments).play
        return PythonCaller(solver).play

    def cases(self, contest: Plan | None = None) -> list[Case]:
        """The game's own, and two of their boards with each of the contest's dictionaries."""
        cases = list(self._own_cases())
        boards = (cases[0].puzzle, max((case.puzzle for case in cases), key=lambda p: p.size))
        by_sample = sorted(contest.puzzles if contest else (), key=_words_in_force)
        largest = {puzzle.attachment: puzzle.sample for puzzle in by_sample if puzzle.attachment}
        for words, sample in list(largest.items())[-_MOST_DICTIONARIES:]:
            for board in dict.fromkeys(boards):
                puzzle = replace(board, number=len(cases) + 1, attachment=words, sample=sample)
                rule = f"the contest's dictionary {words.name}, at size {board.size}"
                cases.append(Case(rule, puzzle))
        return cases

    def _own_cases(self) -> Iterator[Case]:
        """Cases with the same words share a dictionary, as a contest's do."""
        for number, (rule, grid, listed) in enumerate(self.word_cases(), 1):
            words = tuple(sorted(dict.fromkeys(listed)))  # unlike a set, quick if sorted
            dictionary = _CASE_DICTIONARIES.setdefault(words, Dictionary(rule, words))
            yield Case(rule, Puzzle(number, grid, self.size_of(grid), dictionary.attachment))

    def describe(self, puzzle: Puzzle) -> str:
        assert puzzle.attachment
        words = count_of(_words_in_force(puzzle), "words")
        return f"dictionary {name_of(puzzle.attachment, puzzle.sample)}, {words}"


def _words_in_force(puzzle: Puzzle) -> int:
    return part.size if (part := puzzle.sample or puzzle.attachment) else 0


def output_fault(dictionary: Dictionary, answer: Answer, slots: str) -> Finding | None:
    """The `bad_output` finding, if the answer is malformed. `slots` names the output argument."""
    if answer.defect:
        return Finding(Verdict.BAD_OUTPUT, quote=answer.defect)
    if answer.count not in range((size := len(dictionary.words)) + 1):
        reason = f"returned {answer.count}; the count must be 0 to dictSize, {size}"
        return Finding(Verdict.BAD_OUTPUT, reason)
    if not answer.claims or dictionary.word_set.issuperset(answer.claims):
        return None
    wrong = [slot for slot, claim in enumerate(answer.claims) if claim not in dictionary.word_set]
    reason = f"{slots}[{wrong[0]}] is not from the dictionary"
    claim = ascii(answer.claims[wrong[0]][:120])
    return Finding(Verdict.BAD_OUTPUT, reason, quote=claim + and_others(wrong))


def and_others(faults: Sized) -> str:
    return f" (and {len(faults) - 1:,} more)" if len(faults) > 1 else ""


def _notice() -> dict[str, bytes]:
    """The credit that goes with every copy of a bundled list."""
    return {f"dictionaries/{BUNDLED_NOTICE.name}": BUNDLED_NOTICE.read_bytes()}
