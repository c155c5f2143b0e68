"""Name the entries that look like copies of each other. Only the organiser is told."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence

import pandas as pd

from egglob.model import Entry, Verdict
from egglob.output.escaping import listed


def describe_lookalikes(entries: Sequence[Entry], rows: pd.DataFrame) -> Iterator[str]:
    """Name each group of entries that look like copies. `rows` are their attempts."""
    # One submission may be entered twice, with other params or for each member of a group.
    paths = {entry.name: entry.path or entry.key for entry in entries if not entry.is_builtin}
    contents = (
        (e.name, tuple(sorted(e.source.files.values()))) for e in entries if e.name in paths
    )
    same_files = _group_alike(contents, paths)
    yield from (f"{listed(names)} have the same files" for names in same_files)
    for names in _group_alike(_final_grids(rows, paths), paths):
        if names not in same_files:
            yield f"{listed(names)} gave the same answer on every puzzle"


def _final_grids(rows: pd.DataFrame, paths: dict[str, str]) -> Iterator[tuple[str, Hashable]]:
    if len(paths) < 2:
        return
    accepted = rows[(rows["verdict"] == Verdict.OK) & rows["entry"].isin(paths)]
    for name, attempts in accepted.groupby("entry"):
        if (attempts["final_grid"] != attempts["grid"]).any():
            yield str(name), tuple(zip(attempts["puzzle"], attempts["final_grid"], strict=True))


def _group_alike(
    fingerprints: Iterable[tuple[str, Hashable]], paths: dict[str, str]
) -> list[list[str]]:
    groups = defaultdict(list)
    for name, fingerprint in fingerprints:
        if fingerprint:
            groups[fingerprint].append(name)
    return [sorted(names) for names in groups.values() if len({paths[n] for n in names}) > 1]
