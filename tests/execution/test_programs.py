"""Entries that are whole programs: how they are built, run, charged, confined and debugged."""

import gc
import io
import re
import shlex
import shutil
import subprocess
import zipfile
from pathlib import Path

import psutil
import pytest
import yaml

import egglob
from egglob.commands.submit import _packed
from egglob.entries.reader import read_entry
from egglob.errors import InputError
from egglob.execution.profiling.profilers import Perf
from egglob.games.registry import EXAMPLE_PROBLEM, game_named
from helpers import (
    EGGLOB,
    blank_charts,
    command,
    has_ended,
    needs_compiler_for,
    needs_counter,
    needs_sandbox,
    output,
    skip_outside_ci,
    started,
    wait_until,
)

pytestmark = [needs_sandbox, blank_charts]

PROBLEM = """
objective = "max"

def score(instance, output):
    return int(output[:100])
"""
HEADERS = "errno fcntl pthread signal stdio stdlib string sys/mman sys/resource sys/socket sys/stat"
ECHO = "print(input())"


@pytest.fixture(params=["measured", "counted"])
def clock(request):
    if request.param == "counted":
        request.getfixturevalue("_counter")
    return request.param


def in_c(body, top=""):
    """A program that has read the number `n`."""
    includes = "".join(f"#include <{name}.h>\n" for name in f"{HEADERS} time unistd".split())
    return f'{includes}{top}\nint main(void) {{\nint n; scanf("%d", &n);\n{body}\n}}\n'


def contest_of(arena, files, instances=(7,), entries=None, **rules):
    """A contest in which an answer is worth the number that it starts with."""
    for name, content in files.items():
        if Path(name).suffix in (".c", ".cpp", ".pas", ".rs"):
            needs_compiler_for(name)
        arena.write(name, content)
    arena.write("problem/problem.py", PROBLEM)
    for place, instance in enumerate(instances):
        arena.write(f"in/{place}.txt", f"{instance}\n")
    contest = {
        "game": "./problem",
        "rules": {"time_limit_s": 10, "memory_mb": 512} | rules,
        "entries": entries or sorted({name.partition("/")[0] for name in files}),
        "puzzles": [{"files": "in/*.txt"}],
    }
    return arena.write("contest.yaml", yaml.safe_dump(contest))


def play(arena, *arguments, sandbox=None, **keys):
    run = egglob.run(contest_of(arena, *arguments, **keys), "out", sandbox=sandbox)
    return list(run.results().sort_values(["entry", "puzzle"]).itertuples())


def outcomes(rows):
    """For each entry, its value on each puzzle; or else the cause of its failure."""
    found = {}
    for row in rows:
        found.setdefault(row.entry, []).append(row.value if row.verdict == "ok" else row.cause)
    return found


def assert_all_give(expected, rows):
    found = outcomes(rows)
    assert found == dict.fromkeys(found, expected), [row.detail for row in rows if row.detail]


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


# What a program may do.

#: Each prints its input and logs a word. It then exits with status 3 if the input is 3.
EXITS = {
    "c.c": in_c('printf("%d", n); fputs("noted", stderr); exit(n == 3 ? 3 : 0);'),
    "cpp.cpp": """#include <iostream>
        int main() {
          int n; std::cin >> n; std::cout << n; std::cerr << "noted"; std::exit(n == 3 ? 3 : 0);
        }""",
    "pascal.pas": """var n: integer;
        begin read(n); write(n); write(stderr, 'noted'); halt(3 * ord(n = 3)) end.""",
    "rust.rs": """fn main() {
          let n: i32 = std::io::stdin().lines().next().unwrap().unwrap().parse().unwrap();
          println!("{n}"); eprint!("noted"); std::process::exit(if n == 3 { 3 } else { 0 });
        }""",
    "python.py": "import sys\nprint(n := int(input()))\n"
    "sys.stderr.write('noted')\nexit(3 * (n == 3))",
}


def test_each_language_reads_prints_logs_and_exits(arena, clock):
    rows = play(arena, EXITS, [7, 3, 8], clock=clock)
    assert outcomes(rows) == {Path(name).stem: [7, "exit", 8] for name in EXITS}
    failures = {(row.verdict, row.detail) for row in rows if row.verdict != "ok"}
    assert failures == {("crash", "exited with status 3, and not 0")}
    assert arena.logs() == ["noted"] * len(rows)


HABITS = {
    "template.cpp": """
        #pragma GCC optimize("O3,unroll-loops")
        #if __x86_64__
        #pragma GCC target("sse4.2,popcnt")
        #endif
        #include <bits/stdc++.h>
        #define int long long
        struct Out { std::string text; ~Out() { fputs(text.c_str(), stdout); } } out;
        std::mt19937 chance(std::random_device{}());
        int32_t main() {
        #ifndef ONLINE_JUDGE
          freopen("input.txt", "r", stdin);
        #endif
          std::ios::sync_with_stdio(false);
          int n; std::cin >> n; out.text = std::to_string(n + chance() % 1);
        }""",
    "golfed.c": 'n;main(){scanf("%d",&n);printf("%d",n);}',
    "maps.c": in_c(
        "struct stat file; fstat(0, &file);"
        "write(1, mmap(0, file.st_size, PROT_READ, MAP_PRIVATE, 0, 0), file.st_size); _exit(0);"
    ),
    "large-table.c": in_c('table[n] = n; printf("%d", table[7]);', "volatile int table[1 << 28];"),
    "recurses.c": in_c(
        'printf("%d", n + down(100000));',
        "int down(int n) { volatile char room[1000] = {0}; return n ? down(n - 1) + *room : 0; }",
    ),
    "raises-its-stack.c": in_c(
        "struct rlimit stack = {RLIM_INFINITY, RLIM_INFINITY};"
        'printf("%d", n + setrlimit(RLIMIT_STACK, &stack));'
    ),
    "threads.c": in_c(
        "for (int at = 0; at < 30; at++) n += pthread_create(&(pthread_t){0}, 0, nap, 0);"
        'printf("%d", n);',
        "void *nap(void *unused) { for (;;) pause(); }",
    ),
    "descriptors.py": "import os\nos.write(1, open(0, 'rb').read())\nos._exit(0)",
    "devices.py": "open('/dev/stdout', 'w').write(open('/dev/stdin').read())",
    "at-exit.py": "import atexit, sys\natexit.register(print, sys.stdin.buffer.read().decode())",
    "in-a-thread.py": "import threading\nthreading.stack_size(2**28)\n"
    "threading.Thread(target=lambda: print(input())).start()",
    "memoises.py": "import functools, sys\nsys.setrecursionlimit(10**6)\n"
    "down = functools.cache(lambda n: n and down(n - 1))\n"
    "if sys.version_info[:2] == (3, 11): down(50_000)  # later ones have a cap of their own\n"
    + ECHO,
    "pickles.py": "import pickle\nclass Own: n = input()\n"
    "if __name__ == '__main__': print(pickle.loads(pickle.dumps(Own())).n)",
}


def test_the_habits_of_other_judges_work(arena, clock):
    assert_all_give([7], play(arena, HABITS, clock=clock))


def test_numba_compiles_as_the_program_runs(arena):
    pytest.importorskip("numba")
    code = "import numba\n@numba.njit('i8(i8)', cache=True)\ndef same(n): return n\n"
    assert_all_give([7], play(arena, {"a.py": f"{code}print(same(int(input())))"}, time_limit_s=60))


def test_an_instance_may_have_16_mb(arena):
    files = {"a.py": "print(len(open(0).read()))"}
    assert_all_give([2**24, 2], play(arena, files, ["7" * (2**24 - 1), 7]))


# Limits.

FAULTS = {
    "time_limit": ("for (;;);", "while True: pass"),
    "memory_limit": (
        "for (;;) memset(sink = malloc(1 << 20), 1, 1 << 20);",
        "b'x' * 400_000_000",
    ),
    "allocation_refused": ("sink = malloc(1L << 40); *sink = 1;", "bytearray(2**40)"),
    "stack_overflow": ("down(1);", None),
    "thread_limit": (
        "for (int at = 0; at < 70; at++) pthread_create(&(pthread_t){0}, 0, nap, 0);for (;;);",
        None,
    ),
    "scratch_limit": (
        'for (int at = 0; at < 1100; at++) close(mkstemp((char[]){"XXXXXX"}));',
        "for name in range(1100): open(str(name), 'w').close()",
    ),
    "output_limit": ('for (;;) printf("%9999d", 1);', "while True: print('1' * 9999)"),
    "signal": ("raise(SIGSTOP);", "os.kill(os.getpid(), signal.SIGSTOP)"),
}
VERDICTS = {
    **{"time_limit": "timeout", "output_limit": "bad_output"},
    **{"memory_limit": "memory", "allocation_refused": "memory"},
}
FAULTS_TOP = """
char *volatile sink;
int down(int n) { volatile char room[9999]; room[0] = 0; return n ? down(n + 1) + *room : 0; }
void *nap(void *unused) { for (;;) pause(); }"""


@pytest.mark.parametrize("language", ["c", "py"])
def test_each_fault_has_its_verdict_and_spoils_no_later_puzzle(arena, clock, language):
    faults = {cause: code for cause, both in FAULTS.items() if (code := both[language == "py"])}
    numbered = list(enumerate(faults.values(), 10))
    if language == "c":
        cases = "".join(f"if (n == {n}) {{ {code} }}\n" for n, code in numbered)
        code = in_c(f'printf("%d ", n); fflush(stdout);\n{cases}', FAULTS_TOP)
    else:
        cases = "".join(f"if n == {n}:\n  {code}\n" for n, code in numbered)
        code = f"import os, signal\nprint(n := int(input()), flush=True)\n{cases}"
    instances = [instance for n, _ in numbered for instance in (n, 7)]
    rules = {"clock": clock, "time_limit_s": 2, "memory_mb": 300}
    rows = play(arena, {f"a.{language}": code}, instances, **rules)
    assert_all_give([outcome for cause in faults for outcome in (cause, 7)], rows)
    assert [row.verdict for row in rows[::2]] == [VERDICTS.get(cause, "crash") for cause in faults]


def test_an_answer_may_have_16_mb_and_no_more(arena):
    files = {"a.c": in_c('printf("%-*d", n, 7);')}
    assert_all_give([7, "output_limit", 7], play(arena, files, [2**24, 2**24 + 1, 1]))


def test_a_printer_that_then_hangs_has_passed_the_cap_first(arena):
    files = {"a.c": in_c('printf("%*d", 17 << 20, 7); pause();')}
    assert_all_give(["output_limit"], play(arena, files, time_limit_s=0.3))


def test_tables_that_cannot_be_mapped_are_a_lack_of_memory(arena):
    files = {"a.c": in_c("return table[n];", "volatile char table[1900 << 20];")}
    [row] = play(arena, files, memory_mb=64)
    assert row.verdict == "memory"
    assert "address space is capped" in row.detail


# What is charged.

SPIN = "while (clock() < CLOCKS_PER_SEC / 10);"
TAKES_A_TENTH = {
    "constructor.c": in_c(
        'puts("7");', f"__attribute__((constructor)) void early(void) {{ {SPIN} }}"
    ),
    "destructor.c": in_c('puts("7");', f"__attribute__((destructor)) void late(void) {{ {SPIN} }}"),
    "sleeps.c": in_c('usleep(100000); puts("7");'),
    "sleeps-and-quits.c": in_c('usleep(100000); write(1, "7", 1); _exit(0);'),
    "naps.py": "import time\ntime.sleep(0.1)\nprint(7)",
    "imports/main.py": "import slow\nprint(7)",
    "imports/slow.py": "import time\nend = time.process_time() + 0.1\n"
    "while time.process_time() < end: pass",
}


def test_all_of_a_programs_life_is_charged(arena, clock):
    rows = play(arena, TAKES_A_TENTH, [1, 2] if clock == "counted" else range(5), clock=clock)
    assert {row.verdict for row in rows} == {"ok"}
    # clock() also counts the moment that the process took to confine itself.
    assert [row.entry for row in rows if row.time_ms < 80] == []


def test_a_budget_by_its_own_clock_holds_however_long_it_waited_its_turn(arena):
    code = "import time\nstart = time.time()\nwhile time.time() < start + 0.3: pass\nprint(7)"
    files = {"a.py": code, "b.py": f"{code}\n", "c.c": in_c(f'{SPIN} puts("7");')}
    assert_all_give([7, 7], play(arena, files, [1, 2], time_limit_s=0.55))


@needs_counter
def test_a_count_repeats_exactly(arena):
    files = {name: EXITS[name] for name in ("c.c", "python.py")}
    contest = contest_of(arena, files, [7, 3, 7], clock="counted")
    counts = {}
    for out in ("out", "somewhere/else"):
        for row in egglob.run(contest, out).results().itertuples():
            if row.verdict == "ok":
                counts.setdefault(row.entry, set()).add(row.instructions)
    assert {entry: len(found) for entry, found in counts.items()} == {"c": 1, "python": 1}


# Confinement.


def test_nothing_carries_from_one_puzzle_to_the_next(arena, clock):
    native = in_c(
        """
        int seen = calls++ + !!getenv("NOTE") + !access("note", F_OK)
                   + (getchar(), getchar() != EOF)
                   + !!(fcntl(2, F_GETFL) & O_APPEND) + (fgetc(fopen("data.txt", "r")) != 'a');
        setenv("NOTE", "1", 1), creat("note", 0600), fcntl(2, F_SETFL, O_APPEND);
        fputs("b", fopen("data.txt", "w"));
        write(open("/dev/stdin", O_WRONLY), "99999 99999", 11);
        printf("%d", n + 100 * seen);""",
        "int calls;",
    )
    script = """if 1:
        import os, sys
        seen = hasattr(os, "note") + ("NOTE" in os.environ) + os.path.exists("note")
        os.note = os.environ["NOTE"] = "1"
        os.makedirs("note/deep")
        print(int(sys.stdin.read()) + 100 * seen)"""
    files = {"native/a.c": native, "native/data.txt": "a", "script.py": script}
    assert_all_give([1000, 2, 3], play(arena, files, [1000, 2, 3], clock=clock))


def test_the_block_that_it_shares_with_the_judge_keeps_no_note(arena):
    code = """if 1:
        import ctypes
        [line] = [line for line in open("/proc/self/maps") if "memfd" in line and " rw-s " in line]
        last = ctypes.c_byte.from_address(int(line.split()[0].split("-")[1], 16) - 1)
        print(last.value)
        last.value = 1"""
    assert_all_give([0, 0], play(arena, {"a.py": code}, [1, 2]))


def test_a_program_is_confined_as_a_function_is(arena, clock):
    """Each prints a digit for each thing that it managed to do."""
    paths = [str(arena.folder / name) for name in ("contest.yaml", "in/0.txt", "problem")]
    attempts = [
        *(f'open("{path}", O_RDONLY)' for path in paths),
        f'creat("{arena.folder}/made", 0600)',
        "socket(AF_INET, SOCK_STREAM, 0)",
        "fork()",
        'execl("/bin/true", "true", NULL)',
    ]
    tries = "".join(f'if ({call} >= 0) printf("{at}");' for at, call in enumerate(attempts, 1))
    calls = [
        *(f"os.open({path!r}, os.O_RDONLY)" for path in paths),
        *("_socket.socket()", "os.fork()", "os.execv('/bin/true', ['true'])"),
    ]
    script = "import os, _socket\n" + "".join(
        f"try: {call}; print(end='{at}')\nexcept PermissionError: pass\n"
        for at, call in enumerate(calls, 1)
    )
    files = {"native.c": in_c(f'{tries} puts("0");'), "script.py": f"{script}print(0)"}
    assert_all_give([0], play(arena, files, clock=clock))


def test_a_program_has_only_its_three_streams(arena):
    code = in_c(
        'n = 0; for (int at = 0; at < 256; at++) n += fcntl(at, F_GETFD) >= 0; printf("%d", n);'
    )
    script = "import os\nprint(len(os.listdir('/proc/self/fd')) - 1)"
    assert_all_give([3, 3], play(arena, {"native.c": code, "script.py": script}, [1, 2]))


@pytest.mark.parametrize("sandbox", ["off", "auto"])
def test_programs_play_under_each_sandbox(arena, sandbox):
    files = {name: EXITS[name] for name in ("c.c", "python.py")}
    assert_all_give([7, "exit", 8], play(arena, files, [7, 3, 8], sandbox=sandbox))


def test_no_process_or_descriptor_is_left(arena):
    def held():
        gc.collect()
        judge = psutil.Process()
        return judge.num_fds(), len(judge.children(recursive=True))

    files = {name: EXITS[name] for name in ("c.c", "python.py")}
    contest = contest_of(arena, files, [7, 3, 8, 3, 9])
    egglob.run(contest, "first")  # the scorer stays
    before = held()
    egglob.run(contest, "second")
    assert all(now <= then for now, then in zip(held(), before, strict=True))


def test_a_program_ends_when_its_judge_is_killed(arena):
    contest = contest_of(arena, {"a.c": in_c('creat("waiting", 0600); pause();')}, time_limit_s=99)

    def waiting(judge):
        family = judge.children(recursive=True)
        try:
            return any(Path(child.cwd(), "waiting").exists() for child in family) and family
        except psutil.Error:
            return False

    with started([*EGGLOB, "run", contest, "--out", "out"], stderr=subprocess.DEVNULL) as judge:
        family = wait_until(lambda: waiting(judge))
    assert wait_until(lambda: all(map(has_ended, family)))


# Which file is the program.

MAIN_C, GUARD = "int main(void) {}", "if __name__ == '__main__': pass"


@pytest.mark.parametrize(
    ("files", "main"),
    [
        ({"main.cpp": MAIN_C, "generate.cpp": MAIN_C, "plot.py": GUARD}, "main.cpp"),
        ({"solve.c": MAIN_C, "plot.py": "print()"}, "solve.c"),
        ({"main.py": "", "other.py": GUARD}, "main.py"),
        (
            {"solve.py": "from lib import tools", "lib/tools.py": "", "lib/__init__.py": ""},
            "solve.py",
        ),
        ({"src/main.rs": "mod a; fn main() {}", "src/bin/gen.rs": "fn main() {}"}, "src/main.rs"),
        ({"solve.pas": "uses a; begin end.", "a.pas": "unit a; end."}, "solve.pas"),
        ({"a.py": GUARD, "b.py": GUARD, "entry.yaml": "main: b.py"}, "b.py"),
    ],
)
def test_the_main_file_is_found(arena, files, main):
    for name, content in files.items():
        arena.write(f"entry/{name}", content)
    assert read_entry(Path("entry"), game_named(EXAMPLE_PROBLEM)).source.main == main


def test_folders_and_archives_play(arena):
    parts = {"main.c": in_c('printf("%d", same(n));', "int same(int);"), "other.c": MAIN_C}
    files = {
        "linked.zip": zipped(parts | {"lib/same.c": "int same(int n) { return n; }"}),
        "modules/src/main.rs": 'mod a; fn main() { print!("{}", a::N) }',
        "modules/src/a.rs": "pub const N: i32 = 7;",
        "units/solve.pas": "uses a; begin write(n) end.",
        "units/a.pas": "unit a; interface const n = 7; implementation end.",
        "with-data/solve.py": "import reader",
        "with-data/reader.py": "print(open('n.txt').read())",
        "with-data/n.txt": "7",
    }
    assert_all_give([7], play(arena, files))


def test_submit_packs_a_program_with_the_archives_beside_it(arena):
    arena.write("entry/code.zip", zipped({"main.c": f'#include "a.h"\n{MAIN_C}'}))
    arena.write("entry/extra.zip", zipped({"b.h": ""}))
    arena.write("entry/a.h", "")
    arena.write("plain/main.c", MAIN_C)
    arena.write("plain/table.zip", "data, and no archive")
    game = game_named(EXAMPLE_PROBLEM)
    for folder, count in (("entry", 3), ("plain", 2)):
        name, content = _packed(Path(folder))
        sent = read_entry(arena.write(f"sent/{name}", content), game).source.files
        assert sorted(sent.values()) == sorted(read_entry(Path(folder), game).source.files.values())
        assert len(sent) == count


REFUSED = {
    "no-main.c": ("int solve(void) { return 0; }", "defines no function named main"),
    "no-fn.rs": ("fn solve() {}", "`main` function not found"),
    "a-unit.pas": ("unit a; interface implementation end.", "is a unit, not a program"),
    "syntax.py": ("print(", "SyntaxError"),
    "acl.cpp": ("#include <atcoder/all>\nint main() {}", "AtCoder's library is not installed"),
    "crate.rs": ("use proconio::input;\nfn main() {}", "no crate is available"),
    "eval.c": ('#ifndef EVAL\n#include "debug.h"\n#endif', "does not define EVAL"),
    "judged.c": ('#ifdef ONLINE_JUDGE\n#include "rest.h"\n#endif', "enter the folder instead"),
    "mains/a.c": (MAIN_C, 'add "main: a.c" to entry.yaml'),
    "mains/b.c": (MAIN_C, 'add "main: a.c" to entry.yaml'),
    "scripts/solve.py": ("import tools", "may start in solve.py or tools.py"),
    "scripts/tools.py": (GUARD, 'add "main: solve.py" to entry.yaml'),
}


def test_a_build_error_says_what_is_wrong_with_a_program(arena):
    rows = play(arena, {name: code for name, (code, _) in REFUSED.items()})
    assert {row.verdict for row in rows} == {"build_error"}
    details = {row.entry: row.detail for row in rows}
    for name, (_, advice) in REFUSED.items():
        assert advice in details[re.split("[./]", name)[0]]


@pytest.mark.parametrize("name", EXITS)
def test_a_program_must_be_told_its_problem(arena, name):
    with pytest.raises(InputError, match="`--game FOLDER` or `--contest FILE`"):
        output("try", arena.write(name, EXITS[name]))


# Aids.


def test_sanitize_finds_the_line(arena):
    code = in_c('char *room = malloc(4); printf("%d", room[n]);')
    contest = contest_of(arena, {"a.c": code})
    shown = output("try", "a.c", "--contest", contest, "--sanitize", status=1)
    assert re.search(r"a\.c:\d+: AddressSanitizer: heap-buffer-overflow", shown)


HOT = {
    "a.c": in_c('hot(); puts("7");', "void hot(void) { for (volatile int n = 2e7; n; n--); }"),
    "a.py": "def hot():\n  for _ in range(10**6): pass\nhot()\nprint(7)\nexit()",
}


@pytest.mark.parametrize(
    ("name", "tool"), [("a.py", "cProfile"), ("a.c", "perf"), ("a.c", "valgrind")]
)
def test_profile_finds_the_hot_function(arena, monkeypatch, name, tool):
    if tool != "cProfile" and not shutil.which(tool):
        skip_outside_ci(f"{tool} is not installed")
    if tool == "perf" and (refusal := Perf.refusal()):
        pytest.skip(refusal)
    if tool == "valgrind":
        monkeypatch.setattr(Perf, "refusal", lambda: "not wanted")
    contest = contest_of(arena, {name: HOT[name]}, [1, 2])
    shown = output(
        "try",
        name,
        "--contest",
        contest,
        "--profile",
        "--sandbox",
        "off" if tool == "valgrind" else "required",
    )
    assert f"by {tool}" in shown
    assert re.search(r"(?m)^.*\b(9\d|100)\b.*\bhot\b|\bhot\b.*\b(9\d|100)\b", shown), shown


def debugger_command(entry, puzzle):
    """The command that `explain` gives for a debugger."""
    lines = output("explain", "out", entry, puzzle).splitlines()
    [place] = [at for at, line in enumerate(lines) if line.startswith("Under ")]
    return shlex.split(lines[place + 1])


def test_replay_plays_one_puzzle_and_pdb_stops_in_it(arena):
    code = "import sys\nn = int(input())\nprint('saw', n, file=sys.stderr)\nprint(14 // n)"
    play(arena, {"a.py": code}, [2, 0, 7])
    shown = output("replay", "out", "a", 3)
    assert "saw 7" in shown
    assert "saw 2" not in shown
    _, *at_the_exception = debugger_command("a", 2)
    done = command(*at_the_exception, input="p n + 41\nq\n", status=1)
    assert "(Pdb) 41" in done.stdout + done.stderr
    _, *stepping = debugger_command("a", 3)
    done = command(*stepping, input="b 3\nc\np n * 6\nc\n")
    assert "(Pdb) 42" in done.stdout + done.stderr
    assert "ok: value 2" in done.stdout + done.stderr


def test_gdb_stops_in_main_with_the_puzzle_to_read(arena):
    if not shutil.which("gdb"):
        skip_outside_ci("gdb is not installed")
    play(arena, {"a.c": in_c("if (n == 8) abort();\nputchar('1');")}, [7, 8])
    orders = "continue\nframe function main\nprint n\nkill\nquit\n"
    done = subprocess.run(
        debugger_command("a", 2), input=orders, capture_output=True, text=True, timeout=120
    )
    assert re.search(r"(?s)Breakpoint \d+, main .*SIGABRT.*\$1 = 8", done.stdout), done.stdout
