"""Whatever a submission holds, reading it gives an entry or an InputError.

No test is timed. The large inputs would take many minutes if a reader were quadratic.
"""

import contextlib
import fnmatch
import gzip
import io
import itertools
import re
import tarfile
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from egglob.entries.file_tree import FileTree, _quoted_in
from egglob.entries.main_file import is_in_code
from egglob.entries.members import archive_members
from egglob.entries.reader import read_entry
from egglob.entries.settings import EntrySettings
from egglob.errors import InputError
from egglob.games.registry import loadable_games
from egglob.inputs import limits
from egglob.inputs.text import text_of

SOLVER = {"a.py": b"def Boggle(): pass"}
FILES = SOLVER | {"entry.yaml": b"name: x", f"data/{'é' * 60}.txt": b"CAT\n" * 200}
TAR_FORMATS = (tarfile.GNU_FORMAT, tarfile.PAX_FORMAT)


def made_of(*pieces, most=20):
    return st.lists(st.sampled_from(pieces), max_size=most).map(pieces[0][:0].join)


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def member(name, body=b"", form=tarfile.PAX_FORMAT, **facts):
    info = tarfile.TarInfo(name)
    for key, value in {"size": len(body), **facts}.items():
        setattr(info, key, value)
    return info.tobuf(form) + body + bytes(-len(body) % 512)


def tarred(files, form=tarfile.PAX_FORMAT):
    return b"".join(member(*file, form) for file in files.items()) + bytes(1024)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("hostile") / "entry.zip"


def read(path, data):
    path.write_bytes(data)
    return read_entry(path, next(iter(loadable_games())))


@given(
    st.sampled_from(
        [zipped(FILES), gzip.compress(tarred(FILES), mtime=0)]
        + [tarred(FILES, form) for form in TAR_FORMATS]
    ),
    st.randoms(use_true_random=True),
)
def test_a_damaged_archive_is_read_or_refused(path, whole, chance):
    data = bytearray(whole)
    for _ in range(chance.randrange(4)):
        data[chance.randrange(len(data))] = chance.choice([0, 255, chance.randrange(256)])
    for at in range(0, len(data), 512):
        if data[at + 257 : at + 262] == b"ustar":  # or only the checksum would be tested
            data[at + 148 : at + 156] = b" " * 8
            data[at + 148 : at + 155] = b"%06o\0" % sum(data[at : at + 512])
    with contextlib.suppress(InputError):
        read(path, data[: chance.choice([None, chance.randrange(len(data))])])


@given(
    st.dictionaries(
        made_of("a", "é", "b/c", " ", "=", "\n", "\udcff", "x" * 60).map("f{}".format),
        st.binary(max_size=600),
        max_size=4,
    ),
    st.sampled_from(TAR_FORMATS),
)
def test_a_tar_gives_back_what_tarfile_put_in(path, files, form):
    path.write_bytes(tarred(files, form))
    assert {found.name: found.read() for found in archive_members(path)} == files


CODE = made_of(
    *(b"Boggle", b"def ", b"fn ", b"function ", b"import ", b"mod a;", b"/*", b"(*", b"\xff\xfe"),
    *(bytes([byte]) for byte in b" \n\r\0(){}#'\"\\=.\xed"),
)
NAMES = ["a.c", "b.cpp", "c.h", "a.py", "__init__.py", "a.p", "a.rs", "lib.rs", "a.so", "d/a.py"]


@given(st.dictionaries(st.sampled_from(NAMES), CODE, max_size=3))
def test_any_code_is_read_or_refused(path, files):
    with contextlib.suppress(InputError):
        read(path, zipped(files))
    for name, code in files.items():
        assert b"boggle" in code.lower() or not is_in_code("Boggle", name, code)


KEYS = st.sampled_from([*EntrySettings.model_fields, "author", "<<", "? ", "x"])
VALUES = made_of(*"[]{}:,*&!|'\"/\\ \n\t\1é", "a", "a.py", "- ", "&a ", "*a", "---", "%", most=6)


@given(st.lists(st.tuples(KEYS, VALUES).map(": ".join), max_size=3).map("\n".join))
def test_any_entry_yaml_is_read_or_refused(path, text):
    with contextlib.suppress(InputError):
        read(path, zipped(SOLVER | {"entry.yaml": text}))


@given(
    st.lists(st.lists(st.sampled_from(["a", "b", "ab", "[a]"]), max_size=3), max_size=6),
    st.lists(made_of("a", "b", "/", "*", "?", "[a]", "[", most=4), max_size=3),
)
def test_exclude_agrees_with_trying_each_pattern_on_each_place(path, folders, written):
    def matches(name, pattern):
        places = name.split("/")
        if "/" in pattern:
            places, pattern = itertools.accumulate(places, "{}/{}".format), pattern.lstrip("/")
        return any(place == pattern or fnmatch.fnmatchcase(place, pattern) for place in places)

    names = {"ba", *("/".join([*parts, "bb"]) for parts in folders)}
    path.write_bytes(zipped(dict.fromkeys(names, b"")))
    settings = EntrySettings(exclude=written)
    left = {name for name in names if not any(matches(name, p) for p in settings.exclude)}
    assert FileTree(path, settings).files.keys() == left


@given(st.lists(made_of(*"ab.\"'> \n")), made_of(*"ab. ", most=3).filter(bool))
def test_a_quoted_name_is_found_as_a_search_would_find_it(code, name):
    is_quoted = any(re.search(re.escape(name) + "[\"'>]", text) for text in code)
    assert _quoted_in(text.encode() for text in code)(name) == is_quoted


def test_a_little_of_javas_utf8_is_read_and_much_of_it_is_refused(path):
    assert text_of(b"\xed\xa0\xbd\xed\xb8\x80" * 1000, path) == "\U0001f600" * 1000
    with pytest.raises(InputError, match="not valid UTF-8"):
        text_of(b"\xed\xa0\xbd\xed\xb8\x80" * 10**6, path)


def test_listing_a_tar_has_a_time_limit(path, monkeypatch):
    monkeypatch.setattr(limits, "TAR_LISTING_S", 0)
    with pytest.raises(InputError, match="it takes over 0 s to list"):
        read(path, tarred(FILES))


@pytest.mark.parametrize(
    ("name", "prose"),
    [
        ("a.c", '/* Boggle */ "Boggle" // Boggle'),
        ("a.rs", '&\'a /* Boggle */ "Boggle"'),
        ("a.py", "'''\nBoggle''' 'Boggle' # Boggle"),
        ("a.pas", "{ Boggle } (* Boggle *) 'Boggle' // Boggle"),
    ],
)
def test_a_name_in_a_comment_or_a_string_is_not_in_the_code(name, prose):
    assert not is_in_code("Boggle", name, prose.encode())
    assert is_in_code("Boggle", name, f"{prose}\nBoggle".encode())


def with_settings(text, more=()):
    return zipped(SOLVER | {"entry.yaml": text} | dict.fromkeys(more, b""))


def overlapping():
    data = bytearray(zipped(FILES))
    at = data.index(b"PK\1\2") + 20
    data[at : at + 4] = len(data).to_bytes(4, "little")
    return data


LARGE = {
    "Java's UTF-8": lambda: zipped({"a.py": SOLVER["a.py"] + b" #" + b"\xc0\x80" * 10**7}),
    "patterns and names": lambda: with_settings(
        f"exclude: {[f'a/{n}' for n in range(15_000)]}", (f"test/{n}" for n in range(15_000))
    ),
}
REFUSED = {
    "damaged": lambda: member(".a") + member(".b", form=tarfile.GNU_FORMAT, size=-512),
    "over 32 KB": lambda: member("x", b"1" * 10**7, type=tarfile.XHDTYPE) + tarred(SOLVER),
    "files overlap": overlapping,
    "their list to 16 MB": lambda: zipped({f".{n:060000}": b"" for n in range(300)}),
    "100,000 names": lambda: tarred({f".{n:030000}": b"" for n in range(600)}, tarfile.GNU_FORMAT),
    "limited to 4 MB": lambda: with_settings("#" * (limits.SETTINGS_BYTES + 1)),
    "50,000 values": lambda: with_settings(f"keep: [&a {'a/' * 10**5}{', *a' * 10**4}]"),
    "%TAG lines": lambda: with_settings("".join(f"%TAG !{n}! a\n" for n in range(200_000))),
    "patterns are limited": lambda: with_settings(f"keep: {'a' * 100_001}"),
    "too many wildcards": lambda: with_settings(f"keep: '{'[' * 100_000}'"),
}


@pytest.mark.parametrize("case", LARGE)
def test_a_large_input_is_read(path, case):
    assert read(path, LARGE[case]()).source.main == "a.py"


@pytest.mark.parametrize("cause", REFUSED)
def test_what_would_be_slow_to_read_is_refused_with_its_cause(path, cause):
    with pytest.raises(InputError, match=cause):
        read(path, REFUSED[cause]())
