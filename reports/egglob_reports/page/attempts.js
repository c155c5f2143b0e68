// Shows the attempt that the address names, as in #entry=NAME&puzzle=7. The menus only set that.

const { numbers, provisional, order, attempts, outcomes, voids, points, names: puzzleNames, verdicts } = JSON.parse(byId("attempts").textContent);
const played = new Map(order.map((name, place) => [name, attempts[place]]));
const places = new Map(numbers.map((number, place) => [number, place]));
const { boards } = JSON.parse(byId("data").textContent);

const addressOf = (entry, puzzle) => `#entry=${encodeURIComponent(entry)}&puzzle=${puzzle}`;
const called = (puzzle) => (puzzleNames[puzzle] ? `${puzzle} (${puzzleNames[puzzle]})` : `${puzzle}`);
const amountOf = (value) => (points ? countOf(value, points) : `value ${figure(Number(value.toPrecision(10)), 0, { mostPlaces: 20 })}`);

function attemptAt(entry, puzzle) {
  const [outcome, score, earned, ms] = played.get(entry)[places.get(puzzle)] ?? [];
  const [verdict, reason] = outcomes[outcome] ?? [];
  return { verdict, reason, score, earned, ms };
}

function inWords({ verdict, score, earned, ms }) {
  if (!verdict) return "It has not played this puzzle.";
  if (verdict === "ok") return `Accepted. It scored ${asScore(score)}: ${amountOf(earned)} in ${figure(ms, 2)} ms.`;
  return `It ${verdicts[verdict]}, and ${score === null ? "has no score" : `scored ${asScore(score)}`}.`;
}

function standingOf(puzzle) {
  if (voids.includes(puzzle)) return " This puzzle is void, so that does not count.";
  return provisional.includes(puzzle) ? " That counts only toward the provisional rank." : "";
}

function showAttempt(entry, puzzle) {
  if (byId("puzzle").dataset.entry !== entry) {
    byId("puzzle").dataset.entry = entry;
    byId("puzzle").replaceChildren(...numbers.map((number) => {
      const { verdict } = attemptAt(entry, number);
      return new Option(verdict === "ok" ? called(number) : `${called(number)}: ${verdicts[verdict] ?? "not played"}`, number);
    }));
  }
  [byId("entry").value, byId("puzzle").value] = [entry, puzzle];
  byId("to-viewer").href = addressOf(entry, puzzle);

  const attempt = attemptAt(entry, puzzle);
  const board = boards.find((other) => other.entry === entry && other.puzzle === puzzle);
  byId("about").textContent = board?.about ? `Puzzle ${figure(puzzle)}: ${board.about}.` : "";
  byId("verdict").className = attempt.verdict === "ok" ? "" : "refused";
  byId("verdict").textContent = inWords(attempt) + standingOf(puzzle);
  const offences = board?.offences.map(([claim, reason]) => `${claim}: ${reason}`) ?? [];
  const unlisted = board?.offence_count - offences.length;
  if (offences.length && unlisted) offences.push(`and ${figure(unlisted)} more`);
  byId("offences").replaceChildren(...offences.map((text) => element("li", text)));
  byId("detail").textContent = board?.detail ?? attempt.reason ?? "";
  byId("detail").hidden = !byId("detail").textContent || (attempt.verdict === "illegal_word" && offences.length > 0);
  byId("log").hidden = !board?.log;
  byId("log").querySelector("pre").textContent = board?.log ?? "";
  byId("drawing").hidden = !board;
  byId("undrawn").hidden = Boolean(board) || typeof attempt.score !== "number";
  if (board) drawAttempt(board.drawing, attempt.verdict === "ok"); // the game's own
}

// Returns whether the address names an attempt.
function follow(address) {
  // Typed by hand, a + is meant as one; written by a program, it may stand for a space.
  const [asTyped, asForm] = [address.replaceAll("+", "%2B"), address].map((hash) => new URLSearchParams(hash.slice(1)));
  const named = asTyped.has("entry") || asTyped.has("puzzle");
  if (!named && address && byId("puzzle").value) return false; // a section, so the attempt stays
  const written = [asTyped.get("entry") ?? order[0], asForm.get("entry")];
  const entry = written.find((name) => played.has(name?.normalize()))?.normalize();
  const first = numbers.find((number) => !provisional.includes(number)) ?? numbers[0];
  const number = asTyped.get("puzzle") ?? String(first);
  const puzzle = /^\d+$/.test(number) && places.has(Number(number)) ? Number(number) : undefined;
  const problems = [
    entry === undefined && `No entry called “${written[0]}” has played.`,
    puzzle === undefined && `There is no puzzle “${number}”; they go from ${figure(numbers[0])} to ${figure(numbers.at(-1))}${byId("secrecy") ? ", but for any that are secret" : ""}.`,
  ].filter(Boolean);
  byId("bad-address").textContent = problems.join(" ");
  byId("bad-address").hidden = !problems.length;
  byId("attempt").hidden = problems.length > 0;
  showAttempt(entry ?? order[0], puzzle ?? first);
  if (entry === undefined) byId("entry").selectedIndex = -1;
  if (puzzle === undefined) byId("puzzle").selectedIndex = -1;
  return named;
}

// The focus comes along, so that the next Tab is in the viewer.
function followAndScroll() {
  if (!follow(location.hash)) return;
  byId("viewer").scrollIntoView();
  byId("viewer").focus({ preventScroll: true });
}

function linkCells(cells) {
  const [names, columns] = [cells.dataset.entries, cells.dataset.puzzles].map((text) => JSON.parse(text));
  const cellAt = ({ clientX, clientY }) => {
    const box = cells.getBoundingClientRect();
    const part = (share, count) => Math.max(0, Math.min(count - 1, Math.floor(share * count)));
    return [names[part((clientY - box.top) / box.height, names.length)], columns[part((clientX - box.left) / box.width, columns.length)]];
  };
  const tip = cells.appendChild(shape("title", {}));
  cells.addEventListener("pointermove", (event) => {
    const [entry, puzzle] = cellAt(event);
    tip.textContent = `${entry}, puzzle ${called(puzzle)}: ${inWords(attemptAt(entry, puzzle))}`;
  });
  cells.addEventListener("click", (event) => {
    location.hash = addressOf(...cellAt(event));
    followAndScroll();
  });
}

byId("viewer").hidden = !order.length;
if (order.length) {
  byId("entry").append(...order.map((name) => new Option(name, name)));
  for (const menu of [byId("entry"), byId("puzzle")]) {
    menu.addEventListener("change", () => {
      const address = addressOf(byId("entry").value || order[0], byId("puzzle").value || numbers[0]);
      noteInHistory("pushState", null, address);
      follow(address);
    });
  }
  // Also for a link to the attempt that is shown already, which changes no address.
  document.addEventListener("click", ({ target }) => target.closest('a[href^="#entry="]') && setTimeout(followAndScroll));
  if (byId("cells")) linkCells(byId("cells"));
  addEventListener("hashchange", followAndScroll);
  addEventListener("pageshow", () => follow(location.hash)); // after the browser has put back what the menus had
  followAndScroll();
}
