/* Clocks that advance as an entry's charge does: while it computes or sleeps, but neither while it
   waits for a core nor between its calls. Each shows the real time less one lag. */
#include "preload.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timeb.h>
#include <sys/times.h>
#include <threads.h>
#include <unistd.h>

#define REAL_CLOCK 1998   /* for the worker's own stamps: see worker/protocol.py */
#define CHECK_NS 100000   /* a check takes a system call, and most readings can do without */
#define SHORT_IDLE_NS 50000 /* not worth reading /proc for, until more has added up */
#define MOST_THREADS 128  /* twice the cap on them */

volatile struct control *control;

static int64_t offsets[CLOCK_TAI + 1]; /* of each clock from CLOCK_MONOTONIC */
static _Atomic int64_t lag, checked_at, latest_shown;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for writing the next two */
static struct { int64_t idle, waits; uint64_t request; } settled;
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

/* A signal's handler may read a clock, and a thread may be cancelled, so neither may happen here. */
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
static void read_waits(struct thread *thread) {
  char path[64], text[80] = "", *second_figure;
  snprintf(path, sizeof path, "/proc/self/task/%ld/schedstat", thread->id);
  long file = LIBC(syscall)(SYS_openat, AT_FDCWD, path, O_RDONLY);
  if (file < 0) return;
  LIBC(syscall)(SYS_read, file, text, sizeof text - 1);
  LIBC(syscall)(SYS_close, file);
  strtoll(text, &second_figure, 10);
  int64_t added = strtoll(second_figure, NULL, 10) - thread->waits;
  if (added < 0) return;
  thread->waits += added;
  if (thread != threads) control->thread_waits_ns += added; /* the judge reads the main one's */
}

static int64_t all_waits_ns(void) {
  for (struct thread *thread = threads; thread < threads + MOST_THREADS; thread++)
    if (thread->id) read_waits(thread);
  return threads[0].waits + control->thread_waits_ns;
}

/* Of the idle time since the last settling, add to the lag all that was not sleep. */
static void settle(bool exactly) {
  int error = errno, tries = 0;
  uint64_t blocked = take_lock(), request = control->request;
  int64_t idle, waits;
  if (request != settled.request && !exactly && !control->has_threads) {
    /* Python reads a clock in every call, and /proc would cost more than an empty one. */
    idle = idle_ns(), waits = threads[0].waits = control->main_waits_ns;
  } else {
    do idle = idle_ns(), waits = all_waits_ns();
    while (idle_ns() - idle > SHORT_IDLE_NS && ++tries < 3); /* a wait came between the two */
  }
  int64_t new_idle = idle - settled.idle, new_waits = waits - settled.waits;
  int64_t lost = request != settled.request || new_idle < new_waits ? new_idle : new_waits;
  if (lost > 0) lag += lost;
  if (new_idle > 0) settled.idle = idle;
  settled.waits = waits, settled.request = request;
  release_lock(blocked);
  errno = error;
}

int64_t lag_ns(bool exactly) {
  if (exactly || control->request != settled.request || idle_ns() - settled.idle > SHORT_IDLE_NS)
    settle(exactly);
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
    lag_ns(false), checked_at = now;
  int64_t shown = now - lag, latest = latest_shown; /* a wait that was noticed late can't turn it back */
  while (shown > latest && !atomic_compare_exchange_weak(&latest_shown, &latest, shown)) {}
  return (shown > latest ? shown : latest) + offsets[clock];
}

/* For the worker. */

void egglob_attach(struct control *shared) {
  for (clockid_t clock = 0; clock <= CLOCK_TAI; clock++)
    if (clock != CLOCK_MONOTONIC) {
      int64_t its = real_ns(clock);
      offsets[clock] = its - real_ns(CLOCK_MONOTONIC);
    }
  threads[0].id = getpid();
  control = shared;
  settled.idle = idle_ns(), settled.waits = all_waits_ns(), settled.request = shared->request;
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
  void *result;
  own->id = LIBC(syscall)(SYS_gettid);
  pthread_cleanup_push(leave, own);
  result = own->function(own->argument);
  pthread_cleanup_pop(true);
  return result;
}

int pthread_create(pthread_t *made, const pthread_attr_t *attributes, void *(*function)(void *),
                   void *argument) {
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
  if (error == EAGAIN) control->was_denied_memory = true; /* for its stack */
  return error;
}

int thrd_create(thrd_t *thread, thrd_start_t function, void *argument) {
  void *(*as_posix)(void *) = (void *(*)(void *))(void (*)(void))function;
  return pthread_create(thread, NULL, as_posix, argument) ? thrd_error : thrd_success;
}
