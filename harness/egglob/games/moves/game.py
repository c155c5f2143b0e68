"""MoveGame, which builds the whole game interface from a game's rules. See docs/games.md."""

import textwrap
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Generic, TypeVar

from egglob.execution.failure import EntryFailedError
from egglob.execution.worker.protocol import Memory
from egglob.games.interface import Case, Game, Review, Solver
from egglob.games.moves.calls import BadOutputError, Caller, memory_for
from egglob.games.moves.position import IllegalMoveError, Position, in_words
from egglob.model import Answer, Finding, Plan, Puzzle, Verdict
from egglob.output.boards import side_by_side
from egglob.output.escaping import inert

Call = Callable[..., int]
PositionT = TypeVar("PositionT", bound=Position)
WEB = Path(__file__).with_name("web")

_ORDINARY_CASES = 5
_BRIEFLY = "{}=r{}c{}"  # a game may have hundreds of moves


class MoveGame(Game, Generic[PositionT]):
    @abstractmethod
    def start(self, grid: str) -> PositionT: ...

    @abstractmethod
    def play(self, position: PositionT, call: Call) -> Iterable[int]:
        """Get moves from the entry. Each move that this yields is made before it resumes."""

    @abstractmethod
    def size_of(self, grid: str) -> int: ...

    def puzzle(self, number: int, grid: str, settings: Any) -> Puzzle:
        return Puzzle(number, grid, self.size_of(grid))

    def traps(self) -> Iterable[tuple[str, str]]:
        """A rule and a grid for each case of `egglob check`. The first is an ordinary puzzle."""
        settings = self.settings()
        grids = self.generate(_ORDINARY_CASES, self.usual_sizes(settings), 1, settings)
        return [(f"an ordinary puzzle of size {self.size_of(grid)}", grid) for grid in grids]

    @property
    def viewer(self) -> Sequence[Path]:
        """The game's own `web` folder, with any board.js and board.css, and then the default."""
        return self.folder / "web", WEB

    def frames(self, grid: str, moves: Sequence[int]) -> object:
        """The data from which board.js draws the start and the position after each move."""
        if (self.folder / "web/board.js").exists():
            return grid
        position = self.start(grid)
        pictures = [inert(position.picture())]
        for move in moves:
            position.move(move)
            pictures.append(inert(position.picture()))
        return pictures

    def memory(self, puzzles: Sequence[Puzzle], native: bool) -> Memory:
        return memory_for(self.signature)

    def player(self, solver: Solver) -> Callable[[Puzzle], Answer]:
        call = Caller(solver, self.signature)
        return lambda puzzle: self._answer(puzzle.grid, call)

    def _answer(self, grid: str, call: Call) -> Answer:
        """Play a puzzle with the entry, up to its first illegal move, and record the moves."""
        position, defect = self.start(grid), ""
        moves: list[int] = []
        try:
            for move in (offered := self.play(position, call)):
                moves.append(move)
                try:
                    position.move(move)
                except IllegalMoveError:  # for the referee to find again
                    moves = list(offered) if isinstance(offered, Sequence) else moves
                    break
        except BadOutputError as error:
            defect = str(error)
        except EntryFailedError as error:
            error.so_far = Answer(grid, len(moves), tuple(map(str, moves)), "the entry failed")
            raise
        return Answer(position.as_line() or grid, len(moves), tuple(map(str, moves)), defect)

    def judge(self, puzzle: Puzzle, answer: Answer) -> Finding:
        if answer.defect:
            return Finding(Verdict.BAD_OUTPUT, quote=answer.defect)
        game = Playthrough(self.start(puzzle.grid), answer.claims)
        if game.illegal is not None:
            return Finding(Verdict.ILLEGAL_MOVE, game.fault)
        return Finding(Verdict.OK, "", len(game.moves), game.position.points)

    def cases(self, contest: Plan | None = None) -> Iterator[Case]:
        for number, (rule, grid) in enumerate(self.traps(), 1):
            yield Case(rule, Puzzle(number, grid, self.size_of(grid)))

    def review(self, puzzle: Puzzle, answer: Answer | None) -> Review:
        game = Playthrough(self.start(puzzle.grid), answer.claims if answer else ())
        pictures = {"start": self.start(puzzle.grid).picture()}
        stopped = bool(answer and answer.defect)
        if game.illegal is not None or stopped:
            pictures[f"at move {len(game.moves) + 1}"] = game.position.picture(game.illegal)
        elif answer:
            pictures["end"] = game.position.picture()
        accepted = answer and not stopped and game.illegal is None
        ending = {"stopped": stopped, "stored": answer is not None}
        parts = [side_by_side(pictures), game.moves_as_text(self.nouns.claims)]
        return Review(
            "\n\n".join(filter(None, parts)),
            lambda _: game.drawing() | ending | {"frames": self.frames(puzzle.grid, game.moves)},
            missed=game.position.missed() if accepted else (),
        )


class Playthrough:
    """Stored moves, made again up to the first that is illegal."""

    def __init__(self, position: Position, claims: Sequence[str]) -> None:
        self.position = position  # after the last legal move
        self.moves: list[int] = []  # the legal ones
        self.illegal: int | None = None
        self.fault = ""
        self._points = [position.points]
        for number, move in enumerate(map(int, claims), 1):
            try:
                position.move(move)
            except IllegalMoveError as reason:
                self.illegal = move
                self.fault = f"move {number} ({in_words(position, move)}): {reason}"
                break
            self.moves.append(move)
            self._points.append(position.points)

    def moves_as_text(self, title: str) -> str:
        moves = [in_words(self.position, move, _BRIEFLY) for move in self.moves]
        if self.illegal is not None:
            moves.append(f"[{in_words(self.position, self.illegal, _BRIEFLY)}]")
        return textwrap.fill(f"{title.capitalize()}: {' '.join(moves)}", 100) if moves else ""

    def drawing(self) -> dict[str, object]:
        return {
            "moves": self.moves,
            "points": self._points,
            "illegal": self.illegal,
            "fault": self.fault,
        }
