// attempts.js calls this with the address of an image, or with none.
function drawAttempt(image) {
  byId("picture").hidden = !image;
  if (image) byId("picture").src = image;
}
