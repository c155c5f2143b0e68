// The address holds the puzzle, to be shared. The moves stay with this tab, through a reload.

let address, kept; // also held here, since the browser may refuse to hold them

const asked = (name) => new URLSearchParams(address).get(name);
const quoted = (text) => `“${text.length > 30 ? `${text.slice(0, 30)}…` : text}”`;
const randomSeed = () => Math.floor(Math.random() * 1e9);

const movesKept = () => kept;
function keepMoves(moves) {
  kept = moves;
  noteInHistory("replaceState", { moves }, address);
}

function goTo(puzzle, replacing) {
  [address, kept] = [`?${new URLSearchParams(puzzle)}`.replaceAll("%2F", "/"), []];
  noteInHistory(replacing ? "replaceState" : "pushState", { moves: kept }, address);
}

// Opens the address now, and again after Back or Forward.
function followAddress(open) {
  const follow = () => {
    [address, kept] = [location.search, history.state?.moves ?? []];
    open();
  };
  addEventListener("popstate", follow);
  follow();
}

// Gives a function that draws from 0 up to `choices`, as ladder/puzzle_maker.py does. Shared addresses depend on it, so it must never change.
function diceFrom(seed) {
  let state = BigInt(seed);
  return (choices = 2 ** 32) => {
    for (const _ of [1, 2]) state = BigInt.asUintN(64, (state ^ (state >> 31n)) * 6364136223846793005n + 1n);
    return Number(state >> 32n) % choices;
  };
}
