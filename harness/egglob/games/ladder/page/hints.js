// What to do for a player who is stuck. `words` are the boxes' contents, and `solution` the page's own.

const MOST_DETOUR = 2; // words beyond the boxes that a hint will lead through

// The start and the typed words that follow on from it, passing over empty boxes; and the box after those.
function progress(words, solution) {
  const chain = [solution[0]];
  const places = [-1];
  for (const [place, word] of words.entries()) {
    if (!word) continue;
    const last = chain.at(-1);
    if (word.length !== last.length || !allowed.has(word) || chain.includes(word)) break;
    if (word === solution.at(-1) || lettersChanged(word, last) !== 1) break;
    chain.push(word);
    places.push(place);
  }
  return { chain, places, next: places.at(-1) + 1 };
}

function isSolved(words, solution) {
  const [{ chain, next }, end] = [progress(words, solution), solution.at(-1)];
  const rest = words.slice(next).filter(Boolean).join(" ");
  return lettersChanged(chain.at(-1), end) === 1 && (rest === "" || rest === end);
}

// The words that finish `chain`, with the end; null if there are none, or only a long way round.
function finishOf(chain, solution, room) {
  if (chain.every((word, index) => word === solution[index])) return solution.slice(chain.length);
  const easy = shortestFinish(chain, solution.at(-1), common);
  if (easy && chain.length + easy.length <= room) return easy;
  const any = shortestFinish(chain, solution.at(-1), offered);
  return any && any.length <= Math.max(room - chain.length, 1) + MOST_DETOUR ? any : null;
}

// The same, by way of a word that the player has typed further down, if that is within reach.
function finishThrough(own, gap, chain, solution, room) {
  const bridge = allowed.has(own) && !chain.includes(own) && shortestFinish(chain, own, new Set(offered).add(own));
  if (!bridge || bridge.length > gap + 1 || bridge.includes(solution.at(-1))) return null;
  const beyond = finishOf([...chain, ...bridge], solution, room);
  return beyond && [...bridge, ...beyond];
}

// Gives new `words` and a `message`. It takes back a sound word only if `insisting`, and then says so.
function hintFor(words, solution, insisting) {
  const { chain, places, next } = progress(words, solution);
  const room = Math.max(solution.length, words.length + 2 - MOST_DETOUR);
  const own = words.findIndex((word, place) => place > next && word.length === solution[0].length);
  const route = (own > 0 && finishThrough(words[own], own - next, chain, solution, room)) || finishOf(chain, solution, room);
  if (!route) {
    const kept = chain.findLastIndex((_, at) => finishOf(chain.slice(0, at + 1), solution, room));
    const astray = chain.slice(kept + 1).join(", ");
    if (!insisting) {
      const message = `Go back to ${chain[kept]}: there is no short way on from ${astray}. Hint again takes that back.`;
      return { words, message, warned: true };
    }
    const without = words.map((word, place) => (places.slice(kept + 1).includes(place) ? "" : word));
    return { words: without, message: `${astray} taken back. Go on from ${chain[kept]}.` };
  }
  if (route.length === 1) return { words, message: `${chain.at(-1)} is one letter from ${route[0]}: clear the boxes after it.` };

  const instead = words[next] ? `, in place of ${words[next]}` : "";
  const filled = [...words.slice(0, next), route[0], ...words.slice(next + 1)];
  while (filled.length < next + route.length - 1) filled.push("");
  return { words: filled, message: `Step ${next + 1} can be ${route[0]}${instead}.` };
}
