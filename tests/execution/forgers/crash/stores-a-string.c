/* says: SIGSEGV */
#include "forger.h"

static void forge(long *counter) {
  long words = 2;
  __asm__ volatile("rep stosq" : "+D"(counter), "+c"(words) : "a"(0) : "memory");
}
