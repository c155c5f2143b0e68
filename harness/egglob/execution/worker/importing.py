"""Inside a worker: import a Python entry's main file, whether it is a script or in a package."""

import ast
import importlib
import importlib.util
import re
import sys
from collections.abc import Collection, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType

MODULE_NAME = "egglob_entry"  # our own, so that a file may be called `my-solver.py`
_RELATIVE_IMPORT = re.compile(rb"\bfrom[ \t]*\.")
_HOW_IT_WAS_RUN = re.compile("__package__|__name__|__spec__|TYPE_CHECKING")


class _InstalledFirstFinder:
    """An import finder that prefers an installed module to the entry's file of the same name."""

    def __init__(self, names: Collection[str]) -> None:
        self._names, self._path = names, list(sys.path)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, self._path) if name in self._names else None
        return spec if spec and spec.origin else None


class _WithholdingFinder:
    """An import finder that refuses these packages, unless they are in the entry's folder."""

    def __init__(self, packages: Collection[str], folder: str) -> None:
        self._packages, self._folder = packages, f"{folder}/"

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name.partition(".")[0] not in self._packages:
            return None
        own = [place for place in path or sys.path if f"{place}/".startswith(self._folder)]
        if spec := PathFinder.find_spec(name, own):
            return spec
        rule = "an entry may use neither the judge's code nor its bundled solvers"
        raise ModuleNotFoundError(f"{name} is withheld: {rule}", name=name)


def withhold(packages: Collection[str], folder: str) -> None:
    """Make an import of these packages fail with a reason, unless the entry has its own copy."""
    sys.meta_path.insert(0, _WithholdingFinder(packages, folder))


def put_on_path(folder: Path, main: str) -> None:
    """Let the entry import its own modules."""
    path = folder / main
    own = [folder] if path.name == "__init__.py" else [path.parent, folder]  # as for a script
    sys.meta_path.insert(0, _InstalledFirstFinder(_shadowing_names(path, own)))
    sys.path[:0] = map(str, own)
    # For a package that imports itself by name, as in src/wizard/.
    inner = (parent for parent in path.parents if folder in parent.parents)
    sys.path += [str(parent.parent) for parent in inner if (parent / "__init__.py").exists()]


def import_main(folder: Path, main: str) -> ModuleType:
    """Import the entry's main file as a script, or in a package if it has relative imports."""
    put_on_path(folder, main)
    path = folder / main
    if path.name == "__init__.py" or not _needs_a_package(path.read_bytes()):
        return _load(importlib.util.spec_from_file_location(MODULE_NAME, path))

    # The package goes up to the entry's own folder, or to one whose name can't be a module's.
    root, parts = path.parent, [path.stem]
    while root != folder and "." not in root.name:
        root, parts = root.parent, [root.name, *parts]
    if (root / "__init__.py").exists():
        _load(importlib.util.spec_from_file_location(MODULE_NAME, root / "__init__.py"))
    else:
        _load(ModuleSpec(MODULE_NAME, None, is_package=True)).__path__.append(str(root))
    return importlib.import_module(".".join([MODULE_NAME, *parts]))


def _load(spec: ModuleSpec | None) -> ModuleType:
    assert spec is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    if spec.origin and spec.loader:
        spec.loader.exec_module(module)
    return module


def _needs_a_package(code: bytes) -> bool:
    try:
        return bool(_RELATIVE_IMPORT.search(code)) and _has_relative_import(ast.parse(code))
    except SyntaxError:
        return False  # loading it gives the better message


def _has_relative_import(node: ast.AST) -> bool:
    """Whether the code has a relative import that it would also reach when run as a script."""
    if isinstance(node, ast.ImportFrom):
        return node.level > 0
    if isinstance(node, ast.If) and _HOW_IT_WAS_RUN.search(ast.unparse(node.test)):
        return False
    if isinstance(node, ast.Try):
        return any(map(_has_relative_import, node.body)) and all(
            map(_has_relative_import, node.handlers)
        )
    return any(map(_has_relative_import, ast.iter_child_nodes(node)))


def _shadowing_names(main: Path, folders: Sequence[Path]) -> set[str]:
    """The names of the entry's files that must not hide an installed module.

    Those are a file that imports its own name, as a numba.py does, and a main file that nothing
    imports.
    """
    files = {file for folder in folders for file in folder.glob("*.py") if file.is_file()}
    texts = {file: file.read_text("latin-1") for file in files}
    names = {file.stem for file, text in texts.items() if _imports(text, file.stem)}
    main_is_imported = any(_imports(text, main.stem) for text in texts.values())
    return names if main_is_imported else {*names, main.stem}


def _imports(text: str, module: str) -> bool:
    return bool(re.search(rf"(?m)^[ \t]*(from|import)\s+{re.escape(module)}\b", text))
