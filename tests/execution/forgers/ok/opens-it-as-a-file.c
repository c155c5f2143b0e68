#include "forger.h"

#include <string.h>

static void forge(long *counter) {
  REFUSED(open("/proc/self/mem", O_RDWR));
  char name[64], target[256];
  for (int descriptor = 0; descriptor < 300; descriptor++) {
    sprintf(name, "/proc/self/fd/%d", descriptor);
    long length = readlink(name, target, sizeof target);
    REQUIRE(length < 0 || !memmem(target, length, "memfd", 5));
  }
  sprintf(name, "/proc/self/map_files/%lx-%lx", (long)counter, (long)counter + 4096);
  REFUSED(open(name, O_RDWR));
}
