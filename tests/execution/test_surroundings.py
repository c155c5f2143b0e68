"""What the judge inherits from its shell does not reach an entry."""

import os
import resource
import signal

import egglob
from egglob.execution.sandbox import jail
from helpers import c_entry, command, python_entry

RUN = ["run", "contest.yaml", "--out", "out", "--no-report"]
LIMITS = sorted({value for name, value in vars(resource).items() if name.startswith("RLIMIT_")})
TELLS_ALL = python_entry(
    f"""
    print([resource.getrlimit(kind)[0] for kind in {LIMITS}], os.umask(0))
    print(signal.pthread_sigmask(signal.SIG_BLOCK, []), signal.getsignal(signal.SIGALRM))
    return 0""",
    top="import resource, signal",
)
BURNS = c_entry("while (clock() < 3.2 * CLOCKS_PER_SEC); return 0;")
ALLOCATES = c_entry('if (!malloc(1500000000)) perror("malloc"), exit(1); return 0;')
TIGHT = {resource.RLIMIT_CPU: 3, resource.RLIMIT_DATA: 2**30}


def test_no_soft_limit_signal_or_umask_is_inherited(arena):
    def in_an_odd_shell():
        for kind in LIMITS:
            soft, hard = resource.getrlimit(kind)
            lower = {resource.RLIMIT_STACK: 2**22, resource.RLIMIT_NOFILE: 200}.get(kind, soft - 1)
            resource.setrlimit(kind, (2**36 if soft < 0 else max(0, lower), hard))
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
        signal.signal(signal.SIGALRM, signal.SIG_IGN)
        os.umask(0o077)

    arena.run({"e.py": TELLS_ALL}, out="plain")
    command(*RUN, preexec_fn=in_an_odd_shell)
    assert arena.logs() == arena.logs("plain")


def test_a_failure_under_a_hard_limit_that_the_judge_could_not_lift_is_the_judges(arena):
    def unable_to_lift_them():
        for kind, value in TIGHT.items():
            resource.setrlimit(kind, (value, value))
        jail.drop_privileges()

    arena.contest({"a.c": ALLOCATES, "b.c": BURNS, "c.c": c_entry("abort();")})
    command(*RUN, status=3, preexec_fn=unable_to_lift_them)
    allocates, burns, aborts = egglob.load("out").results().itertuples()
    assert allocates.verdict == "judge_error"
    assert "ulimit -H -d" in allocates.detail
    assert burns.verdict == "judge_error"
    assert "ulimit -H -t" in burns.detail
    assert aborts.verdict == "crash"
