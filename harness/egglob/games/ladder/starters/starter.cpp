// A word-ladder entry: breadth-first search, backwards from the end.
// To pay less for time, keep an index between calls.
#include <cstdlib>
#include <random>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "egglob.h"  // gives Ladder its C linkage

// For when you need chance: compare --repeat gives each repeat another seed.
static const char *seed = std::getenv("EGGLOB_SEED");
static std::mt19937 dice(seed ? std::atoi(seed) : 1);

long Ladder(const char *start, const char *end, long dictSize, const char *dictionary[],
            const char *chain[], void * /* privStorage */) {
  std::unordered_map<std::string, const char *> unseen;
  size_t letters = std::string_view(end).size();
  for (std::string_view word : std::span(dictionary, dictSize))
    if (word.size() == letters) unseen.emplace(word, word.data());

  std::vector<std::pair<const char *, long>> queue;  // a word, and the next towards the end
  auto reach = [&](const std::string &word, long next) {
    if (auto found = unseen.extract(word)) queue.emplace_back(found.mapped(), next);
  };
  reach(end, -1);
  for (long here = 0; here < std::ssize(queue); here++) {
    std::string word = queue[here].first;
    if (word == start) {
      long length = 0;
      for (; here >= 0; here = queue[here].second) chain[length++] = queue[here].first;
      return length;
    }
    for (char &letter : word) {
      char original = letter;
      for (letter = 'A'; letter <= 'Z'; letter++) reach(word, here);
      letter = original;
    }
  }
  return 0;
}
