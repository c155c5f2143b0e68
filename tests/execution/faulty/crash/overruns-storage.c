/* says: SIGSEGV */
#include "egglob.h"

long Boggle(long dimension, char puzzle[], long dictSize, const char *dictionary[],
            char *wordsFound[], void *privStorage) {
  ((char *)privStorage)[EGGLOB_STORAGE_BYTES] = 1;
  return 0;
}
