/* says: used more than */
#include <stdlib.h>
#include <string.h>
#include "egglob.h"

static void *volatile kept;

long Boggle(long dimension, char puzzle[], long dictSize, const char *dictionary[],
            char *wordsFound[], void *privStorage) {
  for (int i = 0; i < 600; i++) kept = memset(malloc(1 << 20), 1, 1 << 20);
  return 0;
}
