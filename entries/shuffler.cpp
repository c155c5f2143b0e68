// Shuffle the cubes many times and keep the best deal. Its trie lives in privStorage, and is
// built again only when the dictionary changes. Param `shuffles`: how many (default 2000).
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <random>
#include <string>
#include <string_view>

#include "egglob.h"

namespace {

struct Node {
  int32_t child, sibling;  // 0 for none
  int32_t word;            // its index in the dictionary, plus 1
  uint32_t counted_in : 24, letter : 8;
};

struct Index {
  static constexpr int capacity = EGGLOB_STORAGE_BYTES / sizeof(Node) - 2;
  size_t fingerprint;
  int32_t size;
  uint32_t round;
  Node nodes[capacity];

  int find(int parent, char letter) const {
    int node = nodes[parent].child;
    while (node && nodes[node].letter != letter) node = nodes[node].sibling;
    return node;
  }

  void update(long count, const char *words[]) {
    size_t now = 1;  // neither the size nor the address shows that a dictionary is the same
    for (long i = 0; i < count; i++) now = now * 31 + std::hash<std::string_view>{}(words[i]);
    if (now == fingerprint) return;
    fingerprint = now, size = 1, nodes[0] = {};
    for (long i = 0; i < count; i++) insert(words[i], i);
  }

  void insert(std::string_view word, long index) {
    if (word.size() < 3 || size + word.size() > capacity) return;
    int node = 0;
    for (unsigned char letter : word) {
      int next = find(node, letter);
      if (!next) {
        nodes[next = size++] = {0, nodes[node].child, 0, 0, letter};
        nodes[node].child = next;
      }
      node = next;
    }
    nodes[node].word = index + 1;
  }
};
static_assert(sizeof(Index) <= EGGLOB_STORAGE_BYTES);

struct Search {
  Index &index;
  int side;
  const char *board, **dictionary;
  char **out;
  long found = 0, points = 0;

  void run() {
    index.round = index.round % 0xFFFFFF + 1;
    found = points = 0;
    for (int cell = 0; cell < side * side; cell++) visit(cell / side, cell % side, 0, 0, 0);
  }

  void visit(int row, int col, int node, int letters, uint64_t used) {
    int cell = col + side * row;
    if (row < 0 || row >= side || col < 0 || col >= side || used >> cell & 1) return;
    node = index.find(node, board[cell]), letters++;
    if (node && board[cell] == 'Q') node = index.find(node, 'U'), letters++;
    if (!node) return;
    if (Node &here = index.nodes[node]; here.word && here.counted_in != index.round) {
      here.counted_in = index.round;
      out[found++] = const_cast<char *>(dictionary[here.word - 1]);
      points += letters < 7 ? std::max(1, letters - 3) : 5 + 6 * (letters - 7);
    }
    for (int i = 0; i < 9; i++)
      visit(row + i / 3 - 1, col + i % 3 - 1, node, letters, used | 1ULL << cell);
  }
};

}  // namespace

long Boggle(long dimension, char puzzle[], long dictSize, const char *dictionary[],
            char *wordsFound[], void *privStorage) {
  static const char *seed = std::getenv("EGGLOB_SEED");
  static std::mt19937 random(std::mt19937::default_seed + (seed ? std::atol(seed) - 1 : 0));
  const char *param = std::getenv("EGGLOB_PARAM_SHUFFLES");
  Search search{*static_cast<Index *>(privStorage), int(dimension), puzzle, dictionary, wordsFound};
  search.index.update(dictSize, dictionary);

  std::string best = puzzle;
  long best_points = 0;
  for (long left = param ? std::atol(param) : 2000; left > 0; left--) {
    search.run();
    if (search.points > best_points) best = puzzle, best_points = search.points;
    std::shuffle(puzzle, puzzle + best.size(), random);
  }
  best.copy(puzzle, best.size());
  search.run();
  return search.found;
}
