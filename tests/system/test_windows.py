"""What Windows does differently. Elsewhere its refusals are simulated."""

import errno
import os
import subprocess
import sys
import threading
from collections import Counter
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path, PureWindowsPath

import pytest
from helpers import COMMAND, QUICK, results, shell_words

import playground
from playground.comparisons.arms import arms_from, parse_vary
from playground.comparisons.comparison import Comparison
from playground.planning.plan import make_plan
from playground.runs.stored import StoredRun
from playground.system import shell
from playground.training import session as sessions
from playground.training.session import Session


@pytest.fixture
def checkpoints_all_the_time(monkeypatch):
    monkeypatch.setattr(sessions, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(sessions, "FLUSH_SECONDS", 0.02)


def denied(*paths):
    return PermissionError(errno.EACCES, "Access denied", str(paths[0]), None, str(paths[-1]))


def test_a_run_survives_a_reader_that_keeps_opening_its_files(checkpoints_all_the_time):
    def scan():
        while not is_over.wait(0.001):
            with suppress(OSError):
                for path in Path("runs").rglob("*.*"):
                    with suppress(OSError), path.open("rb"):
                        opened[path.name] += 1
                        is_over.wait(0.002)

    is_over, opened, settings = threading.Event(), Counter(), QUICK | {"steps": 6000}
    (scanner := threading.Thread(target=scan)).start()
    try:
        run = playground.train(**settings, out="runs/scanned")
    finally:
        is_over.set()
        scanner.join()
    assert opened["run.json"] and StoredRun(run.path).status == "finished"
    assert results(run.path) == results(playground.train(**settings).path)


def test_every_move_and_read_that_is_refused_at_first_is_tried_again(monkeypatch):
    def refusing(method):
        def call(path, *args, **options):
            tries[method, path] += 1
            if tries[method, path] % 3 and not path.name.endswith((".part", ".csv", ".py")):
                raise denied(path)
            return method(path, *args, **options)

        return call

    def move_refusing(method):
        def call(draft, path):
            tries[draft] += 1
            if tries[draft] < 3:
                raise denied(draft, path)
            return method(draft, path)

        return call

    expected, tries = results(playground.train(**QUICK).path), Counter()
    with monkeypatch.context() as windows:
        for name in ("replace", "rename"):
            windows.setattr(Path, name, move_refusing(getattr(Path, name)))
        playground.train(**QUICK, out="run")
        windows.setattr(Path, "open", refusing(Path.open))
        assert playground.load("run").settings.steps == 900
    assert results("run") == expected


@pytest.mark.parametrize("name", ["run.json", "final.safetensors", "checkpoint.safetensors"])
def test_locked_file_keeps_its_content_and_the_run_resumes(monkeypatch, name):
    def replace(draft, path, replace=Path.replace):
        if path.name == name:
            raise denied(draft, path)
        return replace(draft, path)

    session = Session.start(make_plan(QUICK), Path("run"))
    with monkeypatch.context() as windows, Path("run", name).open("rb") as reader:
        if sys.platform != "win32":
            windows.setattr(Path, "replace", replace)
        old_content = reader.read()
        with pytest.raises(playground.RunFailed, match=f"Another program holds .*{name}"):
            list(session.steps())
        assert Path("run", name).read_bytes() == old_content
    assert not list(Path("run").glob("*.part"))
    assert results(playground.resume("run").path) == results(playground.train(**QUICK).path)


@contextmanager
def in_a_spreadsheet(monkeypatch, file):
    """It lets nobody else write to the file."""
    if sys.platform == "win32":
        import _winapi

        handle = _winapi.CreateFile(str(file), _winapi.GENERIC_READ, 1, 0, 3, 0, 0)
        yield
        _winapi.CloseHandle(handle)
        return

    def open_file(path, mode="r", *args, open_file=Path.open, **options):
        if path.name == file.name and "a" in mode:
            raise denied(path)
        return open_file(path, mode, *args, **options)

    with monkeypatch.context() as windows:
        windows.setattr(Path, "open", open_file)
        yield


def test_metrics_wait_while_a_spreadsheet_has_their_file(monkeypatch):
    expected = results(playground.train(**QUICK).path)
    monkeypatch.setattr(sessions, "CHECKPOINT_SECONDS", 0)
    steps = Session.start(make_plan(QUICK), Path("run")).steps()
    with in_a_spreadsheet(monkeypatch, Path("run/metrics.csv")):
        list(islice(steps, 500))
    list(steps)
    assert results("run") == expected

    steps = Session.start(make_plan(QUICK), Path("kept")).steps()
    with (
        in_a_spreadsheet(monkeypatch, Path("kept/metrics.csv")),
        pytest.raises(playground.RunFailed, match=r"Another program holds .*metrics.csv"),
    ):
        list(steps)
    assert results(playground.resume("kept").path) == expected


def test_piped_output_keeps_its_symbols():
    Path("θ.toml").write_text(
        'title = "θ"\nquestion = "?"\nequation = "θ ← γ"\n[arms]\na = {steps = 9}', "utf-8"
    )
    done = subprocess.run(
        [*COMMAND, "lesson", "θ.toml", "--seeds", "1"],
        capture_output=True,
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
    )
    assert "θ ← γ" in done.stderr.decode() and "-θ" in done.stdout.decode()


WORDS = {
    r"C:\runs\pole": r"C:\runs\pole",
    "C:\\My runs\\": '"C:\\My runs\\\\"',
    "64 64": '"64 64"',
    "R&D": '"R&D"',
    'name="a&b" n=1': '"name=""a&b"" n=1"',
    r'board="P.\n.G"': r'"board=""P.\n.G"""',
    "50%": '"50%"',
    "": '""',
}


def test_commands_are_quoted_for_cmd(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert {word: shell.command_line([word]) for word in WORDS} == WORDS


def test_this_systems_shell_reads_a_command_back():
    assert shell_words(shell.command_line(WORDS)) == list(WORDS)


def test_a_comparison_of_many_settings_fits_the_longest_path():
    varied = ["learning_rate_decay=0.001,0.01", "target_network=on,off", "exploration_steps=10,20"]
    arms = arms_from(parse_vary([*varied, "agent=dqn,double-dueling-dqn"]), 1)
    comparison = Comparison.plan({"env": "MountainCar-v0", "seed": 10**9}, arms, 1, None)
    home = PureWindowsPath("C:/Users", "x" * 20, "AppData/Local/rl-playground/rl-playground")
    for job in comparison.all_jobs:
        run = home / "comparisons" / comparison.folder.name / f"{job.path.name}-99"
        assert len(str(run / "replay/transitions-1000000000-1000000000.safetensors")) < 260
    assert len({job.path.name.partition("-seed")[0] for job in comparison.all_jobs}) == 16
