"use strict";
{% include "common.js" %}

const LEAST_IS_BEST = /^(rank|time|penalties|failures|puzzle$|first|last|unfound|detours)/;

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const numeric = heading.classList.contains("number");
  const bestFirst = numeric && !LEAST_IS_BEST.test(heading.dataset.column) ? -1 : 1;
  const sign = { ascending: -1, descending: 1 }[heading.getAttribute("aria-sort")] ?? bestFirst;
  const key = (row) => {
    const cell = row.cells[heading.cellIndex];
    return numeric || "value" in cell.dataset ? cell.dataset.value : cell.textContent;
  };
  const compare = (a, b) => {
    if (a === undefined || b === undefined) return (a === undefined) - (b === undefined); // blanks last
    return sign * (numeric ? a - b : a.localeCompare(b, "en", { numeric: true }));
  };
  body.append(...[...body.rows].sort((a, b) => compare(key(a), key(b))));
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
}

function shape(tag, attributes, text = "") {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return node;
}

document.addEventListener("click", ({ target }) => {
  const heading = target.closest("th[data-column]");
  if (heading) sortBy(heading);
});
