/* Threads take turns by the count, eldest first, so that they do the same in every run. */
#include "counter.h"

#include <signal.h>
#include <linux/futex.h>
#include <sys/param.h>

#include "pub_tool_libcassert.h"

#define SLICE 100000 /* instructions */
#define YIELDING 4   /* Valgrind's state for a thread that has let go of its lock */

void VG_(release_BigLock)(ThreadId, Int state, const HChar *why);
void VG_(acquire_BigLock)(ThreadId, const HChar *why);

static struct thread {
  Long instructions; /* up to its last turn */
  Addr awaits;       /* what would wake it; 0 if it is awake */
  Long deadline_ns;  /* when it wakes in any case */
} threads[MOST_THREADS];

static ThreadId living[MOST_THREADS], turn = 1;
static UInt living_count;
static Long turn_began, slice_ends;

Long instructions_of(ThreadId thread) {
  return threads[thread].instructions + (thread == turn ? shown_instructions() - turn_began : 0);
}

static UInt place_of(ThreadId thread) {
  UInt place = 0;
  while (place < living_count && living[place] != thread) place++;
  return place;
}

/* The first that can run, from this place on. If all sleep, time skips to when the first wakes. */
static ThreadId next_to_run(UInt place) {
  for (;; keep_time()) {
    Long soonest = MIN(next_alarm_ns(), now_ns() + ledger.limit_ns - spent_ns() + 1);
    for (UInt step = 0; step < living_count; step++) {
      ThreadId thread = living[(place + step) % living_count];
      if (!threads[thread].awaits || threads[thread].deadline_ns <= now_ns()) return thread;
      soonest = MIN(soonest, threads[thread].deadline_ns);
    }
    ledger.slept_ns += MAX(0, soonest - now_ns());
  }
}

void begin_slice(void) { slice_ends = ledger.instructions + SLICE; }

static void pass_turn(UInt place) {
  ThreadId last = turn;
  threads[last].instructions = instructions_of(last), turn_began = shown_instructions();
  turn = next_to_run(place);
  if (turn != last)
    KERNEL(futex, &turn, FUTEX_WAKE_BITSET_PRIVATE, MOST_THREADS, 0, 0, 1U << turn % 32);
  begin_slice();
}

/* Nothing wakes a thread when a signal ends the process, so it looks now and then. */
void await_turn(ThreadId thread) {
  for (ThreadId seen; (seen = turn) != thread && !VG_(is_exiting)(thread);) {
    struct timespec until;
    KERNEL(clock_gettime, CLOCK_MONOTONIC, &until);
    until = as_time(span_ns(&until) + SECOND / 10);
    VG_(release_BigLock)(thread, YIELDING, "await_turn");
    KERNEL(futex, &turn, FUTEX_WAIT_BITSET_PRIVATE, seen, &until, 0, 1U << thread % 32);
    VG_(acquire_BigLock)(thread, "await_turn");
  }
}

void yield_turn(ThreadId thread) {
  pass_turn(place_of(thread) + 1);
  await_turn(thread);
}

void end_slice(ThreadId thread) {
  if (ledger.instructions >= slice_ends) yield_turn(thread);
}

/* Returns whether it was woken, rather than reaching its deadline. */
Bool sleep_on(Addr awaited, ThreadId thread, Long deadline_ns) {
  threads[thread].awaits = awaited, threads[thread].deadline_ns = deadline_ns;
  yield_turn(thread);
  Bool was_woken = !threads[thread].awaits;
  threads[thread].awaits = 0;
  return was_woken;
}

Long wake(Addr awaited, Long most) {
  Long woken = 0;
  for (UInt place = 0; place < living_count && woken < most; place++) {
    struct thread *sleeper = &threads[living[place]];
    if (sleeper->awaits && (awaited == ANYTHING || sleeper->awaits == awaited))
      sleeper->awaits = 0, woken++;
  }
  return woken;
}

static void add_thread(ThreadId parent, ThreadId child) {
  tl_assert(child < MOST_THREADS);
  threads[child] = (struct thread){0}, living[living_count++] = child;
  note_thread(child);
}

static void remove_thread(ThreadId thread) {
  UInt place = place_of(thread);
  if (place == living_count) return;
  for (living_count--; place < living_count; place++) living[place] = living[place + 1];
}

void leave_turns(ThreadId thread) {
  UInt place = place_of(thread);
  remove_thread(thread);
  if (living_count) pass_turn(place);
}

/* Valgrind may start a new thread out of turn. It then gives way before its first instruction. */
static void before_running(ThreadId thread, ULong blocks) {
  if (ledger.stops_first) {
    ledger.stops_first = False;
    on_kill(&(Call){thread, SYS_kill, {on_getpid(NULL), SIGSTOP}});
  }
  Long due = MIN(slice_ends, ledger.instructions + instructions_to_alarm());
  interrupt_at = thread == turn ? due : 0;
}

static void after_running(ThreadId thread, ULong blocks) { save_x87(thread, NULL); }

void take_turns(void) {
  VG_(track_pre_thread_ll_create)(add_thread);
  VG_(track_pre_thread_ll_exit)(remove_thread);
  VG_(track_start_client_code)(before_running);
  VG_(track_stop_client_code)(after_running);
}
