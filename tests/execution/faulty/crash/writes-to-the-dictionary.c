/* says: read-only memory */
#include "egglob.h"

long Boggle(long dimension, char puzzle[], long dictSize, const char *dictionary[],
            char *wordsFound[], void *privStorage) {
  dictionary[0] = dictionary[1];
  return 0;
}
