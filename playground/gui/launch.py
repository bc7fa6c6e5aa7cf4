"""Starts Qt, or says what it lacks."""

import ctypes
import importlib
import os
import re
import signal
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from playground.errors import BadInput
from playground.system.imports import importing
from playground.system.interrupts import STOP_SIGNALS

os.environ["PYQTGRAPH_QT_LIB"], os.environ["QT_API"] = "PySide6", "pyside6"


def launch(path: Path | None, trust: bool) -> None:
    if sys.platform == "win32":
        importlib.import_module("torch")  # its libraries clash with Qt's unless loaded first
    with importing():
        app = _application()
        from playground.gui.window import Window

    window = Window()
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: window.close_soon())
    window.show()
    if path:
        window.open_path(path, trust)
    app.exec()


def export_figure(folder: Path, file: Path, trust: bool) -> None:
    from playground.gui.export.figures import figure_data, save_figure
    from playground.gui.export.rendering import start_unseen

    start_unseen()
    save_figure(figure_data(folder, trust), file)


def export_lesson(folder: Path, file: Path, trust: bool) -> None:
    importlib.import_module("torch")  # before Qt, as for the window
    from playground.gui.export.handout import export_handout
    from playground.gui.export.lab_animation import export_lab

    (export_handout if file.suffix.lower() == ".pdf" else export_lab)(folder, file, trust)


def export_episode(folder: Path, file: Path, weights: str, trust: bool) -> None:
    importlib.import_module("torch")  # before Qt, as for the window
    from playground.gui.export.episode import export_with_values

    export_with_values(folder, file, weights, trust)


def _application() -> Any:
    if sys.platform == "linux":
        _check_linux_display()
    from PySide6.QtWidgets import QApplication

    return QApplication.instance() or QApplication(["RL Playground"])


def _check_linux_display() -> None:
    """Qt aborts the process on these faults, so they are looked for first."""
    platform = os.environ.get("QT_QPA_PLATFORM") or (
        "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    )
    spec = find_spec("PySide6")
    assert spec and spec.origin
    plugin = Path(spec.origin).parent / "Qt" / "plugins" / "platforms" / f"libq{platform}.so"
    no_display = BadInput(
        "There is no display to open the window on. Run it on a desktop or under xvfb-run, "
        "or train without one: playground train"
    )
    if platform == "xcb" and not os.environ.get("DISPLAY"):
        raise no_display
    try:
        if plugin.exists():
            ctypes.CDLL(str(plugin))
    except OSError as error:
        library = re.split(r"[:\s]", str(error))[0]
        raise BadInput(
            f"Qt needs the system library {library}. On Debian and Ubuntu scripts/run installs "
            "it; elsewhere, use your package manager."
        ) from error
    if platform == "xcb":
        xcb = ctypes.CDLL("libxcb.so.1")
        xcb.xcb_connect.restype = ctypes.c_void_p
        # Left open: an X server with no other client resets when its last one leaves.
        if xcb.xcb_connection_has_error(ctypes.c_void_p(xcb.xcb_connect(None, None))):
            raise no_display
