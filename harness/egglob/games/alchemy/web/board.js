// Alchemy: the rules, as in rules.py, and how a board is drawn.
{% include "tiles.js" %}

const WILD = "*";
const DISCARD = -1;
const SYMBOLS = { 1: "● circle", 2: "▲ triangle", 3: "■ square", 4: "◆ diamond", 5: "✚ cross", 6: "▼ wedge" };

const match = (piece, other) => [piece, other].includes(WILD) || piece[0] === other[0] || piece[1] === other[1];

class Board {
  constructor(grid, moves = []) {
    this.size = Number.parseInt(grid, 10);
    this.toCome = grid.match(/\*|[A-F]\d/g);
    this.cells = Array.from({ length: this.size ** 2 }, (_, cell) => (2 * cell + 1 === this.size ** 2 ? WILD : ""));
    this.cleared = new Set();
    for (const move of moves) this.move(move);
  }

  get won() {
    return this.cleared.size === this.cells.length;
  }

  // Undefined once the game is over.
  get piece() {
    return this.won ? undefined : this.toCome[0];
  }

  get points() {
    return 10 * this.cleared.size + (this.won ? 5 * this.toCome.length : 0);
  }

  objection(cell) {
    if (!this.piece) return "The game is over.";
    if (this.cells[cell]) return "That square is taken.";
    const beside = cellsAround(cell, this.size, this.size).map((other) => this.cells[other]).filter(Boolean);
    if (!beside.length && this.cells.some(Boolean)) return "A piece must go beside another.";
    return beside.every((other) => match(this.piece, other)) ? "" : "It must match every neighbour, in letter or in shape.";
  }

  move(cell) {
    const piece = this.toCome.shift();
    if (cell === DISCARD) return;
    this.cells[cell] = piece;
    const line = (first, stride) => Array.from({ length: this.size }, (_, step) => first + step * stride);
    const lines = [line(cell - (cell % this.size), 1), line(cell % this.size, this.size)];
    for (const other of lines.filter((cells) => cells.every((at) => this.cells[at])).flat()) {
      this.cells[other] = "";
      this.cleared.add(other);
    }
  }
}

function looksOf(piece) {
  const [shape, name] = piece === WILD ? ["★", "wild"] : (SYMBOLS[piece[1]] ?? " empty").split(" ");
  const colour = piece === WILD ? "" : piece.slice(0, 1);
  return { shape, colour, name: `${colour} ${name}`.trim() };
}

function paintSquare(tile, piece, classes, notes) {
  const { shape, colour, name } = looksOf(piece);
  setTile(tile, shape, ["square", piece && "piece", colour, ...classes], [name, ...notes].join(", "));
  tile.dataset.colour = colour;
}

function paint(tiles, board, isOpen) {
  board.cells.forEach((piece, cell) => {
    const states = [board.cleared.has(cell) && "cleared", isOpen(cell) && "open"].filter(Boolean);
    paintSquare(tiles[cell], piece, states, [...states, placeOf(cell, board.size)]);
  });
}

function drawHand(piece) {
  const hand = newTiles(1, 1, "span");
  hand.classList.add("hand");
  hand.firstChild.setAttribute("role", "img");
  paintSquare(hand.firstChild, piece ?? "", [], []);
  return hand;
}

function drawFrame(grid, moves, next, refused) {
  const board = new Board(grid, moves);
  const drawn = newTiles(board.size, board.size, "span");
  paint(drawn.children, board, (cell) => cell === next && !refused);
  drawn.children[next]?.classList.add(refused ? "refused" : "next");
  const hand = board.piece ? `; in hand, ${board.piece}` : "";
  const caption = element("p", `${board.cleared.size} of ${board.cells.length} squares cleared${hand}`);
  return [drawn, caption, drawHand(board.piece)];
}

function describeMove(grid, moves, next) {
  const { piece, size } = new Board(grid, moves);
  const name = piece === WILD ? "the wild piece" : `the ${looksOf(piece).name} (${piece})`;
  return next === DISCARD ? `discards ${name}` : `puts ${name} on the marked square at ${placeOf(next, size)}`;
}
