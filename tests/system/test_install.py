"""scripts/install.py, with its commands recorded and not executed."""

import importlib.util
import re
import sys
import tomllib

import pytest
from fake_machine import GTX_1060, RTX_3060, install_fake_gpu
from helpers import ROOT
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

LOCK_TEXT = (ROOT / "uv.lock").read_text()
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]


@pytest.fixture
def installer(monkeypatch, tmp_path):
    """A command fails if it contains one of the strings in `installer.failing`."""
    spec = importlib.util.spec_from_file_location("install", ROOT / "scripts/install.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    monkeypatch.setattr(sys, "path", list(sys.path))

    def try_command(*command, **_):
        module.commands.append(line := " ".join(map(str, command)))
        return not any(text in line for text in module.failing)

    module.VENV, module.commands, module.failing = tmp_path, [], []
    module.try_command, module.find_uv = try_command, lambda: "uv"
    return module


def find_commands(installer, text):
    return [command for command in installer.commands if text in command]


@pytest.mark.parametrize(
    ("gpu", "expected_backend"), [(None, "cpu"), (GTX_1060, "cu126"), (RTX_3060, "cu132")]
)
def test_install_takes_the_torch_build_for_the_gpu(installer, monkeypatch, gpu, expected_backend):
    install_fake_gpu(monkeypatch, gpu)
    installer.main()
    (export,) = find_commands(installer, "uv export")
    assert "--no-emit-package=torch " in export
    assert "--no-emit-package=nvidia-cublas " in export
    assert len(find_commands(installer, f"--torch-backend={expected_backend} ")) == 1


def test_install_falls_back_to_the_locked_torch_and_to_pip(installer):
    installer.failing = ["uv pip install"]
    installer.main()
    assert "--no-emit-package" not in find_commands(installer, "uv export")[-1]
    pip_commands = find_commands(installer, "-m pip install")
    assert ["--require-hashes" in command for command in pip_commands] == [True, True, False]


def test_install_runs_once_and_keeps_the_dev_extra(installer):
    for mode in ("", "", "dev", "", "dev", "torch"):
        installer.main(mode)
    exports = find_commands(installer, "uv export")
    assert ["--extra=dev" in command for command in exports] == [False, True, True]


def test_install_replaces_a_venv_of_another_python_and_lists_its_packages(installer, tmp_path):
    (tmp_path / "lib/python3.11/site-packages/minigrid-3.0.0.dist-info").mkdir(parents=True)
    (tmp_path / "stamp").write_text(f"{ROOT} 1 .[dev]")
    installer.failing = ["startswith('3.14.')"]
    installer.main()
    assert len(find_commands(installer, "uv venv -q --clear --relocatable -p 3.14")) == 1
    assert (tmp_path / "previous-packages.txt").read_text() == "minigrid-3.0.0\n"
    assert len(find_commands(installer, "--extra=dev")) == 1


@pytest.mark.parametrize(
    ("failing", "expected_message"),
    [(["import pip", "uv venv"], "Install Python 3.14"), (["pip install"], "docs/install.md")],
)
def test_failed_install_names_the_fix_and_writes_no_stamp(installer, failing, expected_message):
    installer.failing = failing
    with pytest.raises(SystemExit, match=expected_message):
        installer.main()
    assert not (installer.VENV / "stamp").exists()


def test_lock_satisfies_every_requirement_of_the_project():
    packages = tomllib.loads(LOCK_TEXT)["package"]
    versions = {package["name"]: package["version"] for package in packages}
    for lines in (PROJECT["dependencies"], *PROJECT["optional-dependencies"].values()):
        for requirement in map(Requirement, lines):
            assert versions[canonicalize_name(requirement.name)] in requirement.specifier


def test_lock_names_no_package_mirror():
    assert set(re.findall(r"://([^/\"]*)", LOCK_TEXT)) == {"pypi.org", "files.pythonhosted.org"}


def test_python_version_file_satisfies_requires_python():
    assert (ROOT / ".python-version").read_text().strip() in SpecifierSet(
        PROJECT["requires-python"]
    )
