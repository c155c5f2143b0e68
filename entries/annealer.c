/* Simulated annealing over swaps of two cubes, scoring the whole board each time against a trie of
   just the words that these cubes can spell. This is the entry for the reference solver to beat.
   Params: `ms`, the time for each puzzle (0 leaves the cubes as dealt); `heat`, the temperature at
   the start (0.8); and `cooling`, the share of that which is gone by the end (0.85). */
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "egglob.h"

enum { LETTERS = 26, MOST_CELLS = 49 };

/* By board size: near the best net score at 20 ms a point. */
static const double BUDGET_MS[8] = {[4] = 80, [5] = 1200, [6] = 4500, [7] = 14000};

typedef struct {
  int32_t index; /* in the dictionary */
  uint8_t letters;
  uint8_t cubes[MOST_CELLS + 2]; /* 1 for A to 26 for Z, then 0 */
} Word;

typedef struct {
  uint32_t followers;   /* a bit for each letter that leads on */
  uint32_t first_child; /* the others come right after it */
  uint32_t counted_in;  /* the last round in which its word was found */
  uint32_t points;
} Node;

static Word *words;
static Node *trie;
static int32_t *index_at; /* by node, apart so that nodes stay small */
static uint32_t nodes, round_number;

/* A set of cells is a 64-bit mask, and a set of letters a 32-bit one. */
static int cells;
static uint8_t board[MOST_CELLS];
static uint64_t touching[MOST_CELLS], cells_with[LETTERS];
static uint32_t letters_around[MOST_CELLS];

static const char **all_words;
static char **out; /* null until the last round */
static long total, found;

static double now_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static double setting(const char *name, double otherwise) {
  const char *value = getenv(name);
  return value ? atof(value) : otherwise;
}

static uint64_t random_bits(void) { /* xorshift */
  static uint64_t state;
  if (!state) state = 88172645463325252ull * (uint64_t)setting("EGGLOB_SEED", 1);
  state ^= state << 13;
  state ^= state >> 7;
  return state ^= state << 17;
}

static int points(int letters) {
  static const int short_words[] = {0, 0, 0, 1, 1, 2, 3};
  return letters < 7 ? short_words[letters] : 5 + 6 * (letters - 7);
}

/* Whether `text` scores and there are cubes enough for it. If so, it is now in `word`. */
static int spell(const char *text, const uint8_t dealt[LETTERS], Word *word) {
  uint8_t left[LETTERS];
  int cubes = 0, at = 0;
  memcpy(left, dealt, LETTERS);
  for (; text[at]; at++) {
    int letter = text[at] - 'A';
    if (!left[letter]--) return 0;
    if (text[at] == 'Q' && text[++at] != 'U') return 0;
    word->cubes[cubes++] = letter + 1;
  }
  word->cubes[cubes] = 0;
  word->letters = at;
  return at >= 3;
}

/* Fill in a node from the words, still in order, that share its first `depth` cubes. */
static void grow(uint32_t at, int from, int to, int depth) {
  Node node = {.first_child = nodes};
  if (from < to && !words[from].cubes[depth]) {
    node.points = points(words[from].letters);
    index_at[at] = words[from++].index;
  }
  for (int i = from; i < to; i++) node.followers |= 1u << (words[i].cubes[depth] - 1);
  nodes += __builtin_popcount(node.followers);
  trie[at] = node;
  for (uint32_t child = node.first_child; from < to; child++) {
    int end = from;
    while (end < to && words[end].cubes[depth] == words[from].cubes[depth]) end++;
    grow(child, from, end, depth + 1);
    from = end;
  }
}

/* Returns how many words it holds. */
static long make_trie(long dictSize) {
  uint8_t dealt[LETTERS] = {0};
  long kept = 0, most_nodes = 1;
  for (int cell = 0; cell < cells; cell++) dealt[board[cell]]++;
  words = malloc((dictSize + 1) * sizeof *words);
  for (long i = 0; i < dictSize; i++)
    if (spell(all_words[i], dealt, &words[kept])) {
      words[kept].index = i;
      most_nodes += words[kept++].letters;
    }
  trie = malloc(most_nodes * sizeof *trie);
  index_at = malloc(most_nodes * sizeof *index_at);
  nodes = 1, round_number = 0;
  grow(0, 0, kept, 0);
  free(words);
  return kept;
}

static Node *child_of(const Node *node, int letter) {
  return trie + node->first_child + __builtin_popcount(node->followers & ((1u << letter) - 1));
}

static void walk(Node *node, int cell, uint64_t used) {
  if (node->points && node->counted_in != round_number) {
    node->counted_in = round_number;
    total += node->points;
    if (out) out[found++] = (char *)all_words[index_at[node - trie]];
  }
  uint64_t open = touching[cell] & ~used;
  for (uint32_t next = node->followers & letters_around[cell]; next; next &= next - 1) {
    int letter = __builtin_ctz(next);
    Node *child = child_of(node, letter);
    for (uint64_t to = open & cells_with[letter]; to; to &= to - 1)
      walk(child, __builtin_ctzll(to), used | (to & -to));
  }
}

static long score(void) {
  memset(cells_with, 0, sizeof cells_with);
  for (int cell = 0; cell < cells; cell++) {
    cells_with[board[cell]] |= 1ull << cell;
    letters_around[cell] = 0;
    for (uint64_t near = touching[cell]; near; near &= near - 1)
      letters_around[cell] |= 1u << board[__builtin_ctzll(near)];
  }
  round_number++;
  total = found = 0;
  for (int cell = 0; cell < cells; cell++)
    if (trie->followers >> board[cell] & 1) walk(child_of(trie, board[cell]), cell, 1ull << cell);
  return total;
}

/* Leaves the best board that it met. */
static void anneal(double start_ms, double budget_ms) {
  uint8_t best[MOST_CELLS];
  long current = score(), top = current;
  double heat = setting("EGGLOB_PARAM_HEAT", 0.8), cooling = setting("EGGLOB_PARAM_COOLING", 0.85);
  memcpy(best, board, cells);
  for (double spent; (spent = (now_ms() - start_ms) / budget_ms) < 1;) {
    int a = random_bits() % cells, b = random_bits() % cells;
    uint8_t at_a = board[a], at_b = board[b];
    if (at_a == at_b) continue;
    board[a] = at_b, board[b] = at_a;
    long tried = score();
    double temperature = (current + 10.0) * heat / cells * (1 - cooling * spent);
    double luck = (random_bits() >> 11) * 0x1p-53 + 1e-300;
    if (tried >= current + temperature * log(luck)) current = tried;
    else board[a] = at_a, board[b] = at_b;
    if (current > top) top = current, memcpy(best, board, cells);
  }
  memcpy(board, best, cells);
}

long Boggle(long dimension, char puzzle[], long dictSize, const char *dictionary[],
            char *wordsFound[], void *privStorage) {
  double start_ms = now_ms(), budget_ms = setting("EGGLOB_PARAM_MS", BUDGET_MS[dimension]);
  cells = dimension * dimension, all_words = dictionary, out = NULL;
  for (int cell = 0; cell < cells; cell++) {
    board[cell] = puzzle[cell] - 'A';
    touching[cell] = 0;
    for (int other = 0; other < cells; other++) {
      long rows_apart = labs(cell / dimension - other / dimension);
      long columns_apart = labs(cell % dimension - other % dimension);
      if (other != cell && rows_apart < 2 && columns_apart < 2) touching[cell] |= 1ull << other;
    }
  }

  if (make_trie(dictSize) && budget_ms > 0) anneal(start_ms, budget_ms);
  out = wordsFound;
  score();
  for (int cell = 0; cell < cells; cell++) puzzle[cell] = 'A' + board[cell];
  free(trie), free(index_at);
  return found;
}
