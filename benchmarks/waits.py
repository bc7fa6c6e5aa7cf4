"""How long each feature keeps a user waiting, by each way in. Run it on a quiet machine:

xvfb-run -s "-screen 0 1920x1080x24" python benchmarks/waits.py [PATTERN ...]

A command is timed whole. Python and the window are timed from the call or the press, once open.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import uuid
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication
from results import table
from window import open_window, wait

import playground
from playground.lessons.reading import find_lesson
from playground.paths import ASSETS, home
from playground.settings.value_text import to_text

WALKER = ASSETS / "agents/walker"


def fresh(suffix=""):
    return home() / f"{uuid.uuid4().hex}{suffix}"


def command(*words, **settings):
    flags = [f"--{name.replace('_', '-')}={to_text(value)}" for name, value in settings.items()]
    words = [sys.executable, "-m", "playground", *map(str, words), *flags]
    subprocess.run(words, check=True, capture_output=True)


def settle(window):
    """Until the worker has done all that it was given."""
    heard = []
    window.context.ask(lambda: None, heard.append)
    wait(lambda: heard)


def show(window, run):
    page = window.go_to("Train")
    page.reset()
    window.open_path(run)
    wait(lambda: page.control.run)
    return page


# Each feature yields its three ways, with None for one that it lacks. Only those are timed.


def train(window, **settings):
    yield partial(command, "train", **settings)
    yield partial(playground.train, **settings)
    (page := window.go_to("Train")).form.load(settings)
    yield lambda: (page.toggle(), wait(lambda: page.control.state == "finished"))


def resume(window, **settings):
    run, steps = playground.train(**settings).path, settings["steps"] + 1000
    yield partial(command, "resume", shutil.copytree(run, fresh()), steps=steps)
    yield partial(playground.resume, shutil.copytree(run, fresh()), steps=steps)
    control = window.go_to("Train").control
    yield lambda: (
        control.resume(run, {"steps": steps}),
        wait(lambda: control.state == "finished"),
    )


def score(window, run):
    yield partial(command, "eval", run, episodes=30)
    yield partial(playground.evaluate, run, episodes=30)
    page = show(window, run)
    yield lambda: (page.test.run(), wait(lambda: "Test on" in page.result.message.text()))


def compare(window, seeds, values, **settings):
    words = "--vary", f"learning_rate={','.join(map(str, values))}", "--fresh"
    yield partial(command, "compare", *words, seeds=seeds, **settings)
    vary = {"learning_rate": values}
    yield partial(playground.compare, vary=vary, seeds=seeds, fresh=True, **settings)
    page = window.go_to("Compare")
    page.builder.seeds.setValue(seeds)
    page.builder.fresh.setChecked(True)
    yield lambda: (
        page.compare_arms(settings, {str(x): {"learning_rate": x} for x in values}),
        wait(lambda: not page.experiment.is_running),
        settle(window),
    )


def lesson(window, name):
    yield partial(command, "lesson", name, out=str(fresh()))
    yield None
    (page := window.go_to("Lessons")).choose(find_lesson(name, False))
    is_lab = find_lesson(name, False).picture == "lab"
    if is_lab:  # it would hold at the switch
        wait(lambda: page.lab.view)
        page.lab.hold.setChecked(False)
    yield lambda: (
        page.toggle(),
        wait(lambda: page.lab.state == "finished" if is_lab else page.folder),
        settle(window),
    )


def tune(window, **settings):
    yield partial(command, "tune", out=str(fresh()), **settings)
    yield partial(playground.tune, out=str(fresh()), **settings)
    yield None  # the same search, to the same clock


def export(window, run, suffix):
    yield partial(command, "export", run, to=str(fresh(suffix)))
    yield None
    show(window, run)
    file = fresh(suffix)
    yield lambda: (window.context.export_requested.emit(lambda: run, file, None), wait(file.exists))


def features():
    small = playground.train(env="CartPole-v1").path
    board = {"env": "gridworld-player", "env_args": {"size": 12}}
    return {
        "Train CartPole": partial(train, env="CartPole-v1"),
        "Train MountainCar with QR-DQN": partial(train, env="MountainCar-v0", agent="qr-dqn"),
        "Train a 12×12 board, 20,000 steps": partial(train, **board, steps=20_000),
        "Train Seaquest, 3,000 steps": partial(train, env="ALE/Seaquest-v5", steps=3000),
        "Resume Taxi for 1,000 steps": partial(resume, env="Taxi-v4", steps=30_000),
        "Score CartPole, 30 episodes": partial(score, run=small),
        "Score the walker, 30 episodes": partial(score, run=WALKER),
        "Compare 6 runs of the gridworld": partial(
            compare, seeds=3, values=[1e-3, 3e-3], env="gridworld-static"
        ),
        "Compare 15 runs of Pendulum": partial(
            compare, seeds=5, values=[3e-4, 1e-3, 3e-3], env="Pendulum-v1"
        ),
        "The lesson `cliff`": partial(lesson, name="cliff"),
        "The lesson `forgetting`": partial(lesson, name="forgetting"),
        "Tune CartPole for 15 s": partial(tune, env="CartPole-v1", budget=15),
        **{
            f"Export {name} as {suffix[1:].upper()}": partial(export, run=run, suffix=suffix)
            for name, run, suffix in (
                ("the walker's metrics", WALKER, ".csv"),
                ("the walker's plots", WALKER, ".png"),
                ("the walker", WALKER, ".onnx"),
                ("a CartPole episode", small, ".gif"),
                ("a walker episode", WALKER, ".mp4"),
            )
        },
    }


def seconds(way):
    started = time.perf_counter()
    return (way(), f"{time.perf_counter() - started:.1f}")[1] if way else ""


if __name__ == "__main__":
    app = QApplication([])
    os.environ["PLAYGROUND_HOME"] = tempfile.mkdtemp()
    window, page = open_window()
    rows = []
    for name, ways in features().items():
        if re.search("|".join(sys.argv[1:]), name):
            rows.append([name, *map(seconds, ways(window))])
            print(*rows[-1], file=sys.stderr)
            page.reset()  # or else its agent plays on
    window.close()
    table(["Seconds", "Command", "Python", "Window"], rows)
    shutil.rmtree(Path(os.environ["PLAYGROUND_HOME"]))
