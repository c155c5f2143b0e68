"""A game of one call for each puzzle, which passes a dictionary and takes words back."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from egglob.execution.worker.protocol import Memory
from egglob.figures import count_of
from egglob.games.interface import Case, Game, Solver
from egglob.games.words.callers import FirstArguments, NativeCaller, PythonCaller
from egglob.games.words.dictionary import Dictionary, name_of
from egglob.games.words.lists.reader import BUNDLED, bundled_words
from egglob.games.words.settings import (
    ChosenWords,
    WordSettings,
    as_file,
    as_lines,
    dictionary_section,
)
from egglob.inputs import bundled
from egglob.inputs.folder import ContestFolder
from egglob.model import Answer, Attachment, Nouns, Puzzle

_OF_CASES: dict[tuple[str, ...], Dictionary] = {}  # kept, with their indexes, for the next check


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
    def word_cases(self) -> Iterable[WordCase]: ...

    def read_settings(self, settings: WordSettings, folder: ContestFolder) -> ChosenWords:
        return ChosenWords.read(settings, folder)

    def puzzle(self, number: int, grid: str, settings: ChosenWords) -> Puzzle:
        words, sample = settings.attachment, settings.sample_for(number)
        return Puzzle(number, grid, self.size_of(grid), words, sample)

    def settings_of(self, puzzle: Puzzle) -> dict[str, object]:
        return {"dictionary": dictionary_section(puzzle)}

    def files_of(self, puzzle: Puzzle) -> dict[str, bytes]:
        assert puzzle.attachment
        name, content = as_file(puzzle.attachment)
        return {} if content is None else {name: content}

    def bundled_files_of(self, puzzle: Puzzle) -> dict[str, bytes]:
        assert puzzle.attachment
        name, content = as_file(puzzle.attachment)
        path = f"dictionaries/{name.removeprefix(bundled.PREFIX)}.txt"
        return {path: as_lines(puzzle.attachment)} if content is None else {}

    def bundled_attachments(self) -> Iterator[Attachment]:
        return (bundled_words(name).attachment for name in BUNDLED)

    def settings_like(self, puzzle: Puzzle) -> ChosenWords:
        assert puzzle.attachment
        return ChosenWords(puzzle.attachment, sampling=None)

    def memory(self, puzzles: Sequence[Puzzle], native: bool) -> Memory:
        lists = {puzzle.attachment for puzzle in puzzles if puzzle.attachment}
        if not native:
            return PythonCaller.memory(lists)
        sizes = (part.size for puzzle in puzzles if (part := puzzle.sample or puzzle.attachment))
        return NativeCaller.memory(lists, min(sizes))

    def player(self, solver: Solver) -> Callable[[Puzzle], Answer]:
        caller = (
            NativeCaller(solver, self.first_arguments) if solver.native else PythonCaller(solver)
        )
        return caller.play

    def cases(self) -> Iterator[Case]:
        """The cases of `check`. Those with the same words share a dictionary, as a contest's do."""
        for number, (rule, grid, listed) in enumerate(self.word_cases(), 1):
            words = tuple(sorted(dict.fromkeys(listed)))  # unlike a set, quick if sorted
            dictionary = _OF_CASES.setdefault(words, Dictionary(rule, words))
            yield Case(rule, Puzzle(number, grid, self.size_of(grid), dictionary.attachment))

    def describe(self, puzzle: Puzzle) -> str:
        assert puzzle.attachment
        words = count_of((puzzle.sample or puzzle.attachment).size, "words")
        return f"dictionary {name_of(puzzle.attachment, puzzle.sample)}, {words}"
