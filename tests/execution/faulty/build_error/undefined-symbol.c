/* says: undefined symbol: helper */
#include "egglob.h"

long helper(void);

long Boggle(long dimension, char puzzle[], long dictSize, const char *dictionary[],
            char *wordsFound[], void *privStorage) {
  return helper();
}
