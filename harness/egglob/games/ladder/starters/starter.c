/* A word-ladder entry: breadth-first search, backwards from the end.
   To pay less for time, keep an index in privStorage. */
#include <stdlib.h>
#include <string.h>

#include "egglob.h"

/* For when you call rand(): compare --repeat gives each repeat another seed. */
__attribute__((constructor)) static void seed_rand(void) {
  const char *seed = getenv("EGGLOB_SEED");
  srand(seed ? atoi(seed) : 1);
}

typedef struct { const char *word; long next; } Step; /* next: towards the end, or -1 */

static int one_apart(const char *a, const char *b) {
  int changed = 0;
  for (; *a && changed < 2; a++, b++) changed += *a != *b;
  return changed == 1;
}

long Ladder(const char *start, const char *end, long dictSize, const char *dictionary[],
            const char *chain[], void *privStorage) {
  Step *steps = privStorage; /* the words reached, in order; then those not yet reached */
  long total = 1, reached = 0, room = EGGLOB_STORAGE_BYTES / sizeof *steps;
  for (long i = 0; i < dictSize && total < room; i++)
    if (!strcmp(dictionary[i], end)) steps[reached++] = (Step){dictionary[i], -1};
    else if (strlen(dictionary[i]) == strlen(end)) steps[total++].word = dictionary[i];

  for (long here = 0; here < reached; here++) {
    if (!strcmp(steps[here].word, start)) {
      long length = 0;
      for (; here >= 0; here = steps[here].next) chain[length++] = steps[here].word;
      return length;
    }
    for (long other = reached; other < total; other++)
      if (one_apart(steps[here].word, steps[other].word)) {
        const char *word = steps[other].word;
        steps[other] = steps[reached];
        steps[reached++] = (Step){word, here};
      }
  }
  return 0;
}
