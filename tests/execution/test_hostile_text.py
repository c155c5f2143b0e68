"""What a build, a log or a report makes of text that an entry chose.

No test is timed. The large inputs would take many minutes if a reader were quadratic.
"""

import os
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from egglob.execution.build import advice, classic_mac, diagnostics, pascal, rust, sanitizers
from egglob.execution.build.c_family import _read_dependencies, files_to_compile
from egglob.execution.build.cache import CacheFolder
from egglob.execution.build.source_text import normalise_source
from egglob.execution.build.toolchain import BuildError
from egglob.execution.symptoms import symptoms_of
from egglob.execution.worker.jit_cache import FOLDER, JitCache
from egglob.model import Rules, Source, Verdict
from egglob.output.escaping import gist, shorten
from egglob_reports.paths import publishable, without_paths
from folders import play

SOURCE = Source("c", {"a.c": b"inline int f(void);", "x/a.h": b"1", "y/A.h": b"2"}, "a.c")
WARNINGS = "a.c:1:1: warning: unused\n    1 | int x;\n" * 20_000


def made_of(*pieces, most=20):
    return st.lists(st.sampled_from(pieces), max_size=most).map(pieces[0][:0].join)


def test_a_pascal_file_of_open_comments_is_a_build_error(arena):
    assert play(arena, {"a.pas": "{ x\n" * 80_000}).verdict == Verdict.BUILD_ERROR


@given(
    st.tuples(
        gap := made_of("{", "}", "{}", "(*", "*)", "(**)", "//", "\n", " ", most=4),
        st.sampled_from(["unit", "Library ", "program", "x"]),
        gap,
        made_of("a", ";", "}", "*)", "\n", most=3),
    ).map("".join)
)
def test_a_pascal_heading_is_what_comes_first_without_comments(text):
    code = re.sub(r"(?s)\{.*?\}|\(\*.*?\*\)|//[^\n]*", " ", text)
    found = re.match(r"(?i)\s*(unit|library|program)\s+(\w+)", code)
    assert pascal.heading(text) == ((found[1].lower(), found[2]) if found else ("", ""))


def test_a_units_name_is_cut_to_fit_a_files():
    assert len(f"{pascal.heading('unit ' + 'é' * 1000)[1]}.pas".encode()) <= 255


CODE = made_of(
    *(b'#include "', b"#include <", b'"', b">", b"\n", b"\r", b"a.h", b"Types.h", b"../", b"/"),
    *(b"\\", b"\0", b"\xff\xfe", b"\xed", b"[package]\n", b"edition=", b"2018", b"[", b"."),
)


@given(st.dictionaries(st.sampled_from(["a.c", "A.h", "d/a.h", "a.rs", "Cargo.toml"]), CODE))
def test_any_code_is_made_ready_with_its_lines_in_place(files):
    source = Source("c", files, "a.rs", ("-Id",), classic_mac.NAME)
    files = {name: normalise_source(name, code) for name, code in files.items()}
    mended = files_to_compile(source, files)
    assert all(mended[name].count(b"\n") == code.count(b"\n") for name, code in files.items())
    assert re.fullmatch(r"--edition=20\d\d", rust.with_edition(source)[0])


@pytest.mark.parametrize(("count", "namesakes"), [(50_001, 0), (20_000, 999)])
def test_too_many_includes_are_refused(count, namesakes):
    files = {f"{n}/a.h": b"" for n in range(namesakes)}
    files["a.c"] = b"".join(b'#include "x%d/a.h"\n' % n for n in range(count))
    with pytest.raises(BuildError, match="50,000 #include lines"):
        files_to_compile(Source("c", files, "a.c"), files)


def test_a_key_of_many_parts_does_not_hide_the_edition():
    manifest = b"a." * 30_000 + b"a = 1\n[package]\nedition = '2018'"
    assert rust.with_edition(Source("rust", {"Cargo.toml": manifest}, "a.rs")) == (
        "--edition=2018",
    )


def test_inline_functions_are_found_outside_comments():
    code = b"inline int *f (); /* inline g( */ inline int x; h(); " + b"inline " * 10**5 + b"i("
    assert classic_mac.inline_names(Source("c", {"a.h": code}, "")) - {""} == {"f", "i"}


def test_dependencies_are_named_from_the_top(tmp_path):
    (tmp_path / "0.d").write_text(f"0.o: ./a\\ b.c d/../$$.c \\\n {tmp_path}/e.c ../f.c")
    found = _read_dependencies(tmp_path / "0.o", tmp_path)
    assert found & {"a b.c", "$.c", "e.c", "f.c"} == {"a b.c", "$.c", "e.c"}


PRINTED = made_of(
    *("error: ", "a.c:1:2: ", "warning: ", "note: ", "In function ", "undefined reference to "),
    *("'", "`", "(", "f", "nil", "a.h", ": No such file", "Can't find unit ", " ", "\n", "\1"),
    "classic_mac.h:9:0: note: old",
)


@given(PRINTED)
def test_any_compiler_output_is_worded(printed):
    assert "\1" not in str(advice.compile_error(printed, SOURCE))
    assert all(re.fullmatch(r"\w+", name) for name in classic_mac.declared_again(printed))
    plain = re.findall(r"undefined reference to [`'](.+)'", printed)
    assert advice.undefined_in(printed) == list(dict.fromkeys(plain))


@given(made_of("'", "`", "(", ")", "a", "bc", " ", "::"))
def test_quoted_names_are_those_of_a_plain_pattern(line):
    assert classic_mac._QUOTED.findall(line) == re.findall(r"[`'][^`']*?(\w+)(?:\([^`']*)?'", line)


@pytest.mark.parametrize(
    "error", ["a.c:2:1: error: no", "error[E0425]: no", "a.p(2,1) Error: no", "a.p(2) Fatal: no"]
)
@pytest.mark.parametrize("share", [0, 0.08, 0.082, 0.5, 0.9, 1])
def test_an_error_is_found_among_any_number_of_warnings(error, share):
    at = WARNINGS.find("a.c", int(share * len(WARNINGS))) % (len(WARNINGS) + 1)
    shown = diagnostics.errors_first(f"{WARNINGS[:at]}{error}\n{WARNINGS[at:]}")
    assert shown.startswith(f"{error}\n")
    assert re.search(r"\[79\d,\d{3} more characters left out\]$", shown)


@pytest.mark.parametrize(
    "piece", ["error: ", "undefined reference to `", "a", "relocation ", "a\n"]
)
def test_megabytes_of_output_give_a_short_error(piece):
    error = advice.compile_error("error: '" + piece * (10**7 // len(piece)), SOURCE)
    assert len(str(error)) < 2 * diagnostics.MOST_READ


LOG = made_of(
    *("/home/jo", "/a.py", "/builds/0/sources", "/", " ", "\n", "\r", "\1", "\x1b", "\u202e", "é"),
    *("\udcff", '  File "', "a.c:1:2: runtime error: ", "#0|a.c|1|f", "Hint", " [0x", ")"),
)


@given(LOG, st.integers(3, 60))
def test_any_log_is_published_as_if_it_were_cut_last(log, most):
    active = "[\0-\x08\x0b-\x1f\u202e\udcff]"
    plain = re.sub(active, lambda found: ascii(found[0])[1:-1], without_paths(log))
    assert publishable(log, most) == shorten(plain, most)
    assert gist(log) in log
    _, rest = sanitizers.report(Path(os.devnull), log, CacheFolder(Path(), SOURCE.files))
    assert log.startswith(rest)


def test_a_long_log_and_a_forged_report_are_read(tmp_path):
    assert not symptoms_of("relocation " * 300_000)
    (tmp_path / "egglob-sanitizer.1").mkdir()
    (tmp_path / "egglob-sanitizer.2").write_text(
        "ERROR: AddressSanitizer: x\nHint" + " [0x" * 10**6
    )
    finding, _ = sanitizers.report(tmp_path, "", CacheFolder(tmp_path, {}))
    assert finding.quote.startswith("AddressSanitizer: x\nHint")


def test_a_numba_cache_is_kept_whatever_its_dates(tmp_path):
    cache = JitCache(tmp_path, {}, Rules(), tmp_path / "first")
    (file := tmp_path / "first" / FOLDER / "d" / "a.nbc").parent.mkdir(parents=True)
    file.write_text("code")
    os.utime(file, (2**33, 2**33))
    cache.keep_additions()
    JitCache(tmp_path, {}, Rules(), tmp_path / "second")
    assert (tmp_path / "second" / FOLDER / "d" / "a.nbc").read_text() == "code"
