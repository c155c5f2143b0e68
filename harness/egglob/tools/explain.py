"""The evidence behind one row of the results, in words."""

import shlex
import sys
import textwrap
from collections.abc import Iterator

from egglob.errors import InputError
from egglob.games.words.lists.reader import fold
from egglob.model import Answer, Finding, Puzzle, Review, Verdict
from egglob.output.boards import side_by_side, steps_of
from egglob.results import scoring
from egglob.results.store.reader import StoredRun

MOST_LISTED = 10  # missed words


class StoredAttempt:
    """One entry's attempt at one puzzle of a stored run."""

    def __init__(self, run: StoredRun, name: str, number: int) -> None:
        name = run.entry_called(name)
        if number not in run.puzzles:
            raise InputError(f"there is no puzzle {number}; they go from 1 to {run.puzzle_count}")
        self._rows = scoring.score_attempts(run.attempts(name), run.rules).set_index("puzzle")
        if number not in self._rows.index:
            raise InputError(f"{name} has not played puzzle {number}; the run is incomplete")
        self.run, self.entry, self.puzzle = run, run.entry(name), run.puzzles[number]
        [self._evidence] = run.evidence(name, number)

    def lead_up(self) -> list[Puzzle]:
        """The puzzles that the entry's process had met, up to and with this one."""
        rows = self._rows.loc[: self.puzzle.number]
        rows = rows[rows["sequence"] == rows["sequence"].iloc[-1]]
        start = max([rows.index[0], *rows.index[rows["restarted"] == 1]])
        return [self.run.puzzles[number] for number in range(start, self.puzzle.number + 1)]

    def explanation(self, word: str | None) -> str:
        evidence = self._evidence
        seen = self.run.game.review(self.puzzle, evidence.answer)
        parts = [
            self._heading(),
            describe(evidence.finding, seen, most_offences=None),
            self._path_of(word) if word else "",
            f"Log:\n{indented(evidence.log)}" if evidence.log else "",
            "\n".join(self._commands()),
        ]
        return "\n\n".join(filter(None, parts))

    def _heading(self) -> str:
        row, words = self._rows.loc[self.puzzle.number].to_dict(), self.puzzle.dictionary
        lines = [
            f"{self.entry.name}, puzzle {self.puzzle.number} (sequence {row['sequence']};"
            f" dictionary {words.name}, {len(words.words):,} words)"
        ]
        if row["verdict"] == Verdict.OK:
            earned = f"{row['word_points']:,.10g} points for {row['words']:,} words"
            paid = f"{row['time_charge']:,.2f} for {row['time_ms']:,.3f} ms"
            lines.append(f"Score {row['score']:z,.2f}: {earned}, less {paid}")
        elif row["penalties"]:
            lines.append(f"Score {row['score']:,.2f}: the penalty")
        if row["restarted"]:
            lines.append("It started afresh for this puzzle, with zeroed storage.")
        return "\n".join(lines)

    def _path_of(self, written: str) -> str:
        word, answer = fold(written) or written, self._evidence.answer
        if answer is None:
            return f"{word}: there is no answer to look in"
        claimed = word in answer.claims
        if self.run.game.words_stand_alone:
            answer = Answer(answer.grid, 1, (word,))
        seen = self.run.game.review(self.puzzle, answer)
        reason = dict(seen.offences).get(word)
        found = next((known for known in seen.words if known.text == word), None)
        if reason or not found:
            return f"{word}: {reason or 'it is not in this answer'}"
        title = f"{word}: {'claimed' if claimed else 'not claimed'}"
        title += f", worth {found.points:g}" if found.points else ""
        return side_by_side({title: steps_of(found, seen.after)})

    def _commands(self) -> Iterator[str]:
        if self._evidence.finding.verdict is Verdict.BUILD_ERROR:
            return
        python = [sys.executable, "-m", "egglob.replay"]
        target = ["--", str(self.run.folder), self.entry.name, str(self.puzzle.number)]
        if not any(word.startswith("-") for word in target[1:]):
            target.pop(0)
        yield "Replay the sequence up to this puzzle. This runs the entry unconfined:"
        if self.entry.source.language == "python":
            yield f"  PYTHONHASHSEED=0 {shlex.join([*python, *target])}"
            yield "Under pdb, stopping at the start of this puzzle's call:"
            yield f"  PYTHONHASHSEED=0 {shlex.join([*python, '--pdb', *target])}"
            return
        yield f"  {shlex.join([*python, *target])}"
        function, earlier = self.run.game.signature.name, len(self.lead_up()) - 1
        orders = ["set breakpoint pending on", f"break {function}", f"ignore 1 {earlier}", "run"]
        gdb = ["gdb", "-q", *(word for order in orders for word in ("-ex", order)), "--args"]
        yield "Under gdb, stopping at the start of this puzzle's call:"
        yield f"  {shlex.join([*gdb, *python, '--unoptimised', *target])}"


def describe(finding: Finding, seen: Review, most_offences: int | None) -> str:
    """The verdict, the boards, the offences and the best words missed."""
    verdict = f"Verdict: {finding.verdict}" + (
        f"\n{indented(finding.detail)}" if finding.detail else ""
    )
    parts = [verdict, side_by_side({"before": seen.before, "after": seen.after})]
    if seen.offences:
        listed = [f"  {claim}: {reason}" for claim, reason in seen.offences[:most_offences]]
        if len(listed) < len(seen.offences):
            listed.append(f"  and {len(seen.offences) - len(listed):,} more")
        parts.append("\n".join(["Offending claims:", *listed]))
    if seen.missed:
        parts.append(missed_words(seen))
    return "\n\n".join(parts)


def missed_words(seen: Review) -> str:
    best = [w.text + (f" ({w.points:g})" if w.points else "") for w in seen.missed[:MOST_LISTED]]
    more = f", and {len(seen.missed) - len(best):,} more" if len(seen.missed) > len(best) else ""
    return f"Missed: {', '.join(best)}{more}"


def indented(text: str) -> str:
    return textwrap.indent(text.rstrip(), "  ")
