// The page: placing, discarding and levels.

const SIZES = [3, 5, 7, 9, 11];

let grid, moves, board, tiles;

const coloursFor = (size) => (size + 1) / 2;

// Shared addresses depend on these choices, so they must never change.
function dealt(size, seed) {
  const draw = diceFrom(BigInt(seed) * 16n + BigInt(size));
  const piece = () => (draw(16) ? "ABCDEF"[draw(coloursFor(size))] + (draw(coloursFor(size)) + 1) : WILD);
  return Array.from({ length: 4 * size ** 2 }, piece).join("");
}

function setMoves(made) {
  moves = made;
  board = new Board(grid, moves);
  keepMoves(moves);
  const open = (cell) => !board.objection(cell);
  paint(tiles, board, open);
  byId("hand").replaceChildren(drawHand(board.piece));
  byId("level").textContent = SIZES.indexOf(board.size) + 1;
  byId("cleared").textContent = `${board.cleared.size}/${board.cells.length}`;
  byId("score").textContent = figure(board.points);
  byId("left").textContent = board.toCome.length - Boolean(board.piece);
  const climbs = board.won && board.size < SIZES.at(-1);
  byId("discard").disabled = !board.piece;
  [byId("discard").hidden, byId("next").hidden] = [climbs, !climbs];
  if (climbs) byId("next").focus();
  if (board.won) say(`You won${climbs ? "" : " the last level"}! Every square is cleared, with ${countOf(board.toCome.length, "pieces")} to spare.`);
  else if (!board.piece) say("The pieces have run out.");
  else say(board.cells.some((_, cell) => open(cell)) ? "" : "This piece fits nowhere, so discard it.");
}

function complaintAbout(size, seed, pieces) {
  if (!SIZES.map(String).includes(size)) return `The size is 3, 5, 7, 9 or 11, not ${quoted(size)}.`;
  if (!/^\d{1,15}$/.test(seed)) return `The seed is a whole number of up to 15 digits, not ${quoted(seed)}.`;
  const [colours, most] = [coloursFor(Number(size)), 4 * size ** 2];
  const last = "ABCDEF"[colours - 1];
  const sound = pieces === undefined || new RegExp(`^(\\*|[A-${last}][1-${colours}]){1,${most}}$`).test(pieces);
  return sound ? "" : `The pieces ${quoted(pieces)} must be 1 to ${most} of A1 to ${last}${colours}, or *.`;
}

function openAddress() {
  let [size, seed] = [asked("size") ?? "3", asked("seed") ?? `${randomSeed()}`];
  let pieces = asked("pieces")?.toUpperCase().replace(/[\s,]/g, "");
  const complaint = complaintAbout(size, seed, pieces);
  if (complaint) [size, seed, pieces] = [3, randomSeed(), undefined];
  if (complaint || (!pieces && asked("seed") === null)) goTo({ size, seed }, true);

  grid = `${size}:${pieces ?? dealt(Number(size), seed)}`;
  tiles = showTiles(Number(size), Number(size));
  tiles.forEach((tile, cell) => onClick(tile, () => {
    if (!board.objection(cell)) setMoves([...moves, cell]);
    else if (board.piece) say(board.objection(cell));
  }));
  setMoves(movesKept());
  if (complaint) say(`${complaint} Here is another game.`);
}

function newGame(size) {
  goTo({ size, seed: randomSeed() }, false);
  openAddress();
  tiles[(tiles.length - 1) / 2].focus({ preventScroll: true });
}

const discard = () => board.piece && setMoves([...moves, DISCARD]);
onClick(byId("discard"), discard);
onKey("d", discard);
onClick(byId("next"), () => newGame(board.size + 2));
onNew(() => newGame(board.size));
followAddress(openAddress);
