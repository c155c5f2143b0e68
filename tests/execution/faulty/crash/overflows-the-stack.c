/* says: SIGSEGV */
#include "egglob.h"

static long descend(volatile char *above) {
  volatile char frame[1000] = {0};
  return descend(frame) + (above ? above[0] : 0);
}

long Boggle(long dimension, char puzzle[], long dictSize, const char *dictionary[],
            char *wordsFound[], void *privStorage) {
  return descend(0);
}
