"""The software on this machine, which entries may read; and how to start this same Python."""

import functools
import json
import os
import site
import subprocess
import sys
from collections.abc import Collection, Iterator
from importlib.machinery import all_suffixes
from pathlib import Path

_SYSTEM_FILES = (
    *("/dev/zero", "/dev/random", "/dev/urandom", "/etc/ld.so.cache", "/etc/localtime"),
    *("/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu", "/usr/share/zoneinfo"),
)
# Not the whole of a prefix: people keep projects in /usr/src and /usr/local/share.
_INSTALLED_FOLDERS = ("bin", "include", "lib", "lib64", "libexec", "*-linux-*")
_PREFIXES = set(map(Path, ("/", "/usr", "/usr/local", sys.base_prefix)))
_NAMESPACE_DEPTH = 2
_EGGLOBS_PARENT = Path(__file__).resolve().parents[__name__.count(".")]
#: This Python, by one name however the judge was started, since a count depends on the name.
PYTHON = os.path.realpath(sys.executable)
if sys.prefix != sys.base_prefix:  # a virtual environment is known only by the link that is in it
    PYTHON = str(Path(sys.prefix).resolve() / "bin/python")


def installed_under(prefix: Path) -> list[Path]:
    """The folders of installed software under a prefix such as /usr."""
    return [path for name in _INSTALLED_FOLDERS for path in prefix.glob(name)]


@functools.cache
def system_paths() -> frozenset[Path]:
    """The system's files and folders that every entry may read, with their links followed."""
    folders = (folder for prefix in _PREFIXES for folder in installed_under(prefix))
    paths = (*map(Path, _SYSTEM_FILES), *folders)
    return frozenset(path.resolve() for path in paths if path.exists())


def copies_of(packages: Collection[str]) -> Iterator[Path]:
    """Where the system's Pythons have these packages installed."""
    for prefix in _PREFIXES:
        for folder in prefix.glob("lib*/python*/*-packages"):
            yield from filter(os.path.exists, (folder / name for name in packages))


@functools.cache
def python_packages() -> dict[Path, list[Path]]:
    """Each folder on a worker's import path, and what in it is installed software.

    Only a new Python can tell, since a .pth file may add any folder. That may be someone's project,
    in which just the modules and packages count.
    """
    command = [PYTHON, "-B", "-P", "-c", "import json, sys; print(json.dumps(sys.path))"]
    environment = clean_environment(Path(os.devnull))
    printed = subprocess.run(command, env=environment, capture_output=True, check=True).stdout
    folders = [Path(folder).resolve() for folder in json.loads(printed.splitlines()[-1])]
    return {folder: _importable_in(folder) for folder in folders if folder.is_dir()}


def _importable_in(folder: Path) -> list[Path]:
    holds_installs = folder.name.endswith("-packages") or any(folder.glob("*.dist-info"))
    if holds_installs or folder.is_relative_to(Path(os.__file__).resolve().parent):
        return [folder]
    return list(_modules_in(folder, _NAMESPACE_DEPTH))


def _modules_in(folder: Path, depth: int) -> Iterator[Path]:
    """The modules and packages in a folder, and in any namespace packages below it."""
    for path in folder.glob("[!.]*"):
        if path.is_symlink():
            continue
        if path.name.endswith(tuple(all_suffixes())) or os.access(path / "__init__.py", os.R_OK):
            yield path
        elif depth and path.name.isidentifier() and path.name != "node_modules":
            yield from _modules_in(path, depth - 1)


def python_command(module: str, *, with_packages: bool) -> list[str]:
    """A command that runs `main` of our module. It ignores the working folder, and writes no .pyc.

    Python starts sooner without its installed packages.
    """
    code = f"from {module} import main; main()"
    if with_packages:
        return [PYTHON, "-B", "-P", "-c", code]
    find_egglob = f"import sys; sys.path.append({str(_EGGLOBS_PARENT)!a})"
    return [PYTHON, "-B", "-P", "-S", "-c", f"{find_egglob}; {code}"]


def clean_environment(scratch: Path) -> dict[str, str]:
    """An environment with only what this Python needs in order to start and find egglob."""
    user_packages = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
    import_path = [str(_EGGLOBS_PARENT), *user_packages]
    usual = list(map(os.path.realpath, site.getsitepackages()))
    return {
        "HOME": str(scratch),
        "TMPDIR": str(scratch),
        "PATH": os.defpath,
        "LANG": "C.UTF-8",
        "PYTHONUTF8": "1",
        "PYTHONPATH": os.pathsep.join(p for p in import_path if p not in usual),
        **{name: os.environ[name] for name in ["LD_LIBRARY_PATH"] if name in os.environ},
    }
