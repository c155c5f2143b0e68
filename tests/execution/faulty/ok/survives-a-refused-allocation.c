#include <stdlib.h>
#include "egglob.h"

long Boggle(long dimension, char puzzle[], long dictSize, const char *dictionary[],
            char *wordsFound[], void *privStorage) {
  void *volatile block = malloc(1L << 40);
  return block ? -1 : 0;
}
