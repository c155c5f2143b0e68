// An EggLob entry. It looks for each word on the cubes as dealt.
// To score more, rearrange `puzzle` first; to pay less for time, index the dictionary.
#include <bitset>
#include <cstdlib>
#include <random>
#include <span>
#include <string_view>

#include "egglob.h"  // gives Boggle its C linkage

// For when you need chance: compare --repeat gives each repeat another seed.
static const char *seed = std::getenv("EGGLOB_SEED");
static std::mt19937 dice(seed ? std::atoi(seed) : 1);

namespace {

struct Board {
  int side;
  const char *cubes;

  bool has(std::string_view word) const {
    for (int cell = 0; cell < side * side; cell++)
      if (cubes[cell] == word[0] && spells(word, cell / side, cell % side, {})) return true;
    return false;
  }

  bool spells(std::string_view word, int row, int col, std::bitset<49> used) const {
    int cell = col + side * row;
    if (row < 0 || row >= side || col < 0 || col >= side || used[cell]) return false;
    std::string_view face = cubes[cell] == 'Q' ? "QU" : std::string_view(cubes + cell, 1);
    if (!word.starts_with(face)) return false;
    if (word == face) return true;
    used.set(cell);
    for (int i = 0; i < 9; i++)
      if (spells(word.substr(face.size()), row + i / 3 - 1, col + i % 3 - 1, used)) return true;
    return false;
  }
};

}  // namespace

long Boggle(long dimension, char puzzle[], long dictSize, const char *dictionary[],
            char *wordsFound[], void * /* privStorage */) {
  Board board{int(dimension), puzzle};
  long found = 0;
  for (std::string_view word : std::span(dictionary, dictSize))
    if (word.size() >= 3 && board.has(word))
      wordsFound[found++] = const_cast<char *>(word.data());  // the pointer itself, not a copy
  return found;
}
