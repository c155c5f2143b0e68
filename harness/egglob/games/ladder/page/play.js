// The page: boxes, marks and buttons.

const boxes = () => [...byId("steps").querySelectorAll("input")];
const written = () => boxes().map((box) => box.value);
const typed = () => written().map(plain);

let puzzle;
let solution;
let hidden; // what the player had typed, while the page's own chain is revealed
let revealed; // whether the page's own chain was revealed before the player found it; undefined until either
let warned; // that the last hint said to go back

// What is wrong with a box: "" if nothing is, and null if it is too soon to say.
function faultOf(index, words, isBeingTyped) {
  const [word, start, end] = [words[index], solution[0], solution.at(-1)];
  const whole = (other) => other?.length === start.length;
  const [above, below] = [index ? words[index - 1] : start, words[index + 1]];
  if (word.length > start.length) return `more than ${countOf(start.length, "letters")}`;
  if (whole(above) && lettersChanged(word, above) > 1) return `change just one letter of ${above}`;
  if (!whole(word)) return word && !isBeingTyped ? `fewer than ${start.length} letters` : null;
  if ([start, ...words.slice(0, index)].includes(word)) return "used already";
  if (!allowed.has(word)) return "not in the word list";
  const known = words.slice(0, index).findLastIndex(whole);
  const anchor = words[known] ?? start;
  if (lettersChanged(word, anchor) > index - known) return `too far from ${anchor}`;
  if (word === end && words.slice(index + 1).some(Boolean)) return "the last word must come last";
  if (word === end) return "";
  const next = index === words.length - 1 ? end : whole(above) ? null : below;
  return whole(next) && lettersChanged(word, next) !== 1 ? `not one letter from ${next}` : "";
}

function markBoxes(beingTyped) {
  const words = typed();
  boxes().forEach((box, index) => {
    const fault = faultOf(index, words, box === beingTyped);
    box.parentNode.className = `step ${fault === null ? "" : fault ? "bad" : "good"}`;
    box.parentNode.querySelector(".reason").textContent = fault ?? "";
    box.setAttribute("aria-invalid", Boolean(fault));
  });
}

const isPagesChain = (words) => progress(words, solution).chain.join() === solution.slice(0, -1).join();

// Empty unless `words` are a win.
function praiseFor(words) {
  const won = isSolved(words, solution) && !(revealed && isPagesChain(words));
  return won ? `Solved, in ${progress(words, solution).chain.length + 1} words!` : "";
}

// Says `message`, unless the ladder is whole. Returns whether it is.
function mark(message = "") {
  const words = typed();
  markBoxes(document.activeElement);
  byId("reveal").textContent = hidden ? "Undo reveal" : "Reveal";
  byId("add").disabled = Boolean(hidden);
  for (const box of boxes()) box.readOnly = Boolean(hidden); // or undoing it would lose what was typed over it
  const whole = isSolved(words, solution);
  if (whole && isPagesChain(words)) revealed ??= Boolean(hidden);
  keepMoves({ written: written(), hidden, revealed });
  warned = false;
  if (hidden) say(`${praiseFor(hidden.map(plain))} Here is the page's own chain.`.trim());
  else say(whole ? praiseFor(words) || "That chain was revealed. Find another, or try a new puzzle." : message);
  return whole;
}

function addBox() {
  const step = byId("step").content.firstElementChild.cloneNode(true);
  const [box, number] = [step.querySelector("input"), boxes().length + 1];
  step.querySelector(".reason").id = `reason-${number}`;
  box.setAttribute("aria-describedby", `reason-${number}`);
  box.setAttribute("aria-label", `Step ${number}`);
  byId("steps").append(step);
  return box;
}

function fill(words, message) {
  byId("steps").replaceChildren();
  for (const word of words) addBox().value = word;
  mark(message);
}

function hint() {
  const insisting = warned;
  if (mark()) return;
  const found = hintFor(typed(), solution, insisting);
  fill(found.words, found.message);
  warned = found.warned;
}

function toggleReveal() {
  const words = hidden ?? solution.slice(1, -1);
  hidden = hidden ? undefined : written();
  fill(words);
}

function show(chosen, replacing, problems) {
  const before = replacing && !problems.length ? movesKept() : {};
  [puzzle, solution, hidden, revealed] = [chosen, chainOf(chosen), before.hidden, before.revealed];
  goTo({ ...puzzle, word: puzzle.word.toLowerCase() }, replacing);
  byId("start").textContent = solution[0];
  byId("end").textContent = solution.at(-1);
  byId("ladder").style.setProperty("--letters", solution[0].length);
  const short = solution.length < puzzle.length && `The longest chain that was found has ${solution.length} words, not ${puzzle.length}.`;
  fill(before.written ?? solution.slice(2).fill(""), [...problems, short].filter(Boolean).join(" "));
  (boxes().find((box) => !box.value) ?? boxes()[0]).focus();
}

byId("steps").addEventListener("input", () => mark());
byId("steps").addEventListener("focusout", () => markBoxes());
byId("steps").addEventListener("keydown", (event) => {
  const move = { Enter: 1, ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (move) {
    event.preventDefault();
    markBoxes();
    boxes()[boxes().indexOf(event.target) + move]?.focus();
  }
});
onClick(byId("hint"), hint);
onClick(byId("reveal"), toggleReveal);
onNew(() => show(randomPuzzle(puzzle.length), false, []));
byId("add").addEventListener("click", (event) => {
  const box = addBox();
  if (event.pointerType === "touch") box.scrollIntoView({ block: "nearest" }); // a keyboard would cover the button
  else box.focus();
  mark();
});
followAddress(() => {
  const problems = [];
  show(puzzleAsked(problems), true, problems);
});
