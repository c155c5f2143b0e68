"""Whose a download is, by the name that its system gave it: a group's, a person's or nobody's."""

import os

import pytest

import egglob
from class_files import contest, sources
from helpers import FINDS_CAT


def owners(arena, table, names, entries="inbox/*", **keys):
    """Whose each folder or file is. Each holds its own name; a refused one gives its reason."""
    files = {name: f"{FINDS_CAT}# {name.partition('/')[0]}" for name in names}
    return {
        person: source.refusal or source.files[source.main].decode().rpartition("# ")[2]
        for person, source in sources(contest(arena, table, files, entries, **keys)).items()
    }


def moodle_owners(arena, groups, *folders):
    """The participants 1, 2, 3… are called P1, P2, P3…, and are in these groups."""
    rows = "".join(f"Participant {n},P{n},,{group}\n" for n, group in enumerate(groups, 1))
    names = [f"{folder}_assignsubmission_file/s.py" for folder in folders]
    found = owners(arena, f"Identifier,Full name,Grade,Group\n{rows}", names)
    return {person: path.removesuffix("_assignsubmission_file") for person, path in found.items()}


def test_a_moodle_group_is_known_by_its_name_as_moodle_tidies_it(arena):
    groups = ["C++", "C#", "Lab 1-11", "Lab 11-1", "R&D: a_b", "R&D: a_b", "Default group"]
    folders = ["C#_1", "Lab 1-11_2", "Lab 11-1_3", "Ramp;D a b_4", "Default group"]
    expected = dict(zip(["P2", "P3", "P4", "P5", "P7"], folders, strict=True))
    assert moodle_owners(arena, groups, *folders) == expected | {"P6": folders[3]}


def test_work_that_fits_two_groups_is_refused_for_both(arena):
    found = moodle_owners(arena, ["A_B", "A B", "C"], "A B_7", "C_8", "C_9")
    assert "fits the groups 'A_B' and 'A B'" in found["P1"] == found["P2"]
    assert "several groups' work is called 'C'" in found["P3"]


@pytest.mark.parametrize(
    "table", ["Identifier,Full name,Grade,Group", "id,name", "Identifier,Full name,Grade"]
)
def test_a_groups_number_is_never_a_persons(arena, caplog, table):
    row = "12,Bob Ray" if table == "id,name" else "Participant 12,Bob Ray"
    row += ",,Default group" if "Group" in table else ""
    assert owners(arena, f"{table}\n{row}", ["Owls_12_assignsubmission_file/s.py"]) == {}
    assert "Owls_12_assignsubmission_file is left out" in caplog.text


@pytest.mark.parametrize("folder", ["Group 12_57", "Ray and Fox_12"])
def test_a_groups_name_does_not_make_its_work_one_persons(arena, folder):
    assert owners(arena, "id,name\n12,Bob Ray", [f"{folder}_assignsubmission_file/s.py"]) == {}


@pytest.mark.parametrize("who", ["Owls-P1", "P1", "Participant"])
def test_a_member_may_have_a_folder_of_their_own_as_in_an_older_moodle(arena, who):
    assert moodle_owners(arena, ["Owls", "Owls"], f"{who}_1") == {"P1": f"{who}_1"}


CANVAS_IDS = 'Student,ID,Section\n"शर्मा, अनु",1101.0,1\n"Ray, Bob",1102,1\nTeam,2,1\nTeam 2,1103,1'


@pytest.mark.parametrize(
    ("start", "whose"),
    [
        ("शर्माअनु_1101_5001", ["शर्मा, अनु"]),
        ("x_7_1102_5001", ["Ray, Bob"]),
        ("x_2_LATE_1102_5001", ["Ray, Bob"]),
        ("raybob_1102_1101_3", ["Ray, Bob"]),
        ("team_2_1103_5005", ["Team"]),
        ("x_2_1102_5001", []),
        ("red_2_777_9002", []),
        ("stranger_9999_5001_1102_5", []),
    ],
)
def test_a_canvas_files_name_is_split_by_the_rosters_ids(arena, start, whose):
    table = CANVAS_IDS.removesuffix("\nTeam 2,1103,1") if whose == ["Team"] else CANVAS_IDS
    assert [*owners(arena, table, [f"{start}_s.py"])] == whose


def test_canvas_groups_are_declared(arena):
    def declared(**groups):
        roster = {"file": "class.csv", "groups": groups}
        return owners(arena, CANVAS_IDS, ["red_1101_9_s.py"], roster=roster)

    assert [*declared()] == ["शर्मा, अनु"]
    assert [*declared(red=[1101, 1102], blue=[2])] == ["शर्मा, अनु", "Ray, Bob"]
    with pytest.raises(egglob.InputError, match="nobody has the id '1105'"):
        declared(red=[1101, 1105])
    with pytest.raises(egglob.InputError, match=r"Team \(2\) is in both"):
        declared(red=[1101, 2], blue=[2])


def classroom_owners(arena, people, *clones):
    """`people` are as `username:team`."""
    cells = (person.partition(":")[::2] for person in people)
    rows = "".join(f"s{n},{user},{n},{user},{team}\n" for n, (user, team) in enumerate(cells))
    table = f"identifier,github_username,github_id,name,group_name\n{rows}"
    return owners(arena, table, [f"{clone}/s.py" for clone in clones])


@pytest.mark.parametrize(
    ("people", "expected"),
    [
        (["ann:Équipe #1", "bob:Équipe #1"], {"ann": "lab-equipe-1", "bob": "lab-equipe-1"}),
        (["ann:bob", "bob:red"], {"ann": "lab-bob", "bob": "lab-red-1"}),
        (["ann:1", "bob:2"], {"ann": "lab-1-1", "bob": "lab-1-2"}),
        (["ann", "ann-1", "bob"], {"ann": "lab-ann", "ann-1": "lab-ann-1", "bob": "lab-Bob-1"}),
    ],
)
def test_a_clone_is_its_teams_or_its_users(arena, people, expected):
    assert classroom_owners(arena, people, *expected.values(), "lab-bob-2001") == expected


def test_two_clones_of_one_user_are_rivals_and_one_of_two_teams_is_refused(arena):
    people = ["ann", "bob:C++", "cy:C#"]
    for name in ("lab-ann", "lab-ann-1"):
        arena.write(f"inbox/{name}/.git/HEAD", "")
    os.utime(arena.write("inbox/lab-ann/cloned-later.txt", ""), (2**32, 2**32))
    found = classroom_owners(arena, people, "lab-ann", "lab-ann-1", "lab-c")
    assert "the newer of lab-ann and lab-ann-1" in found["ann"]
    assert "fits the groups 'C++' and 'C#'" in found["bob"] == found["cy"]
