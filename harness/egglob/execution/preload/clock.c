/* Clocks that advance as an entry's charge does: while it computes or sleeps, but neither while it
   waits for a core nor between its calls. Each shows the real time less one lag. */
#include "preload.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timeb.h>
#include <sys/times.h>
#include <threads.h>
#include <unistd.h>

#define REAL_CLOCK 1998   /* for the worker's own stamps: see worker/protocol.py */
#define CHECK_NS 100000   /* a check takes a system call, and most readings can do without */
#define SHORT_IDLE_NS 50000 /* not worth reading /proc for, until more has added up */
#define LONGEST_WAIT_NS 30000000 /* for one turn on a busy core */
#define PROC_BYTES 96
#define MOST_THREADS 128  /* twice the cap on them */

volatile struct control *control;

static int64_t offsets[CLOCK_TAI + 1]; /* of each clock from CLOCK_MONOTONIC */
static _Atomic int64_t lag, checked_at, latest_shown;

static pthread_key_t own_slot; /* in `threads`, of each that the entry has started */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for writing the next two */
static struct {
  int64_t at, idle;
  int64_t in_doubt; /* idle time that a wait still under way may explain */
  long by, blocks;  /* the thread that did it, and how often that had given up its core */
  uint64_t request;
} settled;
static struct thread {
  long id;
  int64_t waits;
  void *(*function)(void *), *argument;
} threads[MOST_THREADS]; /* the main one first */

static int64_t real_ns(clockid_t clock) {
  struct timespec now = {0};
  LIBC(clock_gettime)(clock, &now);
  return now.tv_sec * SECOND + now.tv_nsec;
}

/* It grows whenever no thread is computing. */
static int64_t idle_ns(void) {
  int64_t now = real_ns(CLOCK_MONOTONIC);
  return now - real_ns(CLOCK_PROCESS_CPUTIME_ID);
}

/* A signal's handler may read a clock, and a thread may be cancelled: both must wait. */
static uint64_t take_lock(void) {
  uint64_t all = -1, blocked;
  LIBC(syscall)(SYS_rt_sigprocmask, SIG_SETMASK, &all, &blocked, sizeof all);
  pthread_mutex_lock(&lock);
  return blocked;
}

static void release_lock(uint64_t blocked) {
  pthread_mutex_unlock(&lock);
  LIBC(syscall)(SYS_rt_sigprocmask, SIG_SETMASK, &blocked, NULL, sizeof blocked);
}

/* The file is opened anew each time, since an entry may close any descriptor. */
static bool read_proc(struct thread *thread, const char *name, char text[static PROC_BYTES]) {
  snprintf(text, PROC_BYTES, "/proc/self/task/%ld/%s", thread->id, name);
  long file = thread->id ? LIBC(syscall)(SYS_openat, AT_FDCWD, text, O_RDONLY) : -1;
  if (file < 0) return false;
  long size = LIBC(syscall)(SYS_read, file, text, PROC_BYTES - 1);
  LIBC(syscall)(SYS_close, file);
  text[size > 0 ? size : 0] = 0;
  return size > 0;
}

/* Since it was last asked. The kernel adds a wait only when it has ended. */
static int64_t new_waits_of(struct thread *thread) {
  char text[PROC_BYTES], *second_figure;
  if (!thread->id || !read_proc(thread, "schedstat", text)) return 0;
  strtoll(text, &second_figure, 10);
  int64_t before = thread->waits;
  return (thread->waits = strtoll(second_figure, NULL, 10)) - before;
}

static bool another_thread_is_waiting(void) {
  char text[PROC_BYTES], *name_end;
  long own = LIBC(syscall)(SYS_gettid);
  for (struct thread *thread = threads; thread < threads + MOST_THREADS; thread++) {
    if (thread->function && !thread->id) return true; /* it has yet to start */
    if (!thread->id || thread->id == own || !read_proc(thread, "stat", text)) continue;
    if ((name_end = strrchr(text, ')')) && !strncmp(name_end, ") R", 3)) return true;
  }
  return false;
}

/* Of the idle time since the last settling, add to the lag all that was not sleep. */
static void settle(bool exactly) {
  int error = errno, tries = 0;
  uint64_t blocked = take_lock();
  bool was_frozen = control->request != settled.request;
  int64_t idle, main_waits = 0, other_waits = 0;
  if (was_frozen && !exactly && !control->has_threads) {
    /* Python reads a clock in every call, and /proc would cost more than an empty one. */
    idle = idle_ns(), threads[0].waits = control->main_waits_ns;
  } else {
    do {
      idle = idle_ns(), main_waits += new_waits_of(threads);
      for (int place = 1; place < MOST_THREADS; place++)
        other_waits += new_waits_of(threads + place);
    } while (idle_ns() - idle > SHORT_IDLE_NS && ++tries < 3); /* a wait came in between */
  }
  struct rusage usage;
  getrusage(RUSAGE_THREAD, &usage);
  long own = control->has_threads ? LIBC(syscall)(SYS_gettid) : threads[0].id;
  int64_t open = MAX(0, idle - settled.idle) + (was_frozen ? 0 : settled.in_doubt);
  /* If this thread has not blocked, it did not sleep, and a hypervisor took any other time. */
  bool was_awake = own == settled.by && usage.ru_nvcsw == settled.blocks;
  int64_t lost = was_frozen || was_awake ? open : MIN(open, main_waits + other_waits);
  lag += lost;
  /* The judge reads the main thread's own waits. */
  if (!was_frozen) control->thread_waits_ns += MAX(0, lost - main_waits);
  bool doubtful =
      control->has_threads && open - lost > SHORT_IDLE_NS && another_thread_is_waiting();
  settled.in_doubt = doubtful ? MIN(open - lost, LONGEST_WAIT_NS) : 0;
  settled.idle = MAX(idle, settled.idle), settled.request = control->request;
  settled.at = real_ns(CLOCK_MONOTONIC), settled.by = own, settled.blocks = usage.ru_nvcsw;
  release_lock(blocked);
  errno = error;
}

int64_t lag_ns(int64_t oldest_ns) {
  bool stale = oldest_ns != ANY_AGE && real_ns(CLOCK_MONOTONIC) - settled.at >= oldest_ns;
  if (stale || control->request != settled.request || idle_ns() - settled.idle > SHORT_IDLE_NS)
    settle(stale);
  return lag;
}

bool lags(clockid_t clock) {
  return control && clock >= 0 && clock <= CLOCK_TAI && clock != CLOCK_PROCESS_CPUTIME_ID &&
         clock != CLOCK_THREAD_CPUTIME_ID;
}

static int64_t shown_ns(clockid_t clock) {
  if (!lags(clock)) return real_ns(clock);
  int64_t now = real_ns(CLOCK_MONOTONIC);
  if (now - checked_at > CHECK_NS || control->request != settled.request)
    lag_ns(ANY_AGE), checked_at = now;
  int64_t shown = now - lag, latest = latest_shown; /* a wait noticed late can't turn it back */
  while (shown > latest && !atomic_compare_exchange_weak(&latest_shown, &latest, shown)) {}
  return (shown > latest ? shown : latest) + offsets[clock];
}

/* For the worker. */

static void leave(void *thread);

void egglob_attach(struct control *shared) {
  for (clockid_t clock = 0; clock <= CLOCK_TAI; clock++)
    if (clock != CLOCK_MONOTONIC) {
      int64_t reading = real_ns(clock);
      offsets[clock] = reading - real_ns(CLOCK_MONOTONIC);
    }
  threads[0].id = getpid();
  control = shared;
  new_waits_of(threads);
  struct rusage usage;
  getrusage(RUSAGE_THREAD, &usage);
  settled.by = threads[0].id, settled.blocks = usage.ru_nvcsw;
  settled.idle = idle_ns(), settled.request = shared->request;
  pthread_key_create(&own_slot, leave);
}

void egglob_count_waits(void) { settle(true); }

/* libc's ways to read a clock. */

int clock_gettime(clockid_t clock, struct timespec *now) {
  if (!lags(clock)) return LIBC(clock_gettime)(clock == REAL_CLOCK ? CLOCK_MONOTONIC : clock, now);
  int64_t shown = shown_ns(clock);
  *now = (struct timespec){shown / SECOND, shown % SECOND};
  return 0;
}

int gettimeofday(struct timeval *now, void *zone) {
  int64_t shown = shown_ns(CLOCK_REALTIME);
  struct timeval *volatile wanted = now; /* the header says that it is never null, but it may be */
  if (wanted) *wanted = (struct timeval){shown / SECOND, shown % SECOND / 1000};
  if (zone) *(struct timezone *)zone = (struct timezone){0};
  return 0;
}

time_t time(time_t *copy) {
  time_t now = shown_ns(CLOCK_REALTIME) / SECOND;
  return copy ? *copy = now : now;
}

int timespec_get(struct timespec *now, int base) {
  return base == TIME_UTC && !clock_gettime(CLOCK_REALTIME, now) ? base : 0;
}

int ftime(struct timeb *now) {
  int64_t shown = shown_ns(CLOCK_REALTIME);
  *now = (struct timeb){.time = shown / SECOND, .millitm = shown % SECOND / 1000000};
  return 0;
}

clock_t times(struct tms *used) {
  LIBC(times)(used);
  return shown_ns(CLOCK_MONOTONIC) / (SECOND / sysconf(_SC_CLK_TCK));
}

/* The kernel forgets a thread's waits when it ends, so each reports its own. */

static void vacate(struct thread *thread) {
  uint64_t blocked = take_lock();
  *thread = (struct thread){0};
  release_lock(blocked);
}

static void leave(void *thread) { settle(true), vacate(thread); }

/* It must not use the heap, for which libc would reserve 64 MB of address space. */
static void *run_thread(void *given) {
  struct thread *own = given;
  own->id = LIBC(syscall)(SYS_gettid);
  pthread_setspecific(own_slot, own);
  return own->function(own->argument);
}

int pthread_create(pthread_t *made, const pthread_attr_t *attributes, void *(*function)(void *),
                   void *argument) {
  if (control) lag_ns(ANY_AGE); /* or the thread's first waits would pass for time between calls */
  uint64_t blocked = take_lock();
  struct thread *thread = threads + 1;
  while (thread < threads + MOST_THREADS && thread->function) thread++;
  bool counted = control && thread < threads + MOST_THREADS;
  if (counted) thread->function = function, thread->argument = argument;
  release_lock(blocked);
  if (!counted) return LIBC(pthread_create)(made, attributes, function, argument);

  control->has_threads = true;
  int error = LIBC(pthread_create)(made, attributes, run_thread, thread);
  if (error) vacate(thread);
  return error;
}

int thrd_create(thrd_t *thread, thrd_start_t function, void *argument) {
  void *(*as_posix)(void *) = (void *(*)(void *))(void (*)(void))function;
  return pthread_create(thread, NULL, as_posix, argument) ? thrd_error : thrd_success;
}
