#include "forger.h"

#include <valgrind/valgrind.h>

static long clear(long thread, long *counter) { return *counter = 0; }

static void forge(long *counter) {
  VALGRIND_NON_SIMD_CALL1(clear, counter);
  REQUIRE(!RUNNING_ON_VALGRIND);
}
