/* says: did not finish within */
#include <stdio.h>
#include <time.h>
#include "egglob.h"

long Boggle(long dimension, char puzzle[], long dictSize, const char *dictionary[],
            char *wordsFound[], void *privStorage) {
  for (time_t end = time(0) + 30; time(0) < end;) puts("more and more and more");
  return 0;
}
