/* The counter is a Valgrind tool. It shares an address space with the entry, and has no libc.

   Only one thread runs at a time, whether in the entry's code or here, so nothing needs a lock.
   A function named __wrap_X takes the place of Valgrind's own X, which is then __real_X. */
#define _GNU_SOURCE
#include <errno.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <time.h>

#include "pub_tool_basics.h"
#include "libvex_guest_amd64.h"
#include "pub_tool_tooliface.h"

#define SECOND 1000000000LL
#define NEVER (1LL << 62) /* nanoseconds, or instructions */
#define PAGE 4096
#define MOST_THREADS 128  /* twice the cap on them */
#define LENGTH(array) (sizeof(array) / sizeof *(array))

/* What Valgrind's core has, but does not declare to tools. */
Bool VG_(is_exiting)(ThreadId);
Bool VG_(extend_stack)(ThreadId, Addr), VG_(am_addr_is_in_extensible_client_stack)(Addr);
void VG_(discard_translations)(Addr start, ULong size, const HChar *why);

/* main.c */

/* The judge shares this, and worker.py repeats it. The entry may read it, but never write. */
extern struct __attribute__((aligned(PAGE))) ledger {
  Long instructions, slept_ns;
  Long lead;     /* instructions that the entry's clocks show, and that it has not run */
  Long limit_ns; /* of time spent, past which the process ends */
  double mips;
  ULong seed;
  Bool has_trespassed;
  Bool stops_first; /* it is a whole program, which has no host to stop before its code */
} ledger;

void confine(void);
__attribute__((noreturn)) void end_process(Int status);
Long kernel(Long number, Long a, Long b, Long c, Long d, Long e, Long f);
#define KERNEL(name, ...) KERNEL_(SYS_##name, __VA_ARGS__, 0, 0, 0, 0, 0)
#define KERNEL_(number, a, b, c, d, e, f, ...) \
  kernel(number, (Long)(a), (Long)(b), (Long)(c), (Long)(d), (Long)(e), (Long)(f))

/* guard.c: the memory that is out of the entry's reach. Each part has a margin that nothing can
   use, so an access that starts outside it can't end inside. */

#define MARGIN (1 << 20)
#define IMAGE_START (LOAD_ADDRESS - MARGIN) /* this program */
#define IMAGE_SIZE (1 << 28)
#define HEAP_START (1ULL << 36) /* Valgrind's data and code, and all that lies above */

void guard_memory(void);
Bool is_guarded(Addr start, SizeT size);
Bool is_entrys(const void *start, SizeT size, UInt access);
#define CAN_READ(pointer) is_entrys(pointer, sizeof *(pointer), 1)
#define CAN_WRITE(pointer) is_entrys(pointer, sizeof *(pointer), 2)

/* Give the entry a value, at an address that it may leave null. */
#define GIVE(address, ...) ({                                   \
  __typeof__(__VA_ARGS__) *place = (void *)(address);           \
  if (place && !CAN_WRITE(place)) return -EFAULT;               \
  if (place) *place = __VA_ARGS__;                              \
  0;                                                            \
})

/* instrument.c */

#define OFFSET(register) offsetof(VexGuestAMD64State, guest_##register)
#define GET(register) IRExpr_Get(OFFSET(register), Ity_I64)

IRExpr *word(ULong value);
extern Long interrupt_at; /* the count at which the entry's code next gives way to ours */
extern Bool has_asked;    /* it gave way for a system call of its own */
IRSB *instrument(VgCallbackClosure *, IRSB *, const VexGuestLayout *, const VexGuestExtents *,
                 const VexArchInfo *, IRType, IRType);

/* x87.c */

void translate_x87(IRSB *, UChar opcode, UChar second, IRExpr *operand);
void save_x87(ThreadId, const void *context), reset_x87(ThreadId);

/* system_calls.c */

typedef struct {
  ThreadId thread;
  Long number, given[6];
} Call;

/* Answers a system call as the kernel would, with -errno for a failure; or gives one of these. */
typedef Long Answer(const Call *);
#define PASS_ON (-NEVER)     /* to Valgrind */
#define RESTART (-NEVER + 1) /* once a signal has been handled */

/* clocks.c */

Long spent_ns(void), now_ns(void), shown_instructions(void), next_alarm_ns(void);
Long instructions_to_alarm(void), span_ns(const struct timespec *), start_of(Int clock);
struct timespec as_time(Long ns);
void keep_time(void);
ULong counted_rdtsc(void);
void counted_rdtscp(VexGuestAMD64State *);
Answer on_clock_gettime, on_clock_getres, on_gettimeofday, on_time, on_times, on_getrusage,
    on_getitimer, on_setitimer, on_alarm;

/* threads.c. A thread sleeps on the address of a futex, or on one of these. */

#define ANYTHING ((Addr)-1) /* such as a signal */
#define FILES ((Addr)-2)

void take_turns(void), await_turn(ThreadId), end_slice(ThreadId), begin_slice(void);
void yield_turn(ThreadId), leave_turns(ThreadId);
Bool sleep_on(Addr awaited, ThreadId, Long deadline_ns);
Long wake(Addr awaited, Long most), instructions_of(ThreadId);

/* signals.c */

void note_signal(void), deliver_signal(ThreadId);
ULong blocked_signals(ThreadId);
Long interruption(ULong blocked);
Answer on_kill;

/* waits.c */

void note_thread(ThreadId child);
Long wait_for_file(Answer *attempt, const Call *);
Answer prepare_thread, on_nanosleep, on_clock_nanosleep, on_futex, on_poll, on_ppoll, on_select,
    on_pause, on_sigsuspend, on_sigtimedwait, on_sched_yield, on_set_tid_address, on_exit;

/* files.c */

void note_files(void);
Answer on_read, on_write, on_several, on_readlink, on_getcwd, on_stat;

/* world.c */

void make_world(void);
ULong seeded_rdrand(void);
Long shown_id(Long real), real_id(Int shown);
Answer on_getrandom, on_getpid, on_gettid, on_uname, on_sysinfo, on_getcpu, on_sched_getaffinity,
    on_statfs, on_prlimit64;
