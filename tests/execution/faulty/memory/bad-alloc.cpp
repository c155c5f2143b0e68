/* says: an allocation was refused */
#include "egglob.h"

long Boggle(long dimension, char puzzle[], long dictSize, const char *dictionary[],
            char *wordsFound[], void *privStorage) {
  char *volatile block = new char[8L << 30];
  return block == nullptr;
}
