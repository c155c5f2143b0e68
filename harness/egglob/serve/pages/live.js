{% include "page.js" %}

const EVERY_MS = 2000;
const FOCUSABLE = "a, button, input, summary, [tabindex]";

// Each part as the server last sent it, since the reader may have sorted or opened things in it.
const asSent = new Map([...document.querySelectorAll("[data-live]")].map((part) => [part.id, part.innerHTML]));
let mark = byId("hours").dataset.mark;

function replacePart(part, newer) {
  if (asSent.get(part.id) === newer.innerHTML) return;
  asSent.set(part.id, newer.innerHTML);
  const all = (selector) => [...part.querySelectorAll(selector)];
  const focus = all(FOCUSABLE).indexOf(document.activeElement);
  const scrolled = all(".scroll").map((region) => region.scrollLeft);
  const sorted = all("[aria-sort]").map((heading) => [heading.dataset.column, heading.getAttribute("aria-sort")]);
  part.replaceChildren(...newer.childNodes);
  for (const [column, order] of sorted) {
    const heading = all("th").find((cell) => cell.dataset.column === column);
    while (heading && heading.getAttribute("aria-sort") !== order) sortBy(heading);
  }
  all(".scroll").forEach((region, at) => (region.scrollLeft = scrolled[at] ?? 0));
  all(FOCUSABLE)[focus]?.focus({ preventScroll: true });
}

// The standings and the rules are drawn once for all readers.
function personalise(own) {
  if (byId("server")) byId("server").textContent = location.origin;
  for (const cell of document.querySelectorAll("td[data-column=entry]")) {
    cell.parentNode.ariaCurrent = cell.textContent === own ? "true" : null;
  }
}

async function poll() {
  try {
    const answer = document.hidden ? null : await fetch(`${location.pathname}?since=${mark}`);
    if (answer?.status === 200) {
      const newer = new DOMParser().parseFromString(await answer.text(), "text/html");
      mark = newer.getElementById("hours").dataset.mark;
      for (const part of newer.querySelectorAll("[data-live]")) if (byId(part.id)) replacePart(byId(part.id), part);
      personalise(newer.getElementById("standings")?.dataset.own);
    }
    byId("offline").hidden = !answer || answer.ok;
  } catch {
    byId("offline").hidden = false;
  }
  setTimeout(poll, EVERY_MS);
}

// The server hangs up on too large an upload, and then a browser shows no reason.
document.addEventListener("change", ({ target }) => {
  const size = [...(target.files ?? [])].reduce((sum, file) => sum + file.size, 0);
  target.setCustomValidity(size > target.form.dataset.most ? target.form.dataset.tooLarge : "");
});

// A second click would send it twice.
document.addEventListener("submit", ({ target }) => (target.querySelector("button").disabled = true));
addEventListener("pageshow", () => document.querySelectorAll("form button").forEach((button) => (button.disabled = false)));

personalise(byId("standings")?.dataset.own);
if (mark) setTimeout(poll, EVERY_MS);
