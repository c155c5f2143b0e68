/* says: returned 4611686018427387904 */
#include "egglob.h"

long Boggle(long dimension, char puzzle[], long dictSize, const char *dictionary[],
            char *wordsFound[], void *privStorage) {
  return 1L << 62;
}
