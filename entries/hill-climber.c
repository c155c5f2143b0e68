/* Swap two cubes at random, and keep the swap unless it loses points.
   Param `swaps`: how many to try for each cube (default 30). */
#include <stdlib.h>

#include "egglob.h"

typedef struct { long from, to; } Range; /* the dictionary's words that share a prefix */

static const char **words;
static char *board, **out;
static int side;
static unsigned *counted_in, round_number;
static long total, found;

static long points(int letters) {
  static const int short_words[] = {0, 0, 0, 1, 1, 2, 3};
  return letters < 7 ? short_words[letters] : 5 + 6 * (letters - 7);
}

static long first_from(Range range, int depth, char letter) {
  while (range.from < range.to) {
    long middle = (range.from + range.to) / 2;
    if (words[middle][depth] < letter) range.from = middle + 1;
    else range.to = middle;
  }
  return range.from;
}

static Range narrow(Range range, int depth, char letter) {
  range.from = first_from(range, depth, letter);
  range.to = first_from(range, depth, letter + 1);
  return range;
}

static void visit(int row, int col, Range range, int depth, unsigned long long used) {
  int cell = col + side * row;
  if (row < 0 || row >= side || col < 0 || col >= side || used >> cell & 1) return;
  range = narrow(range, depth++, board[cell]);
  if (board[cell] == 'Q') range = narrow(range, depth++, 'U');
  if (range.from == range.to) return;
  if (depth >= 3 && !words[range.from][depth] && counted_in[range.from] != round_number) {
    counted_in[range.from] = round_number;
    total += points(depth);
    out[found++] = (char *)words[range.from];
  }
  for (int i = 0; i < 9; i++)
    visit(row + i / 3 - 1, col + i % 3 - 1, range, depth, used | 1ULL << cell);
}

/* Lists the board's words in `out`, and returns their points. */
static long score(long dictSize) {
  round_number++;
  total = found = 0;
  for (int cell = 0; cell < side * side; cell++)
    visit(cell / side, cell % side, (Range){0, dictSize}, 0, 0);
  return total;
}

static void swap(int a, int b) {
  char cube = board[a];
  board[a] = board[b];
  board[b] = cube;
}

long Boggle(long dimension, char puzzle[], long dictSize, const char *dictionary[],
            char *wordsFound[], void *privStorage) {
  const char *param = getenv("EGGLOB_PARAM_SWAPS");
  int cells = dimension * dimension;
  words = dictionary, board = puzzle, out = wordsFound, side = dimension;
  counted_in = privStorage; /* it starts zeroed, and round_number only grows */

  long best = score(dictSize);
  for (long left = cells * (param ? atol(param) : 30); left > 0; left--) {
    int a = rand() % cells, b = rand() % cells;
    if (board[a] == board[b]) continue;
    swap(a, b);
    if (score(dictSize) >= best) best = total;
    else swap(a, b);
  }
  score(dictSize);
  return found;
}
