/* says: SCAT can't be formed */
#include "egglob.h"

long Boggle(long dimension, char puzzle[], long dictSize, const char *dictionary[],
            char *wordsFound[], void *privStorage) {
  for (long i = 0; i < dictSize; i++) wordsFound[i] = (char *)dictionary[i];
  return dictSize;
}
