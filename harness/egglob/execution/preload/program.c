/* What worker/program.py does for a function, for a whole program: before any of its own code. */
#include "preload.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define DESCRIPTORS "EGGLOB_DESCRIPTORS" /* of the control block and this library: see fresh.py */

static void note_errno(void) {
  control->awaits_signal = false;
  control->out_of_memory = errno == ENOMEM, control->was_refused = errno == EPERM;
}

/* It needs the stack of the thread that failed, so it can't run if that has overflowed. */
static void on_signal(int number) {
  note_errno();
  signal(number, SIG_DFL);
  raise(number);
}

static void on_exiting(void) {
  note_errno();
  if (control->has_threads) egglob_count_waits();
}

__attribute__((constructor)) static void attach(void) {
  char *given = getenv(DESCRIPTORS);
  if (!given) return;
  int block = strtol(given, &given, 10), library = atoi(given);
  void *shared = mmap(NULL, sizeof *control, PROT_READ | PROT_WRITE, MAP_SHARED, block, 0);
  close(block), close(library), unsetenv(DESCRIPTORS), unsetenv("LD_PRELOAD");
  if (shared == MAP_FAILED) return;
  egglob_attach(shared);
  signal(SIGSEGV, on_signal), signal(SIGABRT, on_signal), atexit(on_exiting);
  control->awaits_signal = true;
}
