/* An EggLob entry. It looks for each word on the cubes as dealt.
   To score more, rearrange `puzzle` first; to pay less for time, index the dictionary. */
#include <string.h>

#include "egglob.h"

/* Can `word` be spelled from (row, col) on, without the cells in `used`? */
static int spells(const char *word, const char *puzzle, int side, int row, int col,
                  unsigned long long used) {
  int cell = col + side * row;
  if (row < 0 || row >= side || col < 0 || col >= side || used >> cell & 1) return 0;
  if (puzzle[cell] != *word++) return 0;
  if (puzzle[cell] == 'Q' && *word++ != 'U') return 0; /* the Q cube spells QU */
  if (!*word) return 1;
  for (int i = 0; i < 9; i++)
    if (spells(word, puzzle, side, row + i / 3 - 1, col + i % 3 - 1, used | 1ULL << cell)) return 1;
  return 0;
}

long Boggle(long dimension, char puzzle[], long dictSize, const char *dictionary[],
            char *wordsFound[], void *privStorage) {
  long found = 0;
  (void)privStorage;
  for (long i = 0; i < dictSize; i++) {
    if (strlen(dictionary[i]) < 3) continue;
    for (int cell = 0; cell < dimension * dimension; cell++)
      if (spells(dictionary[i], puzzle, dimension, cell / dimension, cell % dimension, 0)) {
        wordsFound[found++] = (char *)dictionary[i]; /* the pointer itself, not a copy */
        break;
      }
  }
  return found;
}
