"""The rules of tracing, written as plainly as can be, to hold the real code against."""

import math


def touch(a, b, side):
    return a != b and abs(a // side - b // side) <= 1 and abs(a % side - b % side) <= 1


def spelling(grid, path):
    return "".join("QU" if grid[cell] == "Q" else grid[cell] for cell in path)


def can_trace(grid, word, path=()):
    spelled = spelling(grid, path)
    if spelled == word:
        return True
    return word.startswith(spelled) and any(
        can_trace(grid, word, (*path, cell))
        for cell in range(len(grid))
        if cell not in path and (not path or touch(path[-1], cell, math.isqrt(len(grid))))
    )


def points(word):
    table = {0: 0, 1: 0, 2: 0, 3: 1, 4: 1, 5: 2, 6: 3, 7: 5}
    return table.get(len(word), 5 + 6 * (len(word) - 7))


def scoring_words(grid, words):
    return sorted(word for word in set(words) if len(word) >= 3 and can_trace(grid, word))
