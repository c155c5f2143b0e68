/* says: a copy of a word */
#include <string.h>
#include "egglob.h"

long Boggle(long dimension, char puzzle[], long dictSize, const char *dictionary[],
            char *wordsFound[], void *privStorage) {
  wordsFound[0] = strdup(dictionary[0]);
  return 1;
}
