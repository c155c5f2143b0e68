"use strict";
// Users' text reaches the page through textContent alone.

const byId = (id) => document.getElementById(id);
const figures = (value, digits = 0) =>
  value.toLocaleString("en-US", { minimumFractionDigits: digits, maximumFractionDigits: 2 });

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  const numeric = heading.classList.contains("number");
  const key = (row) => {
    const cell = row.cells[heading.cellIndex];
    return numeric ? cell.dataset.value : cell.textContent;
  };
  const compare = (a, b) => {
    if (a === undefined || b === undefined) return (a === undefined) - (b === undefined); // blanks last
    return sign * (numeric ? a - b : a.localeCompare(b, "en", { numeric: true }));
  };
  body.append(...[...body.rows].sort((a, b) => compare(key(a), key(b))));
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
}

function element(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

function shape(tag, attributes, text = "") {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return node;
}

function showBoard(board, points) {
  const accepted = board.verdict === "ok";
  byId("verdict").className = accepted ? "" : "refused";
  byId("verdict").textContent = accepted
    ? `Scored ${figures(board.score, 2)}: ${figures(board.word_points)} ${points} in ${figures(board.time_ms, 2)} ms.`
    : `Refused: ${board.verdict}. Scored ${figures(board.score, 2)}.`;
  if (board.void) byId("verdict").append(" This puzzle is void, so that does not count.");
  byId("detail").textContent = board.detail;
  byId("detail").hidden = !board.detail || board.offences.length > 0;
  const offences = board.offences.map(([claim, reason]) => `${claim}: ${reason}`);
  const unlisted = board.offence_count - offences.length;
  if (offences.length && unlisted) offences.push(`and ${figures(unlisted)} more`);
  byId("offences").replaceChildren(...offences.map((text) => element("li", text)));
  drawAttempt(board.drawing); // the game's own
  byId("log").hidden = !board.log;
  byId("log").querySelector("pre").textContent = board.log;
}

function startViewer({ order, points, boards }) {
  const [entry, puzzle] = [byId("entry"), byId("puzzle")];
  const boardsOf = (name) => boards.filter((board) => board.entry === name).sort((a, b) => a.puzzle - b.puzzle);
  const choosePuzzle = () => showBoard(boardsOf(entry.value)[puzzle.selectedIndex], points);
  const chooseEntry = () => {
    const before = puzzle.value;
    puzzle.replaceChildren(
      ...boardsOf(entry.value).map(({ puzzle: number, verdict }) =>
        new Option(verdict === "ok" ? number : `${number} (${verdict})`, number, false, `${number}` === before)),
    );
    choosePuzzle();
  };
  entry.append(...order.filter((name) => boardsOf(name).length).map((name) => new Option(name, name)));
  entry.addEventListener("change", chooseEntry);
  puzzle.addEventListener("change", choosePuzzle);
  byId("viewer").hidden = !boards.length;
  if (boards.length) chooseEntry();
}

for (const heading of document.querySelectorAll("th")) heading.addEventListener("click", () => sortBy(heading));
