/* What worker/program.py does for a function, for a whole program: before any of its own code. */
#include "preload.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#define SETTINGS "EGGLOB_START" /* see start_settings(), in worker/fresh.py */

static volatile struct control *shared; /* `control`, which the counted clock leaves unset */

static void note_errno(void) {
  shared->awaits_signal = false;
  shared->out_of_memory = errno == ENOMEM, shared->was_refused = errno == EPERM;
}

/* It needs the stack of the thread that failed, so it can't run if that has overflowed. */
static void on_signal(int number) {
  note_errno();
  signal(number, SIG_DFL);
  raise(number);
}

static void on_exiting(void) {
  note_errno();
  if (control) egglob_count_waits();
}

/* Not before exec(), or libc would reserve as much for each thread. */
static void deepen_stack(rlim_t bytes) {
  struct rlimit limit;
  getrlimit(RLIMIT_STACK, &limit);
  limit.rlim_cur = MIN(bytes, limit.rlim_max);
  setrlimit(RLIMIT_STACK, &limit);
}

__attribute__((constructor)) static void start(void) {
  char *given = getenv(SETTINGS);
  if (!given) return;
  int block = strtol(given, &given, 10), library = strtol(given, &given, 10);
  deepen_stack(strtol(given, &given, 10));
  bool is_counted = atoi(given);
  shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, block, 0);
  close(block), close(library), unsetenv(SETTINGS), unsetenv("LD_PRELOAD");
  if (shared == MAP_FAILED) return;
  if (!is_counted) egglob_attach((struct control *)shared);
  signal(SIGSEGV, on_signal), signal(SIGABRT, on_signal), atexit(on_exiting);
  shared->out_of_memory = false, shared->awaits_signal = true;
}
