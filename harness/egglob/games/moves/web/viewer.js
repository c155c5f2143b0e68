// Replays an attempt in the report. attempts.js calls drawAttempt, and board.js supplies drawFrame.
{% include "board.js" %}

let replayed;

function showStep(wanted) {
  const { moves, points, illegal, fault, frames } = replayed;
  const step = Math.max(0, Math.min(moves.length, wanted));
  const refused = step === moves.length && illegal !== null;
  byId("step").value = step;
  byId("position").replaceChildren(...drawFrame(frames, moves.slice(0, step), moves[step] ?? illegal, refused));
  let next = "";
  if (refused) next = `✗ Illegal: ${fault}.`;
  else if (step < moves.length) next = `Next: ${moves[step]}, for ${figures(points[step + 1] - points[step])}.`;
  byId("step-note").className = refused ? "refused" : "";
  byId("step-note").textContent = `After ${step} of ${moves.length} moves: ${figures(points[step])} points. ${next}`;
}

function drawAttempt(drawing) {
  replayed = drawing;
  byId("step").max = drawing.moves.length;
  showStep(drawing.illegal === null ? 0 : Infinity);
}

byId("step").addEventListener("input", () => showStep(byId("step").valueAsNumber));
for (const [id, stride] of Object.entries({ first: -Infinity, back: -1, forward: 1, last: Infinity })) {
  byId(id).addEventListener("click", () => showStep(byId("step").valueAsNumber + stride));
}
