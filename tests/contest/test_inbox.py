"""Submissions as they arrive: archives, strays, clashing names, and the contest's say in them."""

import gzip
import io
import stat
import tarfile
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

import egglob
from egglob.contest.planner import read_contest
from egglob.inputs import limits
from helpers import CATS, FINDS_CAT, blank_charts, c_entry, command, output

pytestmark = blank_charts


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(files, **fields):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            for field, value in fields.items() if not content else ():
                setattr(info, field, value)
            archive.addfile(info, io.BytesIO(content.encode()))
    return buffer.getvalue()


def zip_link(name):
    info = zipfile.ZipInfo(name)
    info.external_attr = stat.S_IFLNK << 16
    return info


def entries_of(arena, files, entries=("inbox/*",)):
    for name, content in files.items():
        arena.write(f"inbox/{name}", content)
    return {e.name: e for e in read_contest(arena.contest(entries=list(entries))).entries}


C_SOLVER = c_entry("return 0;")
FOLDER = {"solver.py": FINDS_CAT, "data/w.txt": "1"}


def inside(prefix, files=FOLDER):
    return {prefix + name: content for name, content in files.items()}


def test_an_archive_is_the_entry_that_its_folder_would_be(arena):
    litter = {"__MACOSX/hw/._solver.py": "x", "hw/.git/HEAD": "x", ".DS_Store": "x"}
    archives = {
        "flat.zip": zipped(FOLDER),
        "finder.ZIP": zipped({"hw/": ""} | inside("hw/") | litter),
        "windows.zip": zipped({n.replace("/", "\\"): c for n, c in inside("a/b/").items()}),
        "dot.tar": tarred(inside("./")),
        "v1.2.tar.gz": gzip.compress(tarred(inside("hw 1/final/"))),
        "venv.tgz": gzip.compress(tarred(FOLDER | {".venv/python": ""}, type=tarfile.SYMTYPE)),
        "misnamed.tar.gz": zipped(FOLDER),
        "whole.zip": zipped(inside("test/", FOLDER | {"tests/a.py": "", "e/pyvenv.cfg": ""})),
    }
    found = entries_of(arena, archives | inside("plain/"))
    assert len(found) == len(archives) + 1
    assert {entry.digest for entry in found.values()} == {found["plain"].digest}


def test_names_in_an_archive_are_read_as_they_were_written(arena):
    flagged = zipped({"main.py": FINDS_CAT, "données.txt": "1"})
    unflagged = zipped({"main.py": FINDS_CAT, "donn..es.txt": "1"})
    archives = {
        "windows.zip": flagged,
        "mac.zip": unflagged.replace(b"donn..es", "données".encode()),
        "dos.zip": unflagged.replace(b"donn..es", "donnéess".encode("cp437")),
        "pk.tar": tarred(inside("PK_hw/", {"main.py": FINDS_CAT, "données.txt": "1"})),
    }
    found = {name: min(e.source.files) for name, e in entries_of(arena, archives).items()}
    assert found == dict.fromkeys(["windows", "mac", "pk"], "données.txt") | {"dos": "donnéess.txt"}


def test_an_entry_yaml_is_found_though_a_report_lies_outside_its_folder(arena):
    files = inside("hw/") | {"hw/entry.yaml": "author: Team", "report.pdf": "%PDF-"}
    assert entries_of(arena, {"a.zip": zipped(files)})["a"].author == "Team"


def test_a_virtual_environment_around_the_solver_does_not_take_it_along(arena):
    files = inside("hw/", FOLDER | {"pyvenv.cfg": ""})
    found = entries_of(arena, files | {"a.zip": zipped(files)})
    assert found["a"].digest == found["hw"].digest


def test_a_folder_that_holds_one_upload_is_that_entry_under_its_own_name(arena):
    files = {"README-ann/hw.zip": zipped(FOLDER), "README-ann/essay.pdf": "", "README": ""}
    found = entries_of(arena, files | inside("plain/"))
    assert found.keys() == {"README-ann", "plain"}
    assert found["README-ann"].digest == found["plain"].digest


@pytest.mark.parametrize(
    "beside",
    [
        {"main.py": "from solver import Boggle"},
        {"main.py": FINDS_CAT, "solver.py": "", "tests/reference.py": FINDS_CAT},
        {"gen.c": "/* boards for Boggle */ int main() {}"},
    ],
)
def test_a_wrapper_a_test_or_a_comment_is_no_second_solver(arena, beside):
    assert not entries_of(arena, {"a.zip": zipped(FOLDER | beside)})["a"].source.refusal


def test_a_name_that_is_not_unicode_costs_only_its_row_in_a_check(arena):
    arena.write("inbox/ren\udce9.py", FINDS_CAT)
    arena.write("inbox/good.c", C_SOLVER)
    assert [found.ok for found in egglob.check_all("inbox/*")] == [True, False]


WHOLE_TAR = tarred({"a.py": FINDS_CAT, "b.txt": "x"})
REFUSED = {
    "essay.pdf": ("%PDF-1.4", "an entry is a folder, or a file ending in"),
    "Solver.java": ("class A {}", "an entry is a folder, or a file ending in"),
    "java.zip": (zipped({"A.java": ""}), "it holds A.java"),
    "empty.zip": (zipped({}), "has no file ending in"),
    "nothing.zip": (b"", "damaged"),
    "cut.zip": (zipped(FOLDER)[:-30], "damaged"),
    "flipped.zip": (zipped(FOLDER, 0).replace(b"Boggle", b"Bogg1e"), "damaged"),
    "halved.tar": (WHOLE_TAR[:1024], "damaged"),
    "short.tgz": (gzip.compress(WHOLE_TAR)[:-20], "damaged"),
    "up.zip": (zipped(FOLDER | {"a/../../x.py": ""}), "leaves the entry"),
    "root.tar": (tarred(FOLDER | {"/tmp/x.py": "x"}), "leaves the entry"),
    "drive.zip": (zipped(FOLDER | {"C:\\x.py": ""}), "leaves the entry"),
    "link.zip": (zipped(FOLDER | {zip_link("w"): "../words.txt"}), "no link"),
    "soft.tar": (tarred(FOLDER | {"w": ""}, type=tarfile.SYMTYPE, linkname="x"), "no link"),
    "hard.tar": (tarred(FOLDER | {"w": ""}, type=tarfile.LNKTYPE, linkname="solver.py"), "no link"),
    "big.zip": (zipped(FOLDER | {"z": bytes(limits.ENTRY_BYTES)}), "exclude: [z]"),
    "many.zip": (zipped(FOLDER | {f"env/{n}": "" for n in range(1000)}), "exclude: [env]"),
    "bzip.zip": (zipped(FOLDER, zipfile.ZIP_BZIP2), "Deflate"),
    "both.zip": (zipped(FOLDER | {"data": ""}), "both a file and a folder"),
    "long.zip": (zipped(FOLDER | {"x" * 300: ""}), "too long"),
    "bytes.tar": (tarred({"\udce9.py": FINDS_CAT}), "not Unicode"),
    "flag.zip": (zipped({"a.c": "", "entry.yaml": "flags: -fplugin=x"}), "entry.yaml:1: '-fplugin"),
    "yaml.zip": (zipped(FOLDER | {"entry.yaml": "auther: x"}), "did you mean 'author'"),
    "twins.zip": (zipped({"a.py": FINDS_CAT, "b.py": FINDS_CAT}), "in both a.py and b.py"),
    "usual.zip": (zipped(FOLDER | {"main.py": FINDS_CAT}), "both main.py and solver.py"),
    "ported.zip": (zipped(FOLDER | {"s.c": C_SOLVER}), "both s.c and solver.py"),
    "unread.zip": (zipped(FOLDER | {"a/entry.yaml": ""}), "entry.yaml would not be read"),
    "built.zip": (zipped(FOLDER | {"build/entry.yaml": ""}), "entry.yaml would not be read"),
    "again.zip": (zipped(FOLDER | {"entry.yaml": "keep: a\nkeep: [b]"}), "both in one list"),
    "t\tab.py": (FINDS_CAT, "control character"),
}


def test_each_bad_submission_costs_only_its_author(arena):
    for name, (content, _) in REFUSED.items():
        arena.write(f"inbox/{name}", content)
    arena.write("inbox/good.zip", zipped(FOLDER))
    (arena.folder / "inbox/loop").symlink_to("loop")
    said = command("run", arena.contest(entries=["inbox/*"]), "--out", "out", "--no-report").stderr
    run = egglob.load("out")
    board = run.leaderboard().set_index("entry")
    assert board["rank"].dropna().to_dict() == {"good": 1}
    assert list(board.status.drop("good")) == ["build_error"] * (len(REFUSED) + 1)
    details = list(run.results().detail)
    for name, (_, reason) in REFUSED.items():
        [detail] = [detail for detail in details if detail.startswith(name)]
        assert reason in detail
        assert said.index(detail) < said.index("good, puzzle 1")
    assert str(arena.folder) not in run.report().read_text()
    assert "damaged" in output("explain", "out", "cut", 1)
    assert not list(arena.folder.rglob("x.py"))


@given(st.sampled_from([zipped(FOLDER), WHOLE_TAR[:2560]]), st.data())
def test_any_damage_to_an_archive_gives_an_entry_or_a_refusal(tmp_path_factory, whole, data):
    folder, damaged = tmp_path_factory.getbasetemp(), bytearray(whole)
    changes = st.tuples(st.integers(0, len(whole) - 1), st.integers(0, 255))
    for place, byte in data.draw(st.lists(changes, min_size=1, max_size=4)):
        damaged[place] = byte
    (folder / "damaged.zip").write_bytes(damaged)
    (folder / "c.yaml").write_text("game: bubbles\nentries: dam*.zip\npuzzles: [AB/BA]")
    [entry] = read_contest(folder / "c.yaml").entries
    assert bool(entry.source.files) != bool(entry.source.refusal)


def test_a_submission_that_turns_bad_loses_its_points(arena):
    arena.write("inbox/a.zip", zipped(FOLDER))
    assert arena.rows(entries=["inbox/*"])[0].verdict == "ok"
    arena.write("inbox/a.zip", "PK")
    assert arena.rows(entries=["inbox/*"])[0].verdict == "build_error"


def test_matches_that_share_a_name_all_play(arena):
    files = {"a.py": FINDS_CAT, "a.pdf": "", "b.py": FINDS_CAT, "b.zip": zipped(FOLDER)}
    files |= inside("thief/") | {"thief/entry.yaml": "name: a", "as-dealt.py": FINDS_CAT}
    found = entries_of(arena, files, ["inbox/*", "builtin:as-dealt"])
    assert found.keys() == {"a", "a.pdf", "b.py", "b.zip", "thief", "as-dealt", "as-dealt.py"}
    assert list(found["a"].source.files) == ["a.py"]


def test_the_contest_file_has_its_say_on_one_match_or_on_all(arena):
    twins = zipped(inside("hw/", {"a.py": FINDS_CAT, "b.py": FINDS_CAT}))
    files = {"old.c": "", "new.c": "", "p.py": "", "named.zip": twins, "cut.zip": twins}
    files |= {"own/a.c": "", "own/entry.yaml": "flags: -g -pthread\nexclude: t/*", "own/t/b.c": ""}
    files |= {f"own/venv/{number}": "" for number in range(limits.ENTRY_FILES)}
    sections = [
        {"path": "inbox/old.c", "dialect": "classic-mac"},
        {"path": "inbox/*", "flags": ["-DFAST"], "exclude": ["venv"]},
        {"path": "inbox/named.zip", "main": "hw/b.py"},
        {"path": "inbox/cut.zip", "exclude": "b.py"},
    ]
    found = {name: entry.source for name, entry in entries_of(arena, files, sections).items()}
    assert {
        name: (source.main, source.flags, source.dialect) for name, source in found.items()
    } == {
        "old": ("old.c", (), "classic-mac"),
        "new": ("new.c", ("-DFAST",), ""),
        "p": ("p.py", (), ""),
        "own": ("a.c", ("-g", "-pthread", "-DFAST"), ""),
        "named": ("b.py", (), ""),
        "cut": ("a.py", (), ""),
    }
    assert list(found["own"].files) == ["a.c"]


def test_the_organisers_own_mistakes_stop_the_run_and_are_all_reported(arena):
    arena.write("inbox/essay.pdf", "")
    text = f"""nmae: Spring
        rules: {{time_limit_s: soon}}
        dictionary: gone.txt
        entries:
          - inbox/essay.pdf
          - {{path: inbox/*, flags: -fplugin=x}}
          - {{pth: a.c}}
          - gone.c
          - {{path: "builtin:reference", flags: -O2}}
        puzzles:
          - generate: {{count: many}}
          - {CATS}X
          - {CATS}
          - {{gird: {CATS}}}"""
    arena.write("c.yaml", text.replace("\n        ", "\n"))
    with pytest.raises(egglob.InputError) as refusal:
        egglob.run("c.yaml", "out")
    heading, *mistakes = str(refusal.value).splitlines()
    assert heading == "there are 11 mistakes:"
    assert [int(line.split(":")[1]) for line in mistakes] == [1, 2, 3, 5, 6, 7, 8, 9, 11, 12, 14]
    assert not (arena.folder / "out").exists()
