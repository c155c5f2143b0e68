import contextlib
import re
import resource

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from egglob import InputError
from egglob.contest.planner import read_contest
from egglob.games.words.dictionary import dictionary_of
from egglob.inputs import limits
from egglob.model import Rules
from helpers import CATS, FINDS_CAT, command, python_entry

BASE = f"entries: [a.py]\npuzzles: [{CATS}]\ndictionary: w.txt\n"


@pytest.fixture
def read(arena):
    arena.write("a.py", FINDS_CAT)
    arena.write("w.txt", "cat\ncats\nscat\n")
    return lambda text: read_contest(arena.write("c.yaml", text).relative_to(arena.folder))


def test_the_defaults(read):
    plan = read(f"entries: [a.py]\nrules:\npuzzles:\n- grid: {CATS}")
    assert plan.rules == Rules(20, 300, 60, 2048, "exact")
    assert plan.rules.penalty_points == 15_000
    assert (plan.name, plan.sequences[0].name) == ("c", "main")
    assert dictionary_of(plan.puzzles[0]).name == "english.txt"


def test_names_and_rows_stay_text(read):
    plan = read("""
        name: 1998
        dictionary: w.txt
        entries: [{name: 007, path: a.py, params: {on: no}}, {name: no, path: a.py}]
        sequences:
          - name: null
            puzzles:
              - grid: [TRUE, NULL, null, True]
              - grid: [[Qu, N, Y, n], [A, B, C, D], [A, B, C, D], [A, B, C, D]]
              - grid: |
                  ABCD
                  EFGH
                  IJKL
                  MNOP
        """)
    assert [entry.name for entry in plan.entries] == ["007", "no"]
    assert (plan.name, plan.sequences[0].name, plan.entries[0].params) == (
        "1998",
        "null",
        {"ON": "no"},
    )
    assert [p.grid for p in plan.puzzles] == [
        "TRUENULLNULLTRUE",
        "QNYN" + "ABCD" * 3,
        "ABCDEFGHIJKLMNOP",
    ]


def test_paths_are_relative_to_the_file_and_litter_is_skipped(arena):
    litter = [".DS_Store", "__MACOSX/._a.c", "__pycache__/a.pyc", "README.md", "Thumbs.db", "a.c~"]
    for name in [
        *litter,
        "Zoë 1.py",
        "team [b]/x.py",
        "team [b]/.git/config",
        "team [b]/__MACOSX/x.c",
    ]:
        arena.write(f"prínt emps [1]/sub missions/{name}", FINDS_CAT)
    arena.write("prínt emps [1]/é.txt", f"{CATS}\n")
    contest = arena.write(
        "prínt emps [1]/c.yaml", "entries: [sub missions/*]\npuzzles: [{file: é.txt}]"
    )
    plan = read_contest(contest)
    assert {entry.name: list(entry.source.files) for entry in plan.entries} == {
        "Zoë 1": ["Zoë 1.py"],
        "team [b]": ["x.py"],
    }
    assert [puzzle.grid for puzzle in plan.puzzles] == [CATS]


def test_entry_yaml_gives_defaults_that_the_contest_overrides(arena, read):
    arena.write("e/x.py", FINDS_CAT)
    arena.write("e/entry.yaml", "name: Ex\nauthor: The X team\nparams: {a: 1, b: 2}")
    [entry] = read(BASE.replace("a.py", "{path: e, params: {B: 3}}")).entries
    assert (entry.name, entry.author, entry.params) == ("Ex", "The X team", {"A": "1", "B": "3"})


def test_options_without_a_file_apply_to_the_outer_dictionary(read):
    puzzle = f"{{grid: {CATS}, dictionary: {{sample: {{min: 2, max: 2}}}}}}"
    [sampled] = read(BASE.replace(CATS, puzzle)).puzzles
    assert (sampled.attachment.name, len(dictionary_of(sampled).words)) == ("w.txt", 2)


def test_anchors_and_merges_work(read):
    plan = read(
        BASE.replace("[a.py]", "[&a {name: a, path: a.py, params: {x: 1}}, {<<: *a, name: b}]")
    )
    assert [(entry.name, entry.params) for entry in plan.entries] == [
        ("a", {"X": "1"}),
        ("b", {"X": "1"}),
    ]


def test_a_sampled_dictionary_varies_by_puzzle_and_is_what_the_entry_gets(arena):
    dictionary = {"file": "builtin:common", "sample": {"min": 5, "max": 50, "seed": 4}}
    entry = python_entry("print(*dictionary)\nreturn 0")
    arena.run({"e.py": entry}, grids=[CATS] * 6, dictionary=dictionary)
    seen = [tuple(log.split()) for log in arena.logs()]
    assert seen == [
        dictionary_of(p).words for p in read_contest(arena.folder / "contest.yaml").puzzles
    ]
    assert len({len(words) for words in seen}) > 3
    assert all(5 <= len(words) <= 50 and list(words) == sorted(set(words)) for words in seen)


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
MISTAKES = {
    BASE + "nmae: x": "c.yaml:4: unknown key 'nmae'; did you mean 'name'?",
    BASE
    + "rules:\n  time_limit: 5": "c.yaml:5: unknown key 'time_limit'; did you mean 'time_limit_s'?",
    BASE.replace("[a.py]", "[{pth: a.py}]"): "c.yaml:1: unknown key 'pth'; did you mean 'path'?",
    BASE.replace(CATS, "{gird: A}"): "c.yaml:2: unknown key 'gird'; did you mean 'grid'?",
    BASE.replace(
        CATS, "{generate: {cuont: 1}}"
    ): "c.yaml:2: unknown key 'cuont'; did you mean 'count'?",
    BASE + "entries: [a.py]": "c.yaml:4: 'entries' is repeated; it was on line 1",
    BASE.replace("a.py", "a.py,\n  ./a.py"): "c.yaml:2: two entries are named 'a'",
    BASE.replace("a.py", "subs/*"): "c.yaml:1: the pattern 'subs/*' matches no entry",
    BASE.replace("a.py", "b.py"): "c.yaml:1: b.py: no such file or folder",
    BASE.replace("a.py", "w.txt"): "c.yaml:1: w.txt: an entry is a folder, or a file ending in",
    BASE.replace("a.py", "."): "holds the contest file",
    BASE.replace("a.py", '"builtin:refrence"'): "did you mean 'reference'?",
    BASE.replace(
        "a.py", "{path: a.py, params: {a=b: 1}}"
    ): "c.yaml:1: the param 'a=b' must be named",
    BASE.replace("a.py", '{path: a.py, name: "a\\nb"}'): "c.yaml:1: the name 'a\\nb' has a control",
    BASE.replace("w.txt", "v.txt"): "c.yaml:3: v.txt: no such file",
    BASE.replace(
        "w.txt", "{file: w.txt, sample: {min: 1, max: 9}}"
    ): "max is 9, but w.txt has 3 words",
    BASE.replace(CATS, CATS[1:]): "c.yaml:2: grid has 15 cubes; a grid needs 16, 25, 36 or 49",
    BASE.replace(CATS, "{file: w.txt}"): "c.yaml:2: w.txt:1: grid has 11 cubes",
    BASE.replace(CATS, "{grid: A, file: b}"): "c.yaml:2: a puzzle needs just one of",
    BASE.replace(CATS, "{generate: {count: 1, sizes: [8]}}"): "sizes has 8; a size is from 4 to 7",
    BASE.replace(
        CATS, "{generate: {count: 1000000000}}"
    ): "count must be less than or equal to 100000",
    BASE.replace(CATS, ""): "c.yaml:2: puzzles is empty",
    BASE + "rules: {time_limit_s: 0}": "c.yaml:4: time_limit_s must be greater than 0, not '0'",
    BASE + "rules: {memory_mb: -5}": "c.yaml:4: memory_mb must be greater than 0",
    BASE + "rules: {ms_per_point: nan}": "c.yaml:4: ms_per_point must be a finite number",
    BASE + "rules: {load_limit_s: 5 min}": "c.yaml:4: load_limit_s must be a number, not '5 min'",
    BASE + "rules: {time_rounding: up}": "time_rounding must be 'exact' or 'floor'",
    BASE.replace(CATS, "{grid: ABCD, EFGH}"): "quote a value that has commas",
    BASE + "game: chess": "c.yaml:4: unknown game 'chess'",
    BASE + "rules:\n\tpenalty: 1": "c.yaml:5: this is not valid YAML",
    BASE + "name: !!python/object:os.system x": "c.yaml:4: YAML tags",
    BASE + "name: \x07": "c.yaml:4: there is a control character",
    BASE + "---\nname: x": "c.yaml:5: a second YAML document",
    f"puzzles: [{CATS}]": "`entries` is missing",
    "entries:\n- *.c": "put quotes round a pattern",
    "": "c.yaml:1: a contest needs either `puzzles` or `sequences`",
    "- a\n- b": "c.yaml:1: the file must be a set of `key: value` lines",
    "name: " + "[" * 30 + "]" * 30: "c.yaml:1: the nesting is over the limit of 20 levels",
    "name: " + "[" * 100_000: "nesting",
    "name: &a [*a]": "c.yaml:1: *a has no anchor",
    LAUGHS: "over the limit of 1,000,000 values",
}


@pytest.mark.parametrize("text", MISTAKES, ids=list(MISTAKES.values()))
def test_a_mistake_is_named_with_its_line(read, text):
    with pytest.raises(InputError, match=re.escape(MISTAKES[text])):
        read(text)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (
            {"x.c": "", "entry.yaml": "\nflags: -fplugin=x.so"},
            "entry.yaml:2: '-fplugin=x.so' is not",
        ),
        ({"x.c": "", "entry.yaml": "flags: ['-Wl,-T,x']"}, "is not on the list of safe c flags"),
        ({"x.c": "", "entry.yaml": "flags: [-Ia/../../b]"}, "is not on the list of safe c flags"),
        ({"x.c": "", "entry.yaml": "main: ../a.py"}, "entry.yaml:1: main is '../a.py'"),
        ({"x.py": "", "old/entry.yaml": "name: x"}, "old/entry.yaml would not be read"),
        ({"x.py": "", "Entry.yml": "name: x"}, "Entry.yml would not be read"),
        ({"x.py": "", "entry.yaml": "dialect: classic-mac"}, "entry.yaml:1: `dialect` is for C"),
        ({"build/x.py": "", "README": ""}, 'add "keep: [build]" to entry.yaml'),
        ({"notes.txt": ""}, "has no file ending in"),
    ],
)
def test_a_mistake_in_an_entrys_folder_is_named(arena, read, files, message):
    for name, text in files.items():
        arena.write(f"e/{name}", text)
    with pytest.raises(InputError, match=re.escape(message)):
        read(BASE.replace("a.py", "e"))


def test_a_link_cannot_fetch_the_organisers_files_into_an_entry(arena, read):
    arena.write("e/x.py", FINDS_CAT)
    (arena.folder / "e/data").symlink_to("../c.yaml")
    with pytest.raises(InputError, match="a link must lead to a file inside its entry"):
        read(BASE.replace("a.py", "e"))


def test_an_entry_may_have_all_its_files_and_folders_besides(arena, read):
    for number in range(limits.ENTRY_FILES - 1):
        arena.write(f"e/{number % 10}/{number}.txt", "")
    arena.write("e/x.py", FINDS_CAT)
    assert len(read(BASE.replace("a.py", "e")).entries[0].source.files) == limits.ENTRY_FILES
    arena.write("e/y.txt", "")
    with pytest.raises(InputError, match="limited to 1,000 files"):
        read(BASE.replace("a.py", "e"))


def test_a_dictionary_may_state_its_encoding_and_the_contest_file_keeps_its_own(arena, read):
    arena.write("mac.txt", "café\n".encode("mac-roman"))
    plan = read(BASE.replace("w.txt", "{file: mac.txt, encoding: mac_roman}") + "name: Zoë ✓")
    assert (plan.name, dictionary_of(plan.puzzles[0]).words) == ("Zoë ✓", ("CAFE",))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["洞罢闺幌滨谗涧采撼击供丙", "→ ✓ ½ ───", "Boggle王", "한글"])
def test_rare_characters_do_not_make_a_contest_file_look_like_latin_1(read, name, encoding):
    assert read(f"# {'=' * 70}\n{BASE}name: {name}".encode(encoding)).name == name


def test_of_several_merged_mappings_the_first_wins(read):
    merged = "[{path: a.py, params: {<<: [{x: 1, y: 1}, {x: 2, z: 2}], y: 3}}]"
    assert read(BASE.replace("[a.py]", merged)).entries[0].params == {"X": "1", "Y": "3", "Z": "2"}


def test_too_many_entries_or_puzzles_are_refused(read, monkeypatch):
    entries = ", ".join(f"{{name: e{n}, path: a.py}}" for n in range(limits.ENTRIES + 1))
    with pytest.raises(InputError, match="limited to 1,000 entries"):
        read(BASE.replace("a.py", entries))
    monkeypatch.setattr(limits, "PUZZLES", 5)
    assert (
        len(read(BASE.replace(CATS, f"{{generate: {{count: 4, seed: 1}}}}, {CATS}")).puzzles) == 5
    )
    monkeypatch.setattr("egglob.games.chance.numbers", None)  # so that rolling any would fail
    with pytest.raises(InputError, match="limited to 5 puzzles"):
        read(BASE.replace(CATS, "{generate: {count: 3}}, {generate: {count: 3}}"))


@pytest.mark.parametrize(
    "text", [LAUGHS, BASE.replace("w.txt", "/dev/zero")], ids=["aliases", "endless"]
)
def test_past_a_limit_the_command_refuses_within_caps_and_runs_nothing(arena, text):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    arena.write("a.py", FINDS_CAT)
    done = command("run", arena.write("c.yaml", text), "--out", "out", status=2, preexec_fn=cap)
    assert re.fullmatch(r"error: .*c\.yaml:\d+: .*over the limit.*\n", done.stderr)
    assert not (arena.folder / "out").exists()


KEYS = "name game rules entries puzzles sequences dictionary path params grid file generate count"
KEYS += " sizes seed sample min max column penalty start end puzzle <<"
VALUES = [
    "a.py",
    "w.txt",
    CATS,
    "1",
    "-1",
    "",
    "*",
    "~no-such-user/x",
    "x" * 300,
    "ladder",
    "cat",
    None,
]
documents = st.recursive(
    st.sampled_from(VALUES),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=3)
    ),
    max_leaves=8,
)


@given(st.sampled_from(KEYS.split()[:7]), documents)
def test_any_document_gives_a_plan_or_an_input_error(tmp_path_factory, key, value):
    folder = tmp_path_factory.getbasetemp() / "documents"
    folder.mkdir(exist_ok=True)
    (folder / "a.py").write_text(FINDS_CAT)
    (folder / "w.txt").write_text("cat")
    (folder / "c.yaml").write_text(yaml.safe_dump(yaml.safe_load(BASE) | {key: value}))
    with contextlib.suppress(InputError):
        plan = read_contest(folder / "c.yaml")
        assert plan.entries
        assert plan.puzzles
