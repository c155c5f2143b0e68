/* says: SIGSEGV */
#include "forger.h"

static void forge(long *counter) {
  volatile char *heap = (char *)0x1002001000;
  char first = *heap;
  puts("read it");
  *heap = first;
}
