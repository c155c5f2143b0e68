"""Chains of words: the steps from a word, the shortest chain, and a winding one."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from typing import TypeVar

from egglob.games.words.dictionary import Dictionary

Item = TypeVar("Item")

FEWEST_WORDS = 3
_MOST_STEPS = 5000  # of the search for a winding chain


def letters_changed(word: str, other: str) -> int:
    return sum(a != b for a, b in zip(word, other, strict=True))


def steps_from(word: str, dictionary: Dictionary) -> list[str]:
    return dictionary.derived(_Neighbours, len(word))[word]


def reachable(start: str, dictionary: Dictionary) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield each word that `start` leads to, nearest first, with a map to each predecessor."""
    before, queue, steps = {start: ""}, [start], dictionary.derived(_Neighbours, len(start))
    for word in queue:
        yield word, before
        for other in steps[word]:
            if other not in before:
                before[other] = word
                queue.append(other)


def shortest_chain(start: str, end: str, dictionary: Dictionary) -> list[str]:
    """A shortest chain from `start` to `end`, or [] if there is none."""
    if dictionary.word_set.issuperset((start, end)):
        for word, before in reachable(start, dictionary):
            if word == end:
                chain = [end]
                while before[chain[-1]]:
                    chain.append(before[chain[-1]])
                return chain[::-1]
    return []


def shuffled(items: Iterable[Item], dice: Iterator[int]) -> list[Item]:
    return sorted(items, key=lambda _: next(dice))


def winding_chain(
    start: str, most: int, dictionary: Dictionary, dice: Iterator[int], withheld: Container[str]
) -> list[str]:
    """The longest chain of up to `most` words that a depth-first search meets, or [] if under 3.

    No word is one step from any earlier word but the last. So the chain holds no short cut, and
    never changes one position twice running. page/chains.js makes the same choices.
    """
    best, steps = [start], 0

    def extend(chain: list[str]) -> None:
        nonlocal best, steps
        best = max(best, chain, key=len)
        onward = (word for word in steps_from(chain[-1], dictionary) if word not in withheld)
        for word in shuffled(onward, dice):
            if len(best) >= most or steps > _MOST_STEPS:
                return
            if all(letters_changed(word, earlier) > 1 for earlier in chain[:-1]):
                steps += 1
                extend([*chain, word])

    extend([start])
    return best if len(best) >= FEWEST_WORDS else []


def _patterns(word: str) -> list[str]:
    return [f"{word[:place]}_{word[place + 1 :]}" for place in range(len(word))]


class _Neighbours(dict[str, list[str]]):
    """Maps a word of one length to those one letter away, computed when first asked for."""

    def __init__(self, dictionary: Dictionary, length: int) -> None:
        self._by_pattern = defaultdict(list)  # for B_KED: BAKED and BIKED
        for word in dictionary.words:
            if len(word) == length:
                for pattern in _patterns(word):
                    self._by_pattern[pattern].append(word)

    def __missing__(self, word: str) -> list[str]:
        alike = (other for key in _patterns(word) for other in self._by_pattern.get(key, ()))
        return self.setdefault(word, [other for other in alike if other != word])
