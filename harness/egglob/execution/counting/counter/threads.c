/* Threads take turns in a fixed order, by the count, so that they too do the same in every run. */
#include "counter.h"

#include <signal.h>
#include <sys/param.h>

#include "pub_tool_libcassert.h"

#define SLICE 100000 /* instructions */

Bool uses_signals;

static struct thread {
  Bool lives;
  Long instructions; /* up to its last turn */
  Long deadline_ns;  /* of its wait */
} threads[MOST_THREADS];

static ThreadId turn = 1;
static UInt living;
static Long turn_began, slice_ends;

Long instructions_of(ThreadId thread) {
  return threads[thread].instructions + (thread == turn ? shown_instructions() - turn_began : 0);
}

void begin_slice(void) { slice_ends = ledger.instructions + SLICE; }

static void pass_turn(void) {
  threads[turn].instructions = instructions_of(turn), turn_began = shown_instructions();
  do turn = (turn + 1) % MOST_THREADS;
  while (living && !threads[turn].lives);
  begin_slice();
}

void await_turn(ThreadId thread) {
  while (turn != thread && !VG_(is_exiting)(thread)) VG_(vg_yield)();
}

void yield_turn(ThreadId thread) { pass_turn(), await_turn(thread); }

void end_slice(ThreadId thread) {
  if (ledger.instructions >= slice_ends) yield_turn(thread);
}

void leave_turns(ThreadId thread) {
  living -= threads[thread].lives, threads[thread].lives = False;
  if (thread == turn) pass_turn();
}

static void join_turns(ThreadId parent, ThreadId child) {
  tl_assert(child < MOST_THREADS);
  threads[child] = (struct thread){.lives = True, .deadline_ns = NEVER}, living++;
  note_thread(child);
}

/* Valgrind may start a new thread out of turn. It then gives way before its first instruction. */
static void before_running(ThreadId thread, ULong blocks) {
  Long due = MIN(slice_ends, ledger.instructions + instructions_to_alarm());
  interrupt_at = thread == turn ? due : 0;
}

void take_turns(void) {
  VG_(track_pre_thread_ll_create)(join_turns);
  VG_(track_pre_thread_ll_exit)(leave_turns);
  VG_(track_start_client_code)(before_running);
}

ULong unblocked_signals(ThreadId thread) {
  ULong blocked = 0;
  VG_(do_sys_sigprocmask)(thread, SIG_BLOCK, NULL, &blocked);
  return ~blocked;
}

ULong pending_signals(void) {
  ULong pending = 0;
  if (uses_signals) KERNEL(rt_sigpending, &pending, sizeof pending);
  return pending & ~(1ULL << (SIGCONT - 1)); /* the judge's */
}

/* All threads wait, so go straight to when the first wakes. If none will, that is a timeout. */
static void sleep_together(void) {
  Long end = MIN(next_alarm_ns(), now_ns() + ledger.limit_ns - spent_ns() + 1);
  for (UInt at = 0; at < MOST_THREADS; at++)
    if (threads[at].lives) end = MIN(end, threads[at].deadline_ns);
  ledger.slept_ns += MAX(0, end - now_ns());
  keep_time();
}

/* Make the attempt in each turn, until it gives something other than -EAGAIN. The wait may end
   sooner: with -EINTR for one of these signals, or with -ETIMEDOUT. */
Long wait_for(Answer *attempt, const Call *call, Long deadline_ns, ULong signals) {
  static Long last_work; /* the count, when a thread last did more than wait */
  static UInt idle_turns;
  Long result;
  threads[call->thread].deadline_ns = deadline_ns;
  while ((result = attempt ? attempt(call) : -EAGAIN) == -EAGAIN) {
    if (VG_(is_exiting)(call->thread) || pending_signals() & signals) result = -EINTR;
    else if (now_ns() >= deadline_ns) result = -ETIMEDOUT;
    if (result != -EAGAIN) break;
    idle_turns = ledger.instructions == last_work ? idle_turns + 1 : 1;
    last_work = ledger.instructions;
    if (idle_turns >= living) sleep_together(), idle_turns = 0;
    yield_turn(call->thread);
  }
  threads[call->thread].deadline_ns = NEVER;
  return result;
}
