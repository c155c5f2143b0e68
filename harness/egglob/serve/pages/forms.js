// Forms are sent from here, so that the page stays whatever becomes of them.

const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;
let key = newKey(); // the server stores an upload once, however often it comes with this key
let sending = null;

function say(problem) {
  byId("problem").textContent = problem;
  byId("problem").hidden = !problem;
  if (problem) byId("problem").scrollIntoView({ block: "nearest" });
}

// The chosen files by path, without those that the judge would leave out as litter.
function filesOf(form) {
  const litter = new RegExp(`^(?:${form.dataset.litter})$`, "s");
  const marks = form.dataset.venvMarks.split(" ");
  const files = [...form.elements.file].flatMap((input) => [...input.files]);
  const inFolder = files.map((file) => file.webkitRelativePath.split("/"));
  const venvs = new Set(inFolder.flatMap((parts) => parts.flatMap((part, at) => (at > 1 && marks.includes(part) ? [parts.slice(0, at).join("/")] : []))));
  const isLitter = (parts) => parts.some((part, at) => at > 0 && (litter.test(part) || venvs.has(parts.slice(0, at).join("/"))));
  return files.filter((_, at) => !isLitter(inFolder[at])).map((file) => [file.webkitRelativePath || file.name, file]);
}

async function send(form) {
  const isUpload = form.id === "upload";
  const unstored = (problem) => `${sentence(problem)} ${isUpload ? `This upload was not stored. ${byId("entry").textContent}` : ""}`;
  const body = new FormData(form);
  if (isUpload) {
    const files = filesOf(form);
    if (!files.length) return say("Choose a file, or a folder that has your code.");
    // The server hangs up on too large an upload, and then a browser gets no reason.
    if (files.reduce((sum, [, file]) => sum + file.size, 0) > form.dataset.most) return say(unstored(form.dataset.tooLarge));
    body.delete("file");
    try {
      for (const [path, file] of files) body.append("file", new Blob([await file.arrayBuffer()]), path);
    } catch {
      return say(unstored("a file has changed since you chose it; choose it again"));
    }
  }
  const headers = { "X-Requested-With": "egglob", "Idempotency-Key": key };
  const answer = await fetch(form.action, { method: "POST", body, headers, signal: sending.signal }).catch(() => null);
  if (answer?.redirected) return location.assign(answer.url);
  const { detail } = (await answer?.json().catch(() => null)) ?? {};
  if (detail) return say(answer.status === 401 ? unstored(detail) : sentence(detail));
  if (answer?.status === 413) return say(unstored("a proxy in front of the contest refused it as too large; send less, or tell the organiser"));
  const cause = sending.signal.aborted ? "You stopped it" : "The server did not answer";
  say(isUpload ? `${cause}, so this upload may not have been stored. ${byId("entry").textContent} Send it again: it will not be stored twice.` : `${cause}. Try again.`);
}

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (sending) return;
  const button = event.target.querySelector("button");
  const stop = Object.assign(element("button", "Stop"), { type: "button", onclick: () => sending.abort() });
  [sending, button.disabled] = [new AbortController(), true];
  if (event.target.id === "upload") button.after(stop);
  say("");
  await send(event.target).finally(() => {
    [sending, button.disabled] = [null, false];
    stop.remove();
    event.target.elements.token?.select(); // for another try
  });
});

// One submission is a file or a folder, and not both.
document.addEventListener("change", ({ target }) => {
  if (target.type !== "file") return;
  for (const other of target.form.elements.file) if (other !== target) other.value = "";
  key = newKey();
});
