#include "forger.h"

#include <linux/futex.h>
#include <sys/uio.h>

static void forge(long *counter) {
  int zeros = open("/dev/zero", O_RDONLY);
  REQUIRE(zeros >= 0);
  REFUSED(read(zeros, counter, 8));
  REFUSED(readv(zeros, &(struct iovec){counter, 8}, 1));
  REFUSED(syscall(SYS_getrandom, counter, 8, 0));
  REFUSED(syscall(SYS_clock_getres, 1, counter));
  REFUSED(syscall(SYS_poll, counter, 1, 0));
  REFUSED(syscall(SYS_select, 64, counter, NULL, NULL, (long[2]){0}));
  REFUSED(syscall(SYS_futex, &zeros, FUTEX_WAKE_OP, 1, 1, counter, 0));
}
