"""Run `egglob`, or Python code after -c, with no more of Unix than Windows has.

Paths stay Unix's, and the system is called FreeBSD: under Windows's own name, the standard library
and Typer would load its libraries.
"""

import ctypes
import importlib
import re
import sys

MODULES = "fcntl resource pwd grp termios pty tty posix syslog readline landlock pyseccomp"
MODULES += " trio"  # httpx imports it if Selenium has brought it, and it asks the real system
LACKED = {
    "os": r"(fork|sched_|register_at|get(e?[ug]id|pg|sid|load|prio|groups|random)|set[a-z]*id|wait"
    r"[34i]|killpg|uname|sysconf|confstr|pathconf|statvfs|memfd|pidfd|eventfd|openpty|nice|pipe2"
    r"|pread|pwrite|posix_|mkfifo|[fl]?chown|fchmod|fwalk|sendfile|splice|\w+xattr|W[A-Z]+$"
    r"|O_(DIRECTORY|PATH|NOFOLLOW|CLOEXEC|NONBLOCK|ACCMODE|TMPFILE|NOCTTY|SYNC))",
    "signal": r"SIG(?!(ABRT|FPE|ILL|INT|SEGV|TERM|_DFL|_IGN)$)|ITIMER|[gs]etitimer|alarm|pause"
    r"|pthread_|pidfd_|sig(wait|timed|pending|interrupt)",
    "socket": r"AF_UNIX|SCM_|CMSG_|SO_(PEER|PASS|REUSEPORT)|MSG_DONTWAIT|SOCK_(CLOEXEC|NONBLOCK)",
    "mmap": r"MAP_|PROT_|MADV_",
    "select": r"e?poll|E?POLL|PIPE_BUF",
    "time": r"clock_|CLOCK_|tzset|pthread_",
}


def named_library(library, name, *arguments, load=ctypes.CDLL.__init__, **keywords):
    assert name is not None, "Windows has no C library without a name"
    load(library, name, *arguments, **keywords)


# These choose their own means by what the real system has, as they do on Windows.
for module in ("subprocess", "shutil", "pathlib", "asyncio", "sysconfig"):
    importlib.import_module(module)
sys.modules["sysconfig"].get_config_vars()

for module, pattern in LACKED.items():
    names = vars(importlib.import_module(module))
    for name in list(filter(re.compile(pattern).match, names)):
        del names[name]
sys.modules.update(dict.fromkeys(MODULES.split()))
sys.platform, ctypes.CDLL.__init__ = "freebsd14", named_library

if sys.argv[1:2] == ["-c"]:
    exec(sys.argv[2])
else:
    importlib.import_module("egglob.cli").main()
