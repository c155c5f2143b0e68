/* The system calls that wait. None waits in the kernel, whose time is real. */
#include "counter.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <sched.h>
#include <sys/param.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <sys/uio.h>

#define DEV_RANDOM 0x108 /* and then /dev/urandom */

static Addr awaited[MOST_THREADS]; /* the futex of each thread, until it is woken */
static Addr id_to_clear[MOST_THREADS], next_id_to_clear;

static Long wait_until(Answer *attempt, const Call *call, Long deadline_ns) {
  return wait_for(attempt, call, deadline_ns, unblocked_signals(call->thread));
}

static Long unless_timed_out(Long result) { return result == -ETIMEDOUT ? 0 : result; }

/* By now_ns(), of a timespec that counts from `origin_ns`; or -errno. */
static Long deadline_of(Addr address, Long origin_ns) {
  const struct timespec *given = (void *)address;
  Long span = !given ? NEVER : CAN_READ(given) ? span_ns(given) : -EFAULT;
  return span < 0 || span == NEVER ? span : MAX(0, origin_ns + span);
}

static Long sleep_until(const Call *call, Long deadline_ns, struct timespec *left) {
  Long result = deadline_ns < 0 ? deadline_ns : wait_until(NULL, call, deadline_ns);
  if (result == -EINTR && CAN_WRITE(left)) *left = as_time(MAX(0, deadline_ns - now_ns()));
  return unless_timed_out(result);
}

Long on_nanosleep(const Call *call) {
  return sleep_until(call, deadline_of(call->given[0], now_ns()), (void *)call->given[1]);
}

Long on_clock_nanosleep(const Call *call) {
  if (call->given[1] & TIMER_ABSTIME)
    return sleep_until(call, deadline_of(call->given[2], -start_of(call->given[0])), NULL);
  return sleep_until(call, deadline_of(call->given[2], now_ns()), (void *)call->given[3]);
}

Long on_pause(const Call *call) { return wait_until(NULL, call, NEVER); }

Long on_sched_yield(const Call *call) {
  yield_turn(call->thread);
  return 0;
}

/* The kernel's own call is left to let in a blocked signal, once that is pending. */
Long on_sigsuspend(const Call *call) {
  const ULong *blocked = (void *)call->given[0];
  if (!CAN_READ(blocked)) return -EFAULT;
  wait_for(NULL, call, NEVER, ~*blocked);
  return pending_signals() & unblocked_signals(call->thread) ? -EINTR : PASS_ON;
}

static Long take_signal(const Call *call) {
  if (is_guarded(call->given[1], 1)) return -EFAULT;
  return KERNEL(rt_sigtimedwait, call->given[0], call->given[1], &(struct timespec){0}, 8);
}

Long on_sigtimedwait(const Call *call) {
  Long deadline = deadline_of(call->given[2], now_ns());
  Long result = deadline < 0 ? deadline : wait_until(take_signal, call, deadline);
  return result == -ETIMEDOUT ? -EAGAIN : result;
}

/* Futexes. */

static Long wake(Addr futex, Int most) {
  Long woken = 0;
  for (UInt at = 0; at < MOST_THREADS && woken < most; at++)
    if (futex && awaited[at] == futex) awaited[at] = 0, woken++;
  return woken;
}

static Long if_woken(const Call *call) { return awaited[call->thread] ? -EAGAIN : 0; }

Long on_futex(const Call *call) {
  const Int *futex = (void *)call->given[0], flags = call->given[1], value = call->given[2];
  Int command = flags & FUTEX_CMD_MASK;
  if (command == FUTEX_WAKE || command == FUTEX_WAKE_BITSET) return wake((Addr)futex, value);
  if (command != FUTEX_WAIT && command != FUTEX_WAIT_BITSET) return -ENOSYS;
  if (!CAN_READ(futex)) return -EFAULT;
  if (*futex != value) return -EAGAIN;
  Int clock = flags & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC;
  Long deadline = deadline_of(call->given[3], command == FUTEX_WAIT ? now_ns() : -start_of(clock));
  if (deadline < 0) return deadline;
  awaited[call->thread] = (Addr)futex;
  Long result = wait_until(if_woken, call, deadline);
  awaited[call->thread] = 0;
  return result;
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

/* Descriptors. */

static Long poll_once(const Call *call) {
  if (is_guarded(call->given[0], (UInt)call->given[1] * sizeof(struct pollfd))) return -EFAULT;
  return KERNEL(poll, call->given[0], call->given[1], 0) ?: -EAGAIN;
}

Long on_poll(const Call *call) {
  Int ms = call->given[2];
  Long deadline = call->number == SYS_ppoll ? deadline_of(call->given[2], now_ns())
                  : ms < 0                  ? NEVER
                                            : now_ns() + ms * 1000000LL;
  return deadline < 0 ? deadline : unless_timed_out(wait_until(poll_once, call, deadline));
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
  struct timespec *left = (void *)call->given[4]; /* select's is in microseconds */
  Long unit = call->number == SYS_select ? 1000 : 1, deadline = NEVER;
  if (left && !CAN_WRITE(left)) return -EFAULT;
  if (left) {
    Long part = MIN(left->tv_nsec, NEVER / 1000) * unit;
    Long span = span_ns(&(struct timespec){left->tv_sec + part / SECOND, part % SECOND});
    if (span < 0) return span;
    deadline = span == NEVER ? NEVER : now_ns() + span;
  }
  Long result = unless_timed_out(wait_until(if_selected, call, deadline));
  if (CAN_WRITE(left)) *left = as_time(MAX(0, deadline - now_ns())), left->tv_nsec /= unit;
  return result < 0 ? result : select_once(call, True);
}

static Long if_readable(const Call *call) {
  struct pollfd wanted = {call->given[0], POLLIN};
  return KERNEL(poll, &wanted, 1, 0) ? 0 : -EAGAIN;
}

Long on_read(const Call *call) {
  Long file = call->given[0], start = call->given[1], size = call->given[2], error;
  struct stat status;
  if ((error = KERNEL(fstat, file, &status))) return error;
  if (S_ISCHR(status.st_mode) && (status.st_rdev | 1) == (DEV_RANDOM | 1))
    return on_getrandom(&(Call){.given = {start, size}});
  Bool may_block = !S_ISREG(status.st_mode) && !(KERNEL(fcntl, file, F_GETFL) & O_NONBLOCK);
  if (may_block && (error = wait_until(if_readable, call, NEVER))) return error;
  if (is_guarded(start, size)) return -EFAULT;
  return kernel(call->number, file, start, size, call->given[3], 0, 0);
}

/* The kernel would read the list of buffers after it was checked, so each is filled in turn. */
Long on_readv(const Call *call) {
  Long total = 0, number = call->number == SYS_readv ? SYS_read : SYS_pread64;
  for (Int at = 0; at < (Int)call->given[2]; at++) {
    const struct iovec *part = (struct iovec *)call->given[1] + at;
    if (!CAN_READ(part) || at == UIO_MAXIOV) return total ?: -EFAULT;
    if (total && if_readable(call)) break;
    Long size = part->iov_len, offset = call->given[3] + total;
    Long got = on_read(&(Call){call->thread, number, {call->given[0], (Long)part->iov_base, size, offset}});
    if (got < 0) return total ?: got;
    total += got;
    if (got < size) break;
  }
  return total;
}
