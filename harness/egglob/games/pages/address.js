// The address holds the puzzle, to be shared. The moves stay with this tab, through a reload.

const asked = (name) => new URLSearchParams(location.search).get(name);
const quoted = (text) => `“${text.length > 30 ? `${text.slice(0, 30)}…` : text}”`;

const movesKept = () => history.state?.moves ?? [];
const keepMoves = (moves) => history.replaceState({ moves }, "");
function goTo(puzzle, replacing) {
  const address = `?${new URLSearchParams(puzzle)}`.replaceAll("%2F", "/");
  history[replacing ? "replaceState" : "pushState"]({ moves: [] }, "", address);
}

// Gives a function that draws from 0 up to `choices`. Shared addresses depend on it, so it must never change.
function diceFrom(seed) {
  let state = BigInt(seed);
  return (choices = 2 ** 32) => {
    for (const _ of [1, 2]) state = BigInt.asUintN(64, (state ^ (state >> 31n)) * 6364136223846793005n + 1n);
    return Number(state >> 32n) % choices;
  };
}
