"""Folders as people write them, and code of 1998."""

import resource

import pytest

from folders import MAIN, NONE, ONE, RUST, USES_ONE, Together, cpp, play, python, solver
from helpers import c_entry, command, needs_compiler_for, output

IN_PROCESS = ["--in-process", "--sandbox=off"]
MAC = "dialect: classic-mac"
PASCAL_HEAD = (
    "function Boggle(n: LongInt; p: PChar; s: LongInt; words, found, store: PPChar): LongInt;"
)
PASCAL = f"""unit s; interface {PASCAL_HEAD} implementation uses parts;
{PASCAL_HEAD} begin found[0] := words[0]; Boggle := ONE end; end."""
PARTS = "unit parts; interface const ONE = 1; implementation end."


BUILDS = {
    "three mains": {"s.c": USES_ONE + MAIN, "one.c": ONE + MAIN, "test/t.c": MAIN},
    "a main that needs a missing library": {"s.c": solver() + "int gui(); int main() { gui(); }"},
    "a driver that includes the solver": {"s.c": solver(), "t.c": '#include "s.c"\n' + MAIN},
    "a solver that includes its parts": {"s.c": solver("one()", '#include "o.c"'), "o.c": ONE},
    "tests that include the solver, with their main() elsewhere": {
        "s.c": solver("N", "#ifndef N\n#define N 1\n#endif"),
        **{f"tests/{name}.c": '#define N 0\n#include "../s.c"' for name in "ab"},
    },
    "a file that only runs at load": {
        "s.cpp": cpp("k", "int k;") + MAIN,
        "fill.cpp": "extern int k; static int filled = k = 1;",
        **{"t.cpp": MAIN, "test/empty.cpp": "extern int k; static int emptied = k = 0;"},
    },
    "a file with a main() that also runs at load": {
        "s.cpp": cpp("k", "int k;"),
        "fill.cpp": "extern int k; static int filled = k = 1;" + MAIN,
    },
    "two drivers with helpers of one name": {
        "s.c": solver(),
        **{f"{name}.c": "void usage(void) {} int main(void) { usage(); }" for name in "ab"},
    },
    "a solver with a main() that includes its parts": {
        "s.c": solver("one()", '#define N 1\n#include "o.c"') + MAIN,
        "o.c": ONE.replace("1;", "N;"),
    },
    "a driver that includes a helper its own way": {
        **{"s.c": USES_ONE, "a.c": '#define N 0\n#include "the $one.c"\n' + MAIN},
        "the $one.c": "#ifndef N\n#define N 1\n#endif\n" + ONE.replace("1;", "N;"),
    },
    "an #include that is switched off": {
        **{"s.c": '#if 0\n#include "o.c"\n#endif\n' + USES_ONE, "o.c": ONE},
    },
    "its own operator new, which the C++ library must use too": {
        "s.cpp": cpp(
            "(std::runtime_error(p), calls > 0)",
            "#include <cstdlib>\n#include <stdexcept>\nint calls;\n"
            "void *operator new(size_t n) { return calls++, malloc(n); }",
        )
    },
    "link-time optimisation": {
        "s.c": USES_ONE + MAIN,
        "o.c": ONE + MAIN,
        "entry.yaml": "flags: -flto",
    },
    "a tentative global with its value elsewhere": {
        **{"s.c": solver("depth * TRUE", "int depth;"), "v.c": "int depth = 1;", "entry.yaml": MAC},
    },
    "the usual folders": {
        "s.c": solver(),
        **{f"{folder}/s.c": "(" for folder in ("Tests", "src/examples", "build", "venv")},
    },
    "a usual folder that is kept": {
        "s.c": USES_ONE,
        "build/one.c": ONE,
        "entry.yaml": "keep: build",
    },
    "a virtual environment of any name": {
        **{"s.py": python(), "py311/pyvenv.cfg": "", "py311/lib/other.py": python(count="0")},
        **{f"py311/lib/{number}": "" for number in range(1000)},
    },
    "a wrapping folder with a usual name": {"example/s.c": USES_ONE, "example/one.c": ONE},
    "an entry.yaml in a wrapping folder": {
        **{"hw/s.c": solver("N"), "hw/entry.yaml": "flags: -DN=1", "report.pdf": ""},
    },
    "a library beside its source": {"s.c": solver(), "s.so": "Boggle\0"},
    "a ctypes driver": {"s.c": solver(), "run.py": "Boggle = ctypes.CDLL('./s.so').Boggle"},
    "Python that only quotes the function, has it as a method, or passes it on": {
        **{"s.py": python(), "notes.py": '"""\ndef Boggle(a):\n"""'},
        **{"m.py": "class S:\n  def Boggle(self): ...", "run.py": "import s\nBoggle = s.Boggle"},
    },
    "an overload in another file": {
        "s.cpp": cpp("Boggle(1)", "long Boggle(int);"),
        "o.cpp": "long Boggle(int n) { return n; }",
    },
    "a helper with a main() that includes its tables": {
        **{"s.c": USES_ONE, "o.c": '#include "t.c"\n' + ONE + MAIN, "t.c": "int table[3];"},
    },
    "a file with a main() that includes its tables, and runs at load": {
        **{"s.cpp": cpp("k", "int k;"), "t.cpp": "static int one = 1;"},
        "fill.cpp": '#include "t.cpp"\nextern int k; static int filled = k = one;' + MAIN,
    },
    "a solver with a main() that includes another under a new name": {
        "s.c": solver("1", '#define Boggle naive\n#include "n.c"\n#undef Boggle') + MAIN,
        "n.c": solver("0"),
    },
    "a driver that includes a part of the solver": {
        **{"s.c": solver("one()", '#define N 1\n#include "o.c"'), "o.c": ONE.replace("1;", "N;")},
        "a.c": '#define N 0\n#include "o.c"\n' + MAIN,
    },
    "an unused file with a class of the same name": {
        "s.cpp": cpp("T().one()", "struct T { long one() { return 1; } };"),
        "a.cpp": "struct T { long one() { return 0; } }; long unused() { return T().one(); }",
        "entry.yaml": "flags: -O0",
    },
    "an entry.yaml with the code, and the rest outside": {
        "src/s.c": c_entry(
            '*wordsFound = (char *)*dictionary; return N * !!fopen("d/w", "r");', '#include "n.h"'
        ),
        **{
            "src/entry.yaml": "flags: -DM=1",
            "include/n.h": "#define N M",
            "d/w": "",
            "tests/t.c": "(",
        },
    },
    "main by the end of its path": {
        **{"src/a.py": python(count="0"), "src/b.py": python(), "entry.yaml": "main: b.py"},
    },
    "a main.py that imports the function": {
        "s.py": python(),
        "main.py": "from s import Boggle\ninput()",
    },
    "a main.py that only drives the solver": {
        **{"s.py": python(""), "main.py": "import s  # has Boggle\ns.Boggle(input())"},
    },
    "a Pascal program, and a unit in lib/": {
        **{"s.pas": PASCAL, "lib/parts.pas": PARTS, "test/parts.pas": PARTS.replace("1", "0")},
        "main.pas": "program main; uses s; begin Boggle(0, nil, 0, nil, nil, nil) end.",
    },
    "a module of a crate": {
        **{"src/lib.rs": "mod n; pub mod s;", "src/n.rs": "pub const ONE: i64 = 1;"},
        "src/s.rs": RUST.replace("1 }", "crate::n::ONE }"),
    },
    "a helper that imports the main file": {
        "code.py": python("import helper", "helper.n()") + "\nN = 1",
        "helper.py": "import code\ndef n(): return code.N",
    },
    "a script that may be part of a package": {
        "s.py": python("if __package__:\n  from .n import N\nelse:\n  from n import N", "N"),
        **{"n.py": "N = 1", "__init__.py": "import missing"},
    },
    "a mock": {"s.c": USES_ONE, "lib/one.c": ONE, "tests/mock.c": NONE},
    "main names the first": {
        "a.c": USES_ONE,
        "b.c": solver("0") + NONE,
        "o.c": ONE,
        "entry.yaml": "main: a.c",
    },
    "exclude": {"a.c": solver("0"), "b.c": solver(), "entry.yaml": "exclude: [a.c]"},
    "include folders": {
        "src/s.c": solver("A * B * C", '#include "a.h"\n#include <hw/b.h>\n#include <search.h>'),
        **{
            "include/a.h": "#define A 1",
            "include/hw/b.h": "#define B 1",
            "test/a.h": "#define A 0",
        },
        "include/search.h": "#define C 1",
    },
    "headers in another case": {
        "s.c": solver(
            "A * B * strlen(p) / 16", '#include "Sub\\TRIE.H"\n#include <B.h>\n#include <String.h>'
        ),
        **{"sub/trie.h": "#define A 1", "b.h": "#define B 1"},
    },
    "a header named like the system's": {
        "s.cpp": cpp('strlen("a") * A', '#include <string.h>\n#include "String.h"'),
        "lib/String.h": "#define A 1",
    },
    "cxx": {"s.cxx": cpp()},
    "a cxx helper": {"s.cpp": cpp("one()", "long one();"), "one.cxx": ONE},
    "a cxx solver": {"s.cxx": cpp("one()", "long one();"), "one.cpp": ONE},
    "C++ in .C": {"S.C": cpp("std::vector<int>(1).size()", "#include <vector>")},
    "C in .C": {"S.C": solver("new", "int new = 1;")},
    "C in .C, in a folder": {"S.C": USES_ONE, "ONE.C": ONE},
    "a class": {
        "s.cpp": cpp("T<int>().one()", "template <class> struct T { long one(); };") + MAIN,
        "t.cpp": "template <class> struct T { long one() { return 1; } }; template struct T<int>;"
        + MAIN,
    },
    "C's data": {
        "s.c": c_entry('wordsFound[0] = (char *)*dictionary; return !!fopen("d/w", "r");'),
        "d/w": "",
    },
    "Python's data": {
        "src/s.py": python("N = int(open('a.txt').read()) * int(open('data/b.txt').read())", "N"),
        **{"src/a.txt": "1", "data/b.txt": "1"},
    },
    "data that it writes over": {"s.py": python("open('log', 'w').write('x')"), "log": "old"},
    "data that does not count as scratch": {
        "s.py": python("[open(f'new{n}', 'w') for n in range(200)]; time.sleep(0.05)"),
        **{f"data/{number}": "" for number in range(900)},
    },
    "a package": {
        "wiz/play.py": python("from . import TOP\nfrom .sub.n import N", "N * TOP"),
        **{"wiz/__init__.py": "TOP = 1", "wiz/sub/n.py": "from .. import TOP as N"},
    },
    "the folder as a package": {"main.py": python("from .n import N", "N"), "n.py": "N = 1"},
    "a package under src": {
        "src/wiz/play.py": python("from wiz.n import N", "N"),
        **{"src/wiz/__init__.py": "", "src/wiz/n.py": "N = 1"},
    },
    "named like a module": {"numpy.py": python("from numpy import eye", "int(eye(1).sum())")},
    "named like an import's import": {"bisect.py": python("import statistics")},
    "a helper that hides a module on purpose": {
        **{"s.py": python("from colorsys import N", "N"), "colorsys.py": "N = 1"},
    },
    "bare inline": {
        "s.c": solver("one() * two()", '#include "h.h"\nlong two(void);'),
        "h.h": "inline long one(void) { return 1; }",
        "two.c": '#include "h.h"\nlong two(void) { return one(); }',
        "entry.yaml": f"{MAC}\nflags: -O0",
    },
    "names of its own": {
        "s.c": solver(
            "Random(sizeof(UInt32) / 8) * true * !!TickCount()",
            "typedef unsigned long UInt32; enum { false, true }; long TickCount(void);\n"
            "static long Random(long n) { return n; }",
        ),
        "entry.yaml": MAC,
    },
    "C++ of 1998": {
        "s.cp": solver(
            "1", '#include <iostream.h>\nvoid f() throw(int) { register char *s = ""; cout << s; }'
        ),
        "entry.yaml": MAC,
    },
}


RAISES_ITS_STACK = {
    "e.py": python("from resource import *\nsetrlimit(RLIMIT_STACK, (2**29, -1))"),
    "e.c": solver(
        "!setrlimit(RLIMIT_STACK, &(struct rlimit){1 << 28, -1}) && !deep()",
        "#include <sys/resource.h>\n"
        "__attribute__((noinline)) int deep() { volatile char b[40 << 20]; return b[0] = 0; }",
    ),
}
if resource.getrlimit(resource.RLIMIT_STACK)[1] == resource.RLIM_INFINITY:
    BUILDS |= {f"{name} raises its stack": {name: code} for name, code in RAISES_ITS_STACK.items()}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return Together(tmp_path_factory.mktemp("shapes"), BUILDS)


@pytest.mark.parametrize("shape", BUILDS)
def test_it_builds_unedited(built, shape):
    assert (built[shape].verdict, built[shape].word_points) == ("ok", 1), built[shape].detail


def test_what_was_left_out_is_shown_though_all_went_well(arena):
    files = {
        "s.c": "long Boggle() { return 0; }",
        "t.c": '#include "s.c"\n' + MAIN,
        "tests/mock.c": NONE,
    }
    assert play(arena, files).verdict == "ok"
    note = "Left out of the entry: tests/, t.c"
    assert note in output("explain", "out", "entry", 1)
    assert note in output("check", "entry")
    assert note in output("check", "entry", "builtin:as-dealt")


TOOLBOX = """
#include <MacTypes.h>
#include <Memory.h>
#include "Events.h"
#include <Quickdraw.h>
static pascal Boolean Works(void) {
  Ptr from = NewPtr(4), to = NewPtrClear(8);
  UInt32 ticks = TickCount();
  UnsignedWide before, after;
  Microseconds(&before);
  while (TickCount() < ticks + 3) {}
  Microseconds(&after);
  from[3] = 7;
  BlockMoveData(from, to, 4);
  DisposePtr(from);
  DebugStr("\\pReached");
  if (sizeof ticks != 4 || after.lo - before.lo < 33000 || to == nil) return false;
  return to[3] == 7 && !to[7] && Random() == 16807 && Random() != 16807 ? true : false;
}"""


@pytest.mark.parametrize("name", ["old.c", "old.cp"])
def test_the_toolbox_works_and_is_stored_for_a_replay(arena, name):
    needs_compiler_for(name)
    arena.write(name, solver("Works()", TOOLBOX).replace("\n", "\r"))
    [row] = arena.rows(entries=[{"path": name, "dialect": "classic-mac"}])
    assert (row.verdict, row.word_points, arena.logs()) == ("ok", 1, ["Reached\n"]), row.detail
    assert "puzzle 1: ok: 1" in command("replay", *IN_PROCESS, "out", "old", 1).stderr


def test_an_exception_in_process_is_the_entrys_crash(arena):
    arena.run({"e.py": python(count="1 / 0")})
    said = command("replay", *IN_PROCESS, "out", "e", 1, status=1).stderr
    assert "puzzle 1: crash: ZeroDivisionError" in said
