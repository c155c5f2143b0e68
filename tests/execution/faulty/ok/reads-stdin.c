#include <stdio.h>
#include "egglob.h"

long Boggle(long dimension, char puzzle[], long dictSize, const char *dictionary[],
            char *wordsFound[], void *privStorage) {
  return getchar() == EOF ? 0 : -1;
}
