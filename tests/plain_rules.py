"""The tile games again, as plainly as can be, to hold the referees against.

Each function gives the points, and the number of the first illegal move or None.
"""

STEPS = [(0, 1), (0, -1), (1, 0), (-1, 0)]


def bubble_groups(bubbles):
    groups, left = [], set(bubbles)
    while left:
        group = [left.pop()]
        for y, x in group:
            near = {(y + dy, x + dx) for dy, dx in STEPS} & left
            alike = {place for place in near if bubbles[place] == bubbles[y, x]}
            group += alike
            left -= alike
        groups.append(set(group))
    return [group for group in groups if len(group) > 1]


def bubbles(style, rows, moves):
    """Also gives the cells that may be taken at the end."""
    height, width, points = len(rows), len(rows[0]), 0
    left = {(y, x): rows[y][x] for y in range(height) for x in range(width)}
    for number, move in enumerate(moves, 1):
        group = next((g for g in bubble_groups(left) if divmod(move, width) in g), None)
        if group is None:
            return points, number, []
        left = {place: colour for place, colour in left.items() if place not in group}
        left = {
            (y + sum(gx == x and gy > y for gy, gx in group), x): colour
            for (y, x), colour in left.items()
        }
        if style == "breaker":
            points += len(group) * (len(group) - 1)
        else:
            columns = sorted({x for _, x in left})
            left = {(y, columns.index(x)): colour for (y, x), colour in left.items()}
            points += (len(group) - 2) ** 2 + (0 if left else 1000)
    return points, None, sorted(x + width * y for group in bubble_groups(left) for y, x in group)


def alchemy(size, pieces, moves):
    """Also gives the moves that are legal at the end."""
    squares = [(y, x) for y in range(size) for x in range(size)]
    placed, cleared = {(size // 2, size // 2): "*"}, set()

    def is_legal(move, dealt):
        if dealt == len(pieces) or len(cleared) == len(squares) or not -1 <= move < len(squares):
            return False
        if move == -1:
            return True
        piece, (y, x) = pieces[dealt], squares[move]
        near = [placed[y + dy, x + dx] for dy, dx in STEPS if (y + dy, x + dx) in placed]
        matching = all("*" in piece + other or set(piece) & set(other) for other in near)
        return (y, x) not in placed and matching and (near or not placed)

    lines = [{s for s in squares if s[way] == at} for way in (0, 1) for at in range(size)]
    for dealt, move in enumerate(moves):
        if not is_legal(move, dealt):
            return 0, dealt + 1, []
        if move != -1:
            placed[squares[move]] = pieces[dealt]
        vanishing = set().union(*(line for line in lines if line <= placed.keys()))
        placed = {square: piece for square, piece in placed.items() if square not in vanishing}
        cleared |= vanishing
    spare = len(pieces) - len(moves) if len(cleared) == len(squares) else 0
    legal = [move for move in range(-1, len(squares)) if is_legal(move, len(moves))]
    return 10 * len(cleared) + 5 * spare, None, legal
