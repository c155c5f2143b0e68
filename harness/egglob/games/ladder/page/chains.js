// The rules of the game, as in chains.py. `words` is a Set of upper-case words.

const FEWEST_WORDS = 3;
const MOST_STEPS = 5000;

const lettersChanged = (word, other) => [...word].filter((letter, place) => letter !== other[place]).length;

function stepsFrom(word, words) {
  const changes = [...word].flatMap((_, place) =>
    [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"].map((letter) => word.slice(0, place) + letter + word.slice(place + 1)));
  return changes.filter((other) => other !== word && words.has(other));
}

function shuffled(items, dice) {
  return items.map((item) => [dice(), item]).sort((a, b) => a[0] - b[0]).map(([, item]) => item);
}

// No word is one step from any earlier word but the last, so no position changes twice running.
function windingChain(start, most, words, dice) {
  let best = [];
  let steps = 0;
  const extend = (chain) => {
    if (chain.length > best.length) best = chain;
    for (const word of shuffled(stepsFrom(chain.at(-1), words), dice)) {
      if (best.length >= most || steps > MOST_STEPS) return;
      if (chain.slice(0, -1).every((earlier) => lettersChanged(word, earlier) > 1)) {
        steps += 1;
        extend([...chain, word]);
      }
    }
  };
  extend([start]);
  return best.length >= FEWEST_WORDS ? best : null;
}

// The words that finish `chain` most quickly, up to and with `end`; null if none can.
function shortestFinish(chain, end, words) {
  const routes = new Map([[chain.at(-1), []]]);
  for (const [word, route] of routes) {
    if (word === end) return route;
    for (const other of stepsFrom(word, words)) {
      if (!routes.has(other) && !chain.includes(other)) routes.set(other, [...route, other]);
    }
  }
  return null;
}
