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

function drawBoard(id, rows, path = []) {
  byId(id).parentNode.hidden = !rows.length;
  const faces = rows.map((row) => row.split(" "));
  const cells = faces.flatMap((row, y) => row.map((face, x) => ({ face, x, y })));
  const width = Math.max(0, ...faces.map((row) => row.length));
  const picture = shape("svg", { viewBox: `0 0 ${width} ${rows.length}`, role: "img", "aria-label": rows.join(", ") });
  cells.forEach(({ x, y }, cell) => {
    const look = { width: 0.92, height: 0.92, rx: 0.12, class: path.includes(cell) ? "on" : "" };
    picture.append(shape("rect", { x: x + 0.04, y: y + 0.04, ...look }));
  });
  const steps = path.map((cell) => cells[cell]);
  picture.append(
    shape("polyline", { points: steps.map(({ x, y }) => `${x + 0.5},${y + 0.5}`).join(" ") }),
    ...steps.map(({ x, y }, step) => shape("text", { x: x + 0.11, y: y + 0.2, class: "step" }, step + 1)),
    ...cells.map(({ face, x, y }) => shape("text", { x: x + 0.5, y: y + 0.52 }, face)),
  );
  byId(id).replaceChildren(picture);
}

function listWords(id, title, words, count, board) {
  const part = words.length < count ? `the best ${figures(words.length)} of ` : "";
  byId(`${id}-title`).textContent = `${title}: ${part}${figures(count)}`;
  byId(`${id}-title`).hidden = !count;
  byId(id).replaceChildren(
    ...words.map(([word, points, packedPath]) => {
      const button = element("button", word);
      if (points) button.append(element("small", figures(points)));
      const showPath = () => {
        document.querySelector(".words .on")?.classList.remove("on");
        button.classList.add("on");
        drawBoard("after", board.after, [...packedPath].map((mark) => mark.codePointAt(0) - 63));
      };
      for (const event of ["mouseenter", "focus", "click"]) button.addEventListener(event, showPath);
      return button;
    }),
  );
  byId(id).scrollTop = 0;
}

function showBoard(board) {
  const accepted = board.verdict === "ok";
  byId("verdict").className = accepted ? "" : "refused";
  byId("verdict").textContent = accepted
    ? `Scored ${figures(board.score, 2)}: ${figures(board.word_points)} word points in ${figures(board.time_ms, 2)} ms.`
    : `Refused: ${board.verdict}. Scored ${figures(board.score, 2)}.`;
  byId("detail").textContent = board.detail;
  byId("detail").hidden = !board.detail || board.offences.length > 0;
  const offences = board.offences.map(([claim, reason]) => `${claim}: ${reason}`);
  const unlisted = board.offence_count - offences.length;
  if (offences.length && unlisted) offences.push(`and ${figures(unlisted)} more`);
  byId("offences").replaceChildren(...offences.map((text) => element("li", text)));
  drawBoard("before", board.before);
  drawBoard("after", board.after);
  listWords("words", "Words", board.words, board.word_count, board);
  listWords("missed", "Missed", board.missed, board.missed_count, board);
  byId("words").firstChild?.click();
  byId("log").hidden = !board.log;
  byId("log").querySelector("pre").textContent = board.log;
}

function startViewer({ order, boards }) {
  const [entry, puzzle] = [byId("entry"), byId("puzzle")];
  const boardsOf = (name) => boards.filter((board) => board.entry === name).sort((a, b) => a.puzzle - b.puzzle);
  const choosePuzzle = () => showBoard(boardsOf(entry.value)[puzzle.selectedIndex]);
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
startViewer(JSON.parse(byId("data").textContent));
