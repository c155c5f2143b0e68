import hashlib
import itertools
import re
from pathlib import Path

import pytest
import yaml

import egglob
from egglob.entries.naming import entry_named
from egglob.entries.revisions import commits_of
from egglob.games.registry import game_named
from helpers import (
    CATS,
    FINDS_CAT,
    FINDS_CATS,
    c_entry,
    commit,
    git,
    json_output,
    output,
    python_entry,
)
from manual import blocks, follow, text_of

BOGGLE = game_named("boggle")


@pytest.fixture
def repository(arena):
    git("init", "-q")
    arena.contest(grids=[CATS] * 5 + ["SCAT" + "X" * 12], rules={"ms_per_point": 1e6, "penalty": 9})


def test_a_file_or_folder_is_read_as_git_has_it(arena, repository):
    files = {"a@b/main.py": FINDS_CAT, "a@b/data/[é] x.txt": "$Format:%H$"}
    commit(arena, "One", files | {".gitattributes": "*.txt export-subst export-ignore"})
    as_it_was = {name: entry_named(name, BOGGLE).digest for name in ("a@b", "a@b/main.py")}
    git("branch", "old/one")
    git("rm", "-qr", "a@b/data")
    commit(arena, "Two", {"a@b/main.py": FINDS_CATS})
    status = git("status", "--porcelain")
    for revision in ("HEAD~1", "old/one", "HEAD@{1}"):
        for name, digest in as_it_was.items():
            assert entry_named(f"{name}@{revision}", BOGGLE).digest == digest
    assert git("status", "--porcelain") == status
    rows = arena.rows(entries=["a@b@HEAD~1", "a@b/main.py@HEAD"])
    assert [(row.entry, row.words) for row in rows] == [("a@b@HEAD~1", 1), ("main@HEAD", 2)]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("e.py@nope", "knows no revision 'nope'"),
        ("e.py@--output=x", "knows no revision"),
        ("f.py@HEAD", "f.py is not in git at HEAD"),
        ("link.py@HEAD", "is a link"),
        ("/e.py@HEAD", "not a git repository"),
    ],
)
def test_what_git_lacks_is_named(arena, repository, name, cause):
    Path("link.py").symlink_to(arena.folder.parent / "elsewhere.py")
    git("add", "link.py")
    commit(arena, "One", {"e.py": FINDS_CAT})
    Path("link.py").unlink()
    with pytest.raises(egglob.InputError, match=cause):
        entry_named(name, BOGGLE)


def test_history_gives_each_step_and_keeps_what_it_has_played(arena, repository):
    wary = FINDS_CATS.replace("return 2", "return 2 - (puzzle[0] == ord('S'))")
    hashes = [commit(arena, "One", {"old.py": FINDS_CAT})]
    commit(arena, "Elsewhere", {"notes.txt": ""})
    git("mv", "old.py", "e.py")
    hashes.append(commit(arena, "Rename", {"e.py": FINDS_CAT}))
    for subject, code in {
        "$a_b$ \x1b[2J": wary,
        "Broken": "(",
        "Crash": python_entry("1 / 0"),
        "Back": FINDS_CAT,
    }.items():
        hashes.append(commit(arena, subject, {"e.py": code}))
    rows = json_output("history", "e.py", "--contest", "contest.yaml", "--chart", "h.png")
    assert [row["commit"] for row in rows] == hashes
    assert rows[1]["conclusion"] in ("same", "within_tolerance")  # by the luck of its times
    assert [(row["conclusion"], row["score"] and round(row["score"])) for row in rows] == [
        ("first", 6),
        (rows[1]["conclusion"], 6),
        ("better", 11),
        ("new_failure", None),
        ("new_failure", -54),
        ("worse", 6),
    ]
    assert Path("h.png").read_bytes().startswith(b"\x89PNG")

    newest = egglob.history("e.py", last=1, contest="contest.yaml", chart="h.png")
    assert list(newest.commits.score) == [rows[-1]["score"]]  # to the last digit of its time
    assert sorted(newest.furthest.puzzle) == [1, 2, 3, 4, 5]
    assert set(newest.furthest.best_commit) == {hashes[2][:12]}
    assert "2 points for 2 words" in output("explain", newest.folder, hashes[2][:12], 1)
    assert list(egglob.history("e.py@HEAD~3", last=1, contest="contest.yaml").commits.commit) == [
        hashes[2]
    ]
    with pytest.raises(egglob.InputError, match="will not be overwritten"):
        egglob.history("e.py", chart=arena.write("mine.png", "mine"))


def test_uncommitted_work_is_the_newest_row_and_each_puzzle_meets_the_best(arena, repository):
    best = commit(arena, "Best", {"e.py": FINDS_CATS})
    arena.write("e.py", FINDS_CAT)
    found = egglob.history("e.py", contest="contest.yaml")
    assert list(found.commits.subject) == ["Best", "Uncommitted changes"]
    assert list(found.commits.conclusion) == ["first", "worse"]
    assert list(found.puzzles.puzzle) == [1, 2, 3, 4, 5, 6]
    assert list(found.puzzles.behind.round()) == [1] * 5 + [0]
    assert set(found.furthest.best_commit) == {best[:12]}
    assert len(re.findall(r"(?m)^ +[1-6]  [A-Z]{16}  ok ", str(found))) == 6
    assert "1 point for 1 word" in output("explain", found.folder, found.commits.commit[1], 1)

    arena.write("e.py", "(")
    assert egglob.history("e.py", contest="contest.yaml").commits.conclusion[1] == "new_failure"
    assert len(egglob.history("e.py@HEAD", contest="contest.yaml").commits) == 1
    Path("e.py").unlink()
    assert len(egglob.history("e.py", contest="contest.yaml").commits) == 1


def test_only_what_git_shows_is_uncommitted_and_no_version_is_a_copy(arena, repository, caplog):
    def versions():
        return list(egglob.history("e", contest="contest.yaml", chart="e/h.png").commits.commit)

    first = commit(arena, "One", {"e/main.py": FINDS_CAT, ".gitignore": "*.log"})
    arena.write("e/notes.log", "ignored")
    assert versions() == versions() == [first]
    Path("e/notes.log").unlink()
    arena.write("e/main.py", FINDS_CATS)
    _, work = versions()
    assert versions() == [first, work]
    second = commit(arena, "Two", {"e/main.py": FINDS_CATS})
    assert versions() == [first, second]
    assert "same files" not in caplog.text


def test_what_a_hook_inherits_does_not_lead_git_to_another_file(arena, repository, monkeypatch):
    commit(arena, "One", {"e.py": FINDS_CAT, "inner/e.py": FINDS_CATS})
    monkeypatch.setenv("GIT_DIR", str(arena.folder / ".git"))
    monkeypatch.setenv("GIT_GLOB_PATHSPECS", "1")
    assert entry_named("inner/e.py@HEAD", BOGGLE).source.files == {"e.py": FINDS_CATS.encode()}


def test_the_users_settings_do_not_change_a_history(arena, repository):
    commit(arena, "Café", {"old.py": FINDS_CAT})
    git("mv", "old.py", "e.py")
    commit(arena, "Renamed", {"e.py": FINDS_CAT})
    before = commits_of(Path("e.py"), "HEAD", None)
    assert [listed.subject for listed in before] == ["Café", "Renamed"]
    git("config", "log.showRoot", "false")
    git("config", "i18n.logOutputEncoding", "UTF-16")
    git("config", "color.ui", "always")
    git("config", "diff.renames", "false")
    assert commits_of(Path("e.py"), "HEAD", None) == before


def test_a_shallow_clone_is_told_to_fetch_more(arena, repository):
    for subject in "abc":
        commit(arena, subject, {"e.py": f"{FINDS_CAT}# {subject}"})
    git("clone", "-q", "--depth=2", arena.folder.as_uri(), "clone")
    with pytest.raises(egglob.InputError, match="shallow clone; run `git fetch --unshallow`"):
        entry_named("clone/e.py@HEAD~2", BOGGLE)
    with pytest.raises(egglob.InputError, match="git fetch --unshallow"):
        egglob.history("clone/e.py")
    assert [listed.subject for listed in commits_of(Path("clone/e.py"), "HEAD", 1)] == ["c"]


def test_a_file_in_git_lfs_is_its_real_content_or_is_refused(arena, repository):
    oid = hashlib.sha256(b"real").hexdigest()
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize 4\n"
    commit(arena, "One", {"e/main.py": FINDS_CAT, "e/weights.bin": pointer})
    stored = arena.write(f".git/lfs/objects/{oid[:2]}/{oid[2:4]}/{oid}", "torn")
    for name in ("e", "e@HEAD"):
        with pytest.raises(egglob.InputError, match=r"weights\.bin is a Git LFS pointer"):
            entry_named(name, BOGGLE)
    stored.write_text("real")
    assert entry_named("e@HEAD", BOGGLE).source.files["weights.bin"] == b"real"


def test_the_manuals_workflow_and_hook_work_in_a_shallow_clone_and_a_worktree(arena, repository):
    workflow, hook = map(yaml.safe_load, blocks(text_of("competing.md", "In CI"), "yaml"))
    steps = workflow["jobs"]["compare"]["steps"]
    commands = [steps[-1]["run"].partition("|")[0].strip(), hook["repos"][0]["hooks"][0]["entry"]]
    commands.append(commands[0].replace("solver.c@", "baseline.json@"))
    good = c_entry('wordsFound[0] = (char *)dictionary[0]; return !memcmp(puzzle, "CAT", 3);')
    arena.write("solver.c", good)
    Path("contest.yaml").rename("practice.yaml")
    egglob.save_baseline("solver.c", "baseline.json", contest="practice.yaml")
    git("add", ".")
    for subject, code in enumerate([good, f"{good}\n", c_entry("return -1;")]):
        commit(arena, str(subject), {"solver.c": code})
    depth = steps[0]["with"]["fetch-depth"]
    git("clone", "-q", f"--depth={depth}", arena.folder.as_uri(), "clone")
    git("worktree", "add", "-q", "--detach", "tree")
    for folder, command in itertools.product(("clone", "tree"), commands):
        assert "new failures on 1 of 1" in follow(
            f"cd {arena.folder / folder}\n{command}", status=1
        )
