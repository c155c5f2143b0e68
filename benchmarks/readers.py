"""Does ten times the input cost the readers ten times as much?"""

import contextlib
import gzip
import io
import itertools
import random
import string
import struct
import tarfile
import tempfile
import time
import zipfile
import zlib
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import common
from egglob.contest.planner import read_contest
from egglob.entries.main_file import is_in_code
from egglob.entries.reader import read_entry
from egglob.errors import InputError
from egglob.execution.build import advice, c_family, pascal, rust, sanitizers
from egglob.execution.build.cache import CacheFolder
from egglob.execution.build.includes import with_includes_rewritten
from egglob.execution.build.source_text import normalise_source
from egglob.execution.build.toolchain import BuildError
from egglob.execution.symptoms import symptoms_of
from egglob.games.boggle.dice import roll_grids
from egglob.games.registry import loadable_games
from egglob.games.words.lists.reader import read_word_list
from egglob.model import Source
from egglob.output.escaping import gist, inert
from egglob_reports.paths import publishable

Action = Callable[[], object]
Shape = Callable[[Path, int], Action]  # it makes an input of that size, and gives what reads it

SOLVER = {"a.py": b"def Boggle(): pass"}


def words(count: int) -> list[str]:
    letters = random.Random(1)
    return ["".join(letters.choices(string.ascii_lowercase, k=8)) for _ in range(count)]


def word_list(line: str) -> Callable[[Path, int], float]:
    def read(folder: Path, count: int) -> float:
        path = common.write(folder, "words.txt", "\n".join(map(line.format, words(count))))
        return common.seconds(lambda: read_word_list(Path(path)))

    return read


def grids(in_a_file: bool) -> Callable[[Path, int], float]:
    def read(folder: Path, count: int) -> float:
        rolled = roll_grids(count, [4, 5, 6, 7], seed=1)
        puzzles = [{"grid": grid} for grid in rolled]
        if in_a_file:
            puzzles = [{"file": common.write(folder, "grids.txt", "\n".join(rolled))}]
        path = common.contest_file(
            folder, puzzles=puzzles, dictionary=common.write(folder, "w", "")
        )
        return common.seconds(lambda: read_contest(path, with_entries=False))

    return read


def zipped(files: Mapping[str, bytes], extra: bytes = b"") -> bytes:
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            (info := zipfile.ZipInfo(name)).extra = extra
            archive.writestr(info, content)
    return data.getvalue()


def tar_member(name: str, body: bytes = b"", kind: bytes = tarfile.REGTYPE) -> bytes:
    info = tarfile.TarInfo(name)
    info.type, info.size = kind, len(body)
    return info.tobuf() + body + bytes(-len(body) % 512)


def tarred(*members: bytes) -> bytes:
    return b"".join([*members, tar_member("a.py", SOLVER["a.py"]), bytes(1024)])


def overlapping(count: int) -> bytes:
    """A zip whose files are all one long stream of empty blocks."""
    stream = b"\0\0\0\xff\xff" * 2000 * count + zlib.compress(b"x", wbits=-15)
    facts = struct.pack("<5H3I2H", 20, 0, 8, 0, 33, zlib.crc32(b"x"), len(stream), 1, 4, 0)
    start, listing = b"", b""
    for number in range(count):  # each header passes over the later ones as its extra field
        name, skipped = b"%04d" % number, struct.pack("<H", 34 * (count - 1 - number))
        listing += b"PK\1\2\24\0" + facts + bytes(10) + struct.pack("<I", len(start)) + name
        start += b"PK\3\4" + facts[:-2] + skipped + name
    end = struct.pack("<4H2IH", 0, 0, count, count, len(listing), len(start + stream), 0)
    return start + stream + listing + b"PK\5\6" + end


def numbered(form: str, count: int, content: bytes = b"") -> dict[str, bytes]:
    return {form.format(number): content for number in range(count)}


def lines(form: str, count: int) -> bytes:
    return "".join(numbered(form, count)).encode()


def in_folder(make: Callable[[int], Mapping[str, bytes]], entry: str = "") -> Shape:
    def prepare(scratch: Path, size: int) -> Action:
        folder, game = Path(tempfile.mkdtemp(dir=scratch)), next(iter(loadable_games()))
        for name, content in make(size).items():
            (folder / name).write_bytes(content)
        return lambda: read_entry(folder / entry, game)

    return prepare


def archive(make: Callable[[int], bytes]) -> Shape:
    return in_folder(lambda size: {"a.zip": make(size)}, "a.zip")


def names(make: Callable[[int], Mapping[str, bytes]]) -> Shape:
    return archive(lambda size: zipped({**SOLVER, **make(size)}))


def settings(make: Callable[[int], bytes]) -> Shape:
    return names(lambda size: {"entry.yaml": make(size)})


def excluding(patterns: Iterable[str]) -> dict[str, bytes]:
    return {"entry.yaml": f"exclude: {list(patterns)}".encode()}


def source(name: str, piece: bytes) -> Shape:
    return names(lambda size: {name: piece * (size // len(piece)) + b" Boggle"})


def given(read: Callable[[Any], object], make: Callable[[int], Any]) -> Shape:
    def prepare(_: Path, size: int) -> Action:
        made = make(size)
        return lambda: read(made)

    return prepare


def repeated(read: Callable[[Any], object], piece: Any, start: Any = None) -> Shape:
    return given(read, lambda size: (start or piece[:0]) + piece * (size // len(piece)))


def mend(files: Mapping[str, bytes], folders: int = 0) -> object:
    return with_includes_rewritten(files, list(numbered("-I{}", folders)), {})


def failure(printed: str, code: bytes = b"") -> object:
    return advice.compile_error(printed, Source("c", {"a.c": code}, "a.c"))


def edition(manifest: bytes) -> object:
    return rust.with_edition(Source("rust", {"Cargo.toml": manifest}, "a.rs"))


def sanitized(log: str) -> object:
    with tempfile.TemporaryDirectory() as empty:
        return sanitizers.report(Path(empty), log, CacheFolder(Path(empty), {}))


def chain(count: int) -> list[c_family._Unit]:
    """Each file needs the names of the next."""
    symbols = [dict.fromkeys(numbered(f"f{n}_{{}}", 200), "T") for n in range(count + 1)]
    pairs = itertools.pairwise(symbols)
    return [c_family._Unit("", Path(), defines=own, needs=set(later)) for own, later in pairs]


MB, DEEP = 10**6, "a/" * 450
UNDEFINED = lines("undefined reference to `f{}'\n", 20).decode()
#: Each has the size to start from. Ten times that is within the limits, which would cut it short.
HOSTILE: dict[str, tuple[Shape, int]] = {
    "zip: names": (names(lambda n: numbered("test/{}.c", n)), 9900),
    "zip: deep names": (names(lambda n: numbered(DEEP + "test/{}.c", n)), 1600),
    "zip: too many deep files": (names(lambda n: numbered(DEEP + "{}.c", n)), 1600),
    "zip: virtual environments": (names(lambda n: numbered("{}/pyvenv.cfg", n)), 9900),
    "zip: extra fields": (archive(lambda n: zipped(numbered("{}", n), b"x\0\0\0" * 16_000)), 25),
    "zip: overlapping files": (archive(overlapping), 100),
    "tar: names": (archive(lambda n: tarred(*map(tar_member, numbered("test/{}", n)))), 9900),
    "tar: headers of digits": (
        archive(lambda n: tarred((tar_member("x", b"1" * 8000, b"x") + tar_member(".a")) * n)),
        3,
    ),
    "tar: global headers": (
        archive(
            lambda n: tarred(
                tar_member("g", lines("11 k{:05}=\n", 2900), b"g"), tar_member(".a") * n
            )
        ),
        1000,
    ),
    "gzip: empty parts": (archive(lambda n: gzip.compress(b"") * (n // 20)), MB // 2),
    "exclude: names": (
        names(lambda n: numbered("test/{}", 10 * n) | excluding(numbered("a/{}", n))),
        900,
    ),
    "exclude: wildcards": (
        names(lambda n: numbered("test/{:0200}", n) | excluding(numbered("*0000000000x{}*", 60))),
        1000,
    ),
    "archives in a folder": (
        in_folder(
            lambda n: (
                {"a.zip": zipped(SOLVER | {"a.h": lines('"{:x}', 5000 * n)})}
                | numbered("{}.txt", 2 * n)
            )
        ),
        40,
    ),
    "entry.yaml: unknown keys": (settings(lambda n: lines("name{}: a\n", n)), 2400),
    "entry.yaml: aliases": (
        settings(lambda n: b"keep: [&a " + b"a/" * n + b", *a" * n + b"]"),
        150,
    ),
    "entry.yaml: directives": (settings(lambda n: lines("%TAG !{}! a\n", n) + b"---"), 10_000),
    "entry.yaml: documents": (settings(lambda n: b"---\n" * n), 50_000),
    "C: strings": (source("b.c", b'"";'), MB),
    "C: calls": (source("b.c", b"Boggle()x "), MB),
    "Python: strings": (source("b.py", b'"" '), MB),
    "Python: assignments": (source("b.py", b"Boggle=a.Boggle\n"), MB),
    "Rust: declarations": (source("b.rs", b"fn Boggle "), MB),
    "which game: C": (repeated(lambda b: is_in_code("Boggle", "a.c", b), b"a ", b"Boggle "), 10**5),
    "which game: Pascal": (
        repeated(lambda b: is_in_code("Boggle", "a.p", b), b"{ x\n", b"Boggle "),
        10**5,
    ),
    "build: Java's UTF-8": (repeated(lambda b: normalise_source("a.py", b), b"\xc0\x80"), MB),
    "build: Pascal, open comments": (repeated(pascal.heading, "{ x\n"), MB),
    "build: Pascal, empty comments": (repeated(pascal.heading, "{}"), MB),
    "build: Cargo.toml, a long key": (given(edition, lambda n: b"a." * n + b"a = 1"), 1000),
    "build: Cargo.toml, keys": (given(edition, lambda n: lines("a." * 50 + "k{}=1\n", n)), 60),
    "build: blank lines": (repeated(lambda b: mend({"a.c": b}), b"\n"), MB),
    "build: #includes": (given(mend, lambda n: {"a.c": lines('#include "{}.h"\n', n)}), 4500),
    "build: #includes and namesakes": (
        given(mend, lambda n: {"a.c": lines('#include "x{}/a.h"\n', n)} | numbered("{}/a.h", 20)),
        200,
    ),
    "build: #includes and -I": (
        given(lambda files: mend(files, 1000), lambda n: {"a.c": lines("#include <{}>\n", n)}),
        45,
    ),
    "build: inline": (repeated(lambda code: failure(UNDEFINED, code), b'inline"" '), 400_000),
    "build: a chain of files": (given(lambda o: c_family._used_by(o[0], o), chain), 100),
    "compiler: short lines": (repeated(failure, "a\n"), MB),
    "compiler: warnings": (repeated(failure, "a.c:1:1: warning: unused\n"), MB),
    "compiler: errors on a line": (repeated(failure, "error: "), 19_000),
    "compiler: references on a line": (repeated(failure, "undefined reference to `"), 19_000),
    "compiler: a long name": (repeated(failure, "a", "error: 'a"), 19_000),
    "log: relocations": (repeated(symptoms_of, "relocation "), 10**5),
    "log: sanitizer": (repeated(sanitized, " [0x", ":1:1: runtime error: a\nHint"), 10**5),
    "log: spaces": (repeated(gist, " ", "a\n"), MB),
    "log: control characters": (repeated(inert, "\1"), MB),
    "log: control characters, to publish": (repeated(publishable, "\1"), MB),
    "log: paths, to publish": (repeated(publishable, "/a/b "), 10**5),
}


def cpu_seconds(action: Action) -> float:
    """The mean of as many runs as fit in a moment, or of one."""
    start, runs = time.process_time(), 0
    while (spent := time.process_time() - start) < 0.05 or not runs:
        with contextlib.suppress(InputError, BuildError):
            action()
        runs += 1
    return spent / runs


if __name__ == "__main__":
    with common.workshop() as scratch:
        for name, read, count in [
            ("plain words", word_list("{}"), 100_000),
            ("words in a table", word_list("{},12"), 100_000),
            ("grids in a file", grids(in_a_file=True), 5000),
            ("grids in the contest file", grids(in_a_file=False), 5000),
        ]:
            few, many = read(scratch, count), read(scratch, 10 * count)
            print(f"{name}: {count:,} in {few:.2f} s; ten times that in {many / few:.1f}x as long")
        cpu_seconds(settings(lambda _: b"name: a")(scratch, 0))  # so that all is imported
        for name, (shape, size) in HOSTILE.items():
            few, many = (cpu_seconds(shape(scratch, n)) for n in (size, 10 * size))
            print(f"{name}: {size:,} in {few:.4f} s; ten times that in {many / few:.1f}x as long")
