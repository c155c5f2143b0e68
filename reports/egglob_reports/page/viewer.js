// For a game that has no viewer of its own: the picture that a terminal would show.
function drawAttempt(picture) {
  byId("picture").textContent = picture;
}
