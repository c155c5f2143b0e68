// The word list, and the puzzle that an address stands for: ?word=cold&length=5&seed=7.

const USUAL_WORDS = 5;
const MOST_WORDS = 100;

const settings = JSON.parse(byId("settings").textContent);
const listed = byId("words").textContent.split(" ").filter(Boolean);
const allowed = new Set(listed.map((word) => word.toUpperCase()));
const withheld = new Set(settings.withheld);
// What a puzzle or a hint may hold: at best a common word, and otherwise any that is fit.
const common = new Set(listed.filter((word) => word === word.toUpperCase() && !withheld.has(word)));
const offered = new Set([...allowed].filter((word) => !withheld.has(word)));

// As fold() in reader.py.
const plain = (text) => [...text.toUpperCase().normalize("NFD").replace(/[\p{M}\s]/gu, "")]
  .map((letter) => settings.plainLetters[letter] ?? letter).join("");

// Shared addresses depend on this search, so it must never change.
const chainOf = ({ word, length, seed }) =>
  windingChain(word, length, common, diceFrom(seed)) ?? windingChain(word, length, offered, diceFrom(seed));

function randomPuzzle(length, seed = Math.floor(Math.random() * 1e6), dice = Math.random) {
  const starts = shuffled([...common], dice);
  // Each length of a list of one's own has the same chance, however few its words.
  for (const letters of [settings.letters, ...shuffled([...new Set(starts.map((word) => word.length))], dice)]) {
    const word = starts.find((start) => start.length === letters && windingChain(start, length, common, diceFrom(seed)));
    if (word) return { word, length, seed };
  }
}

// What is wrong with the address goes into `problems`, and something else takes its place.
function puzzleAsked(problems) {
  const number = (name, least, most) => {
    const text = asked(name)?.trim();
    if (!text) return undefined;
    if (/^\d+$/.test(text) && text >= least && text <= most) return Number(text);
    problems.push(`The ${name} must be a whole number from ${least} to ${most}, not ${quoted(text)}.`);
    return undefined;
  };
  const [length, seed] = [number("length", FEWEST_WORDS, MOST_WORDS) ?? USUAL_WORDS, number("seed", 0, 999999999)];
  const written = asked("word")?.trim();
  if (written) {
    const puzzle = { word: plain(written), length, seed: seed ?? Math.floor(Math.random() * 1e6) };
    if (allowed.has(puzzle.word) && chainOf(puzzle)) return puzzle;
    const rule = allowed.has(puzzle.word) ? `lead on to a chain of ${FEWEST_WORDS} words` : "be in the word list";
    problems.push(`No chain starts at ${quoted(written)}: the word must ${rule}. Here is another puzzle.`);
  }
  return seed === undefined ? randomPuzzle(length) : randomPuzzle(length, seed, diceFrom(seed));
}
