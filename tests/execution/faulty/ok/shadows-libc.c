#include "egglob.h"

__attribute__((noinline, weak)) long random(void) { return -7; }
__attribute__((noinline, weak)) long step(void) { return -7; }

long Boggle(long dimension, char puzzle[], long dictSize, const char *dictionary[],
            char *wordsFound[], void *privStorage) {
  return random() == -7 && step() == -7 ? 0 : -1;
}
