// The word list, and the puzzle that an address stands for: ?word=cold&length=5&seed=7.

const USUAL_WORDS = 5;
const MOST_WORDS = 100;
const MOST_STARTS = 10;

const settings = JSON.parse(byId("settings").textContent);
const listed = byId("words").textContent.split(" ").filter(Boolean);
const allowed = new Set(listed.map((word) => word.toUpperCase()));
const withheld = new Set(settings.withheld);
// What a puzzle or a hint may hold: at best a common word, and otherwise any that is fit.
const common = new Set(listed.filter((word) => word === word.toUpperCase() && !withheld.has(word)));
const offered = new Set([...allowed].filter((word) => !withheld.has(word)));

// As plain_word() in reader.py.
const plain = (text) => [...text.toUpperCase().normalize("NFD").replace(/[\p{M}\s]/gu, "")]
  .map((letter) => settings.plainLetters[letter] ?? letter).join("");

// Shared addresses depend on this search, so it must never change.
const chainOf = ({ word, length, seed }) =>
  windingChain(word, length, common, diceFrom(seed)) ?? windingChain(word, length, offered, diceFrom(seed));

// As make_chain() in puzzle_maker.py: the first start that leads the whole way, or else the best of a few.
function randomPuzzle(length, seed = randomSeed()) {
  const dice = diceFrom(seed);
  const starts = shuffled([...common], dice);
  // Each length of a list of one's own has the same chance, however few its words.
  for (const letters of [settings.letters, ...shuffled([...new Set(starts.map((word) => word.length))], dice)]) {
    let [best, tried] = [[], 0];
    for (const start of starts) {
      const chain = start.length === letters && windingChain(start, length, common, diceFrom(seed));
      if (chain && chain.length > best.length) best = chain;
      if (chain && (++tried === MOST_STARTS || best.length === length)) break;
    }
    if (best.length) return { word: best[0], length, seed };
  }
}

// What is wrong with the address goes into `problems`, and something else takes its place.
function puzzleAsked(problems) {
  const checked = (name, rule, isSound) => {
    const text = asked(name)?.trim();
    if (text && /^-?\d+$/.test(text) && isSound(text)) return text;
    if (text) problems.push(`The ${name} must be ${rule}, not ${quoted(text)}.`);
    return undefined;
  };
  const lengths = `a whole number from ${FEWEST_WORDS} to ${MOST_WORDS}`;
  const length = Number(checked("length", lengths, (text) => text >= FEWEST_WORDS && text <= MOST_WORDS) ?? USUAL_WORDS);
  const seed = checked("seed", "a whole number", () => true) ?? randomSeed();
  const written = asked("word")?.trim();
  if (written) {
    const puzzle = { word: plain(written), length, seed };
    if (allowed.has(puzzle.word) && chainOf(puzzle)) return puzzle;
    const rule = allowed.has(puzzle.word) ? `lead on to a chain of ${FEWEST_WORDS} words` : "be in the word list";
    problems.push(`No chain starts at ${quoted(written)}: the word must ${rule}. Here is another puzzle.`);
  }
  return randomPuzzle(length, seed);
}
