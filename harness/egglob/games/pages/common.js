// What every page uses. Users' text reaches a page through textContent alone.

const byId = (id) => document.getElementById(id);
const element = (tag, text = "") => Object.assign(document.createElement(tag), { textContent: text });

// As in figures.py.
const figure = (value, places = 0, { mostPlaces = 2 } = {}) =>
  value.toLocaleString("en-US", { minimumFractionDigits: places, maximumFractionDigits: mostPlaces, signDisplay: "negative" });
const asScore = (value) => (Math.abs(value) < 0.1 ? figure(Number(value.toPrecision(2)), 2, { mostPlaces: 20 }) : figure(value, 2));
const singularOf = (plural) => plural.replace(/ies$/, "y").replace(/(ch|sh|ss|x)es$|(ss)$|s$/, "$1$2");
const countOf = (count, plural) => `${figure(count)} ${figure(Math.abs(count)) === "1" ? singularOf(plural) : plural}`;

// `how` is pushState or replaceState. A preview may refuse it, and so may a browser that is asked too often.
function noteInHistory(how, state, address) {
  try {
    history[how](state, "", address);
  } catch {
    // The page goes on, and only its address falls behind.
  }
}
