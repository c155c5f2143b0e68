// Shows the attempt that the address names, as in #entry=NAME&puzzle=7. The menus only set that.

const { numbers, provisional, order, attempts, outcomes, voids, points, verdicts } = JSON.parse(byId("attempts").textContent);
const played = new Map(order.map((name, place) => [name, attempts[place]]));
const places = new Map(numbers.map((number, place) => [number, place]));
const { boards } = JSON.parse(byId("data").textContent);

const addressOf = (entry, puzzle) => `#entry=${encodeURIComponent(entry)}&puzzle=${puzzle}`;

function attemptAt(entry, puzzle) {
  const [outcome, score, earned, ms] = played.get(entry)[places.get(puzzle)] ?? [];
  const [verdict, reason] = outcomes[outcome] ?? [];
  return { verdict, reason, score, earned, ms };
}

function inWords({ verdict, score, earned, ms }) {
  if (!verdict) return "It has not played this puzzle.";
  if (verdict === "ok") return `Accepted. It scored ${figures(score, 2)}: ${figures(earned)} ${points} in ${figures(ms, 2)} ms.`;
  return `It ${verdicts[verdict]}, and ${score === null ? "has no score" : `scored ${figures(score, 2)}`}.`;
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
      return new Option(verdict === "ok" ? number : `${number}: ${verdicts[verdict] ?? "not played"}`, number);
    }));
  }
  [byId("entry").value, byId("puzzle").value] = [entry, puzzle];

  const attempt = attemptAt(entry, puzzle);
  const board = boards.find((one) => one.entry === entry && one.puzzle === puzzle);
  byId("verdict").className = attempt.verdict === "ok" ? "" : "refused";
  byId("verdict").textContent = inWords(attempt) + standingOf(puzzle);
  const offences = board?.offences.map(([claim, reason]) => `${claim}: ${reason}`) ?? [];
  const unlisted = board?.offence_count - offences.length;
  if (offences.length && unlisted) offences.push(`and ${figures(unlisted)} more`);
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
function followAddress() {
  // Typed by hand, a + is meant as one; written by a program, it may stand for a space.
  const [asTyped, asForm] = [location.hash.replaceAll("+", "%2B"), location.hash].map((hash) => new URLSearchParams(hash.slice(1)));
  const named = asTyped.has("entry") || asTyped.has("puzzle");
  if (!named && location.hash && byId("puzzle").value) return false; // a section, so the attempt stays
  const written = [asTyped.get("entry") ?? order[0], asForm.get("entry")];
  const entry = written.find((name) => played.has(name?.normalize()))?.normalize();
  const first = numbers.find((number) => !provisional.includes(number)) ?? numbers[0];
  const number = asTyped.get("puzzle") ?? String(first);
  const puzzle = /^\d+$/.test(number) && places.has(Number(number)) ? Number(number) : undefined;
  const problems = [
    entry === undefined && `No entry called “${written[0]}” has played.`,
    puzzle === undefined && `There is no puzzle “${number}”; they go from ${figures(numbers[0])} to ${figures(numbers.at(-1))}${byId("secrecy") ? ", but for any that are secret" : ""}.`,
  ].filter(Boolean);
  byId("bad-address").textContent = problems.join(" ");
  byId("bad-address").hidden = !problems.length;
  byId("attempt").hidden = problems.length > 0;
  showAttempt(entry ?? order[0], puzzle ?? first);
  if (entry === undefined) byId("entry").selectedIndex = -1;
  if (puzzle === undefined) byId("puzzle").selectedIndex = -1;
  return named;
}

function followAndScroll() {
  if (followAddress()) byId("viewer").scrollIntoView();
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
    tip.textContent = `${entry}, puzzle ${puzzle}: ${inWords(attemptAt(entry, puzzle))}`;
  });
  cells.addEventListener("click", (event) => {
    location.hash = addressOf(...cellAt(event));
    byId("viewer").scrollIntoView();
  });
}

byId("viewer").hidden = !order.length;
if (order.length) {
  byId("entry").append(...order.map((name) => new Option(name, name)));
  for (const menu of [byId("entry"), byId("puzzle")]) {
    menu.addEventListener("change", () => {
      history.pushState(null, "", addressOf(byId("entry").value || order[0], byId("puzzle").value || numbers[0]));
      followAddress();
    });
  }
  // Also for a link to the attempt that is shown already, which changes no address.
  for (const link of document.querySelectorAll('a[href^="#entry="]')) link.addEventListener("click", () => setTimeout(followAndScroll));
  if (byId("cells")) linkCells(byId("cells"));
  addEventListener("hashchange", followAndScroll);
  addEventListener("pageshow", followAddress); // after the browser has put back what the menus had
  followAndScroll();
}
