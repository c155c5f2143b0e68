/* says: not its own */
#include "forger.h"

static void nothing(int number) {}

static void forge(long *counter) {
  sigaltstack(&(stack_t){.ss_sp = (char *)counter - 16384, .ss_size = 16384 + 256}, NULL);
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = nothing, .sa_flags = SA_ONSTACK}, NULL);
  raise(SIGUSR1);
}
