import os
import re
import shutil
import subprocess

import pytest

import brute_force
from egglob import InputError
from egglob.execution.build import builder
from egglob.execution.build.languages import LANGUAGES
from egglob.execution.build.source_text import normalise_source
from folders import Together, play
from helpers import FINDS_CAT, c_entry, command, needs_compiler_for, needs_counter, output

GRID = "QITE SCAX TSXX OXXX".replace(" ", "")
WORDS = ["AT", "CAT", "CATS", "EST", "QIT", "QUIT", "QUITE", "SCAT", "TACIT", "TAT", "TOT"]
FIRST_WORD = "wordsFound[0] = (char *)dictionary[0]; return 1;"


@pytest.mark.parametrize("language", LANGUAGES, ids=lambda language: language.name)
def test_each_starter_finds_every_word(arena, language):
    needs_compiler_for(f"starter{language.suffixes[0]}")
    output("new", "entries/my solver", "--language", language.name)
    run = arena.run(entries=["entries/*"], grids=[GRID], words=WORDS)
    [row] = run.results().itertuples()
    assert row.verdict == "ok", row.detail
    assert (row.entry, row.words) == ("my solver", len(brute_force.scoring_words(GRID, WORDS)))
    assert run.leaderboard().language[0] == language.name


def test_new_overwrites_nothing(arena):
    mine = arena.write("mine.c", "precious")
    with pytest.raises(InputError, match="exists already"):
        output("new", "mine.c")
    assert mine.read_text() == "precious"


MAC_UNIT = """unit Challenge;
interface
type Letters = packed array[0..48] of Char; Words = array[0..0] of ^Char; WordsPtr = ^Words;
function Boggle(dimension: LongInt; puzzle: Pointer; dictSize: LongInt;
                dictionary: WordsPtr; wordsFound: WordsPtr; privStorage: Pointer): LongInt;
implementation
function Boggle(dimension: LongInt; puzzle: Pointer; dictSize: LongInt;
                dictionary: WordsPtr; wordsFound: WordsPtr; privStorage: Pointer): LongInt;
begin
  if (dimension = 4) & (dictSize > 0) then wordsFound^[0] := dictionary^[0];
  return 1
end;
end.
"""
BARE_PASCAL = """function Boggle(dimension: LongInt; puzzle: PChar; dictSize: LongInt;
  dictionary, wordsFound: PPChar; privStorage: Pointer): LongInt;
begin wordsFound[0] := dictionary[0]; Boggle := 1 end;
"""
PASCAL_LIBRARY = "library mine; " + BARE_PASCAL.replace("LongInt;\nbegin", "PtrInt; cdecl; begin")
RUST = """mod helper;
#[no_mangle]
pub unsafe extern "C" fn Boggle(_: i64, _: usize, _: i64, words: *const usize, found: *mut usize)
    -> i64 { *found = *words; helper::ONE }
"""

SHAPES = {
    "mac-pascal": {"Old.p": MAC_UNIT},
    "mac-pascal-by-directive": {"old.pas": "{$mode macpas}\n" + MAC_UNIT},
    "bare-pascal": {"bare.pas": BARE_PASCAL},
    "bare-mac-pascal": {"bare.p": BARE_PASCAL.replace("Boggle := 1", "return 1")},
    "pascal-library": {"mine.pas": PASCAL_LIBRARY + "exports Boggle; end."},
    "pascal-units": {
        "main.pas": "uses Helper;\n" + BARE_PASCAL.replace(":= 1", ":= One"),
        "helper.pas": "unit Helper; interface const One = 1; implementation end.",
    },
    "c-files": {
        "main.c": c_entry(FIRST_WORD.replace("return 1", "return one()"), '#include "lib/one.h"'),
        "lib/one.h": "long one(void);",
        "lib/one.c": "long one(void) { return ONE; }",
        "entry.yaml": "flags: [-DONE=1, -O2]",
    },
    "c-with-cpp": {
        "main.cp": c_entry(
            FIRST_WORD.replace("return 1", "return one()"), 'extern "C" long one();'
        ),
        "-o.c": "long one(void) { int class = 1; return class; }",
    },
    "old-c": {
        "old.c": "static one(n) { return n; }\nstatic nothing() { return; }\n"
        "long Boggle(long d, char *p, long n, const char **words, char **found) {"
        " long address = words; int *other = found; *found = *words; return one(!!strlen(p)); }"
    },
    "c-as-c17-beside-cpp": {
        "main.cpp": c_entry(
            FIRST_WORD.replace("return 1", "return one()"), 'extern "C" long one();'
        ),
        "one.c": "typedef enum {false, true} bool; long one(void) { return true; }\n"
        '_Static_assert(__STDC_VERSION__ == 201710, "");',
        "entry.yaml": "flags: [-std=c++17]",
    },
    "python-with-a-tiny-module": {"solver.py": "import tiny\n" + FINDS_CAT, "tiny.py": "#\n"},
    "rust-modules": {"lib.rs": RUST, "helper.rs": "pub const ONE: i64 = 1;"},
    "python-modules": {
        "solver.py": "import helper\n" + FINDS_CAT.replace("'CAT'", "helper.WORD"),
        "helper.py": "import os\nWORD = open(os.environ['EGGLOB_ENTRY_DIR'] + '/word.txt').read()",
        "word.txt": "CAT",
    },
    "python-one-folder-down": {"in/solver.py": "import helper\n" + FINDS_CAT, "in/helper.py": ""},
    "python-beside-a-c-tool": {"solver.py": FINDS_CAT, "tool.c": "int main(void) {}"},
    "python-package": {"__init__.py": "from .inner import Boggle", "inner.py": FINDS_CAT},
    "python-named-like-a-library": {"json.py": "import json; json.dumps(1)\n" + FINDS_CAT},
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return Together(tmp_path_factory.mktemp("shapes"), SHAPES)


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_of_entry_plays(built, shape):
    assert (built[shape].verdict, built[shape].word_points) == ("ok", 1), built[shape].detail


OLD_SOURCES = {
    "e.c": "// café\n" + c_entry(FIRST_WORD),
    "e.p": "{ café }\n// note\n" + MAC_UNIT,
    "e.py": "# café\n" + FINDS_CAT,
    "e.rs": "/// café\n" + RUST.replace("mod helper;", "").replace("helper::ONE", "1"),
}


@pytest.mark.parametrize("name", OLD_SOURCES)
def test_sources_build_as_windows_and_the_macs_of_1998_saved_them(arena, name):
    needs_compiler_for(name)
    text = OLD_SOURCES[name]
    files = {
        f"mac-{name}": text.replace("\n", "\r").encode("mac-roman"),
        f"windows-{name}": text.replace("\n", "\r\n").encode("utf-8-sig"),
        f"wide-{name}": text.replace("\n", "\r\n").encode("utf-16"),
    }
    rows = arena.rows(files)
    assert [(row.verdict, row.word_points) for row in rows] == [("ok", 1)] * 3, rows


@pytest.mark.parametrize(
    ("name", "saved", "built"),
    [
        ("e.c", b"'\xe9' /* \xea\xee\xf2 */\r", b"'\xe9' /* \xea\xee\xf2 */\n"),
        ("e.pas", b"'\x8e'\r\n", b"'\x8e'\n"),
        ("e.py", "# ─→✓ × ½\n".encode(), "# ─→✓ × ½\n".encode()),  # noqa: RUF001
        ("e.py", b"'caf\xe9'\n", "'café'\n".encode()),
        ("e.py", b"\xef\xbb\xbf# caf\xe9\n", "# café\n".encode()),
        ("e.py", b"# coding: cp1251\r'\xea'", b"# coding: cp1251\n'\xea'"),
    ],
)
def test_a_source_keeps_its_bytes_unless_its_language_needs_utf_8(name, saved, built):
    assert normalise_source(name, saved) == built


def test_an_entry_can_load_the_libraries_of_a_compiler_in_its_own_prefix(arena, monkeypatch):
    needs_compiler_for("e.cpp")
    arena.write("one.c", "long one(void) { return 1; }")
    library = arena.write("prefix/lib/libone.so", "")
    subprocess.run(["cc", "-shared", "-o", library, "one.c"], check=True)
    script = f"""#!/bin/sh
        case $1 in -print-file-name=*) exec echo {library};; esac
        exec {shutil.which("c++")} "$@" -L{library.parent} -lone"""
    arena.write("prefix/bin/c++", script).chmod(0o755)
    monkeypatch.setenv("PATH", str(arena.folder / "prefix/bin"), prepend=os.pathsep)
    code = c_entry(FIRST_WORD.replace("return 1", "return one()"), 'extern "C" long one();')
    [row] = arena.rows({"e.cpp": code})
    assert (row.verdict, row.word_points) == ("ok", 1), row.detail


def test_a_prebuilt_library_with_an_undefined_symbol_is_named(arena):
    needs_compiler_for("e.c")
    arena.write("e.c", "long helper(void); long Boggle(void) { return helper(); }")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", "e.so", "e.c"], check=True)
    broken, text = arena.rows({"text.so": "not a library" * 9}, entries=["e.so", "text.so"])
    assert (broken.verdict, text.verdict) == ("build_error", "build_error")
    assert "undefined symbol: helper" in broken.detail


def test_a_missing_compiler_is_named_and_the_entry_runs_once_it_is_there(arena, monkeypatch):
    needs_compiler_for("e.c")
    files = {"e.c": c_entry(FIRST_WORD)}
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(arena.folder))
        [row] = arena.rows(files)
    assert row.verdict == "build_error"
    assert "is not installed; try: apt-get install gcc" in row.detail
    assert arena.rows(files)[0].verdict == "ok"


def test_builds_are_cached_by_content(arena, monkeypatch):
    needs_compiler_for("e.c")
    compiled, real = [], builder.Compilation
    monkeypatch.setattr(builder, "Compilation", lambda *a: compiled.append(a) or real(*a))
    source = c_entry(f"/* {arena.folder} */ return 0;")
    for out, text in enumerate([source, source, source + "\n"]):
        arena.run({"e.c": text}, out=str(out))
    assert len(compiled) == 2


def test_an_installed_package_can_offer_an_entry(arena, monkeypatch):
    arena.write("site/wizard/__init__.py", "")
    arena.write("site/wizard/play.py", FINDS_CAT.replace("Boggle", "solve"))
    arena.write("site/wizard-1.dist-info/METADATA", "Name: wizard\nVersion: 1\n")
    arena.write(
        "site/wizard-1.dist-info/entry_points.txt", "[egglob.entries.boggle]\nwiz=wizard.play:solve"
    )
    monkeypatch.syspath_prepend(arena.folder / "site")
    [row] = arena.rows(entries=["builtin:wiz"])
    assert (row.entry, row.word_points) == ("wiz", 1)


@needs_counter
def test_doctor_tries_everything_and_names_what_is_missing(arena):
    for program in ("cc", "as", "ld", "valgrind"):
        (arena.folder / program).symlink_to(shutil.which(program))
    report = command("doctor", env=os.environ | {"PATH": str(arena.folder)}).stdout
    states = {line[:16].strip(): line[17:25].strip() for line in report.splitlines()[1:]}
    assert [states[name] for name in ("c", "so", "python", "numba", "clock")] == ["ok"] * 5
    assert states["pascal"] == states["rust"] == "missing"
    assert "apt-get install fp-compiler" in report
    assert "network" in states
    assert states["counted clock"] == "ok"
    assert re.search(r"\nfingerprint +ok +c \w{8}, python \w{8}\n", report)


PASCAL_THREAD = """library threaded; {$mode objfpc} uses cthreads;
var ran: PtrInt = 0;
function Work(unused: Pointer): PtrInt; begin ran := 1; Result := 0 end;
function Boggle(n: PtrInt; cubes: PChar; size: PtrInt; words, found: PPChar): PtrInt; cdecl;
begin WaitForThreadTerminate(BeginThread(@Work), 0); found[0] := words[0]; Result := ran end;
exports Boggle; end."""


def test_pascals_threads_run(arena):
    assert play(arena, {"e.pas": PASCAL_THREAD}).words == 1


@pytest.mark.parametrize("ending", ["return 0;", "abort();"])
def test_cout_reaches_the_log_without_stdio(arena, ending):
    body = f'std::ios::sync_with_stdio(false); std::cout << "hello\\n"; {ending}'
    play(arena, {"e.cpp": c_entry(body, "#include <iostream>").replace("#define _GNU_SOURCE", "")})
    assert arena.logs() == ["hello\n"]


def test_a_buffer_that_cout_has_outlived_is_left_alone(arena):
    body = "auto *own = new std::stringbuf; std::cout.rdbuf(own); delete own; return 0;"
    code = c_entry(body, "#include <iostream>\n#include <sstream>")
    assert play(arena, {"e.cpp": code.replace("#define _GNU_SOURCE", "")}).verdict == "ok"


def test_a_flag_or_a_cargo_toml_chooses_rusts_edition(arena):
    needs_compiler_for("e.rs")
    old = '#[no_mangle] pub extern "C" fn Boggle() -> i64 { let async = 0; async }'
    new = old.replace("let async = 0; async", "let _ = async {}; 0")
    cargo = '[package]\nname = "e"\nedition = "2015"\n'
    entries = {
        "cargo": {"src/lib.rs": old, "Cargo.toml": cargo},
        "flag": {"lib.rs": new, "Cargo.toml": cargo, "entry.yaml": "flags: [--edition=2018]"},
        "usual": {"lib.rs": new},
        "wrong": {
            "lib.rs": new.replace("let _ = async {};", "async fn f() {}"),
            "Cargo.toml": cargo,
        },
    }
    for folder, files in entries.items():
        for name, text in files.items():
            arena.write(f"{folder}/{name}", text)
    rows = arena.rows(entries=list(entries))
    assert [row.verdict for row in rows] == ["ok", "ok", "ok", "build_error"], rows
    assert '"flags: [--edition=' in rows[-1].detail


def test_openmps_clock_gets_a_hint_that_fits(arena):
    row = play(arena, {"e.c": c_entry("return omp_get_wtime();", "double omp_get_wtime(void);")})
    assert "use clock_gettime" in row.detail
    assert "enter the folder" not in row.detail
