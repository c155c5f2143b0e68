/* An Alchemy entry: take the first square that fits. Filling lines on purpose earns far more. */
#include <stdlib.h>

#include "egglob.h"

/* For when you call rand(): compare --repeat gives each repeat another seed. */
__attribute__((constructor)) static void seed_rand(void) {
  const char *seed = getenv("EGGLOB_SEED");
  srand(seed ? atoi(seed) : 1);
}

static int match(int piece, int other) {
  if (!other || piece == EGGLOB_WILD || other == EGGLOB_WILD) return 1;
  return piece / 16 == other / 16 || piece % 16 == other % 16;
}

long Alchemy(long size, const unsigned char board[], const unsigned char cleared[], long piece,
             long piecesLeft, void *privStorage) {
  long choice = EGGLOB_DISCARD, pieces = 0;
  for (long cell = 0; cell < size * size; cell++) pieces += board[cell] != 0;

  for (long cell = 0; cell < size * size; cell++) {
    long x = cell % size, y = cell / size;
    int left = x ? board[cell - 1] : 0, right = x + 1 < size ? board[cell + 1] : 0;
    int above = y ? board[cell - size] : 0, below = y + 1 < size ? board[cell + size] : 0;
    if (board[cell] || (pieces && !(left || right || above || below))) continue;
    if (match(piece, left) && match(piece, right) && match(piece, above) && match(piece, below)) {
      if (!cleared[cell]) return cell;
      if (choice == EGGLOB_DISCARD) choice = cell;
    }
  }
  return choice;
}
