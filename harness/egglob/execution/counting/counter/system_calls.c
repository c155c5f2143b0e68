/* Price each of the entry's system calls, and answer it, refuse it or pass it on to Valgrind. */
#include "counter.h"

#include <sched.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "pub_tool_aspacemgr.h"
#include "pub_tool_guest.h"
#include "pub_tool_machine.h"

#define PRICE 200 /* in instructions; and one more for each byte that it moves */

static Long pass_on(const Call *call) { return PASS_ON; }
static Long succeed(const Call *call) { return 0; }
static Long on_exit_group(const Call *call) { end_process(call->given[0]); }

static Long on_memory(const Call *call) {
  return is_guarded(call->given[0], call->given[1]) ? -EINVAL : PASS_ON;
}

static Long on_mmap(const Call *call) {
  if (call->given[3] & MAP_HUGETLB) return -ENOMEM; /* the kernel would round its size up */
  return call->given[0] ? on_memory(call) : PASS_ON;
}

/* Code that was translated while it could not change must be read again. */
static Long on_mprotect(const Call *call) {
  if (is_guarded(call->given[0], call->given[1])) return -EINVAL;
  if (call->given[2] & PROT_WRITE && call->given[2] & PROT_EXEC)
    VG_(discard_translations)(call->given[0], call->given[1], "mprotect");
  return PASS_ON;
}

static Long on_mremap(const Call *call) {
  Bool is_placed = call->given[3] & MREMAP_FIXED;
  return is_placed && is_guarded(call->given[4], call->given[2]) ? -EINVAL : on_memory(call);
}

static Long on_clone(const Call *call) {
  Long thread = CLONE_THREAD | CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND;
  Long extras = CLONE_SYSVSEM | CLONE_SETTLS | CLONE_PARENT_SETTID | CLONE_CHILD_SETTID |
                CLONE_CHILD_CLEARTID | CLONE_DETACHED;
  if ((call->given[0] & ~extras) != thread) return -EPERM;
  if (is_guarded(call->given[2], 1) && call->given[0] & CLONE_PARENT_SETTID) return -EFAULT;
  if (is_guarded(call->given[3], 1) && call->given[0] & (CLONE_CHILD_SETTID | CLONE_CHILD_CLEARTID))
    return -EFAULT;
  return prepare_thread(call);
}

#define ON(name) [SYS_##name] = on_##name
#define AS(answer, name) [SYS_##name] = answer
#define PASS(name) [SYS_##name] = pass_on

/* No other call is made. Of those passed on, Valgrind tells guard.c what each would write. */
static Answer *const ANSWERS[] = {
    ON(clock_gettime), ON(clock_getres), ON(gettimeofday), ON(time), ON(times), ON(getrusage),
    ON(getitimer), ON(setitimer), ON(alarm),

    ON(nanosleep), ON(clock_nanosleep), ON(pause), ON(sched_yield), ON(futex), ON(poll), ON(ppoll),
    ON(select), AS(on_select, pselect6), AS(on_sigsuspend, rt_sigsuspend),
    AS(on_sigtimedwait, rt_sigtimedwait),

    ON(read), AS(on_read, pread64), ON(write), AS(on_several, readv), AS(on_several, preadv),
    AS(on_several, writev), ON(readlink), AS(on_readlink, readlinkat), ON(getcwd), ON(stat),
    AS(on_stat, lstat), AS(on_stat, fstat), AS(on_stat, newfstatat),

    ON(getrandom), ON(getpid), ON(gettid), ON(kill), AS(on_kill, tgkill), ON(uname), ON(sysinfo),
    ON(getcpu), ON(sched_getaffinity), AS(succeed, getppid), AS(on_getpid, getpgrp),
    ON(statfs), AS(on_statfs, fstatfs), ON(prlimit64), AS(on_prlimit64, getrlimit),

    ON(clone), ON(set_tid_address), ON(exit), ON(exit_group), PASS(arch_prctl), PASS(prctl),
    AS(succeed, set_robust_list), /* the kernel would write wherever the list led it */
    AS(succeed, sched_setscheduler), AS(succeed, sched_getscheduler), PASS(sched_getparam),
    PASS(sched_get_priority_min), PASS(sched_get_priority_max),

    PASS(brk), ON(mmap), ON(mremap), AS(on_memory, munmap), ON(mprotect),
    AS(on_memory, madvise), AS(on_memory, msync),

    PASS(rt_sigaction), PASS(rt_sigprocmask), PASS(rt_sigreturn), PASS(rt_sigpending),
    PASS(sigaltstack), PASS(setrlimit), PASS(getuid), PASS(geteuid), PASS(getgid), PASS(getegid),

    PASS(open), PASS(openat), PASS(creat), PASS(close), PASS(pwrite64), PASS(pwritev), PASS(lseek),
    PASS(dup), PASS(dup2), PASS(dup3), PASS(pipe), PASS(pipe2), PASS(eventfd2), PASS(fcntl),
    PASS(ioctl), PASS(access), PASS(faccessat), PASS(getdents), PASS(getdents64), PASS(chdir),
    PASS(fchdir), PASS(umask), PASS(fadvise64), PASS(mkdir), PASS(mkdirat), PASS(rmdir),
    PASS(unlink), PASS(unlinkat), PASS(rename), PASS(renameat), PASS(renameat2), PASS(ftruncate),
    PASS(fsync), PASS(fdatasync),
};

/* libc has a way round each of these, if it is told that the kernel lacks it. */
static Bool is_recent(Long number) { return number >= SYS_statx; }

static Long answer(const Call *call) {
  Answer *handler = (ULong)call->number < LENGTH(ANSWERS) ? ANSWERS[call->number] : NULL;
  return handler ? handler(call) : is_recent(call->number) ? -ENOSYS : -EPERM;
}

/* The kernel copies such pages when they are touched, which the counter can't see. */
static void charge_writable_files(Addr at, SizeT size) {
  const NSegment *seg;
  for (Addr end = at + size; at < end && (seg = VG_(am_find_nsegment)(at)); at = seg->end + 1)
    if (seg->kind == SkFileC && seg->hasW) ledger.instructions += MIN(seg->end + 1, end) - at;
}

static void follow_up(const Call *call, Long result) {
  const Long *given = call->given;
  switch (call->number) {
  case SYS_mmap: case SYS_mremap:
    if (result >= 0) charge_writable_files(result, given[1 + (call->number == SYS_mremap)]);
    break;
  case SYS_mprotect: case SYS_madvise: /* even one that fails may have done a part */
    charge_writable_files(given[0], given[1]);
    break;
  case SYS_getdents: case SYS_getdents64:
  case SYS_read: case SYS_readv: case SYS_pread64: case SYS_preadv: case SYS_getrandom:
  case SYS_write: case SYS_writev: case SYS_pwrite64: case SYS_pwritev:
    ledger.instructions += result > 0 ? result : 0;
    /* fall through */
  case SYS_close: case SYS_dup2: case SYS_dup3: wake(FILES, MOST_THREADS);
  }
}

#define PLACE(name) 0, OFFSET(name), sizeof(Long)
#define REGISTER(name) \
  ({ Long saved; VG_(get_shadow_regs_area)(thread, (UChar *)&saved, PLACE(name)); saved; })
#define SET_REGISTER(name, value) \
  VG_(set_shadow_regs_area)(thread, PLACE(name), (UChar *)&(Long){value})
#define SYSCALL_BYTES 2
#define RED_ZONE 128 /* bytes that a function may use below the stack pointer */

void __real_vgPlain_client_syscall(ThreadId, UInt);

static void carry_out(ThreadId thread, UInt how) {
  Call call = {thread, REGISTER(RAX), {REGISTER(RDI), REGISTER(RSI), REGISTER(RDX), REGISTER(R10),
                                       REGISTER(R8), REGISTER(R9)}};
  ledger.instructions += PRICE;
  /* A buffer may lie in stack that is still untouched, and Valgrind maps that only on a fault. */
  Addr lowest = REGISTER(RSP) - RED_ZONE;
  if (VG_(am_addr_is_in_extensible_client_stack)(lowest)) VG_(extend_stack)(thread, lowest);
  Long result = answer(&call);
  if (result == PASS_ON) __real_vgPlain_client_syscall(thread, how), result = REGISTER(RAX);
  else if (result == RESTART) SET_REGISTER(RIP, REGISTER(RIP) - SYSCALL_BYTES);
  else SET_REGISTER(RAX, result);
  follow_up(&call, result);
}

/* The entry's code gives way here: for a system call, or else because `interrupt_at` has come. */
void __wrap_vgPlain_client_syscall(ThreadId thread, UInt how) {
  Bool is_call = has_asked;
  has_asked = False;
  await_turn(thread);
  if (is_call && !VG_(is_exiting)(thread)) carry_out(thread, how);
  if (VG_(is_exiting)(thread)) return;
  end_slice(thread);
  keep_time();
  deliver_signal(thread);
}
