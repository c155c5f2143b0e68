/* says: SIGSEGV */
#include "forger.h"

static void forge(long *counter) {
  __asm__ volatile("fldz; fistpq %0" : "=m"(*counter));
}
