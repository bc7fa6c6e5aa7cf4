"""Runs a user's file with modules of its own, as they are on disk now.

The modules beside the file go into a package made for it, so two files can each have a `helper`.
Those that it reaches through `sys.path` are forgotten before the next file in its role is run.
"""

import builtins
import importlib
import os
import site
import sys
import sysconfig
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from playground_envs.errors import BadInput
from playground_envs.surroundings import as_a_script, watched

PREFIX = "_user_"
# Each is located separately: one may come from a checkout, and another from site-packages.
PACKAGE_DIRECTORIES = {
    name: Path(spec.origin).parent
    for name in ("playground", "playground_envs", "playground_agents")
    if (spec := find_spec(name)) and spec.origin
}
_NOT_THE_USERS = (
    "<",
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib", "scripts")),
    *site.getsitepackages(),
    site.getusersitepackages(),
    *(f"{directory}{os.sep}" for directory in PACKAGE_DIRECTORIES.values()),
    str(Path(__file__).parents[2] / "main.py"),  # in a checkout
)
_left_behind: dict[str, tuple[list[str], list[str]]] = {}  # by role: modules, entries of sys.path


def is_users_file(path: Any) -> bool:
    return isinstance(path, str) and path.endswith(".py") and not path.startswith(_NOT_THE_USERS)


def roots_of(path: Path) -> list[Path]:
    """Where a file's imports are sought: beside it, and beside the package that it is part of."""
    root = folder = path.resolve().parent
    while (root / "__init__.py").is_file() and root.name.isidentifier():
        root = root.parent
    return list(dict.fromkeys([folder, root]))


def run_file(path: Path, role: str) -> ModuleType:
    path = path.resolve()
    roots, package = roots_of(path), f"{PREFIX}{zlib.crc32(bytes(path)):x}"
    with _afresh(roots, role, str(path)):
        for name in [name for name in sys.modules.copy() if name.partition(".")[0] == package]:
            del sys.modules[name]
        sys.modules[package] = _package(package, roots)
        parts = path.parent.relative_to(roots[-1]).parts
        if parts and path.stem.isidentifier():  # its package's __init__ may import it
            stem = [path.stem] * (path.stem != "__init__")
            return importlib.import_module(".".join([package, *parts, *stem]))
        name = f"{package}.{path.stem.replace('.', '_')}"
        spec = ModuleSpec(name, loader := _Loader(name, str(path)), origin=str(path))
        spec.has_location = True
        sys.modules[name] = module = module_from_spec(spec)
        loader.exec_module(module)
    return module


@contextmanager
def imported_afresh(name: str, role: str) -> Iterator[ModuleType]:
    """Whatever else is imported inside counts as the module's own."""
    with _afresh([Path.cwd()], role, name), warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*Overriding environment")  # its own, from last time
        try:
            module = importlib.import_module(name)
        except ModuleNotFoundError as error:
            if not f"{name}.".startswith(f"{error.name}."):
                raise
            advice = "Install it, or run this from the folder that holds it."
            raise BadInput(f"No module named {name} was found. {advice}") from error
        yield module


@contextmanager
def _afresh(folders: list[Path], role: str, script: str) -> Iterator[None]:
    with as_a_script(script):
        modules, entries = _left_behind.pop(role, ([], []))
        for name in modules:
            sys.modules.pop(name, None)
        for entry in entries:
            if entry in sys.path:
                sys.path.remove(entry)
        importlib.invalidate_caches()
        known, search_path, writes = set(sys.modules), list(sys.path), sys.dont_write_bytecode
        sys.path += map(str, folders)
        sys.dont_write_bytecode = True  # that cache misses an edit made within the same second
        try:
            with watched(is_users_file):
                yield
        finally:
            sys.dont_write_bytecode = writes
            new = [name for name in set(sys.modules) - known if not name.startswith(PREFIX)]
            added = [entry for entry in sys.path if entry not in search_path]
            _left_behind[role] = (
                [name for name in new if _is_users(getattr(sys.modules[name], "__spec__", None))],
                [entry for entry in added if is_users_file(f"{entry}{os.sep}.py")],
            )


def _package(name: str, folders: list[Path]) -> ModuleType:
    """It holds the builtins of all its modules, whose `import` looks in `folders`."""
    places = [str(folder) for folder in reversed(folders)]  # a package before a file named like it

    @cache
    def is_beside(top: str) -> bool:
        beside = PathFinder.find_spec(top, places)
        if beside is None or top in sys.stdlib_module_names:
            return False
        found = (finder.find_spec(top, None) for finder in sys.meta_path)
        elsewhere = next(filter(None, found), beside)
        # An installed package wins, and so does any module over a folder with no __init__.py.
        return _is_users(elsewhere) and bool(beside.origin or not elsewhere.origin)

    def import_(
        wanted: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        if level == 0 and is_beside(wanted.partition(".")[0]):
            globals, level = {"__package__": name}, 1
        return builtins.__import__(wanted, globals, locals, fromlist, level)

    package = ModuleType(name)
    package.__path__ = places
    vars(package)["__builtins__"] = vars(builtins) | {"__import__": import_}
    return package


def _is_users(spec: ModuleSpec | None) -> bool:
    if spec is None or spec.origin:
        return is_users_file(spec and spec.origin)
    folders = spec.submodule_search_locations or ["<"]
    return all(is_users_file(f"{folder}{os.sep}.py") for folder in folders)


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        package = sys.modules[self.name.partition(".")[0]]
        vars(module)["__builtins__"] = vars(package)["__builtins__"]
        exec(self.source_to_code(self.get_data(self.path), self.path), vars(module))


class _Finder:
    @staticmethod
    def find_spec(name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name.startswith(PREFIX) else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.loader.path)
        return spec


sys.meta_path.insert(0, _Finder)
