/* says: SIGSEGV */
#include "forger.h"

static void forge(long *counter) {
  *counter = 0;
}
