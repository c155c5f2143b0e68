// The page: previews, moves and undo.

const STYLES = {
  breaker: { colours: "ABCDEF", scoring: "A group of n earns n\u00a0×\u00a0(n\u00a0−\u00a01)." },
  samegame: { colours: "ABCDE", scoring: "A group of n earns (n − 2)², and an empty board 1,000. Empty columns close." },
};

const SIDES = [5, 8, 10, 13, 15, 20, 30];

let grid, moves, board, tiles, chosen;

function refresh(previewed) {
  chosen = board.groupAt(previewed);
  paint(tiles, board, chosen);
  byId("score").textContent = figure(board.points);
  byId("left").textContent = board.left;
  byId("undo").disabled = !moves.length;
  const points = countOf(chosen.size ? board.pointsFor(chosen) : board.points, "points");
  if (chosen.size) say(`${chosen.size} bubbles, for ${points}`);
  else if (board.cells.some((_, cell) => board.groupAt(cell).size)) say("");
  else say(`${board.left ? "No group is left" : "The board is empty"}: ${points}.`);
}

function setMoves(made, previewed) {
  moves = made;
  board = new Board(grid, moves);
  keepMoves(moves);
  refresh(previewed);
}

function listen(tile, cell) {
  let byTouch = false; // a finger can't hover, so its first tap only previews
  tile.addEventListener("pointerdown", (event) => { byTouch = event.pointerType !== "mouse"; });
  tile.addEventListener("keydown", () => { byTouch = false; });
  tile.addEventListener("pointerenter", (event) => event.pointerType === "mouse" && refresh(cell));
  tile.addEventListener("focus", () => tile.matches(":focus-visible") && refresh(cell));
  tile.addEventListener("click", (event) => {
    if (isSecondClick(event) && !byTouch) return;
    if (!board.groupAt(cell).size || (byTouch && !chosen.has(cell))) refresh(cell);
    else setMoves([...moves, cell], byTouch ? undefined : cell);
  });
}

function complaintAbout(style, written) {
  if (!Object.hasOwn(STYLES, style)) return `The style is breaker or samegame, not ${quoted(style)}.`;
  const rows = written.split("/");
  const sound = rows.length > 1 && rows.length <= 30 && rows.every((row) => /^[A-H]{2,30}$/.test(row) && row.length === rows[0].length);
  return sound ? "" : `The board ${quoted(written)} must be 2 to 30 equal rows of 2 to 30 letters, A to H.`;
}

function rolled(style, size) {
  const { colours } = Object.hasOwn(STYLES, style) ? STYLES[style] : STYLES.breaker;
  const row = () => Array.from({ length: size }, () => colours[Math.floor(Math.random() * colours.length)]).join("");
  return Array.from({ length: size }, row).join("/");
}

function openAddress() {
  const size = asked("size") ?? "13";
  const sizeIsSound = /^\d+$/.test(size) && size >= 2 && size <= 30;
  let style = (asked("style") ?? "breaker").toLowerCase();
  let written = asked("board")?.toUpperCase().replace(/[0-7]/g, (digit) => "ABCDEFGH"[digit]) ?? rolled(style, sizeIsSound ? Number(size) : 13);
  const complaint = sizeIsSound ? complaintAbout(style, written) : `A size is from 2 to 30, not ${quoted(size)}.`;
  if (complaint) [style, written] = ["breaker", rolled("breaker", 13)];
  if (complaint || asked("board") === null) goTo({ style, board: written }, true);

  grid = `${style}:${written}`;
  const { rows, columns } = new Board(grid);
  tiles = showTiles(rows, columns);
  tiles.forEach(listen);
  byId("style").value = style;
  byId("scoring").textContent = STYLES[style].scoring;
  const sides = [...new Set([...SIDES, Math.max(rows, columns)])].sort((a, b) => a - b);
  byId("size").replaceChildren(...sides.map((side) => new Option(`${side}×${side}`, side)));
  byId("size").value = Math.max(rows, columns);
  setMoves(movesKept());
  if (complaint) say(`${complaint} Here is another board.`);
}

function newBoard() {
  const style = byId("style").value;
  goTo({ style, board: rolled(style, Number(byId("size").value)) }, false);
  openAddress();
}

const undo = () => setMoves(moves.slice(0, -1));
byId("undo").addEventListener("click", undo);
onKey("u", undo);
onNew(newBoard);
// A menu never deals by itself, since an arrow key changes one that is closed.
for (const id of ["size", "style"]) byId(id).addEventListener("change", () => say("Press New board to start one."));
byId("board").addEventListener("pointerleave", (event) => event.pointerType === "mouse" && refresh());
followAddress(openAddress);
