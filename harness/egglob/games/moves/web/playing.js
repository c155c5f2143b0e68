// What the pages of the tile games share: a board to move about on.

// The board is one tab stop, and the arrow keys move within it.
function showTiles(rows, columns) {
  const board = newTiles(rows, columns, "button");
  const tiles = [...board.children];
  const strides = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns };
  tiles.forEach((tile, cell) => {
    tile.tabIndex = cell ? -1 : 0;
    tile.addEventListener("focus", () => tiles.forEach((other) => { other.tabIndex = other === tile ? 0 : -1; }));
    tile.addEventListener("keydown", (event) => {
      if (!(event.key in strides) || event.altKey || event.metaKey) return;
      event.preventDefault();
      const next = cell + strides[event.key];
      if (cellsAround(cell, rows, columns).includes(next)) tiles[next].focus();
    });
  });
  byId("board").replaceChildren(board);
  return tiles;
}

function onKey(key, action) {
  document.addEventListener("keydown", (event) => {
    const plain = !(event.ctrlKey || event.metaKey || event.altKey || event.repeat);
    if (plain && event.key.toLowerCase() === key) action();
  });
}
