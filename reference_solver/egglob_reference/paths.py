"""Score a change to the board by tracing only the paths through the changed cells.

The tables hold every path on the board. After a change, those that avoid the changed cells still
stand, and every other path grows from one of them or starts on a changed cell. The loops write
each candidate and then advance by 0 or 1, since a mispredicted branch costs more than the write.
"""

from .bits import at, inner, lowest_bit
from .tables import MAX_NEW_PATHS, MAX_PATHS_PER_CELL, MAX_WORD_PATHS, Tables
from .trie import FOLLOWERS, child_of, word_of

TOO_MANY = -1


@inner
def toggle(t: Tables, letter: int, cells: int) -> None:
    """Add these cells to the places where `letter` lies, or take them away."""
    group, bit = at(letter // 7), letter % 7
    for letters in range(128):
        t.cells_with[group, at(letters)] ^= cells & -((letters >> bit) & 1)


@inner
def _cells_that_follow(t: Tables, node: int) -> int:
    return int(
        t.cells_with[0, at(node & 127)]
        | t.cells_with[1, at(node >> 7 & 127)]
        | t.cells_with[2, at(node >> 14 & 127)]
        | t.cells_with[3, at(node >> 21 & 31)]
    )


@inner
def trace(t: Tables, changed: int) -> int:
    """List the paths through `changed` in the `new_` tables; return how many, or TOO_MANY.

    The tables serve as a queue. A waiting row is a path and the cells that it can step to next.
    Taking one step turns it into a finished row: the longer path and the cell where it ends.
    """
    end = _queue_stems(t, changed)
    row = 0
    while row < end:
        if end > MAX_NEW_PATHS - 2:
            return TOO_MANY
        node, cells, steps = t.new_node[at(row)], t.new_cells[at(row)], t.new_next[at(row)]
        end = _queue(t, end, node, cells, steps & (steps - 1))
        cell = lowest_bit(steps)
        node = child_of(t, node, t.letter[at(cell)])
        cells |= steps & -steps
        end = _queue(t, end, node, cells, _cells_that_follow(t, node) & t.near[at(cell)] & ~cells)
        t.new_node[at(row)], t.new_cells[at(row)], t.new_next[at(row)] = node, cells, cell
        row += 1
    return end


@inner
def _queue(t: Tables, end: int, node: int, cells: int, steps: int) -> int:
    t.new_node[at(end)], t.new_cells[at(end)], t.new_next[at(end)] = node, cells, steps
    return end + (steps != 0)


@inner
def _queue_stems(t: Tables, changed: int) -> int:
    """Queue each standing path, the empty one included, that can step onto a changed cell."""
    end = _queue(t, 0, t.trie[0], 0, _cells_that_follow(t, t.trie[0]) & changed)
    targets = changed
    while targets:
        target = lowest_bit(targets)
        targets &= targets - 1
        letter, first = t.letter[target], end
        sources = t.near[target] & ~changed
        while sources:
            source = at(lowest_bit(sources))
            sources &= sources - 1
            if end + t.stem_count[source] >= MAX_NEW_PATHS:
                return MAX_NEW_PATHS
            for i in range(t.stem_count[source]):
                node, cells = t.stem_node[source, at(i)], t.stem_cells[source, at(i)]
                t.new_node[at(end)], t.new_cells[at(end)] = node, cells
                end += (node >> letter) & (cells & changed == 0)
        for row in range(first, end):
            t.new_next[at(row)] = 1 << target
    return end


@inner
def points_at_stake(t: Tables, changed: int) -> int:
    """The points of the words that can't do without one of these cells."""
    total = 0
    for i in range(t.found_count):
        total += t.found_points[at(i)] * (t.found_needs[at(i)] & changed != 0)
    return total


@inner
def points_won(t: Tables, changed: int, new_paths: int, cell: int) -> tuple[int, int]:
    """The points that the traced paths add or win back: in all, and by way of `cell`."""
    t.trial += 1
    trial = t.trial
    total = by_cell = 0
    for row in range(new_paths):
        word = at(word_of(t.new_node[at(row)]))
        won = t.points[word] * ((t.counted_in[word] != trial) & (t.needs[word] & changed != 0))
        t.counted_in[word] = trial
        total += won
        by_cell += won * (t.new_cells[at(row)] >> cell & 1)
    return total, by_cell


@inner
def commit(t: Tables, changed: int, new_paths: int) -> bool:
    """Replace the paths through `changed` with the traced ones, and score the board exactly.

    False means that a table is full: the tables are then fit only for a change of every cell.
    """
    for cell in range(t.cells):
        kept = 0
        for i in range(0 if changed >> cell & 1 else t.stem_count[cell]):
            node, cells = t.stem_node[cell, at(i)], t.stem_cells[cell, at(i)]
            t.stem_node[cell, at(kept)], t.stem_cells[cell, at(kept)] = node, cells
            kept += cells & changed == 0
        t.stem_count[cell] = kept

    spellings = 0
    for i in range(t.spelling_count):
        word, cells = t.spelling_word[at(i)], t.spelling_cells[at(i)]
        t.needs[at(word)] = -1
        t.spelling_word[at(spellings)], t.spelling_cells[at(spellings)] = word, cells
        spellings += cells & changed == 0

    for row in range(new_paths):
        node, cells, last = t.new_node[at(row)], t.new_cells[at(row)], at(t.new_next[at(row)])
        stems = t.stem_count[last]
        if stems == MAX_PATHS_PER_CELL or spellings == MAX_WORD_PATHS:
            t.spelling_count = 0  # every word is marked as absent by now
            return False
        t.stem_node[last, at(stems)], t.stem_cells[last, at(stems)] = node, cells
        t.stem_count[last] = stems + (node & FOLLOWERS != 0)
        t.spelling_word[at(spellings)], t.spelling_cells[at(spellings)] = word_of(node), cells
        spellings += word_of(node) != 0
    t.spelling_count = spellings
    _tally(t)
    return True


@inner
def _tally(t: Tables) -> None:
    found = 0
    for i in range(t.spelling_count):
        word = at(t.spelling_word[at(i)])
        t.found_needs[at(found)] = word  # its number for now; its cells once all paths are in
        found += t.needs[word] == -1
        t.needs[word] &= t.spelling_cells[at(i)]
    score = 0
    for i in range(found):
        word = at(t.found_needs[at(i)])
        t.found_needs[at(i)], t.found_points[at(i)] = t.needs[word], t.points[word]
        score += t.points[word]
    t.found_count, t.score = found, score
    for cell in range(t.cells):
        t.stake[cell] = -1
