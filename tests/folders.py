"""Tiny entries of several files, and a way to play many of them in one contest."""

from egglob.execution.build.languages import language_of
from egglob.results.store.reader import StoredRun
from helpers import Arena, needs_compiler_for, python_entry

MAIN = "int main(void) { return 0; }\n"
ONE = "long one(void) { return 1; }\n"
NONE = ONE.replace("1;", "0;")
HEAD = "long Boggle(long n, char p[], long size, const char *words[], char *found[], void *store)"

RUST = """#[no_mangle] pub unsafe extern "C" fn Boggle(_: i64, _: usize, _: i64,
    words: *const usize, found: *mut usize) -> i64 { *found = *words; 1 }"""


def solver(count="1", top=""):
    """It finds CAT if `count` is 1."""
    return f"{top}\n{HEAD} {{ found[0] = (char *)words[0]; return {count}; }}\n"


def cpp(count="1", top=""):
    return solver(count, f'#include "egglob.h"\n{top}')


def python(top="", count="1"):
    return python_entry(f"wordsFound[0] = 'CAT'\nreturn {count}", top)


USES_ONE = solver("one()", "long one(void);")


def play(arena, files, **rules):
    """A folder, or a lone file if it is the only one."""
    return Together(arena.folder, {"entry": files}, **rules)["entry"]


class Together:
    """One contest of these entries, each given as its files. It gives a case's row by its key."""

    def __init__(self, folder, cases, **rules):
        self._cases, arena, entries = cases, Arena(folder), []
        self._names = {case: f"entry{number or ''}" for number, case in enumerate(cases)}
        for case, name in self._names.items():
            for file, text in cases[case].items():
                arena.write(f"{name}/{file}", text)
            path = name if len(cases[case]) > 1 else f"{name}/{file}"
            entries.append({"name": name, "path": path})
        self._rows = {row.entry: row for row in arena.rows(entries=entries, rules=rules)}
        self._evidence = {stored.entry: stored for stored in StoredRun(folder / "out").evidence()}

    def __getitem__(self, case):
        for file in filter(language_of, self._cases[case]):
            needs_compiler_for(file)
        return self._rows[self._names[case]]

    def evidence(self, case):
        return self._evidence[self[case].entry]
