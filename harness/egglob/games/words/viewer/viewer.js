// Draws an attempt at a word game in the report. page.js calls drawAttempt, and lends its helpers.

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

function drawAttempt(board) {
  drawBoard("before", board.before);
  drawBoard("after", board.after);
  listWords("words", "Words", board.words, board.word_count, board);
  listWords("missed", "Missed", board.missed, board.missed_count, board);
  byId("words").firstChild?.click();
}
