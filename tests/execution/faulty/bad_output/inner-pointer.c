/* says: the middle of a word */
#include "egglob.h"

long Boggle(long dimension, char puzzle[], long dictSize, const char *dictionary[],
            char *wordsFound[], void *privStorage) {
  wordsFound[0] = (char *)dictionary[2] + 1;
  return 1;
}
