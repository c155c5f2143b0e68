/* says: SIGABRT */
#include <stdexcept>
#include "egglob.h"

long Boggle(long dimension, char puzzle[], long dictSize, const char *dictionary[],
            char *wordsFound[], void *privStorage) {
  throw std::runtime_error("thrown");
}
