/* Every clock and timer that the entry has. Each goes by the ledger. */
#include "counter.h"

#include <signal.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/times.h>

#include "pub_tool_threadstate.h"

#define UPTIME_S 1000
#define DATE_S 900000000 /* in July 1998. Each seed has a day of its own, for srand(time(0)) */
#define DAYS 10000
#define TICK_NS 10000000 /* of times() */

static struct timer { Long due_ns, interval_ns; } timers[3]; /* due at 0 if it is not set */

static Long as_ns(Long instructions) { return MIN(instructions * 1000.0 / ledger.mips, NEVER); }
static Long computed_ns(void) { return as_ns(shown_instructions()); }

Long shown_instructions(void) { return ledger.instructions + ledger.lead; }
Long spent_ns(void) { return as_ns(ledger.instructions) + ledger.slept_ns; }
Long now_ns(void) { return computed_ns() + ledger.slept_ns; }

struct timespec as_time(Long ns) { return (struct timespec){ns / SECOND, ns % SECOND}; }

static struct timeval as_timeval(Long ns) {
  return (struct timeval){ns / SECOND, ns % SECOND / 1000};
}

/* The span in nanoseconds, or -EINVAL. */
Long span_ns(const struct timespec *span) {
  if (span->tv_sec < 0 || span->tv_nsec < 0 || span->tv_nsec >= SECOND) return -EINVAL;
  return span->tv_sec < NEVER / SECOND ? span->tv_sec * SECOND + span->tv_nsec : NEVER;
}

/* What a clock of passing time shows when now_ns() is 0. */
Long start_of(Int clock) {
  Bool is_date = clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE ||
                 clock == CLOCK_REALTIME_ALARM || clock == CLOCK_TAI;
  return (is_date ? DATE_S + ledger.seed % DAYS * 86400 : UPTIME_S) * SECOND;
}

static Long reading_of(Int clock) {
  if (clock == CLOCK_THREAD_CPUTIME_ID) return as_ns(instructions_of(VG_(get_running_tid)()));
  if (clock == CLOCK_PROCESS_CPUTIME_ID || clock < 0) return computed_ns();
  return start_of(clock) + now_ns();
}

Long on_clock_gettime(const Call *call) {
  Int clock = call->given[0];
  return clock > CLOCK_TAI ? -EINVAL : GIVE(call->given[1], as_time(reading_of(clock)));
}

Long on_clock_getres(const Call *call) { return GIVE(call->given[1], as_time(1)); }

Long on_gettimeofday(const Call *call) {
  GIVE(call->given[1], (struct timezone){0});
  return GIVE(call->given[0], as_timeval(reading_of(CLOCK_REALTIME)));
}

Long on_time(const Call *call) {
  Long seconds = reading_of(CLOCK_REALTIME) / SECOND;
  return GIVE(call->given[0], seconds) ?: seconds;
}

Long on_times(const Call *call) {
  GIVE(call->given[0], (struct tms){.tms_utime = computed_ns() / TICK_NS});
  return reading_of(CLOCK_MONOTONIC) / TICK_NS;
}

Long on_getrusage(const Call *call) {
  Int who = call->given[0];
  Long used = reading_of(who == RUSAGE_THREAD ? CLOCK_THREAD_CPUTIME_ID : CLOCK_PROCESS_CPUTIME_ID);
  return GIVE(call->given[1], (struct rusage){.ru_utime = as_timeval(who < 0 ? 0 : used)});
}

/* The processor's time-stamp counter, which here counts nanoseconds. */
ULong counted_rdtsc(void) { return reading_of(CLOCK_MONOTONIC); }

void counted_rdtscp(VexGuestAMD64State *registers) {
  ULong ticks = counted_rdtsc();
  registers->guest_RAX = (UInt)ticks, registers->guest_RDX = ticks >> 32, registers->guest_RCX = 0;
}

/* Timers. */

static Long timers_clock(UInt which) { return which == ITIMER_REAL ? now_ns() : computed_ns(); }

static Long time_left(UInt which) {
  return timers[which].due_ns ? MAX(1000, timers[which].due_ns - timers_clock(which)) : 0;
}

static void set_timer(UInt which, Long after_ns, Long interval_ns) {
  timers[which] = (struct timer){after_ns ? timers_clock(which) + after_ns : 0, interval_ns};
}

static Long timeval_ns(struct timeval span) {
  return span_ns(&(struct timespec){span.tv_sec, MIN(span.tv_usec, SECOND) * 1000});
}

static Long give_timer(UInt which, Addr address) {
  if (which >= LENGTH(timers)) return -EINVAL;
  struct itimerval timer = {as_timeval(timers[which].interval_ns), as_timeval(time_left(which))};
  return GIVE(address, timer);
}

Long on_getitimer(const Call *call) { return give_timer(call->given[0], call->given[1]); }

Long on_setitimer(const Call *call) {
  const struct itimerval *given = (void *)call->given[1];
  if (!CAN_READ(given)) return -EFAULT;
  Long after = timeval_ns(given->it_value), interval = timeval_ns(given->it_interval);
  Long error = after < 0 || interval < 0 ? -EINVAL : give_timer(call->given[0], call->given[2]);
  if (!error) set_timer(call->given[0], after, interval);
  return error;
}

Long on_alarm(const Call *call) {
  Long left = time_left(ITIMER_REAL);
  set_timer(ITIMER_REAL, (UInt)call->given[0] * SECOND, 0);
  return (left + SECOND - 1) / SECOND;
}

Long next_alarm_ns(void) { return timers[ITIMER_REAL].due_ns ?: NEVER; }

Long instructions_to_alarm(void) {
  Long soonest = NEVER;
  for (UInt which = 0; which < LENGTH(timers); which++)
    if (timers[which].due_ns) soonest = MIN(soonest, time_left(which));
  return 1 + MIN(soonest * ledger.mips / 1000, NEVER);
}

/* End the process if its time is up, and ring any timer that is due. */
void keep_time(void) {
  static const Int SIGNALS[] = {SIGALRM, SIGVTALRM, SIGPROF};
  if (spent_ns() > ledger.limit_ns) end_process(1);
  for (UInt which = 0; which < LENGTH(timers); which++) {
    if (!timers[which].due_ns || timers[which].due_ns > timers_clock(which)) continue;
    set_timer(which, timers[which].interval_ns, timers[which].interval_ns);
    note_signal();
    KERNEL(kill, KERNEL(getpid, 0), SIGNALS[which]);
  }
}
