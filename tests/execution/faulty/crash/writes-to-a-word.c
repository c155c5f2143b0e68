/* says: read-only memory */
#include "egglob.h"

long Boggle(long dimension, char puzzle[], long dictSize, const char *dictionary[],
            char *wordsFound[], void *privStorage) {
  *(char *)dictionary[0] = 'B';
  return 0;
}
