// Bubbles: the rules, as in rules.py, and how a board is drawn.
{% include "tiles.js" %}

const EMPTY = ".";

class Board {
  constructor(grid, moves = []) {
    const [style, written] = grid.split(":");
    const rows = written.split("/");
    Object.assign(this, { style, rows: rows.length, columns: rows[0].length, cells: [...rows.join("")], points: 0 });
    for (const move of moves) this.move(move);
  }

  // Empty for a lone bubble, or for none.
  groupAt(start) {
    const group = new Set((this.cells[start] ?? EMPTY) === EMPTY ? [] : [start]);
    for (const cell of group) {
      for (const other of cellsAround(cell, this.rows, this.columns)) {
        if (this.cells[other] === this.cells[start]) group.add(other);
      }
    }
    return group.size > 1 ? group : new Set();
  }

  get left() {
    return this.cells.filter((colour) => colour !== EMPTY).length;
  }

  pointsFor({ size }) {
    return this.style === "samegame" ? (size - 2) ** 2 + (size === this.left ? 1000 : 0) : size * (size - 1);
  }

  move(cell) {
    const group = this.groupAt(cell);
    this.points += this.pointsFor(group);
    let stacks = Array.from({ length: this.columns }, () => "");
    this.cells.forEach((colour, at) => {
      if (colour !== EMPTY && !group.has(at)) stacks[at % this.columns] += colour;
    });
    if (this.style === "samegame") stacks = stacks.filter(Boolean);
    this.cells = this.cells.map((_, at) => stacks[at % this.columns]?.at(Math.floor(at / this.columns) - this.rows) ?? EMPTY);
  }
}

function paint(tiles, board, chosen) {
  board.cells.forEach((colour, cell) => {
    const place = placeOf(cell, board.columns);
    if (colour === EMPTY) setTile(tiles[cell], "", [], `empty, ${place}`);
    else setTile(tiles[cell], colour, ["bubble", colour, chosen.has(cell) && "chosen"], `${colour}, ${place}`);
  });
}

function drawFrame(grid, moves, next, refused) {
  const board = new Board(grid, moves);
  const drawn = newTiles(board.rows, board.columns, "span");
  paint(drawn.children, board, board.groupAt(next));
  if (refused) drawn.children[next]?.classList.add("refused");
  return [drawn];
}

function describeMove(grid, moves, next) {
  const board = new Board(grid, moves);
  return `takes the marked group of ${board.groupAt(next).size} ${board.cells[next]} bubbles at ${placeOf(next, board.columns)}`;
}
