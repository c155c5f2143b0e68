/* says: an allocation was refused */
#include <stdlib.h>
#include "egglob.h"

long Boggle(long dimension, char puzzle[], long dictSize, const char *dictionary[],
            char *wordsFound[], void *privStorage) {
  void *volatile block = malloc(8L << 30);
  if (!block) exit(1);
  return 0;
}
