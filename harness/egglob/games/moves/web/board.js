// For a game that does not draw itself: the pictures that a terminal would show.
// A game's own also gets the next move, if any, and whether it is illegal.
const drawFrame = (pictures, moves) => [element("pre", pictures[moves.length])];
const describeMove = (pictures, moves, next) => `makes the move numbered ${next}`;
