/* says: a pointer to other memory */
#include "egglob.h"

long Boggle(long dimension, char puzzle[], long dictSize, const char *dictionary[],
            char *wordsFound[], void *privStorage) {
  wordsFound[0] = (char *)0xdeadbeef;
  return 1;
}
