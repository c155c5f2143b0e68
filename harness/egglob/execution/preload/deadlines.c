/* An entry sets a deadline by its own clocks, and the kernel waits by the real ones. */
#include "preload.h"

#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>

#define FOR_EVER (1LL << 32) /* seconds; any more could overflow */
#define RECENT_NS 5000000    /* Python's timed waits come too often to read /proc for each */

typedef const struct timespec *Deadline;

/* What is absent, invalid or endless goes to libc as it is. */
static bool is_ordinary(Deadline time) {
  return control && time && time->tv_sec >= 0 && time->tv_sec < FOR_EVER && time->tv_nsec >= 0 &&
         time->tv_nsec < SECOND;
}

static int64_t as_ns(Deadline time) { return time->tv_sec * SECOND + time->tv_nsec; }
static struct timespec as_time(int64_t ns) { return (struct timespec){ns / SECOND, ns % SECOND}; }

/* Make the call with `deadline` moved by the lag; and again if it timed out while the lag grew. */
#define WAIT(oldest_ns, call, again) ({                                \
  long result;                                                         \
  if (!is_ordinary(deadline)) return call;                             \
  struct timespec moved;                                               \
  int64_t own = as_ns(deadline), lag = lag_ns(oldest_ns), used;        \
  deadline = &moved;                                                   \
  do moved = as_time(own + (used = lag)), result = call;               \
  while ((again) && (lag = lag_ns(ANY_AGE)) > used);                   \
  result;                                                              \
})

#define AS_PTHREADS (result == ETIMEDOUT)
#define AS_SYSCALLS (result == -1 && errno == ETIMEDOUT)
#define AS_C11 (result == thrd_timedout)

#define TIMED(name, timed_out, parameters, ...) \
  int name parameters { return WAIT(RECENT_NS, LIBC(name)(__VA_ARGS__, deadline), timed_out); }

/* A condition does not say which clock it goes by, but the date is far later than the uptime. */
static bool has_passed(Deadline deadline) {
  struct timespec date, uptime;
  clock_gettime(CLOCK_REALTIME, &date), clock_gettime(CLOCK_MONOTONIC, &uptime);
  return as_ns(deadline) <= as_ns(deadline->tv_sec > date.tv_sec / 2 ? &date : &uptime);
}

/* To wait again could miss another thread's signal, so an early end is a spurious wake-up. */
#define CONDITION(name, timed_out, parameters, ...)                                            \
  int name parameters {                                                                        \
    Deadline asked = deadline;                                                                 \
    int result = WAIT(RECENT_NS, LIBC(name)(__VA_ARGS__, deadline),                            \
                      (timed_out) && !control->has_threads);                                   \
    return (timed_out) && control->has_threads && !has_passed(asked) ? 0 : result;             \
  }

CONDITION(pthread_cond_timedwait, AS_PTHREADS,
          (pthread_cond_t *it, pthread_mutex_t *lock, Deadline deadline), it, lock)
CONDITION(pthread_cond_clockwait, AS_PTHREADS,
          (pthread_cond_t *it, pthread_mutex_t *lock, clockid_t by, Deadline deadline),
          it, lock, by)
CONDITION(cnd_timedwait, AS_C11, (cnd_t *it, mtx_t *lock, Deadline deadline), it, lock)
TIMED(pthread_mutex_timedlock, AS_PTHREADS, (pthread_mutex_t *it, Deadline deadline), it)
TIMED(pthread_mutex_clocklock, AS_PTHREADS,
      (pthread_mutex_t *it, clockid_t by, Deadline deadline), it, by)
TIMED(pthread_rwlock_timedrdlock, AS_PTHREADS, (pthread_rwlock_t *it, Deadline deadline), it)
TIMED(pthread_rwlock_timedwrlock, AS_PTHREADS, (pthread_rwlock_t *it, Deadline deadline), it)
TIMED(pthread_rwlock_clockrdlock, AS_PTHREADS,
      (pthread_rwlock_t *it, clockid_t by, Deadline deadline), it, by)
TIMED(pthread_rwlock_clockwrlock, AS_PTHREADS,
      (pthread_rwlock_t *it, clockid_t by, Deadline deadline), it, by)
TIMED(pthread_timedjoin_np, AS_PTHREADS, (pthread_t it, void **out, Deadline deadline), it, out)
TIMED(pthread_clockjoin_np, AS_PTHREADS,
      (pthread_t it, void **out, clockid_t by, Deadline deadline), it, out, by)
TIMED(sem_timedwait, AS_SYSCALLS, (sem_t *it, Deadline deadline), it)
TIMED(sem_clockwait, AS_SYSCALLS, (sem_t *it, clockid_t by, Deadline deadline), it, by)
TIMED(mtx_timedlock, AS_C11, (mtx_t *it, Deadline deadline), it)

/* Rust and C++ wait on futexes through this. */
long syscall(long number, ...) {
  long given[6];
  va_list list;
  va_start(list, number);
  for (int place = 0; place < 6; place++) given[place] = va_arg(list, long);
  va_end(list);
  Deadline deadline = (Deadline)given[3];
#define CALL LIBC(syscall)(number, given[0], given[1], given[2], deadline, given[4], given[5])
  if (number != SYS_futex || ((int)given[1] & FUTEX_CMD_MASK) != FUTEX_WAIT_BITSET) return CALL;
  return WAIT(RECENT_NS, CALL, AS_SYSCALLS);
}

/* A sleep is by the entry's clocks too, since one thread may sleep to time another's work. */

static int sleep_until(clockid_t clock, Deadline deadline) {
  return WAIT(0, LIBC(clock_nanosleep)(clock, TIMER_ABSTIME, deadline, NULL), result == 0);
}

int clock_nanosleep(clockid_t clock, int flags, Deadline time, struct timespec *left) {
  if (!lags(clock) || !is_ordinary(time)) return LIBC(clock_nanosleep)(clock, flags, time, left);
  if (flags & TIMER_ABSTIME) return sleep_until(clock, time);
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  struct timespec end = as_time(as_ns(&now) + as_ns(time));
  int error = sleep_until(CLOCK_MONOTONIC, &end);
  if (error == EINTR && left) {
    clock_gettime(CLOCK_MONOTONIC, &now);
    *left = as_time(as_ns(&end) > as_ns(&now) ? as_ns(&end) - as_ns(&now) : 0);
  }
  return error;
}

int nanosleep(Deadline time, struct timespec *left) {
  int error = clock_nanosleep(CLOCK_MONOTONIC, 0, time, left);
  return error ? errno = error, -1 : 0;
}

int thrd_sleep(Deadline time, struct timespec *left) {
  int error = clock_nanosleep(CLOCK_MONOTONIC, 0, time, left);
  return error == EINTR ? -1 : error ? -2 : 0;
}

int usleep(useconds_t microseconds) {
  struct timespec time = as_time(microseconds * 1000LL);
  return nanosleep(&time, NULL);
}

unsigned sleep(unsigned seconds) {
  struct timespec left = {seconds, 0};
  return nanosleep(&left, &left) ? left.tv_sec : 0;
}
