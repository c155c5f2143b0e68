/* What the files of the preloaded library share. */
#define _GNU_SOURCE
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#define INTERNAL __attribute__((visibility("hidden")))
#define SECOND 1000000000LL

/* The start of Control, in worker/protocol.py. */
struct control {
  uint64_t request; /* changes whenever the worker has been frozen */
  int64_t main_waits_ns, thread_waits_ns;
  bool has_threads;
  int64_t of_steps[11];
  bool out_of_memory, was_refused, awaits_signal;
};

INTERNAL extern volatile struct control *control; /* null until the worker is ready for its entry */

void egglob_attach(struct control *), egglob_count_waits(void);

INTERNAL void *libc_function(const char *name);

/* libc's own version of a function that this library replaces. */
#define LIBC(name) \
  ({ static __typeof__(name) *found; found ? found : (found = libc_function(#name)); })

/* How far the entry's clocks are behind the real ones. Threads also wait for each other, and such
   waits would hide a sleep that follows. So first clear those that are over `oldest_ns` old. */
INTERNAL int64_t lag_ns(int64_t oldest_ns);
#define ANY_AGE INT64_MAX

/* Whether this is a clock of passing time, which lags, and not one of CPU time. */
INTERNAL bool lags(clockid_t clock);
