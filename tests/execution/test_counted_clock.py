"""Under the counted clock, an entry does the same and pays the same in every run."""

import json
import platform
import shutil
import subprocess
import sys

import pytest

import egglob
from egglob.errors import InputError
from egglob.execution.counting import worker as counted_worker
from egglob.games.registry import game_named
from egglob.results.store.reader import StoredRun
from folders import Together
from helpers import CATS, c_entry, needs_compiler_for, needs_counter, python_entry, started
from watchers import BUDGET_MS, WAITERS, WATCHERS, c, cpp, pascal, rust

pytestmark = needs_counter

COUNTED = {"clock": "counted"}
LOOP = 'long left = {} / 2; __asm__ volatile("1: dec %0; jnz 1b" : "+r"(left));'
HEADERS = "".join(
    f"#include <{name}.h>\n"
    for name in (
        *("immintrin", "poll", "sys/auxv", "sys/mman", "sys/random", "sys/resource", "sys/stat"),
        *("sys/statfs", "sys/syscall", "sys/sysinfo", "sys/time", "sys/times", "x86intrin"),
    )
)


def plain(body, top=""):
    return c_entry(f"{body}; return 0;", HEADERS + top)


RINGS = "static volatile int rung; static void ring(int _) { rung = 1; }"
TIMER = "&(struct itimerval){.it_value = {0, 60000}}"
TIMED = {name: code for name, code in (WATCHERS | WAITERS).items() if not name.endswith(".py")}
del TIMED["mac.c"]  # it needs a dialect, and reads clock_gettime()
TIMED |= {
    "cpu.c": c("SPIN(clock() / 1e3)"),
    "thread-cpu.c": c("SPIN(ms(CLOCK_THREAD_CPUTIME_ID))"),
    "rdtsc.c": plain("for (long end = __rdtsc() + 60000000; __rdtsc() < end;)"),
    "raw-call.c": plain(
        "long t[2], u[2]; syscall(SYS_gettimeofday, t, 0);"
        " do syscall(SYS_gettimeofday, u, 0); while ((u[0] - t[0]) * 1000000 + u[1] - t[1] < 60000)"
    ),
    "usage.c": plain(
        "struct rusage u, v; getrusage(RUSAGE_SELF, &u);"
        " do getrusage(RUSAGE_SELF, &v); while (v.ru_utime.tv_usec - u.ru_utime.tv_usec < 60000)"
    ),
    "alarm.c": plain(f"signal(SIGALRM, ring); setitimer(0, {TIMER}, 0); while (!rung)", RINGS),
    "profile.c": plain(f"signal(SIGPROF, ring); setitimer(2, {TIMER}, 0); while (!rung)", RINGS),
    "pause.c": plain(f"signal(SIGALRM, ring); setitimer(0, {TIMER}, 0); pause()", RINGS),
    "suspend.c": plain(
        f"signal(SIGALRM, ring); setitimer(0, {TIMER}, 0); sigsuspend(&(sigset_t){{0}})", RINGS
    ),
    "poll.c": plain("poll(0, 0, 60)"),
    "pipe.c": plain(
        "pthread_t t; pipe(ends); pthread_create(&t, 0, later, 0); read(ends[0], &t, 1)",
        'int ends[2]; void *later(void *_) { usleep(60000); write(ends[1], "", 1); return 0; }',
    ),
    "cancel.c": plain(
        "pthread_t t; pthread_create(&t, 0, nap, 0); usleep(60000); pthread_cancel(t);"
        " pthread_join(t, 0)",
        "void *nap(void *_) { sleep(5); return 0; }",
    ),
    "restarted.c": plain(
        "pthread_t t; pipe(ends); pthread_create(&t, 0, later, 0); signal(SIGALRM, ring);"
        " ualarm(5000, 0); if (read(ends[0], &t, 1) != 1 || !rung) abort()",
        RINGS + "int ends[2]; void *later(void *_) { sigblock(-1); usleep(60000);"
        ' write(ends[1], "", 1); return 0; }',
    ),
    "ignores.c": plain("signal(SIGALRM, SIG_IGN); ualarm(5000, 0); usleep(60000)"),
    "masked.c": plain(
        f"signal(SIGALRM, ring); sigblock(-1); setitimer(0, {TIMER}, 0);"
        " ppoll(0, 0, 0, &(sigset_t){0}); if (!rung) abort()",
        RINGS,
    ),
    "file-times.c": plain(
        'int f = creat("f", 0600); struct stat s, t; fstat(f, &s);'
        ' do write(f, "", 1), fstat(f, &t); while (t.st_mtim.tv_nsec - s.st_mtim.tv_nsec < 6e7)'
    ),
}
# It prints the instructions for each byte.
PRICED = """#define COST(work) { long start = __rdtsc(); work; __asm__ volatile("" ::: "memory"); \\
    printf("%f ", (__rdtsc() - start) / 5.0 / size); }"""
OTHERS = {
    "loop.c": plain(LOOP.format(10_000_000)),
    "speed.c": plain('printf("%s", getenv("EGGLOB_MIPS"))'),
    "sleep.c": plain("sleep(7)"),
    "calls.c": plain("for (int n = 0; n < 10000; n++) syscall(SYS_getuid)"),
    "crashes-in-company.c": plain(
        "pthread_t t; pthread_create(&t, 0, (void *(*)(void *))pause, 0); usleep(9); abort()"
    ),
    "deadlock.c": plain("pause()"),
    "endless.c": plain("sleep(9); for (;;)"),
    "recurses.c": plain(
        "down(1 << 14)",
        "int down(int n) { volatile char a[999] = {0}; return n ? down(n - 1) + a[1] : 0; }",
    ),
    "deeper.c": plain(
        "setrlimit(RLIMIT_STACK, &(struct rlimit){64 << 20, RLIM_INFINITY}); down(1 << 14)",
        "int down(int n) { volatile char a[999] = {0}; return n ? down(n - 1) + a[1] : 0; }",
    ),
    "hog.c": plain(
        "volatile char *a = malloc(600 << 20); for (long n = 0; n < 600 << 20; n += 4096) a[n] = 1"
    ),
    "estimates.c": plain(
        "volatile float x = 3; __m256 wide = _mm256_set1_ps(x); __m128 four = _mm_set1_ps(x);"
        ' printf("%a %a %a %a %a", _mm_rcp_ss(four)[0], _mm_rcp_ss(four)[1], _mm_rcp_ps(four)[2],'
        " _mm256_rcp_ps(wide)[7], _mm256_rsqrt_ps(wide + 1)[5])"
    ),
    "rewrites-its-code.c": plain(
        "char *code = mmap(0, 9, PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);"
        ' memcpy(code, "\\xB8\\0\\0\\0\\0\\xC3", 6); int (*run)() = (void *)code;'
        " mprotect(code, 9, PROT_READ | PROT_EXEC); run(); mprotect(code, 9, 7);"
        ' for (int n = 1; n < 4; n++) ((volatile char *)code)[1] = n, printf("%d", run())'
    ),
    "resumes.c": plain(
        "sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = allow, .sa_flags = SA_SIGINFO}, 0);"
        " volatile long *a = mmap(0, 1 << 16, 0, MAP_PRIVATE | MAP_ANON, -1, 0), sum = 0;"
        " for (long n = 0, x = 0; n < 8192; n++) a[n] = x += n, x -= n - 1;"
        ' printf("%ld", a[8191])',
        "void allow(int _, siginfo_t *info, void *c) { mprotect(info->si_addr, 1, 3); }",
    ),
    "fills-a-pipe.c": plain(
        "pthread_t t; pipe(ends); pthread_create(&t, 0, drain, 0);"
        ' printf("%ld", write(ends[1], privStorage, 200000))',
        "int ends[2]; void *drain(void *_) { char a[999]; for (;;) read(ends[0], a, sizeof a); }",
    ),
    "cout.cpp": cpp('ios::sync_with_stdio(false); cout << "unflushed"', "iostream"),
    "status.c": plain(
        'struct stat s; char *paths[] = {"/proc", "/proc/self/fd", "."};'
        " for (int n = 0; n < 3; n++) lstat(paths[n], &s),"
        ' printf("%ld %ld %ld %ld %ld %d\\n", s.st_nlink, s.st_size, s.st_blocks, s.st_blksize,'
        " (time(0) - s.st_mtime) / 60, (s.st_ino & s.st_dev) >> 60 > 0)"
    ),
    "machine.c": plain(
        'struct statfs disk; struct rlimit threads; statfs(".", &disk);'
        ' getrlimit(RLIMIT_NPROC, &threads); printf("%ld %ld ", disk.f_bfree, threads.rlim_max);'
        ' for (int n = 1; n < 9; n++) printf("%d", deep(n * 100000))',
        '__attribute__((noipa)) int deep(int n) { char a[n]; __asm__ volatile("" : : "r"(a));'
        " return get_nprocs(); }",
    ),
    "bulk.c": plain(
        "char *a = malloc(99 << 20), *b = a + (49 << 20);"
        " for (long size = 512; size < 48 << 20; size += size / 2 & -32) {"
        " long n = size / 8; void *to = b, *from = a;"
        " COST(memset(a, 1, size)); COST(memcpy(b, a, size)); COST(memmove(a + 64, a, size));"
        ' COST(__asm__ volatile("rep stosq" : "+D"(to), "+c"(n))); n = size, to = b;'
        ' COST(__asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(n))); puts(""); }',
        PRICED,
    ),
    "maps.c": plain(
        'long size = 1 << 20; int f = open("f", O_RDWR | O_CREAT, 0600); ftruncate(f, size);'
        " char *a; COST(a = mmap(0, size, PROT_READ, MAP_PRIVATE, f, 0));"
        " COST(mprotect(a, size, 3)); COST(madvise(a, size, MADV_DONTNEED));"
        " COST(mmap(0, size, 3, MAP_PRIVATE, f, 0));"
        " COST(mremap(mmap(0, 1, 3, MAP_PRIVATE, f, 0), 1, size, MREMAP_MAYMOVE));"
        " COST(mmap(0, size, 3, MAP_PRIVATE | MAP_ANON, -1, 0))",
        PRICED,
    ),
    "aes.c": plain("volatile __m128i a = {1}; a = _mm_aesenc_si128(a, a)"),
    "builtin.c": plain("unsigned a; return __builtin_ia32_rdseed_si_step(&a)"),
    "wide.c": plain('__asm__ volatile("vpxord %zmm0, %zmm0, %zmm0")'),
    "status.rs": rust('println!("{}", std::fs::metadata(".").unwrap().len())'),
}


@pytest.fixture(scope="module")
def contest(tmp_path_factory):
    cases = {name: {name: code} for name, code in (TIMED | OTHERS).items()}
    return Together(tmp_path_factory.mktemp("counted"), cases, clock="counted")


@pytest.mark.parametrize("name", TIMED)
def test_every_clock_and_wait_goes_by_the_count(contest, name):
    row = contest[name]
    assert row.verdict == "ok", row.detail + contest.evidence(name).log
    # Pascal's clocks count whole milliseconds, and a poller looks now and then.
    slack_ms = 2 if name.endswith(".pas") or name in ("polling.c", "select.c") else 1
    assert row.time_ms == pytest.approx(BUDGET_MS + slack_ms / 2, abs=slack_ms)


def test_a_calls_time_is_its_instructions_its_sleep_and_its_system_calls(contest):
    loop, sleep, calls = (contest[name] for name in ("loop.c", "sleep.c", "calls.c"))
    assert loop.instructions == pytest.approx(10_000_000, rel=0.001)
    assert loop.time_ms == pytest.approx(loop.instructions / 200_000)
    assert sleep.time_ms == pytest.approx(7000 + sleep.instructions / 200_000)
    assert contest.evidence("speed.c").log == "200"
    assert 200 < calls.instructions / 10_000 < 230


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("deadlock.c", "time_limit"),
        ("crashes-in-company.c", "signal"),
        ("endless.c", "time_limit"),
        ("recurses.c", "stack_overflow"),
        ("deeper.c", ""),
        ("hog.c", "memory_limit"),
    ],
)
def test_the_limits_hold(contest, name, cause):
    assert contest[name].cause == cause, contest[name].detail


@pytest.mark.parametrize("name", ["aes.c", "builtin.c", "wide.c"])
def test_an_instruction_outside_the_target_is_explained(contest, name):
    assert "x86-64-v3, which has AVX2 and BMI2 but no AES" in contest[name].detail


def test_the_time_limit_is_in_counted_time(contest):
    row = contest["endless.c"]
    assert (row.detail, round(row.time_ms)) == ("did not finish within 10 s", 10_000)


def test_code_runs_as_it_would_on_any_processor(contest):
    third = "0x1.555556p-2"
    assert contest.evidence("estimates.c").log == f"{third} 0x1.8p+1 {third} {third} 0x1p-1"
    assert contest.evidence("rewrites-its-code.c").log == "123"
    assert contest.evidence("resumes.c").log == "16382"
    assert contest.evidence("fills-a-pipe.c").log == "200000"
    assert contest.evidence("cout.cpp").log == "unflushed"


def test_like_work_has_a_like_price_at_every_size(contest):
    rows = [map(float, line.split()) for line in contest.evidence("bulk.c").log.splitlines()]
    sets, copies, moves, string_sets, string_copies = zip(*rows[1:], strict=True)  # the first links
    for prices in (sets + string_sets, copies + moves + string_copies):
        assert max(prices) < 2 * min(prices)


def test_a_file_that_is_mapped_for_writing_costs_what_reading_it_does(contest):
    prices = list(map(float, contest.evidence("maps.c").log.split()))
    assert prices == pytest.approx([0, 1, 1, 1, 1, 0], abs=0.01)


def test_no_answer_tells_of_the_real_machine(contest):
    assert contest.evidence("machine.c").log == f"{2**20} -1 11111111"
    assert contest.evidence("status.c").log == "1 0 0 4096 0 1\n" * 3
    assert contest.evidence("status.rs").log == "0\n"


@pytest.mark.usefixtures("_sandbox")
def test_it_is_confined(arena, bystander):
    private = arena.write("private", "")
    trespasses = f'printf("%d %d", open("{private}", O_RDONLY), kill({bystander}, 0))'
    arena.run({"e.c": plain(f"{trespasses}; fflush(stdout)")}, rules={"clock": "counted"})
    assert arena.logs() == ["-1 -1"]


def test_a_real_limit_ends_a_hang_that_is_not_counted(arena, monkeypatch):
    monkeypatch.setattr(counted_worker, "_REAL_GRACE_S", 0)
    # Each of these calls is cheap by the count, and takes milliseconds.
    busies_the_kernel = plain(
        "int flags = MAP_PRIVATE | MAP_ANON | MAP_POPULATE;"
        " for (;;) munmap(mmap(0, 1 << 26, PROT_WRITE, flags, -1, 0), 1 << 26)"
    )
    [row] = arena.rows({"e.c": busies_the_kernel}, rules=COUNTED | {"time_limit_s": 0.1})
    assert (row.verdict, row.detail) == ("timeout", "hung for 1 s of real time")


CHANCE = plain(
    """unsigned long long bits[4] = {0}; getrandom(bits, 8, 0);
    fread(bits + 1, 8, 1, fopen("/dev/urandom", "r"));
    __asm__ volatile("rdrand %0" : "=r"(bits[2]));
    printf("%llu %llu %llu %lu %ld %d", bits[0], bits[1], bits[2], *(long *)getauxval(AT_RANDOM),
           time(0), getpid())"""
)


def test_each_source_of_chance_follows_the_seed(arena):
    arena.write("e.c", CHANCE)
    first, again, other = (
        egglob.try_entry("e.c", clock="counted", seed=seed).log.split() for seed in (1, 1, 2)
    )
    assert first == again
    assert [a != b for a, b in zip(first, other, strict=True)] == [True] * 6


# Each prints how far it got in 3 ms, with memory from the heap, and then the very time.
RACERS = {
    "a.c": c(
        "long n = 0; for (double end = of_day() + 3; of_day() < end; n++) free(strdup(puzzle));"
        ' printf("%ld %f %p %p", n, ms(CLOCK_MONOTONIC), malloc(99), &n);'
        ' puts(realpath(getenv("EGGLOB_ENTRY_DIR"), 0)); puts(getcwd(0, 0))'
    ),
    "threads.c": plain(
        "pthread_t t[3]; stop = 0; for (int i = 0; i < 3; i++) pthread_create(t + i, 0, race, 0);"
        " usleep(3000); stop = 1; for (int i = 0; i < 3; i++) pthread_join(t[i], 0);"
        ' printf("%ld %ld", n, clock())',
        "volatile long stop, n; void *race(void *_) { while (!stop) n += n % 7 + 1; return 0; }",
    ),
    "b.cpp": cpp(
        "long n = 0; for (auto end = steady_clock::now() + 3ms; steady_clock::now() < end;)"
        " n += to_string(n).size(); cout << n << steady_clock::now().time_since_epoch().count()",
        "iostream",
    ),
    "c.rs": rust(
        "let (start, mut seen) = (Instant::now(), std::collections::HashSet::new());"
        " while start.elapsed() < budget / 20 { seen.insert(seen.len()); }"
        ' println!("{} {:?} {:?}", seen.len(), seen.iter().next(), SystemTime::now())'
    ),
    "d.pas": pascal(
        "Randomize; start := Now; while Now < start + 3 / MSecsPerDay do Random(9);"
        " WriteLn(Random(1000000)); Flush(Output)"
    ),
    "e.py": python_entry(
        "n, end = 0, time.time() + 0.003\n"
        "while time.time() < end: n += step(dice.integers(9, size=5))\n"
        "print(Path(__file__).resolve(), Path('memo').resolve())\n"
        "print(n, random.random(), time.time_ns(), id(object()))\nreturn 0",
        "from pathlib import Path\n"
        "import numba, numpy, random\ndice = numpy.random.default_rng()\n"
        "@numba.njit('i8(i8[:])', cache=True)\ndef step(row): return row[0] + row[4]",
    ),
}


def test_a_clock_watcher_does_just_the_same_wherever_and_however_it_plays(arena, monkeypatch):
    for name in RACERS:
        needs_compiler_for(name)
    contest = arena.contest(RACERS, grids=[CATS] * 2, rules=COUNTED)

    def play(out, **options):
        rows = egglob.run(contest, out, **options).results()
        assert set(rows.verdict) == {"ok"}, list(rows.detail)
        logs = {
            (row.entry, row.puzzle): row.log for row in StoredRun(arena.folder / out).evidence()
        }
        return logs, list(rows.instructions), list(rows.score), rows.heat.nunique()

    *quiet, heats = play("quiet", jobs=2)
    assert all(quiet[0].values())
    assert heats == len(RACERS)

    (scratch := arena.folder / "a much longer name for a folder").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    monkeypatch.setenv("EGGLOB_CACHE_DIR", str(arena.folder / "another cache"))
    loop = "import time\nend = time.monotonic() + 90\nwhile time.monotonic() < end: pass"
    with started([sys.executable, "-Sc", loop]):
        *busy, heats = play("busy", heat_size=len(RACERS))
    assert (busy, heats) == (quiet, 1)


NAMED = {
    ".py": python_entry("import fractions\nprint(time.time_ns(), id(object()))\nreturn 0"),
    ".c": plain('printf("%zu", strlen(__FILE__))'),
    ".rs": rust('println!("{}", file!().len())'),
}


@pytest.mark.parametrize("ending", NAMED)
def test_a_lone_file_counts_the_same_whatever_it_is_called(arena, ending):
    needs_compiler_for(f"e{ending}")
    files = {f"{name}{ending}": NAMED[ending] for name in ("a", "a much longer name" * 3)}
    first, second = arena.rows(files, rules=COUNTED)
    assert (first.verdict, first.instructions) == ("ok", second.instructions)
    assert len(set(arena.logs())) == 1


def test_messages_name_the_file_as_its_author_did_and_it_may_refer_to_itself(arena):
    files = {
        "asserts.c": plain("assert(!dimension)", "#include <assert.h>"),
        "broken.c": plain("("),
        "raises.py": python_entry("return 1 // 0"),
        "imports.py": python_entry("import imports\nreturn 0"),
        "reads.py": python_entry("open(os.environ['EGGLOB_ENTRY_DIR'] + '/reads.py')\nreturn 0"),
    }
    rows = {row.entry: row for row in arena.rows(files, rules=COUNTED)}
    assert "./asserts.c:" in "".join(arena.logs())
    assert "./broken.c:" in rows["broken"].detail
    assert 'File "raises.py"' in rows["raises"].detail
    assert rows["imports"].verdict == rows["reads"].verdict == "ok"


def test_a_python_entry_counts_the_same_however_the_judge_was_started(arena):
    [row] = arena.rows({"e.py": NAMED[".py"]}, rules=COUNTED)
    (arena.folder / "link").symlink_to(sys.prefix)
    (arena.folder / "s.egg-info").mkdir()  # a solver that only this judge finds
    arena.write("s.egg-info/entry_points.txt", "[egglob.entries.boggle]\ns = s:Boggle")
    arena.write("s.egg-info/PKG-INFO", "Name: s")
    arena.write("s.py", "")
    python = arena.folder / "link/bin/python3"
    tries = [python, "-m", "egglob", "try", "e.py", "--contest", "contest.yaml", "--format", "json"]
    done = subprocess.run(tries, capture_output=True, check=True, cwd=arena.folder)
    assert json.loads(done.stdout)["instructions"] == row.instructions


@pytest.mark.parametrize("game", ["boggle", "ladder", "bubbles", "alchemy"])
def test_each_game_is_counted(arena, game):
    starters = game_named(game).starters
    for ending in (".c", ".py") if game == "alchemy" else (".c",):
        entry = shutil.copy(next(starters.glob(f"starter*{ending}")), f"starter{ending}")
        counted, measured = (egglob.try_entry(entry, clock=c).row for c in ("counted", None))
        assert (counted["verdict"], counted["word_points"]) == ("ok", measured["word_points"])
        assert counted["time_ms"] == pytest.approx(counted["instructions"] / 200_000, abs=0.001)
        assert "instructions" not in measured


def test_the_build_has_a_fixed_target_and_the_run_records_what_a_repeat_needs(arena):
    arena.write("e.c", plain("\n#ifdef __ADX__\n#error\n#endif\n"))
    [row] = arena.rows(entries=[{"path": "e.c", "flags": ["-march=native"]}], rules=COUNTED)
    [toolchain] = StoredRun(arena.folder / "out").setups().toolchain
    assert row.verdict == "ok"
    assert toolchain.count("-march=x86-64-v3") == 2
    assert "native" not in toolchain
    assert all(part in row.machine for part in ("Valgrind 3.", "glibc 2.", "libc.so.6 "))


def test_without_valgrind_or_on_another_architecture_a_run_refuses(arena, monkeypatch):
    contest = arena.contest({"e.c": plain("")}, rules=COUNTED)
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(arena.folder))
        with pytest.raises(InputError, match="apt-get install valgrind"):
            egglob.run(contest, "out")
    monkeypatch.setenv("EGGLOB_CACHE_DIR", str(arena.folder / "cache"))
    monkeypatch.setattr(platform, "machine", lambda: "aarch64")
    with pytest.raises(InputError, match="x86-64 with valgrind, and not Linux on aarch64"):
        egglob.run(contest, "out")
    assert not (arena.folder / "out/results.sqlite").exists()
