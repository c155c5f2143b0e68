"""The message of a failed build or a crash leads to its cause."""

import re

import pytest

import egglob
from egglob.execution.build import diagnostics
from folders import MAIN, NONE, ONE, RUST, USES_ONE, Together, cpp, play, python, solver
from helpers import CATS, c_entry, needs_compiler_for, needs_sandbox, output, python_entry

BAD = "oops = ;"
SOLVE = python().replace("Boggle", "solve")
NOISE = "".join(f"int f{n}(char *s) {{ int *q = s; return *q; }}\n" for n in range(200))
LOCAL = '#include "/no/such/debug.h"'
# Each of these plays once the line that its message gives is put in its entry.yaml.
CURED = {
    'Boggle is defined in both a.c and old/b.c; to play a.c, add "main: a.c" to entry.yaml': {
        **{"a.c": solver(), "old/b.c": solver("0")},
    },
    "Boggle is defined in both main.py and solver.py": {"main.py": python(), "solver.py": python()},
    **{
        f"Boggle is defined in both {name}.py and stub.py": {
            **{f"{name}.py": code, "stub.py": python(count="0"), "f.py": SOLVE},
        }
        for name, code in {
            "as": "from f import solve as Boggle",
            "guarded": "import f\nif f:\n    def Boggle(*a): return f.solve(*a)",
            "annotated": "import f\nBoggle: object = f.solve",
            "method": "import f\nclass S: Boggle = f.solve\nBoggle = S.Boggle",
        }.items()
    },
    "Boggle is defined in both s.c and old/a.c": {"s.c": solver(), "old/a.c": solver("0")},
    'to play src/a.rs, add "main: src/lib.rs"': {
        **{"src/lib.rs": "mod a; const N: i64 = 1;", "src/stub.rs": RUST},
        "src/a.rs": RUST.replace("1 }", "crate::N }"),
    },
    "both o.c and stub.c": {
        **{"s.c": USES_ONE, "o.c": '#include "t.c"\n' + ONE + MAIN, "t.c": "", "stub.c": NONE},
    },
    "Boggle is defined in both s.c and s.py": {"s.c": solver(), "s.py": python(count="0")},
    "Boggle is defined in both a.c and draft.py": {
        **{
            "a.c": "#define NAME Boggle\n" + solver().replace("Boggle", "NAME"),
            "draft.py": python(),
        },
    },
    "no file defines Boggle": {
        "a.py": "from b import *",
        "b.py": python().replace("def Boggle", "globals()['Bog' 'gle'] = lambda *a: f(*a)\ndef f"),
    },
    'both find.c and naive.c; to keep the one in find.c, add "exclude: [naive.c]"': {
        **{"s.c": USES_ONE, "find.c": ONE + MAIN, "naive.c": NONE},
    },
    "one() is defined in both s.cpp and a, b.cpp": {"s.cpp": cpp("one()", ONE), "a, b.cpp": NONE},
    '"exclude: [/one.c]"': {"lib/one.c": solver("one()", ONE), "one.c": NONE},
    '"flags: [-fcommon]"': {"s.c": solver("!k", "int k;"), "o.c": "int k;"},
    'b.c did not compile; to play a.c regardless, add "exclude: [b.c]"': {
        **{"a.c": solver(), "b.c": solver(BAD)},
    },
    "gui.cpp, x.c did not compile": {"s.c": solver(), "gui.cpp": "#include <Toolkit>", "x.c": BAD},
    "view.cpp did not link": {"s.cpp": cpp(), "view.cpp": "int window(); int opened = window();"},
    "a.h may be include/a.h or src/v1/a.h": {
        "src/s.c": solver("A", '#include "a.h"'),
        **{"src/v1/a.h": "#define A 0", "include/a.h": "#define A 1"},
    },
    **{
        f"the judge does not define {macro}": {"s.c": solver("1", f"{before}\n{LOCAL}\n#endif")}
        for macro, before in {
            "ONLINE_JUDGE": "#ifndef ONLINE_JUDGE\n#ifndef OTHER\n#endif",
            "EVAL": "#if !defined(EVAL)",
            "JUDGE": "#ifdef JUDGE\n#else",
        }.items()
    },
    '"keep: [build]"': {"s.c": solver("A", '#include "build/a.h"'), "build/a.h": "#define A 1"},
    '"keep: [examples]"': {"s.py": python("open('examples/data')"), "examples/data": ""},
}
FAILS = CURED | {
    "Boggle is defined in both s.cpp and stub.c": {"s.cpp": solver(), "stub.c": solver("0")},
    "Boggle is defined in both s.pp and stub.pas": dict.fromkeys(
        ["s.pp", "stub.pas"], "function Boggle"
    ),
    "k is defined in both s.c and o.c; they have it from k.h": {
        **{"s.c": solver("k", '#include "k.h"'), "o.c": '#include "k.h"', "k.h": "int k = 1;"},
    },
    "./one.c:2": {"s.c": USES_ONE, "one.c": ONE + BAD, "old/one.c": ONE},
    "./v.c:2": {"s.c": solver("v", "extern int v;"), "v.c": f"int v;\n{BAD}", "mock.c": "int v;"},
    "one is defined in both a.c and b.c": {
        **{"s.c": USES_ONE, "a.c": NONE, "b.c": ONE, "entry.yaml": "flags: -flto"},
    },
    "m.c defines no function named Boggle": {
        **{"a.c": solver(), "b.c": solver(), "m.c": MAIN, "entry.yaml": "main: m.c"},
    },
    "parts may be lib/parts.pas or old/parts.pas": {
        "s.pas": "uses parts; function Boggle: LongInt; begin end;",
        **{
            f"{folder}/parts.pas": "unit parts; interface implementation end."
            for folder in ("lib", "old")
        },
    },
    "needs `#include <stdbool.h>`": {"s.c": solver("b", "bool b = true;")},
    "s.c is rich text, not source code": {"s.c": "{\\rtf1\\ansi long Boggle}"},
    "./r.c:1": {"s.c": solver("rand()", "int rand();"), "r.c": f"int rand() {{ {BAD} }}"},
    "two is defined in both s.c and o.c": {
        "s.c": solver("two", "int two = 2;"),
        "o.c": "int two = 3;",
    },
    "has C++ linkage": {"s.cpp": solver() + MAIN, "t.cpp": MAIN},
    "Makefile is never run: `flags:`": {"s.c": solver("N"), "Makefile": "all:\n\ttouch ran"},
    "If Boggle.h lies beside it, enter the folder": {"s.c": solver("1", '#include "Boggle.h"')},
    "a folder that has a copy of /no/such/debug.h": {
        "s.c": solver("1", f"#ifndef GUARD\n#define GUARD\n{LOCAL}\n#endif")
    },
    "If trie.h lies beside it": {
        "s.c": solver(
            "1", '#ifdef _WIN32\n#else\n#ifndef TRIE_H\n#include "trie.h"\n#endif\n#endif'
        )
    },
    "Do without rand,": {"s.rs": f"use rand::Rng;\n{RUST}"},
    "Do without itertools,": {"s.rs": f"extern crate itertools;\n{RUST}"},
    "beside it, enter the folder instead)": {"s.py": "import helper"},
    'for Boolean, as in code of 1998, add "dialect: classic-mac"': {
        "s.c": solver("1", "Boolean b;")
    },
    "for TickCount, as in": {"s.c": solver("TickCount()")},
    "for NewPtr, as in": {"s.cp": cpp("!NewPtr(1)")},
    "for <MacTypes.h>, as in": {"s.c": solver("1", "#include <MacTypes.h>")},
    "for a bare `inline one`": {
        "s.c": solver("one()", f"inline {ONE}"),
        "entry.yaml": "flags: -O0",
    },
    "undeclared_thing": {"s.c": NOISE + "int x = undeclared_thing;\n" + NOISE.replace(" f", " g")},
    "cap of 64 MB. A large static table": {"s.c": solver("t[n]", "int t[20000000] = {-1};")},
    "address space is capped at 2,048 MB": {"s.c": solver("t[n]", "char t[8L << 30];")},
}


@pytest.fixture(scope="module")
def failed(tmp_path_factory):
    return Together(tmp_path_factory.mktemp("fails"), FAILS | CAPS)


@pytest.mark.parametrize("says", FAILS)
def test_a_failed_build_names_its_cause(failed, says):
    row = failed[says]
    assert row.verdict == "build_error"
    assert bool(row.cause)
    assert says in row.detail[:1000]
    assert ("classic-mac" in row.detail) == says.startswith("for ")


def test_the_line_that_a_failed_build_gives_cures_it(failed, tmp_path):
    lines = {says: re.search('add "(.*?)" to entry.yaml', failed[says].detail)[1] for says in CURED}
    cured = Together(tmp_path, {says: CURED[says] | {"entry.yaml": lines[says]} for says in CURED})
    assert {says: cured[says].detail for says in CURED if cured[says].word_points != 1} == {}


DOWN = "int down(int k) { volatile char b[999]; b[0] = 0; return down(k + 1) + b[0]; }"
CAPS = {
    "stack is capped at 8 MB": {"s.c": solver("down(0)", DOWN)},
    "a stack overflow": {
        "s.py": python_entry(
            "f(10**6)",
            "import functools\nsys.setrecursionlimit(10**7)\n"
            "f = functools.cache(lambda n: n and f(n - 1))",
        )
    },
    "SIGSEGV: a bad pointer": {"s.c": solver("*(volatile long *)8")},
    "address space is capped": {"s.py": python_entry("bytearray(2**40)")},
    "rules out subprocess, multiprocessing and asyncio": {
        "s.py": python_entry("asyncio.run(asyncio.sleep(0))", "import asyncio")
    },
    "may start no process": {"s.py": python_entry("Pool(2)", "from multiprocessing import Pool")},
    "refused a system call": {"s.c": c_entry("if (fork() < 0) abort(); _exit(0);")},
    "write only in its working folder": {"s.py": python_entry("open(__file__, 'w')")},
    "open files are capped at 256": {"s.py": python_entry("[os.dup(1) for _ in range(300)]")},
}


@needs_sandbox
@pytest.mark.parametrize("says", CAPS)
def test_a_cap_that_was_hit_is_named(failed, says):
    assert says in failed[says].detail.splitlines()[-1]


def test_warnings_are_shown_beside_a_crash_even_from_the_cache(arena):
    needs_compiler_for("e.c")
    arena.write("e.c", solver("*(volatile long *)8", "int forgets(void) {}"))
    assert str(egglob.check("e.c")).count("-Wreturn-type") == 1
    arena.run(entries=["e.c"], grids=[CATS] * 2)
    assert "-Wreturn-type" in output("explain", "out", "e", 2)


def test_a_build_that_runs_out_of_time_suggests_leaving_files_out(arena):
    doubled = "".join(f"#define M{n + 1} M{n} M{n}\n" for n in range(40))
    slow = f"#define M0\n{doubled}M40"
    row = play(arena, {"s.c": solver(), "slow.c": slow}, load_limit_s=1)
    assert row.detail.startswith("did not compile within 1 s (load_limit_s)")
    assert "`exclude:`" in row.detail


@pytest.mark.parametrize(
    ("warning", "error"),
    [
        (
            "a.c: In function 'f':\na.c:1:2: warning: unused\n"
            "    1 | x; // error: no\na.c:1:1: note: here",
            "In file included from a.c:1,\n      from b.c:2:\nh.h:3:1: fatal error: gone",
        ),
        ("a.c:1:2: warning: an error: maybe\nint x;\n^", "ld: a.c:1: undefined reference to `f'"),
        ("warning: unused\n --> a.rs:1:1\n1 | x", "error[E0425]: no value\n2 | y"),
        ("a.pas(1,2) Warning: unset", "a.pas(3,4) Error: Identifier not found"),
    ],
)
def test_errors_come_first_whatever_the_compiler(warning, error):
    assert (
        diagnostics.errors_first(f"{warning}\n{error}\n{warning}")
        == f"{error}\n{warning}\n{warning}"
    )


def test_a_module_of_the_standard_library_is_not_taken_for_a_crate(arena):
    needs_compiler_for("s.rs")
    [row] = arena.rows({"s.rs": f"fn size() -> usize {{ mem::size_of::<u8>() }}\n{RUST}"})
    assert "use std::mem" in row.detail
    assert "no crate is available" not in row.detail
