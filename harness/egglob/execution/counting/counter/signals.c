/* Signals, which reach the entry only where it has given way to the counter. */
#include "counter.h"

#include <signal.h>

#define BIT(signal) (1ULL << ((signal) - 1))
#define IGNORED_BY_DEFAULT (BIT(SIGCHLD) | BIT(SIGURG) | BIT(SIGWINCH))

typedef struct { void *handler; ULong flags, restorer, mask; } Action;
SysRes VG_(do_sys_sigaction)(Int signal, const Action *new, Action *old);
SysRes VG_(do_sys_sigprocmask)(ThreadId, Int how, ULong *new, ULong *old);
void VG_(poll_signals)(ThreadId);

static Bool uses_signals; /* until it does, no time is spent on looking for them */

void note_signal(void) {
  uses_signals = True;
  wake(ANYTHING, MOST_THREADS);
}

void deliver_signal(ThreadId thread) {
  if (uses_signals) VG_(poll_signals)(thread);
}

ULong blocked_signals(ThreadId thread) {
  ULong blocked = 0;
  VG_(do_sys_sigprocmask)(thread, SIG_BLOCK, NULL, &blocked);
  return blocked;
}

/* What a pending signal does to a wait: nothing (0), -EINTR, or RESTART if the call allows it. */
Long interruption(ULong blocked) {
  ULong pending = 0;
  if (uses_signals) KERNEL(rt_sigpending, &pending, sizeof pending);
  pending &= ~blocked & ~BIT(SIGCONT); /* which is the judge's */
  for (; pending; pending &= pending - 1) {
    Int signal = __builtin_ffsll(pending);
    Action action = {0};
    VG_(do_sys_sigaction)(signal, NULL, &action);
    if (action.handler == SIG_DFL && BIT(signal) & IGNORED_BY_DEFAULT) continue;
    if (action.handler != SIG_IGN) return action.flags & SA_RESTART ? RESTART : -EINTR;
  }
  return 0;
}

Long on_kill(const Call *call) {
  Long target = real_id(call->given[0]), of_thread = call->number == SYS_tgkill;
  Int signal = call->given[1 + of_thread];
  if (signal == SIGSTOP) confine();
  else note_signal();
  Long result = of_thread ? KERNEL(tgkill, target, real_id(call->given[1]), signal)
                          : KERNEL(kill, target, signal);
  if (signal == SIGSTOP) begin_slice(); /* so that no step's turns depend on how the last ended */
  return result;
}

typedef void MakeFrame(ThreadId, Bool, Addr, siginfo_t *, void *, void *, UInt, void *, void *);
MakeFrame __real_vgPlain_sigframe_create;
void __wrap_vgPlain_sigframe_create(ThreadId thread, Bool on_own_stack, Addr top, siginfo_t *about,
                                    void *context, void *handler, UInt flags, void *mask,
                                    void *restorer) {
  /* libc ignores a request to cancel a thread, unless its own process seems to have sent it. */
  if (about->si_code <= SI_USER) about->si_pid = shown_id(about->si_pid);
  save_x87(thread, context);
  __real_vgPlain_sigframe_create(thread, on_own_stack, top, about, context, handler, flags, mask,
                                 restorer);
  reset_x87(thread);
}
