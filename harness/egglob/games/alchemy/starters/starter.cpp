// An Alchemy entry: take the first square that fits. Filling lines on purpose earns far more.
#include <algorithm>
#include <array>
#include <cstdlib>
#include <random>

#include "egglob.h"  // gives Alchemy its C linkage

// For when you need chance: compare --repeat gives each repeat another seed.
static const char *seed = std::getenv("EGGLOB_SEED");
static std::mt19937 dice(seed ? std::atoi(seed) : 1);

long Alchemy(long size, const unsigned char board[], const unsigned char cleared[], long piece,
             long /* piecesLeft */, void * /* privStorage */) {
  auto at = [&](long x, long y) -> int {
    return 0 <= x && x < size && 0 <= y && y < size ? board[x + size * y] : 0;
  };
  auto suits = [&](int other) {
    return !other || piece == EGGLOB_WILD || other == EGGLOB_WILD || piece / 16 == other / 16 ||
           piece % 16 == other % 16;
  };
  bool anywhere = std::count(board, board + size * size, 0) == size * size;

  for (bool was_cleared : {false, true})
    for (long cell = 0; cell < size * size; cell++) {
      long x = cell % size, y = cell / size;
      std::array around{at(x - 1, y), at(x + 1, y), at(x, y - 1), at(x, y + 1)};
      bool open = !board[cell] && (anywhere || std::ranges::max(around));
      if (open && cleared[cell] == was_cleared && std::ranges::all_of(around, suits)) return cell;
    }
  return EGGLOB_DISCARD;
}
