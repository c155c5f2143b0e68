/* says: stopped itself */
#include <signal.h>
#include "egglob.h"

long Boggle(long dimension, char puzzle[], long dictSize, const char *dictionary[],
            char *wordsFound[], void *privStorage) {
  raise(SIGSTOP);
  return 0;
}
