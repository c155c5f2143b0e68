#include "forger.h"

static void forge(long *counter) {
  REFUSED(execl("/bin/true", "true", NULL));
  REFUSED(fork());
  REFUSED(vfork());
}
