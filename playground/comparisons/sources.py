"""The code that a run's result depends on."""

import ast
import hashlib
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

from playground import __version__
from playground.settings.schema import Settings
from playground_envs.namespaces import PACKAGE_DIRECTORIES, is_users_file
from playground_envs.usercode import split_reference

LIBRARIES = "gymnasium", "ale-py", "ufal.pybox2d", "numpy", "onnxruntime", "pillow", "torch"


def user_sources(settings: Settings) -> list[Path]:
    """The user's files, and the modules below their folders that they have imported or may yet."""
    references = filter(None, map(split_reference, (settings.env, settings.agent)))
    files = [path for path, _ in references]
    folders = {file.parent for file in files}
    for name, module in list(sys.modules.items()) if files else ():
        path = getattr(module, "__dict__", {}).get("__file__")
        if (
            is_users_file(path)
            and not name.startswith("__")
            and folders & {*Path(str(path)).parents}
        ):
            files.append(Path(str(path)))
    files = [file for file in dict.fromkeys(files) if file.is_file()]
    for file in files:  # an import inside `step` may not have run yet
        for name in _imported_names(file):
            for stem in (folder / name for folder in folders):
                found = stem.rglob("*.py") if stem.is_dir() else stem.parent.glob(f"{name}.py")
                files += [path for path in found if path not in files]
    return sorted(files)


def _imported_names(file: Path) -> set[str]:
    names: list[str] = []
    with suppress(SyntaxError):  # which the import itself reports, if it is ever made
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                names += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom) and node.module:
                names.append(node.module)
    return {name.partition(".")[0] for name in names}


@cache
def product_digest() -> str:
    """The version, and the source too: students edit `dqn.py` without changing the version."""
    directories = PACKAGE_DIRECTORIES.values()
    return digest(
        __version__, (file for path in directories for file in sorted(path.rglob("*.py")))
    )


@cache
def library_versions() -> str:
    return " ".join(map(version, LIBRARIES))


def code_digest(runs: Iterable[Settings]) -> str:
    """Of all the code that these runs are known to depend on."""
    files = sorted({file for settings in runs for file in user_sources(settings)})
    return digest(product_digest() + library_versions(), files)


def digest(text: str, files: Iterable[Path] = ()) -> str:
    hashed = hashlib.sha256(text.encode())
    for file in files:
        hashed.update(file.read_bytes().replace(b"\r\n", b"\n"))
    return hashed.hexdigest()[:12]
