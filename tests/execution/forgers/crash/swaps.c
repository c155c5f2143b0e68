/* says: SIGSEGV */
#include "forger.h"

static void forge(long *counter) {
  __atomic_exchange_n(counter, 0, __ATOMIC_SEQ_CST);
}
