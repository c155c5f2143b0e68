"""A roster of each course's system, and contests to read with them."""

import io
import zipfile

from egglob.contest.planner import read_contest

CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Quiz (77),Spring (88),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,10.00,20.00,(read only)
"Roe, Zoë",1101,S01,zroe,Section 1,9,,90
"Li, Bo",1102,S02,bli,Section 2,8,,80
"Student, Test",1199,,0123456789abcdef,Section 1,,,
"""
MOODLE = """\ufeffIdentifier,"Full name","Email address",Status,Grade,"Maximum Grade"
"Participant 7001","Zoë Roe",z@example.org,"Submitted for grading - 2 hours late",,10.00
"Participant 7002","Bo Li",b@example.org,"No submission",,10.00
"""
GRADESCOPE = """First Name,Last Name,SID,Email,Role,Section
Zoë,Roe,S01,z@example.org,Student,1
Bo,Li,,b@example.org,Student,1
Tea,Ay,,t@example.org,TA,
"""
CLASSROOM = """"identifier","github_username","github_id","name"
"S01","zoe-roe","5551","Zoë Roe"
"S02","zoe","5552",""
"S03","","",""
"""


def contest(arena, table, files, entries="inbox/*", **keys):
    for name, content in files.items():
        arena.write(f"inbox/{name}", content)
    arena.write("class.csv", table)
    return arena.contest(entries=[entries], **{"roster": "class.csv", "name": "Spring"} | keys)


def ids_in(path):
    return {person.name: person.id for person in read_contest(path).roster}


def sources(path):
    return {entry.name: entry.source for entry in read_contest(path).entries}


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()
