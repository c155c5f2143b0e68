"""The system calls that confined code may make. Any other fails with EPERM."""

import errno
import functools
import os
import secrets
import termios

from egglob.execution.resources import memory_file

_COMPUTING = """
    brk mmap munmap mremap mprotect madvise mincore msync membarrier get_mempolicy
    futex futex_waitv set_robust_list set_tid_address rseq arch_prctl exit exit_group
    sched_yield sched_getaffinity sched_getparam sched_getscheduler getcpu
    sched_get_priority_min sched_get_priority_max
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait
    sigaltstack restart_syscall pause alarm getitimer setitimer nanosleep clock_nanosleep
    clock_gettime clock_getres gettimeofday time times getrusage getrlimit setrlimit
    getpid getppid gettid getuid geteuid getgid getegid getgroups getresuid getresgid getpgrp
    uname sysinfo getrandom
"""
# Landlock decides which files. It can't guard chmod, chown, utime or truncate, so they are absent.
_FILES = """
    read readv pread64 preadv write writev pwrite64 pwritev lseek close close_range
    dup dup2 dup3 pipe pipe2 eventfd2 poll ppoll select pselect6
    epoll_create1 epoll_ctl epoll_wait epoll_pwait
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2
    readlink readlinkat getdents getdents64 getcwd chdir fchdir umask fadvise64
    creat mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 ftruncate fsync fdatasync
"""
_SPAWNING = "clone fork vfork execve wait4 waitid socketpair recvfrom copy_file_range"

_CLONE_THREAD = 0x10000
_CLONE3 = 435  # by number, since an older libseccomp does not know the name
_FCNTL_COMMANDS = (0, 1, 2, 3, 4, 1030)  # duplicating and flags; not F_SETOWN, which sends signals
_PRCTL_OPTIONS = (15, 16)  # a thread's name; not PR_SET_PDEATHSIG


@functools.cache
def exec_pass() -> tuple[int, int]:
    """The number of execve, and a key that it must have as a spare argument.

    The call wipes the key from memory, so it starts a program that can start no other.
    """
    import pyseccomp as seccomp

    return seccomp.resolve_syscall(seccomp.Arch.NATIVE, "execve"), secrets.randbits(63)


@functools.cache
def compiled_filter(pid: int, *, may_spawn: bool, may_exec: bool = False) -> bytes:
    """The seccomp BPF program for the process `pid`, and for all that it starts.

    timer_create is left out, since an entry could use it to send itself SIGCONT.
    """
    import pyseccomp as seccomp

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    rules.set_attr(seccomp.Attr.ACT_BADARCH, seccomp.KILL_PROCESS)

    def allow(name: str, *conditions: object) -> None:
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) != -1:  # libseccomp may be older
            rules.add_rule(seccomp.ALLOW, name, *conditions)

    def allow_values(name: str, argument: int, *values: int) -> None:
        for value in values:
            allow(name, seccomp.Arg(argument, seccomp.EQ, value))

    for name in (_COMPUTING + _FILES + (_SPAWNING if may_spawn else "")).split():
        allow(name)
    if not may_spawn:
        allow("clone", seccomp.Arg(0, seccomp.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    if may_exec:
        allow_values("execve", 3, exec_pass()[1])
    # A filter can't read clone3's flags. ENOSYS makes libc fall back to clone.
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), _CLONE3)
    # Before Linux 6.2, Landlock lets O_RDONLY | O_TRUNC empty a file that may only be read.
    for name, flags in (("open", 1), ("openat", 2)):
        allow(name, seccomp.Arg(flags, seccomp.MASKED_EQ, os.O_TRUNC, 0))
        for writing in (os.O_WRONLY, os.O_RDWR):
            allow(name, seccomp.Arg(flags, seccomp.MASKED_EQ, os.O_ACCMODE, writing))
    # Free Pascal gives each new thread the policy that it has already. This could reach another
    # process, so it succeeds without being carried out.
    usual_policy = seccomp.Arg(1, seccomp.EQ, os.SCHED_OTHER)
    rules.add_rule(seccomp.ERRNO(0), "sched_setscheduler", usual_policy)
    allow_values("kill", 0, pid)
    allow_values("tgkill", 0, pid)
    allow_values("prlimit64", 0, 0)
    allow_values("fcntl", 1, *_FCNTL_COMMANDS)
    allow_values("prctl", 0, *_PRCTL_OPTIONS)
    allow_values("ioctl", 1, termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO, termios.FIONREAD)
    with memory_file(0) as descriptor, os.fdopen(descriptor, "rb", closefd=False) as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()
