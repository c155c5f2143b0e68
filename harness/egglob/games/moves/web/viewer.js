// Replays an attempt in the report. attempts.js calls drawAttempt, and board.js supplies drawFrame and describeMove.
{% include "board.js" %}

let replayed;

function whatFollows(step) {
  const { moves, points, illegal, fault, frames, stopped } = replayed;
  if (step < moves.length) {
    const earned = countOf(points[step + 1] - points[step], "points");
    return `Next it ${describeMove(frames, moves.slice(0, step), moves[step])}, and earns ${earned}.`;
  }
  if (illegal !== null) return `✗ Illegal: ${fault}.`;
  return stopped ? "✗ It failed here, before it gave another move." : "That is the end.";
}

function showStep(wanted) {
  const { moves, points, illegal, frames, stopped, stored } = replayed;
  const step = Math.max(0, Math.min(moves.length, wanted));
  const atFault = step === moves.length && (illegal !== null || stopped);
  byId("step").value = step;
  byId("position").replaceChildren(...drawFrame(frames, moves.slice(0, step), moves[step] ?? illegal, atFault));
  byId("step-note").className = atFault ? "refused" : "";
  byId("step-note").textContent = stored
    ? `After ${figure(step)} of ${countOf(moves.length, "moves")}: ${countOf(points[step], "points")}. ${whatFollows(step)}`
    : "This is the start. The run has no record of any moves that it made.";
}

function drawAttempt(drawing, accepted) {
  replayed = drawing;
  byId("step").max = drawing.moves.length;
  showStep(accepted ? 0 : Infinity);
}

byId("step").addEventListener("input", () => showStep(byId("step").valueAsNumber));
for (const [id, stride] of Object.entries({ first: -Infinity, back: -1, forward: 1, last: Infinity })) {
  byId(id).addEventListener("click", () => showStep(byId("step").valueAsNumber + stride));
}
