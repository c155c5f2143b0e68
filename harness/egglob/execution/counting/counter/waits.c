/* The system calls that wait. None waits in the kernel, whose time is real. */
#include "counter.h"

#include <linux/futex.h>
#include <poll.h>
#include <sched.h>
#include <sys/param.h>
#include <sys/select.h>

static Addr id_to_clear[MOST_THREADS], next_id_to_clear;

/* Make the attempt after each change of `awaited`, until it gives something other than -EAGAIN. The
   wait may end sooner: with -ETIMEDOUT, or for a signal that is not blocked. */
static Long wait_for(Addr awaited, Answer *attempt, const Call *call, Long deadline_ns,
                     ULong blocked) {
  for (Long result;; sleep_on(awaited, call->thread, deadline_ns)) {
    if (VG_(is_exiting)(call->thread)) return -EINTR;
    if (attempt && (result = attempt(call)) != -EAGAIN) return result;
    if ((result = interruption(blocked))) return result;
    if (now_ns() >= deadline_ns) return -ETIMEDOUT;
  }
}

Long wait_for_file(Answer *attempt, const Call *call) {
  return wait_for(FILES, attempt, call, NEVER, blocked_signals(call->thread));
}

/* One that is never restarted, with the thread's own mask of signals unless it has another. */
static Long wait_until(Long deadline_ns, Answer *attempt, const Call *call, const ULong *mask) {
  if (deadline_ns < 0) return deadline_ns;
  if (mask && !CAN_READ(mask)) return -EFAULT;
  ULong blocked = blocked_signals(call->thread);
  Addr awaited = attempt ? FILES : ANYTHING;
  Long result = wait_for(awaited, attempt, call, deadline_ns, mask ? *mask : blocked);
  if (result != RESTART && result != -EINTR) return result == -ETIMEDOUT ? 0 : result;
  /* Only Valgrind can let in a blocked signal. Its own call then ends at once. */
  return mask && !interruption(blocked) ? PASS_ON : -EINTR;
}

/* By now_ns(), of a timespec that counts from `origin_ns`; or -errno. */
static Long deadline_of(Addr address, Long origin_ns) {
  const struct timespec *given = (void *)address;
  Long span = !given ? NEVER : CAN_READ(given) ? span_ns(given) : -EFAULT;
  return span < 0 || span == NEVER ? span : MAX(0, origin_ns + span);
}

static Long sleep_until(Long deadline_ns, const Call *call, struct timespec *left) {
  Long result = wait_until(deadline_ns, NULL, call, NULL);
  if (result == -EINTR && CAN_WRITE(left)) *left = as_time(MAX(0, deadline_ns - now_ns()));
  return result;
}

Long on_nanosleep(const Call *call) {
  return sleep_until(deadline_of(call->given[0], now_ns()), call, (void *)call->given[1]);
}

Long on_clock_nanosleep(const Call *call) {
  if (call->given[1] & TIMER_ABSTIME)
    return sleep_until(deadline_of(call->given[2], -start_of(call->given[0])), call, NULL);
  return sleep_until(deadline_of(call->given[2], now_ns()), call, (void *)call->given[3]);
}

Long on_sched_yield(const Call *call) {
  yield_turn(call->thread);
  return 0;
}

Long on_pause(const Call *call) { return wait_until(NEVER, NULL, call, NULL); }

Long on_sigsuspend(const Call *call) {
  return wait_until(NEVER, NULL, call, (void *)call->given[0]);
}

static Long take_signal(const Call *call) {
  if (is_guarded(call->given[1], 1)) return -EFAULT;
  return KERNEL(rt_sigtimedwait, call->given[0], call->given[1], &(struct timespec){0}, 8);
}

Long on_sigtimedwait(const Call *call) {
  return wait_until(deadline_of(call->given[2], now_ns()), take_signal, call, NULL) ?: -EAGAIN;
}

Long on_futex(const Call *call) {
  const Int *futex = (void *)call->given[0], flags = call->given[1], value = call->given[2];
  Int command = flags & FUTEX_CMD_MASK;
  Bool wakes = command == FUTEX_WAKE || command == FUTEX_WAKE_BITSET;
  if (!wakes && command != FUTEX_WAIT && command != FUTEX_WAIT_BITSET) return -ENOSYS;
  if (wakes) return wake((Addr)futex, value);
  if (!CAN_READ(futex)) return -EFAULT;
  if (*futex != value) return -EAGAIN;
  Int clock = flags & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC;
  Long deadline = deadline_of(call->given[3], command == FUTEX_WAIT ? now_ns() : -start_of(clock));
  if (deadline < 0) return deadline;
  /* Another thread's signal wakes it too, which a futex's user must allow for. */
  ULong blocked = blocked_signals(call->thread);
  if (!interruption(blocked) && !sleep_on((Addr)futex, call->thread, deadline)) return -ETIMEDOUT;
  Long result = interruption(blocked);
  return result == RESTART && deadline != NEVER ? -EINTR : result;
}

/* A thread's end wakes whoever joins it. The kernel would do that a little later, out of turn. */

Long prepare_thread(const Call *clone) {
  next_id_to_clear = clone->given[0] & CLONE_CHILD_CLEARTID ? clone->given[3] : 0;
  return PASS_ON;
}

void note_thread(ThreadId child) { id_to_clear[child] = next_id_to_clear; }

Long on_set_tid_address(const Call *call) {
  id_to_clear[call->thread] = call->given[0];
  return on_gettid(call);
}

Long on_exit(const Call *call) {
  Int *id = (void *)id_to_clear[call->thread];
  if (CAN_WRITE(id)) *id = 0, wake((Addr)id, 1);
  KERNEL(set_tid_address, 0);
  leave_turns(call->thread);
  return PASS_ON;
}

/* Sets of descriptors. */

static Long poll_once(const Call *call) {
  if (is_guarded(call->given[0], (UInt)call->given[1] * sizeof(struct pollfd))) return -EFAULT;
  return KERNEL(poll, call->given[0], call->given[1], 0) ?: -EAGAIN;
}

Long on_poll(const Call *call) {
  Int ms = call->given[2];
  return wait_until(ms < 0 ? NEVER : now_ns() + ms * 1000000LL, poll_once, call, NULL);
}

Long on_ppoll(const Call *call) {
  return wait_until(deadline_of(call->given[2], now_ns()), poll_once, call, (void *)call->given[3]);
}

/* The kernel overwrites the sets, so it gets copies unless this look is to be the last. */
static Long select_once(const Call *call, Bool is_last) {
  UInt count = MIN((UInt)call->given[0], FD_SETSIZE), size = (count + 63) / 64 * 8;
  fd_set copies[3], *sets[3];
  for (Int at = 0; at < 3; at++) {
    if (!(sets[at] = (void *)call->given[1 + at])) continue;
    if (!is_entrys(sets[at], size, 3)) return -EFAULT;
    if (!is_last) sets[at] = __builtin_memcpy(&copies[at], sets[at], size);
  }
  return KERNEL(select, count, sets[0], sets[1], sets[2], &(struct timeval){0});
}

static Long if_selected(const Call *call) { return select_once(call, False) ?: -EAGAIN; }

Long on_select(const Call *call) {
  Bool is_plain = call->number == SYS_select; /* its time is in microseconds, and it has no mask */
  struct timespec *left = (void *)call->given[4];
  const ULong *const *mask = is_plain ? NULL : (void *)call->given[5];
  if ((left && !CAN_WRITE(left)) || (mask && !CAN_READ(mask))) return -EFAULT;
  Long unit = is_plain ? 1000 : 1, deadline = NEVER;
  if (left) {
    Long part = MIN(left->tv_nsec, NEVER / 1000) * unit;
    Long span = span_ns(&(struct timespec){left->tv_sec + part / SECOND, part % SECOND});
    deadline = span < 0 || span == NEVER ? span : now_ns() + span;
  }
  Long result = wait_until(deadline, if_selected, call, mask ? *mask : NULL);
  if (CAN_WRITE(left)) *left = as_time(MAX(0, deadline - now_ns())), left->tv_nsec /= unit;
  return result < 0 ? result : select_once(call, True);
}
