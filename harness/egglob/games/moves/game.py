"""A game of moves: from its rules, all else that the judge asks for. See docs/own-game.md."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Generic, TypeVar

from egglob.execution.worker.protocol import Memory
from egglob.execution.worker.solver import EntryFailedError
from egglob.games.interface import Case, Game, Review, Solver
from egglob.games.moves.calls import BadOutputError, Caller, memory_for
from egglob.games.moves.playthrough import Playthrough
from egglob.games.moves.position import IllegalMoveError, Position
from egglob.model import Answer, Finding, Puzzle, Verdict
from egglob.output.boards import side_by_side
from egglob.output.escaping import inert

Call = Callable[..., int]
OwnPosition = TypeVar("OwnPosition", bound=Position)
WEB = Path(__file__).with_name("web")

_ORDINARY_CASES = 5


class MoveGame(Game, Generic[OwnPosition]):
    @abstractmethod
    def start(self, grid: str) -> OwnPosition: ...

    @abstractmethod
    def play(self, position: OwnPosition, call: Call) -> Iterable[int]:
        """Get moves from the entry. Each one that this yields is made before it goes on."""

    def traps(self) -> Iterable[tuple[str, str]]:
        """A rule and a grid for each case of `egglob check`. The first is an ordinary puzzle."""
        settings = self.settings()
        grids = self.generate(_ORDINARY_CASES, self.usual_sizes(settings), 1, settings)
        return [(f"an ordinary puzzle of size {self.size_of(grid)}", grid) for grid in grids]

    @property
    def viewer(self) -> Sequence[Path]:
        """A game may draw itself, with a board.js and a board.css in its `web` folder."""
        return self.folder / "web", WEB

    def frames(self, grid: str, moves: Sequence[int]) -> object:
        """What board.js needs, to draw the start and the position after each of these moves."""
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

    def cases(self) -> Iterator[Case]:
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
        return Review(
            "\n\n".join(filter(None, [side_by_side(pictures), game.listed(self.nouns.claims)])),
            lambda _: game.drawing() | ending | {"frames": self.frames(puzzle.grid, game.moves)},
            missed=game.position.missed() if accepted else (),
        )
