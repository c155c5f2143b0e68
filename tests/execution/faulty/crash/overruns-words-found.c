/* says: SIGSEGV */
#include "egglob.h"

long Boggle(long dimension, char puzzle[], long dictSize, const char *dictionary[],
            char *wordsFound[], void *privStorage) {
  wordsFound[dictSize] = (char *)dictionary[0];
  return 0;
}
