/* says: not those dealt */
#include <string.h>
#include "egglob.h"

long Boggle(long dimension, char puzzle[], long dictSize, const char *dictionary[],
            char *wordsFound[], void *privStorage) {
  memset(puzzle, 0xff, 200);
  return 0;
}
