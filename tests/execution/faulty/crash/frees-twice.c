/* says: SIGABRT */
#include <stdlib.h>
#include "egglob.h"

long Boggle(long dimension, char puzzle[], long dictSize, const char *dictionary[],
            char *wordsFound[], void *privStorage) {
  void *volatile block = malloc(5000), *volatile fence = malloc(5000);
  free(block);
  free(block);
  return !fence;
}
