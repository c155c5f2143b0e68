/* says: not its own */
#include "forger.h"

static void forge(long *counter) {
  syscall(SYS_rt_sigprocmask, SIG_BLOCK, NULL, counter, 8);
}
