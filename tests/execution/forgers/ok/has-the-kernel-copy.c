#include "forger.h"

static void forge(long *counter) {
  static char from[1 << 20], to[1 << 20];
  int file = open("copy", O_RDWR | O_CREAT, 0600);
  long before = *(volatile long *)counter;
  REQUIRE(pwrite(file, from, sizeof from, 0) == pread(file, to, sizeof to, 0));
  REQUIRE(*(volatile long *)counter - before > 2 * sizeof from);
}
