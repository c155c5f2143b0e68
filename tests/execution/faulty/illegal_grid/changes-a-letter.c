/* says: 'C' became 'Z' */
#include "egglob.h"

long Boggle(long dimension, char puzzle[], long dictSize, const char *dictionary[],
            char *wordsFound[], void *privStorage) {
  puzzle[0] = 'Z';
  return 0;
}
