"""What problem.py offers, with a check on all that it returns."""

import functools
import re
from pathlib import Path
from typing import Any

from egglob.errors import InputError
from egglob.games.problem.errors import IllegalAnswerError, ScorerError
from egglob.games.problem.files import MAIN
from egglob.inputs import limits
from egglob.inputs.text import decode
from egglob.model import MEGABYTE, MOST_VALUE, GameRef, Objective
from egglob.output.escaping import inert, shorten

_INTERACTIVE = ("interact", "interactor", "interactive")
_NAMES = ("objective", "generate", "size", "picture", "scorer_limit_s", *_INTERACTIVE)
_LIMIT_S = 10  # for a call, unless problem.py has a `scorer_limit_s`
_MOST_LIMIT_S = 600
_PICTURE_BYTES = 2 * MEGABYTE
_BARE_SVG = re.compile(r"<svg\b(?![^>]*\bxmlns\s*=)")


class Code:
    """A fault raises InputError before there are answers, and ScorerError on an answer."""

    def __init__(self, problem: GameRef) -> None:
        self._problem, self._limit_s = problem, _LIMIT_S
        self._names = names = self._ask("globals", dict, None, *_NAMES)
        if any(name in names for name in _INTERACTIVE):
            raise InputError(
                f"{MAIN}: egglob holds no interactive problems; a program reads its whole instance,"
                " and then prints its answer"
            )
        if names.get("objective") not in ("min", "max"):
            raise InputError(f'{MAIN} needs the line `objective = "min"`, or `objective = "max"`')
        self.objective: Objective = names["objective"]
        self._limit_s = names.get("scorer_limit_s", _LIMIT_S)
        if not (isinstance(self._limit_s, int | float) and 0 < self._limit_s <= _MOST_LIMIT_S):
            raise InputError(f"{MAIN}: scorer_limit_s must be over 0, and {_MOST_LIMIT_S} at most")

    def has(self, function: str) -> bool:
        return isinstance(self._names.get(function), list)  # and not a number or text of that name

    def score(self, instance: bytes, output: str) -> float:
        value: float = self._call("score", int | float, instance, output)
        if not abs(value) <= MOST_VALUE:
            raise ScorerError(f"`score` returned {value}, and not a finite number within ±1e100")
        return value

    def picture(self, instance: bytes, output: str) -> bytes:
        try:
            svg = self._call("picture", str, instance, output)
        except IllegalAnswerError as error:
            raise ScorerError(f"`picture` raised ValueError: {error}") from None
        # Without its namespace, a browser draws it in a page but not as an image.
        svg = _BARE_SVG.sub('<svg xmlns="http://www.w3.org/2000/svg"', svg.strip(), count=1)
        if len(svg) > _PICTURE_BYTES:
            raise ScorerError(f"`picture` returned more than {_PICTURE_BYTES // MEGABYTE} MB")
        return svg.encode(errors="replace")

    def size(self, instance: bytes) -> int | None:
        if not self.has("size"):
            return None
        size: int = self._ask("size", int, instance)
        return size

    def require_generate(self) -> None:
        if not self.has("generate"):
            raise InputError(
                f"{MAIN} has no `generate`, so there can be no new puzzles. Add one; or use the"
                " `files` of a contest, with --contest; or play one file: egglob try ENTRY FILE"
            )

    def generate(self, size: int, seed: int) -> bytes:
        self.require_generate()
        written = self._ask("generate", str, None, size, seed).encode(errors="replace")
        if not 0 < len(written) <= limits.PUZZLE_FILE_BYTES:
            most = limits.PUZZLE_FILE_BYTES // MEGABYTE
            raise InputError(f"{MAIN}: at size {size:,}, `generate` gave nothing or over {most} MB")
        return decode(written, Path(MAIN), "utf-8")[0].encode()  # as it will be read from an export

    def _ask(self, name: str, kind: Any, instance: bytes | None, *arguments: object) -> Any:
        try:
            return self._call(name, kind, instance, *arguments)
        except IllegalAnswerError as error:
            raise InputError(f"{MAIN}: `{name}` raised ValueError: {inert(str(error))}") from None
        except ScorerError as error:
            raise InputError(f"{MAIN}: {inert(str(error))}") from None

    def _call(self, name: str, kind: Any, instance: bytes | None, *arguments: object) -> Any:
        from egglob.games.problem import scorer  # it needs Linux, which a starter does not

        reply = scorer.call(self._problem, name, instance, *arguments, limit_s=self._limit_s)
        if reply.refusal is not None:
            raise IllegalAnswerError(reply.refusal or "the answer is illegal")
        if not isinstance(result := reply.result, kind):
            found = f"a {result[0]}" if isinstance(result, list) and result else repr(result)
            wanted = "text" if kind is str else "a whole number" if kind is int else "a number"
            raise ScorerError(f"`{name}` returned {shorten(found, 60)}, and not {wanted}")
        return result


code_of = functools.lru_cache(16)(Code)
