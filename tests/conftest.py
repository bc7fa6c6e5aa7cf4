import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

os.environ["QT_QPA_PLATFORM"] = "offscreen"
if sys.platform == "win32":  # there the offscreen platform finds no fonts by itself
    wine_fonts = Path("Z:/usr/share/fonts/truetype/dejavu")
    font_directory = wine_fonts if wine_fonts.is_dir() else Path(os.environ["WINDIR"], "Fonts")
    os.environ.setdefault("QT_QPA_FONTDIR", str(font_directory))
os.environ["PYQTGRAPH_QT_LIB"], os.environ["QT_API"] = "PySide6", "pyside6"
settings.register_profile("quick", max_examples=50, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("PLAYGROUND_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cli(capsys):
    """Runs the command line in this process. Gives its status, output and errors."""
    from playground.cli import main

    def run(*words):
        try:
            status = main([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run
