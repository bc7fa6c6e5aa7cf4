"""Resuming, surviving faults, and opening other people's runs."""

import errno
import json
import re
import shutil
import signal
import time
from itertools import islice
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from helpers import (
    QUICK,
    ROOT,
    Bandit,
    Counter,
    flags,
    posix_only,
    results,
    send,
    spawn,
    wait_for,
)

import playground
from playground.paths import ASSETS
from playground.planning.plan import make_plan
from playground.runs.snapshots import Snapshots
from playground.runs.stored import StoredRun
from playground.training import session as sessions
from playground.training.session import Session
from playground_envs.gridworld import Gridworld

SMALL = {
    "steps": 700,
    "warmup_steps": 100,
    "eval_every": 200,
    "eval_episodes": 2,
    "replay_size": 250,
    "batch_size": 16,
    "device": "cpu",
}
RESUMABLE = {
    "prioritised n-step": {
        "env": "CartPole-v1",
        "prioritized": True,
        "n_step": 3,
        "num_envs": 3,
        "exploration_hold": 4,
    },
    "ou noise": {"env": "Pendulum-v1", "agent": "ddpg", "noise": "ou"},
    "td3 without replay": {"env": "Pendulum-v1", "agent": "td3", "replay": False},
    "curriculum": {
        "env": "gridworld-player",
        "tasks": [{}, {"board": "G.../..X./.#../...."}],
        "steps_per_task": 300,
    },
    "pixels": {"env": "pixel-gridworld", "frame_stack": 2, "steps_per_update": 16},
    "atari": {
        "env": "ALE/Breakout-v5",
        "num_envs": 1,
        "steps_per_update": 32,
        "episode_limit": 150,
        "eval_episodes": 1,
    },
    "box2d": {"env": "LunarLander-v3", "episode_limit": 150},
    "changes": {
        "env": "gridworld-random",
        "changes": [{"step": 150, "target_network": False}, {"step": 500, "target_network": True}],
    },
}


def interrupt(settings, out, turns):
    session = Session.start(make_plan(settings), Path(out))
    list(islice(session.steps(), turns))
    session.stop()
    return session


@pytest.mark.parametrize("name", RESUMABLE)
def test_an_interrupted_run_resumes_exactly(name):
    settings = SMALL | RESUMABLE[name]
    playground.train(out="whole", **settings)
    interrupt(settings, "broken", 205)  # in most worlds, in the middle of scoring
    session = Session.resume(Path("broken"))
    steps = session.steps()
    while session.trainer.progress.step < 433:
        next(steps)
    session.stop()
    assert not session.notes
    playground.resume("broken")
    assert results("broken") == results("whole")


def test_an_extended_run_equals_one_that_never_stopped():
    playground.train(out="whole", **QUICK)
    playground.train(out="short", **QUICK | {"steps": 701})
    assert playground.resume("short", steps=900).steps == 900
    assert results("short") == results("whole")
    with pytest.raises(playground.BadInput, match="already taken 900"):
        playground.resume("short", steps=10)


def test_a_world_that_cannot_be_restored_goes_on_from_a_new_episode_and_says_so():
    class Restless(Counter):
        def step(self, action):
            return np.random.rand(1), *super().step(action)[1:]

    interrupt({"env": Restless, "steps": 100, "eval_every": 0}, "run", 52)
    run = playground.resume("run", env=Restless)
    assert run.steps == 100 and "new one" in run.notes[0]


def test_a_checkpoint_writes_only_what_is_new_and_drops_what_has_left():
    session = Session.start(make_plan(QUICK | {"replay_size": 200, "eval_every": 0}), Path("run"))
    steps, listed = session.steps(), []
    for _ in range(4):
        list(islice(steps, 100))
        session.save()
        listed.append(sorted(file.stem for file in Path("run/replay").glob("transitions*")))
    session.stop()
    assert listed[1] == ["transitions-0-100", "transitions-100-200"]
    assert listed[3] == ["transitions-200-300", "transitions-300-400"]


@pytest.mark.parametrize(
    ("name", "delay"),
    [
        pytest.param("SIGINT", 0.1, marks=posix_only),
        pytest.param("SIGTERM", 0.2, marks=posix_only),
        ("SIGKILL", 0),
        ("SIGKILL", 0.3),
    ],
)
def test_a_signal_loses_nothing(name, delay):
    settings = QUICK | {"steps": 20_000, "eval_every": 1000}
    process = spawn("train", *flags(settings), "--out", "hit")
    wait_for(Path("hit").exists)
    time.sleep(delay)
    send(process, name)
    _, errors = process.communicate()
    assert StoredRun("hit").status == "interrupted"
    if name != "SIGKILL":
        assert (
            process.returncode == 130
            and "playground resume" in errors
            and "Traceback" not in errors
        )
        assert StoredRun("hit").record.steps > 0
    playground.load("hit")
    playground.resume("hit")
    assert results("hit") == results(playground.train(**settings).path)


def test_ctrl_c_saves_on_every_system():
    class Interrupted(Counter):
        def step(self, action):
            self.taken = getattr(self, "taken", 0) + 1
            if self.taken == 600:
                signal.raise_signal(signal.SIGINT)
            return super().step(action)

    with pytest.raises(KeyboardInterrupt):
        playground.train(env=Interrupted, steps=900, num_envs=1, eval_every=0, out="run")
    assert (StoredRun("run").status, StoredRun("run").record.steps) == ("interrupted", 600)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (
            lambda step: (step[0], np.nan, *step[2:]),
            "step 600. The environment gave a reward of nan",
        ),
        (lambda step: (step[0] + np.inf, *step[1:]), "An observation was not a finite"),
        (lambda step: (step[0], 1e30, *step[2:]), "The loss is no longer a finite"),
        (lambda step: 1 / 0, r"step 600\. .*test_runs.py, line \d+: ZeroDivisionError"),
    ],
)
def test_a_failing_run_says_why_and_keeps_its_last_good_checkpoint(monkeypatch, fault, message):
    class Faulty(Counter):
        def step(self, action):
            self.taken = getattr(self, "taken", 0) + 1
            return fault(super().step(action)) if self.taken >= 600 else super().step(action)

    monkeypatch.setattr(sessions, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(sessions, "FLUSH_SECONDS", 0.005)
    with pytest.raises(playground.RunFailed, match=message):
        playground.train(env=Faulty, steps=900, num_envs=1, eval_every=0, out="run")
    assert StoredRun("run").status == "failed"
    assert np.isfinite(playground.load("run").q_values([0])).all()


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_a_full_or_read_only_disk_keeps_the_last_checkpoint(monkeypatch, code):
    def refuse(*_):
        raise OSError(code, "The disk refuses")

    interrupt(QUICK, "run", 400)
    with monkeypatch.context() as broken:
        broken.setattr("os.fsync", refuse)
        with pytest.raises(playground.RunFailed, match="could not be saved: The disk refuses"):
            playground.resume("run")
        with pytest.raises(playground.BadInput, match="cannot be saved"):
            playground.train(out="new", **QUICK)
    assert sorted(path.name for path in Path().iterdir()) == ["run"]
    playground.resume("run")
    assert results("run") == results(playground.train(**QUICK).path)


def test_two_writers_cannot_share_a_run_and_none_is_overwritten():
    session = Session.start(make_plan(QUICK), Path("run"))
    assert StoredRun("run").status == "running"
    with pytest.raises(playground.BadInput, match="still going"):
        playground.resume("run")
    with pytest.raises(playground.BadInput, match="not an empty folder"):
        playground.train(out="run", **QUICK)
    session.stop()
    assert len({playground.train(**QUICK | {"steps": 5}).path for _ in range(3)}) == 3


@pytest.mark.parametrize(
    "pattern",
    [
        "run.json",
        "settings.toml",
        "spaces.json",
        "checkpoint.safetensors",
        "final.safetensors",
        "metrics.csv",
        "replay/frames*",
        "snapshots/300*",
    ],
)
@pytest.mark.parametrize(
    "damage",
    [Path.unlink, lambda file: file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])],
    ids=["missing", "cut"],
)
def test_a_damaged_file_is_named(pattern, damage):
    file = next(playground.train(out="run", **QUICK | {"steps": 310}).path.glob(pattern))
    damage(file)
    if damage is Path.unlink and "snapshots" in pattern:  # the timeline just has a gap
        assert playground.resume("run").steps == 310
        return
    with pytest.raises(playground.BadInput, match=file.name):
        playground.load("run"), playground.resume("run")


def test_a_newer_format_asks_for_an_upgrade():
    record = playground.train(out="run", **QUICK | {"steps": 5}).path / "run.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"format": 99}))
    with pytest.raises(playground.BadInput, match=r"run.json.*newer"):
        playground.load("run")


def test_a_run_stored_in_format_1_opens_and_resumes():
    shutil.copytree(ROOT / "tests/data/format-1", "old")
    assert playground.evaluate("old")["score"] == 4
    assert playground.load("old", best=True).q_values(Gridworld().reset()[0]).shape == (4,)
    before = Path("old/metrics.csv").read_text().splitlines()[:50]
    assert playground.resume("old", steps=3500).steps == 3500
    assert Path("old/metrics.csv").read_text().splitlines()[:50] == before


def test_a_run_stored_in_format_2_opens_and_resumes():
    shutil.copytree(ROOT / "tests/data/format-2", "old")
    run = StoredRun("old")
    assert (run.settings.episode_limit, run.settings.stages()[-1].env_args) == (60, {})
    assert playground.evaluate("old")["score"] == run.record.scores["score"]
    before = Path("old/metrics.csv").read_text().splitlines()[:50]
    assert playground.resume("old", steps=3500).steps == 3500
    assert Path("old/metrics.csv").read_text().splitlines()[:50] == before


def test_a_run_stored_in_format_3_opens_and_resumes():
    shutil.copytree(ROOT / "tests/data/format-3", "old")
    run = StoredRun("old")
    assert run.settings.n_step_returns == "cut" and run.settings.stop_when_settled
    scored = playground.evaluate("old", episodes=10, seed=run.settings.eval_seed)
    assert scored["score"] == pytest.approx(run.record.scores["score"], rel=0.1)
    assert playground.resume("old", steps=1000).steps == 1000


def test_a_run_stored_in_format_4_opens_and_resumes():
    shutil.copytree(ROOT / "tests/data/format-4", "old")
    run = StoredRun("old")
    assert run.settings.auto_contrast
    assert not StoredRun(ROOT / "tests/data/format-3").settings.auto_contrast
    scored = playground.evaluate("old", episodes=3, seed=run.settings.eval_seed)
    assert scored["predicted_value"] == pytest.approx(run.record.scores["predicted_value"], 1e-3)
    assert playground.resume("old", steps=300).steps == 300


def test_the_shipped_agents_are_small_and_good():
    bars = {"lander": 200, "walker": 250, "breakout": 25, "pong": 10}
    assert {folder.name for folder in (ASSETS / "agents").iterdir()} == set(bars)
    assert sum(file.stat().st_size for file in (ASSETS / "agents").rglob("*")) < 10e6
    for name, bar in bars.items():
        assert playground.evaluate(ASSETS / "agents" / name, episodes=5)["score"] > bar


def rewritten(file, change):
    Path(file).write_bytes(change(Path(file).read_bytes()))


@pytest.mark.parametrize("is_old", [False, True])
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n").rstrip(),
        lambda text: re.sub(rb",([a-z_]+),", rb',"\1",', text),
    ],
    ids=["autocrlf", "spreadsheet", "quoted"],
)
def test_metrics_that_were_saved_in_another_form_resume_the_same(saved, is_old):
    shutil.copytree(ROOT / "tests/data/format-1", "kept") if is_old else interrupt(
        QUICK, "kept", 700
    )
    shutil.copytree("kept", "resaved")
    for name in ("metrics.csv", "clock.csv"):
        rewritten(f"resaved/{name}", saved)
    for name in ("settings.toml", "run.json"):
        rewritten(f"resaved/{name}", lambda text: text.replace(b"\n", b"\r\n"))
    for run in ("kept", "resaved"):
        playground.resume(run, steps=3200)
    assert results("resaved") == results("kept")


@pytest.mark.parametrize("is_old", [False, True])
def test_metrics_that_a_spreadsheet_rounded_are_refused_before_any_write(is_old):
    shutil.copytree(ROOT / "tests/data/format-1", "run") if is_old else interrupt(QUICK, "run", 700)
    rewritten("run/metrics.csv", lambda text: re.sub(rb"(\.\d{4})\d+", rb"\1", text))

    def contents():
        return {file: file.read_bytes() for file in Path("run").rglob("[!.]*.*")}

    before = contents()
    with pytest.raises(playground.BadInput, match=r"metrics.csv no longer holds"):
        playground.resume("run", steps=3200)
    assert contents() == before


@pytest.mark.parametrize("late_change", [{"learning_rate": 0.01}, {"replay": False}])
def test_the_last_step_has_one_score(late_change):
    session = Session.start(make_plan(QUICK | {"warmup_steps": 503}), Path("run"))
    list(islice(session.steps(), 880))
    session.trainer.request_change(late_change)
    session.stop()
    run = playground.resume("run")
    rows = Path("run/metrics.csv").read_text().splitlines()
    assert [row for row in rows if row.startswith("900,score,")] == [f"900,score,{run.score:.9g}"]


@pytest.mark.parametrize(
    "actions",
    [
        gym.spaces.MultiBinary(2),
        gym.spaces.Discrete(3, dtype=np.int32),
        gym.spaces.MultiDiscrete([2, 2], dtype=np.int32),
    ],
    ids=str,
)
@pytest.mark.parametrize("is_old", [False, True])
def test_a_run_opens_whatever_the_type_of_its_actions(actions, is_old):
    def world():
        return Bandit(gym.spaces.Discrete(2), actions, lambda *_: 1.0)

    playground.train(env=world, steps=50, out="run")
    if is_old:
        rewritten("run/spaces.json", lambda text: re.sub(rb'"dtype": "int\d\d",', b"", text))
    assert playground.evaluate("run", env=world, episodes=2)["score"] == 1
    assert playground.resume("run", env=world, steps=60).steps == 60
    assert is_old or actions.contains(playground.load("run").act(0))


def test_a_run_that_failed_before_saving_anything_can_be_retried_in_place(monkeypatch):
    class Broken(Counter):
        def step(self, action):
            return 1 / 0

    def refuse(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    Path("out").mkdir()
    with monkeypatch.context() as full, pytest.raises(playground.BadInput, match="cannot be saved"):
        full.setattr("os.fsync", refuse)
        playground.train(out="out", **QUICK)
    assert not list(Path("out").iterdir())
    with pytest.raises(playground.RunFailed):
        playground.train(env=Broken, preset="plain", out="out")
    assert playground.train(out="out", **QUICK).steps == 900


def test_settings_stored_in_format_1_keep_their_meaning():
    shutil.copytree(ROOT / "tests/data/format-1", "old")
    old_values = {
        "episode_limit": "10000",
        "priority_alpha": "0.9",
        "env_args": '{noise = 0.1, board = "P..G/----/..../...."}',
        "changes": '[{step = 5, env_args = {board = "P..G/..../..../...."}}]',
    }
    text = Path("old/settings.toml").read_text()
    for name, value in old_values.items():
        text = re.sub(rf"(?m)^{name} = .*", f"{name} = {value}", text)
    Path("old/settings.toml").write_text(text)
    for settings in (
        StoredRun("old").settings,
        StoredRun(playground.resume("old").path).settings,
        StoredRun(playground.train("old/settings.toml", steps=600).path).settings,
    ):
        assert (settings.episode_limit, settings.env_args["board"]) == (50, "P..G/XXXX/..../....")
        assert settings.stages()[-1].env_args == {"board": "P..G/..../..../...."}


def test_snapshots_thin_out_evenly_and_stay_bounded():
    snapshots = Snapshots()
    for step in range(1000):
        snapshots.add(step, {"weights": np.zeros(100_000)})
    steps = sorted(snapshots.weights)
    assert (len(steps), steps[0], steps[-1]) == (10, 0, 999)
    assert np.diff(steps).max() < 250
