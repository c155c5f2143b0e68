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
  const opened = all("details").map((details) => details.open);
  part.replaceChildren(...newer.childNodes);
  all("details").forEach((details, at) => (details.open = opened[at] ?? details.open));
  for (const [column, order] of sorted) {
    const heading = all("th").find((cell) => cell.dataset.column === column);
    while (heading && heading.getAttribute("aria-sort") !== order) sortBy(heading);
  }
  all(".scroll").forEach((region, at) => (region.scrollLeft = scrolled[at] ?? 0));
  all(FOCUSABLE)[focus]?.focus({ preventScroll: true });
}

// The standings are drawn once for all readers, and only a browser knows the site's address.
function personalise(own) {
  for (const server of document.querySelectorAll(".server")) server.textContent = byId("home").href;
  for (const cell of document.querySelectorAll("td[data-column=entry]")) {
    cell.parentNode.ariaCurrent = cell.textContent === own ? "true" : null;
  }
}

async function poll() {
  try {
    const address = new URL(location);
    address.searchParams.set("since", mark);
    const answer = document.hidden ? null : await fetch(address);
    if (answer?.status === 401) return location.reload(); // which says why, and asks for a token
    if (answer?.status === 200) {
      const newer = new DOMParser().parseFromString(await answer.text(), "text/html");
      mark = newer.getElementById("hours").dataset.mark;
      for (const part of newer.querySelectorAll("[data-live]")) if (byId(part.id)) replacePart(byId(part.id), part);
      personalise(newer.getElementById("standings")?.dataset.own);
    }
    byId("offline").hidden = !answer || answer.status < 500;
  } catch {
    byId("offline").hidden = false;
  }
  setTimeout(poll, EVERY_MS);
}

{% include "forms.js" %}

personalise(byId("standings")?.dataset.own);
if (mark) setTimeout(poll, EVERY_MS);
