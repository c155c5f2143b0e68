/* says: did not finish within */
#include <signal.h>
#include <time.h>
#include "egglob.h"

long Boggle(long dimension, char puzzle[], long dictSize, const char *dictionary[],
            char *wordsFound[], void *privStorage) {
  signal(SIGTERM, SIG_IGN);
  for (time_t end = time(0) + 30; time(0) < end;) {}
  return 0;
}
