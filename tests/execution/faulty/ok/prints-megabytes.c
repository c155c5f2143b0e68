#include <stdio.h>
#include "egglob.h"

long Boggle(long dimension, char puzzle[], long dictSize, const char *dictionary[],
            char *wordsFound[], void *privStorage) {
  for (int i = 0; i < 20000; i++) printf("%200d \xff\033[2J\n", i);
  return 0;
}
