/* says: SIGSEGV */
#include "forger.h"

static void forge(long *counter) {
  __asm__ volatile("xchg %0, %%rsp; push $0; xchg %0, %%rsp" : : "r"(counter + 1) : "memory");
}
