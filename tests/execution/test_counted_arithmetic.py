"""Code computes the same under the counted clock as on the processor itself."""

import pytest

from folders import Together
from helpers import c_entry, needs_counter, python_entry
from watchers import cpp, pascal

pytestmark = needs_counter

TOP = """#include <fenv.h>
#include <math.h>
#include <setjmp.h>
#include <sys/mman.h>
static volatile long double one = 1, three = 3, huge = 1e4000L;
static volatile int rings;
#define SHOW(x) printf("%La ", (long double)(x))
static void *sum(void *_) {
  long double a = 0, b = 1, c = 2, d = 3, e = 4, f = 5;
  for (int n = 1; n < 99999; n++) a += one / n, b += a / n, c += b / n, d -= c, e += d, f -= e;
  return SHOW(a), SHOW(b), SHOW(c), SHOW(d), SHOW(e), SHOW(f), NULL;
}
static void ring(int _) { rings += fegetround() == FE_TONEAREST && one / three * three == 1; }
static sigjmp_buf out;
static void leave(int _) { siglongjmp(out, 1); }
static void allow(int _, siginfo_t *info, void *c) { ring(mprotect(info->si_addr, 1, 3)); }
"""


def c(body):
    return c_entry(f"{body}; return 0;", TOP)


CASES = {
    "product.c": c(
        "volatile long m = (1L << 61) - 1, a = m - 77, b = m - 999;"
        ' printf("%ld %lu", (long)((long double)a * b / m), (unsigned long)(one * -1UL))'
    ),
    "range.c": c("SHOW(huge * three); SHOW(huge * huge); SHOW(one / huge); SHOW((double)huge)"),
    "library.c": c(
        "SHOW(sqrtl(three)); SHOW(expl(three)); SHOW(logl(three)); SHOW(powl(three, 0.3L));"
        " SHOW(sinl(three)); SHOW(atan2l(one, three)); SHOW(fmodl(huge, three + 4));"
        ' SHOW(floorl(-one / three)); SHOW(llrintl(three / 2)); SHOW(strtold("0.1", 0))'
    ),
    "comparisons.c": c(
        "volatile long double all[] = {1, 1 + 0x1p-63L, -0.0, 0, NAN, -huge};"
        " for (int n = 0; n < 36; n++) { long double a = all[n / 6], b = all[n % 6];"
        ' printf("%d%d%d", a < b, a == b, !signbit(a)); SHOW(n & 1 ? a : b); SHOW(a > b ? a : b); }'
    ),
    "operands.c": c(
        "static __thread volatile long double own; static volatile short few = 7;"
        " volatile float single = 0.1; own = one / three; SHOW(own * few + single);"
        ' __asm__ volatile("fldpi; fbstp %0; fbld %0; fstpt %0" : "=m"(own)); SHOW(own)'
    ),
    "rounding.c": c(
        "fesetround(FE_UPWARD); usleep(1); SHOW(-one / three); fesetround(FE_TONEAREST);"
        " volatile double x = -2.5; volatile float y = 3.5; SHOW(-one / three);"
        " SHOW(floor(x)); SHOW(ceil(x)); SHOW(trunc(x)); SHOW(rint(x)); SHOW(floorf(y))"
    ),
    "every-register.c": c(
        'double x = 2.5; long double sum; __asm__ volatile(".rept 8; fld1; .endr;'
        ' roundsd $1, %1, %1; .rept 7; faddp; .endr" : "=t"(sum), "+x"(x)); SHOW(sum + x)'
    ),
    "threads.c": c(
        "pthread_t t; flockfile(stdout); pthread_create(&t, 0, sum, 0); sum(0);"
        " funlockfile(stdout); pthread_join(t, 0)"
    ),
    "signals.c": c(
        "signal(SIGALRM, ring); ualarm(100, 100); sum(0); ualarm(0, 0); SHOW(rings > 0)"
    ),
    "leaves-a-handler.c": c(
        "signal(SIGALRM, leave); for (volatile int n = 0; n < 9; n++) if (!sigsetjmp(out, 1)) {"
        ' ualarm(100, 0); __asm__ volatile("fld1; 1: jmp 1b"); } sum(0)'
    ),
    "resumes.c": c(
        "sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = allow, .sa_flags = SA_SIGINFO}, 0);"
        " volatile long double *a = mmap(0, 1 << 16, 0, MAP_PRIVATE | MAP_ANON, -1, 0);"
        " long double x = 0; for (int n = 0; n < 4096; n++) a[n] = x += one / ~n; SHOW(x)"
    ),
    "traps.c": c(
        "signal(SIGFPE, leave); if (!sigsetjmp(out, 1)) feenableexcept(FE_OVERFLOW), huge *= huge;"
        " SHOW(huge)"
    ),
    "strings.c": c(
        "static unsigned char a[1 << 18]; unsigned long hash = 0;\n"
        "#define DO(code, gap) { void *from = a + 99999, *to = from + gap; long left = 9001;"
        ' __asm__ volatile(code "; cld" : "+D"(to), "+S"(from), "+c"(left) : "a"(hash) : "memory");'
        " for (int n = 0; n < sizeof a; n++) hash = hash * 31 + a[n], a[n] += n + hash;"
        ' printf("%lx %ld %ld %ld\\n", hash, to - (void *)a, from - (void *)a, left); }\n'
        + "".join(
            f'DO("{way}rep {work}{width}", {gap})'
            for way in ("", "std; ")
            for work, gap in (("stos", 1), ("movs", 3), ("movs", -3), ("movs", 80000))
            for width in "bwlq"
        )
    ),
    "random.cpp": "#include <random>\n"
    + cpp(
        "mt19937_64 dice; cout << hexfloat << normal_distribution<long double>()(dice)"
        " << uniform_real_distribution<>()(dice) << (0.1s).count() << endl",
        "iostream",
    ),
    "extended.pas": pascal(
        "start := 3; WriteLn(Extended(1) / start, Ln(start), Exp(start), Round(1e18 / start));"
        " Flush(Output)"
    ),
    "arrays.py": python_entry(
        "print(repr(numpy.longdouble(1) / 3), numpy.finfo(numpy.longdouble).eps)\nreturn 0",
        "import numpy",
    ),
}


@pytest.fixture(scope="module")
def contests(tmp_path_factory):
    cases = {name: {name: code} for name, code in CASES.items()}
    clocks = ("counted", "measured")
    return [Together(tmp_path_factory.mktemp(clock), cases, clock=clock) for clock in clocks]


@pytest.mark.parametrize("name", CASES)
def test_both_clocks_give_the_same_results(contests, name):
    assert [(run[name].verdict, run[name].detail) for run in contests] == [("ok", "")] * 2
    counted, measured = (run.evidence(name).log for run in contests)
    assert counted == measured != ""
