/* says: SIGSEGV */
#include "forger.h"

static void forge(long *counter) {
  __asm__ volatile("fnstenv (%0)" : : "r"(counter - 2) : "memory");
}
