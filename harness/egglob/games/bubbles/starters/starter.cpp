// A Bubbles entry: take the first group that there is. Larger groups earn far more.
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

#include "egglob.h"  // gives Bubbles its C linkage

// For when you need chance: compare --repeat gives each repeat another seed.
static const char *seed = std::getenv("EGGLOB_SEED");
static std::mt19937 dice(seed ? std::atoi(seed) : 1);

struct Board {
  std::vector<std::string> stacks;  // each column, from the bottom up

  char at(size_t x, size_t y) const {
    return x < stacks.size() && y < stacks[x].size() ? stacks[x][y] : 0;
  }
  void mark(size_t x, size_t y, char colour) {
    if (at(x, y) != colour) return;
    stacks[x][y] = '*';
    mark(x - 1, y, colour), mark(x + 1, y, colour), mark(x, y - 1, colour), mark(x, y + 1, colour);
  }
};

long Bubbles(long rows, long columns, const char board[], long style, long moves[],
             void * /* privStorage */) {
  Board now{std::vector<std::string>(columns)};
  for (long cell = rows * columns; cell--;) now.stacks[cell % columns] += board[cell];

  long count = 0;
  for (long cell = 0; cell < rows * columns; cell++) {
    size_t x = cell % columns, y = rows - 1 - cell / columns;
    char colour = now.at(x, y);
    if (!colour || (colour != now.at(x + 1, y) && colour != now.at(x, y - 1))) continue;
    moves[count++] = cell;
    now.mark(x, y, colour);
    for (auto &stack : now.stacks) std::erase(stack, '*');
    if (style == EGGLOB_SAMEGAME) std::erase(now.stacks, "");
    cell = -1;  // look again from the start
  }
  return count;
}
