"""Creates .venv from uv.lock, with the torch build for this machine. It runs on Python 3.8+.

install.py        installs the application's dependencies, unless they are current
install.py dev    installs the test tools too
install.py torch  selects the torch build again, as after adding a GPU or updating its driver
"""

import os
import re
import shutil
import subprocess
import sys
import zlib
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV, UV_VENV, LOCK = ROOT / ".venv", ROOT / ".venv-uv", ROOT / "uv.lock"
PYTHON_VERSION = (ROOT / ".python-version").read_text().strip()
MIN_UV_VERSION = 0, 14


def get_executable(venv, name):
    return venv / "Scripts" / f"{name}.exe" if os.name == "nt" else venv / "bin" / name


def try_command(*command, quiet=False):
    """Return whether it succeeded. Its output goes to stderr: stdout is for the application."""
    output = subprocess.DEVNULL if quiet else 2
    try:
        return not subprocess.call(list(map(str, command)), cwd=ROOT, stdout=output, stderr=output)
    except OSError:
        return False


def try_pip_install(venv, *arguments):
    pip = get_executable(venv, "python"), "-m", "pip"
    return try_command(*pip, "install", "-q", "--disable-pip-version-check", *arguments)


def find_uv():
    """Return a uv of at least `MIN_UV_VERSION`. If there is none, install one in `UV_VENV`."""
    private_uv = get_executable(UV_VENV, "uv")
    for uv in filter(None, [shutil.which("uv"), private_uv]):
        with suppress(OSError, subprocess.CalledProcessError):
            version = subprocess.check_output([str(uv), "--version"], text=True)
            if tuple(map(int, re.findall(r"\d+", version)[:2])) >= MIN_UV_VERSION:
                return uv
    shutil.rmtree(UV_VENV, ignore_errors=True)
    if not (try_command(sys.executable, "-m", "venv", UV_VENV) and try_pip_install(UV_VENV, "uv")):
        sys.exit(
            "pip could not install uv. Check the network connection, or install uv from "
            "https://docs.astral.sh/uv/, and try again."
        )
    return private_uv


def select_torch_backend():
    sys.path.insert(0, str(ROOT))
    from playground.system.nvidia import query_gpu

    gpu = query_gpu()
    return gpu.torch_build if gpu else "cpu"


def is_venv_usable():
    check = f"import pip, sys; assert sys.version.startswith('{PYTHON_VERSION}.')"
    return try_command(get_executable(VENV, "python"), "-c", check, quiet=True)


def create_venv(uv):
    """Replace .venv. If uv can neither find nor download the interpreter, .venv is unchanged."""
    package_names = sorted(path.stem for path in VENV.glob("**/site-packages/*.dist-info"))
    if not try_command(uv, "venv", "-q", "--clear", "--relocatable", "-p", PYTHON_VERSION, VENV):
        sys.exit(
            f"RL Playground needs Python {PYTHON_VERSION}, because ale-py and onnxruntime have no "
            "build for later versions. uv could not create .venv with it, for the reason above. "
            f"Install Python {PYTHON_VERSION} from https://www.python.org/downloads/ beside your "
            "current version, and try again."
        )
    if package_names:
        (path := VENV / "previous-packages.txt").write_text("\n".join(package_names) + "\n")
        print(
            f"Replaced .venv with one for Python {PYTHON_VERSION}. Reinstall any packages that "
            f"you added to it: {path} lists what it held.",
            file=sys.stderr,
        )
    python = get_executable(VENV, "python")
    if not try_command(python, "-m", "ensurepip", "--default-pip", quiet=True):
        try_command(uv, "pip", "install", "-q", "--python", python, "pip")


def install_packages(uv, *arguments):
    """Install with uv, or else with pip, which follows any mirror in pip's configuration."""
    arguments = "--no-deps", *arguments
    if not (
        try_command(uv, "pip", "install", "-q", "--compile-bytecode", "-p", VENV, *arguments)
        or try_pip_install(VENV, *arguments)
    ):
        sys.exit(
            "The packages could not be installed, for the reason above. Check the network "
            "connection, the free disk space and the systems in docs/install.md, and try again."
        )


def install_locked(uv, is_dev, excluded_names=()):
    """Install uv.lock's packages, verifying their hashes."""
    path = VENV / "requirements.txt"
    options = [f"--no-emit-package={name}" for name in excluded_names] + ["--extra=dev"] * is_dev
    export = uv, "export", "-q", "--frozen", "--no-emit-project", "--output-file", path
    if not try_command(*export, *options):
        sys.exit("uv.lock could not be read, for the reason above. Restore it, and try again.")
    install_packages(uv, "--require-hashes", "--only-binary=:all:", "--requirement", path)


def install_project(is_dev):
    uv, lock_text = find_uv(), LOCK.read_text()
    if not is_venv_usable():
        create_venv(uv)
    # uv.lock has PyPI's torch, which bundles CUDA on Linux and lacks it on Windows.
    torch_names = re.findall(r'^name = "(torch|triton|cuda-.+|nvidia-.+)"', lock_text, re.M)
    (torch_version,) = re.findall(r'^name = "torch"\nversion = "(.+)"', lock_text, re.M)
    install_locked(uv, is_dev, torch_names)
    options = "--compile-bytecode", "--reinstall-package=torch", "-p", VENV
    backend = f"--torch-backend={select_torch_backend()}"
    # `<=`, because the index for CUDA 12.6 ends at an earlier release.
    if not try_command(uv, "pip", "install", *options, backend, f"torch<={torch_version}"):
        print("PyTorch's own index did not serve torch. Taking PyPI's build.", file=sys.stderr)
        install_locked(uv, is_dev)
    install_packages(uv, "--editable", ".")
    python = get_executable(VENV, "python")
    try_command(python, "-m", "compileall", "-q", "playground", "envs", "agents")


def main(mode=""):
    # The stamp changes with the locked versions, and when the checkout is moved.
    checksum = zlib.crc32((ROOT / "pyproject.toml").read_bytes() + LOCK.read_bytes())
    path = VENV / "stamp"
    stored_stamp = path.read_bytes() if path.exists() else b""
    is_dev = mode == "dev" or stored_stamp.endswith(b"[dev]")
    stamp = f"{ROOT} {checksum} {'[dev]' * is_dev}".encode()
    if mode == "torch" or stored_stamp != stamp:
        print("Setting up .venv. This takes a few minutes, once.", file=sys.stderr, flush=True)
        install_project(is_dev)
        path.write_bytes(stamp)


if __name__ == "__main__":
    if sys.argv[1:] not in ([], ["dev"], ["torch"]):
        sys.exit(__doc__)
    main(*sys.argv[1:])
