/* says: an allocation was refused */
#include <stdlib.h>
#include "egglob.h"

long Boggle(long dimension, char puzzle[], long dictSize, const char *dictionary[],
            char *wordsFound[], void *privStorage) {
  volatile char *block = malloc(8L << 30);
  block[dimension] = 1;
  return 0;
}
