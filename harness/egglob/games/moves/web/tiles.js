// A board of square tiles, for a game's page and for its replay.

function newTiles(rows, columns, tag) {
  const board = Object.assign(document.createElement("div"), { className: "tiles" });
  board.style.setProperty("--rows", rows);
  board.style.setProperty("--columns", columns);
  board.append(...Array.from({ length: rows * columns }, () => document.createElement(tag)));
  return board;
}

function setTile(tile, text, classes, label) {
  tile.textContent = text;
  tile.className = classes.filter(Boolean).join(" ");
  tile.setAttribute("aria-label", label);
}

const placeOf = (cell, columns) => `row ${Math.floor(cell / columns) + 1}, column ${(cell % columns) + 1}`;

function cellsAround(cell, rows, columns) {
  const [y, x] = [Math.floor(cell / columns), cell % columns];
  return [[y - 1, x], [y + 1, x], [y, x - 1], [y, x + 1]]
    .filter(([row, column]) => row >= 0 && row < rows && column >= 0 && column < columns)
    .map(([row, column]) => column + columns * row);
}
