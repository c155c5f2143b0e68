// Draws a chain in the report. attempts.js calls drawAttempt, and common.js lends its helpers.

function drawChain(id, title, words, wrong = []) {
  byId(`${id}-title`).textContent = title;
  byId(id).replaceChildren(...words.map((word, place) => {
    const [step, box, last] = [element("li", ""), element("span", ""), words[place - 1]];
    const changed = (letter, at) => last?.length === word.length && last[at] !== letter;
    box.append(...[...word].map((letter, at) => (changed(letter, at) ? element("u", letter) : letter)));
    step.append(box);
    step.classList.toggle("wrong", wrong.includes(place));
    return step;
  }));
}

function drawAttempt({ ends, chain, length, wrong, shortest }) {
  byId("ends").textContent = `From ${ends[0]} to ${ends[1]}`;
  const cut = chain?.length < length ? `, of which these are the first ${figure(chain.length)}` : "";
  const title = length ? `Its chain has ${countOf(length, "words")}${cut}.` : "It said that there is no chain.";
  drawChain("chain", chain ? title : "", chain ?? [], wrong);
  drawChain("shortest", shortest.length ? `A shortest chain has ${countOf(shortest.length, "words")}.` : "", shortest);
}
