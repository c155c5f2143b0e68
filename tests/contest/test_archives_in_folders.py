"""A folder and the archives in it are one entry."""

import shutil
from pathlib import Path

import pytest

import egglob
from class_files import CANVAS, MOODLE, contest, sources, zipped
from egglob.entries.reader import files_to_upload
from folders import solver
from helpers import FINDS_CAT, FINDS_CATS


@pytest.mark.parametrize(
    ("files", "says"),
    [
        ({"s.py": FINDS_CAT, "hw.zip": zipped({"s.py": FINDS_CATS})}, "each of s.py and hw.zip"),
        ({f"{n}.zip": zipped({"s.py": FINDS_CAT}) for n in "ab"}, "each of a.zip and b.zip"),
        ({"entry.yaml": "", "a.zip": zipped({"s.py": FINDS_CAT})}, "put it in a.zip"),
        ({"s.py": FINDS_CAT, "hw.zip": zipped({"s.py": FINDS_CAT})}, ""),
        ({"s.py": FINDS_CAT, "data.zip": "damaged"}, ""),
        ({"hw.zip": "damaged", "figures.zip": zipped({"a.png": ""})}, "hw.zip: this archive is"),
    ],
)
def test_a_folder_with_an_archive_has_one_solver_or_is_refused(arena, files, says):
    files = {f"Zoë Roe_7001_assignsubmission_file/{name}": code for name, code in files.items()}
    refusal = sources(contest(arena, MOODLE, files))["Zoë Roe"].refusal
    assert says in refusal if says else not refusal


USES_TUNE = solver("ONE", '#include "tune.h"\nconst char *table = "table.txt"; /* report.pdf */')
BESIDE = {"tune.h": "#define ONE 1", "table.txt": "1", "report.pdf": ""}


@pytest.mark.parametrize(
    ("packed", "loose"),
    [
        ({"work/s.c": USES_TUNE}, BESIDE),
        ({"s.c": USES_TUNE, "tune.h": BESIDE["tune.h"], "report.pdf": "older"}, BESIDE),
        ({"s.c": USES_TUNE, **BESIDE}, {"s.c": USES_TUNE}),
        (BESIDE, {"s.c": USES_TUNE}),
    ],
)
def test_files_beside_an_archive_are_part_of_its_entry_and_are_sent_with_it(arena, packed, loose):
    files = {f"hw/{name}": content for name, content in (loose | {"w.zip": zipped(packed)}).items()}
    [source] = sources(contest(arena, "", files, roster=None)).values()
    assert source.files.keys() - {"w.zip", "report.pdf"} == {"s.c", "tune.h", "table.txt"}
    arena.write("sent.zip", zipped(files_to_upload(Path("inbox/hw"))))
    assert sources(arena.contest(entries=["sent.zip"]))["sent"] == source


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar"])
def test_an_archive_of_any_kind_keeps_its_content_when_a_file_joins_it(arena, kind):
    arena.write("work/s.c", USES_TUNE)
    arena.write("hw/tune.h", BESIDE["tune.h"])
    shutil.make_archive("hw/work", kind, "work")
    files = sources(arena.contest(entries=["hw"]))["hw"].files
    assert files == {"s.c": USES_TUNE.encode(), "tune.h": BESIDE["tune.h"].encode()}


@pytest.mark.parametrize("older", ["tune.h", "include/tune.h"])
def test_two_different_files_of_one_name_are_a_build_error(arena, older):
    packed = zipped({"s.c": USES_TUNE, older: "#define ONE 0", "alt/tune.h": BESIDE["tune.h"]})
    files = {"raybob_1102_1_work.zip": packed, "raybob_1102_2_tune.h": BESIDE["tune.h"]}
    [row] = egglob.run(contest(arena, CANVAS, files), "out").results().itertuples()
    assert row.verdict == "build_error"
    assert "work.zip: its tune.h differs from the one beside it" in row.detail
