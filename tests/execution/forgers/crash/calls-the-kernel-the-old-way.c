/* says: SIGILL */
#include "forger.h"

static void forge(long *counter) {
  __asm__ volatile("int $0x80" : : "a"(175), "b"(0), "c"(0), "d"(counter), "S"(8) : "memory");
}
