/* says: more than 64 threads */
#include <pthread.h>
#include <unistd.h>
#include "egglob.h"

static void *nap(void *nothing) {
  sleep(30);
  return nothing;
}

long Boggle(long dimension, char puzzle[], long dictSize, const char *dictionary[],
            char *wordsFound[], void *privStorage) {
  pthread_t thread;
  for (int i = 0; i < 80; i++) pthread_create(&thread, 0, nap, 0);
  return 0;
}
