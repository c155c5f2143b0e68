// Draws an attempt at EggLob in the report. attempts.js calls drawAttempt, and common.js and page.js lend their helpers.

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

// The cells that spell a word, by backtracking. A board on which that is hard comes with its paths.
function pathOf(word, rows) {
  const faces = rows.flatMap((row) => row.toUpperCase().split(" "));
  const side = rows.length;
  const touch = (a, b) => Math.abs((a % side) - (b % side)) < 2 && Math.abs(Math.floor(a / side) - Math.floor(b / side)) < 2;
  const extend = (path, rest) => {
    if (!rest) return path;
    for (const [cell, face] of faces.entries()) {
      const fits = rest.startsWith(face) && !path.includes(cell) && (!path.length || touch(cell, path.at(-1)));
      const whole = fits && extend([...path, cell], rest.slice(face.length));
      if (whole) return whole;
    }
  };
  return extend([], word);
}

let shownBoard;
let isChosen; // until a word is, the pointer may show any

const wordsIn = (id) => [...byId(id).children].filter((button) => !button.hidden);

function showPath(button) {
  for (const other of document.querySelectorAll(".words .on")) other.classList.remove("on");
  button.classList.add("on");
  const word = button.firstChild.data;
  drawBoard("after", shownBoard.after, shownBoard.paths[word] ?? pathOf(word, shownBoard.after));
}

// A list is one tab stop.
function stopAt(list, stop) {
  for (const button of list.children) button.tabIndex = button === stop ? 0 : -1;
}

function filterWords() {
  const wanted = byId("filter").value.trim().toUpperCase();
  for (const id of ["words", "missed"]) {
    for (const button of byId(id).children) button.hidden = !button.firstChild.data.includes(wanted);
    stopAt(byId(id), wordsIn(id).find((button) => button.classList.contains("on")) ?? wordsIn(id)[0]);
  }
  const none = wanted && !wordsIn("words").length && !wordsIn("missed").length;
  byId("no-match").textContent = none ? `No word listed here has ${wanted}.` : "";
}

function listWords(id, title, byPoints, count) {
  const words = byPoints.flatMap(([points, group]) => group.split(" ").map((word) => [word, points]));
  const part = words.length < count ? `the best ${figure(words.length)} of ` : "";
  byId(`${id}-title`).textContent = `${title}: ${part}${figure(count)}`;
  byId(`${id}-title`).hidden = !count;
  byId(id).replaceChildren(
    ...words.map(([word, points]) => {
      const button = element("button", word);
      if (points) button.append(element("small", figure(points)));
      return button;
    }),
  );
  byId(id).scrollTop = 0;
}

function drawAttempt(board, accepted) {
  [shownBoard, isChosen] = [board, false];
  drawBoard("before", board.before);
  drawBoard("after", board.after);
  listWords("words", accepted ? "Words" : "Legal words, which earned nothing", board.words, board.word_count);
  listWords("missed", "Missed", board.missed, board.missed_count);
  byId("filter").hidden = !board.word_count && !board.missed_count;
  if (byId("filter").hidden) byId("filter").value = "";
  filterWords();
  if (accepted && wordsIn("words").length) showPath(wordsIn("words")[0]);
}

byId("filter").addEventListener("input", filterWords);
for (const id of ["words", "missed"]) {
  const onWord = (type, action) => byId(id).addEventListener(type, (event) => {
    const button = event.target.closest("button");
    if (button) action(button, event);
  });
  const choose = (button) => {
    isChosen = true;
    stopAt(byId(id), button);
    showPath(button);
  };
  onWord("click", choose);
  onWord("focusin", choose);
  onWord("mousemove", (button) => isChosen || button.classList.contains("on") || showPath(button));
  onWord("keydown", (button, event) => {
    const [words, at] = [wordsIn(id), wordsIn(id).indexOf(button)];
    const places = { ArrowLeft: at - 1, ArrowUp: at - 1, ArrowRight: at + 1, ArrowDown: at + 1, Home: 0, End: words.length - 1 };
    if (!(event.key in places) || event.altKey || event.metaKey) return;
    event.preventDefault();
    words[places[event.key]]?.focus();
  });
}
