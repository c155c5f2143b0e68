"""Wrap Pascal source in a library with the C signature.

An entry may be a unit, a bare function as in 1998, or a library that exports the function itself.
A program needs no wrapper.
The wrapper widens the result, since a LongInt of -1 would reach C as 4294967295.
"""

import re
import shutil
from collections import Counter
from pathlib import Path

from egglob.execution.signature import Signature
from egglob.model import Source

_GAP = r"(?:\s++|\{[^}]*+\}|\(\*.*?\*\)|//[^\n]*+)"
# The name must fit a file's.
_HEADING = re.compile(rf"(?is){_GAP}*+(unit|library|program){_GAP}++(\w{{1,120}})")

_CLOCK_UNIT = "egglob_clock"
# The symbols of the runtime that this unit replaces.
_CLOCK_CALLS = ("FPC_SYSCALL2", "FPC_SYSC_GETTIMEOFDAY", "FPC_SYSC_TIME", "FPC_SYSC_NANOSLEEP")

_WRAPPER = """\
library egglob_wrapper;
{entry}
function EggLobCall({parameters}): PtrInt; cdecl;
begin
  EggLobCall := {name}({arguments});
  Flush(Output);
end;
exports EggLobCall name '{name}';
end.
"""


def arguments(source: Source, signature: Signature, sources: Path, library: Path) -> list[str]:
    """Write the wrapper, and return the arguments that make fpc compile it."""
    main, scratch = sources / source.main, library.parent
    options = ["-Fu.", "-Fi.", f"-FE{scratch}", f"-o{library}"]
    options += ["-Mmacpas"] if main.suffix.lower() == ".p" else []
    options += [f"-Fu{folder}" for folder in _other_unit_folders(sources, source.main)]
    (units := scratch / "units").mkdir()  # fpc ignores a folder whose parent it can't list
    shutil.copy(Path(__file__).with_name(f"{_CLOCK_UNIT}.pas"), units)
    options += [f"-Fu{units}", f"-Fa{_CLOCK_UNIT}", *(f"-k--wrap={s}" for s in _CLOCK_CALLS)]
    if signature.is_program:
        return [*options, "-dEGGLOB_PROGRAM", str(main)]
    kind, name = heading(main.read_text("latin-1"))
    if kind == "library":
        return [*options, str(main)]
    if kind == "unit":
        entry = f"uses {name};"
        shutil.copyfile(main, scratch / f"{name.lower()}.pas")  # fpc finds units by name
    else:
        entry = f"{{$I '{main}'}}"
    wrapper = scratch / "egglob_wrapper.pas"
    wrapper.write_text(wrapper_for(signature, entry))
    return [*options, f"-Fu{main.parent}", str(wrapper)]


def wrapper_for(signature: Signature, entry: str) -> str:
    """A library that exports the function for C. `entry` is the line that takes it in."""
    names = [f"egglob{number}" for number in range(len(signature.parameters))]
    # On Unix, PtrInt is C's long.
    types = ["PtrInt" if kind == "long" else "Pointer" for kind in signature.parameters]
    return _WRAPPER.format(
        entry=entry,
        name=signature.name,
        parameters="; ".join(map("{}: {}".format, names, types)),
        arguments=", ".join(names),
    )


def heading(text: str) -> tuple[str, str]:
    """Whether it is a unit, a library or a program, and its name; or two empty strings."""
    found = _HEADING.match(text)
    return (found[1].lower(), found[2]) if found else ("", "")


def _other_unit_folders(sources: Path, main: str) -> list[Path]:
    """The other folders to search for units. Those with an ambiguous name are left out."""
    units = [path for path in sources.rglob("*") if path.suffix.lower() in (".pas", ".pp", ".p")]
    counts = Counter(path.stem.lower() for path in units)
    ambiguous = {path.parent for path in units if counts[path.stem.lower()] > 1}
    return sorted({path.parent for path in units} - ambiguous - {sources, (sources / main).parent})
