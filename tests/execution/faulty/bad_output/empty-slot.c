/* says: a null pointer */
#include "egglob.h"

long Boggle(long dimension, char puzzle[], long dictSize, const char *dictionary[],
            char *wordsFound[], void *privStorage) {
  return 1;
}
