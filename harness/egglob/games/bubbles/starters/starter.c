/* A Bubbles entry: take the first group that there is. Larger groups earn far more. */
#include <stdlib.h>
#include <string.h>

#include "egglob.h"

/* For when you call rand(): compare --repeat gives each repeat another seed. */
__attribute__((constructor)) static void seed_rand(void) {
  const char *seed = getenv("EGGLOB_SEED");
  srand(seed ? atoi(seed) : 1);
}

static char cells[32][32]; /* by column, then by height, with a rim of empty cells */

static void take(int x, int y, char colour) {
  if (cells[x][y] != colour) return;
  cells[x][y] = 0;
  take(x - 1, y, colour), take(x + 1, y, colour), take(x, y - 1, colour), take(x, y + 1, colour);
}

static void settle(long style) {
  for (int from = 1, to = 1; from <= 30; from++) {
    char stack[32] = {0};
    for (int y = 1, top = 1; y <= 30; y++)
      if (cells[from][y]) stack[top++] = cells[from][y], cells[from][y] = 0;
    if (stack[1] || style == EGGLOB_BREAKER) memcpy(cells[to++], stack, sizeof stack);
  }
}

long Bubbles(long rows, long columns, const char board[], long style, long moves[],
             void *privStorage) {
  long count = 0;
  memset(cells, 0, sizeof cells);
  for (long cell = 0; cell < rows * columns; cell++)
    cells[1 + cell % columns][rows - cell / columns] = board[cell];

  for (long cell = 0; cell < rows * columns; cell++) {
    int x = 1 + cell % columns, y = rows - cell / columns;
    if (cells[x][y] && (cells[x][y] == cells[x + 1][y] || cells[x][y] == cells[x][y - 1])) {
      moves[count++] = cell;
      take(x, y, cells[x][y]);
      settle(style);
      cell = -1; /* look again from the start */
    }
  }
  return count;
}
