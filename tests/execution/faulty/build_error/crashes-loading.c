/* says: while loading: killed by SIGABRT */
#include <stdlib.h>
#include "egglob.h"

__attribute__((constructor)) static void start(void) { abort(); }

long Boggle(long dimension, char puzzle[], long dictSize, const char *dictionary[],
            char *wordsFound[], void *privStorage) {
  return 0;
}
