"""Every value that is accepted has its effect. Any other is refused by name."""

import json
from pathlib import Path

import pytest
from helpers import CORRIDOR

import playground
from playground.comparisons.arms import parse_vary
from playground.planning.plan import plan_for
from playground.runs.stored import StoredRun
from playground.settings.checking import checked
from playground_envs.board import parse_board

BOARD = "P.../.X../..../...G"
LESSON = 'title = "t"\nquestion = "q"\nseeds = 1\n[settings]\n{}\n[arms]\n{}'
LATE_REPLAY = "--changes [{step=9,replay=true}]"


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("train --steps 3000 --warmup-steps 5000", "warmup_steps at 5,000"),
        ("train --steps 3000 --batch-size 4096", "batch_size at 4,096"),
        ("train --env CartPole-v1 --episodes 2 --warmup-steps 900", "raise episodes"),
        (f"train --no-replay --replay-size 8 --batch-size 16 {LATE_REPLAY}", "raise the buffer"),
        ("train --steps 600 --steps-per-task 1000 --tasks [{},{}]", "before task B"),
        ("train --steps 600 --changes [{step=900,replay=false}]", "change at step 900"),
        ("train --changes [{step=9,actor_learning_rate=0.1}]", "needs continuous actions"),
        ("train --stop-at 1 --eval-every 0", "needs an eval_every above 0"),
        ("export run --best --to m.csv", "--best chooses"),
        ("compare --vary gamma=0.5 --cluster 127.0.0.1:1 --workers 2", "workers of its own"),
        ('train --changes [{step=9,without=["nois"]}]', "no such argument is set"),
        ("train --env CartPole-v1 --env-args max_episode_steps=8 --episode-limit 12", "is lower"),
        ("train --env-args board=maze.txt", "use --env maze.txt"),
        ("train --priority-alpha 1", "needs prioritized = true"),
        ("train soft.toml --target-every 5", "needs target_update = hard"),
        ("train --env CartPole-v1 --frame-skip 2", "needs an Atari game"),
        ("train --env Pendulum-v1 --tasks [{g=1},{g=2}] --env-args g=3", "every task sets its own"),
        ("train --env-args size=6 board=P../.../..G", "size of its own"),
        ("compare --seeds 1 --vary priority_alpha=0,1", "needs prioritized = true"),
        ("compare soft.toml --seeds 1 --vary target_every=5,50", "needs target_update = hard"),
        ("compare --no-replay --steps 99 --vary batch_size=8,16", "needs replay = true"),
        ("train --env ALE/Pong-v5 --steps 99 --env-args frameskip=2", "the setting frame_skip"),
        ('train --env FrozenLake-v1 --env-args is_slippery="off"', "true or false"),
        ("train --env-args noise=lots", "takes a number"),
        ("train --env-args nois=1", "Did you mean noise?"),
        ("train --env-args size=1,000", "a number or a list"),
        ("train --env-args size=(1,", "not a value"),
        ("train --hidden 1,500", "one layer or two"),
        ("compare --vary replay_size=500,100,000", "one number or several"),
        ("train --require-score nan", "finite"),
        ("train empty.toml", "no settings"),
    ],
)
def test_what_cannot_have_its_effect_is_refused(cli, words, advice):
    Path("soft.toml").write_text('target_update = "soft"\nsteps = 99')
    Path("empty.toml").write_text("# to do\n")
    status, _, errors = cli(*words.split())
    assert status == 2 and advice in errors and not Path("home").exists()


def test_a_later_layer_may_switch_off_what_a_file_tunes():
    Path("s.toml").write_text("prioritized = true\npriority_alpha = 1\ntau = 0.5\nsteps = 50")
    run = playground.train("s.toml", prioritized=False, target_every=5, replay=False)
    assert StoredRun(run.path).settings.target_update == "hard"


@pytest.mark.parametrize(
    "settings",
    [
        {"env": "CartPole-v1", "episodes": 20},
        {"env": "LunarLander-v3", "episodes": 6, "eval_episodes": 1},
        {"env": CORRIDOR, "episodes": 20},
        {"env": CORRIDOR, "tasks": [{}, {}], "steps_per_task": 400},
        {"env": "gridworld-random", "steps": 1020},
        {"env": "gridworld-random", "steps": 120},
    ],
)
def test_a_presets_schedules_fit_a_short_run(settings):
    run = playground.train(**settings)
    assert run.updates * StoredRun(run.path).settings.steps_per_update > run.steps / 4


def test_a_run_that_ends_before_its_first_update_fails(cli):
    status, _, errors = cli("train", "--max-seconds", "1e-6")
    assert status == 1 and "before its first update" in errors


def test_a_curriculum_that_ends_before_its_last_task_fails():
    easy = {"env": "gridworld-static", "env_args": {"board": "PG./.../..."}, "tasks": [{}, {}]}
    with pytest.raises(playground.RunFailed, match="before task B"):  # its episodes soon get short
        playground.train(**easy, steps_per_task=2000, episodes=400, exploration=0.1)


def test_world_arguments_merge_key_by_key_in_every_layer(cli):
    def arguments(*words):
        data = json.loads(cli(*words, "--json")[1])
        runs = [data["run"]] if "run" in data else [arm["runs"][0] for arm in data["arms"]]
        return [StoredRun(run).settings.env_args for run in runs]

    base = f'env = "gridworld-static"\nsteps = 50\nenv_args = {{board = "{BOARD}"}}'
    Path("s.toml").write_text(base)
    Path("l.toml").write_text(LESSON.format(base, "noisy = {env_args = {noise = 0.1}}"))
    merged = [{"board": BOARD, "noise": 0.1}]
    assert arguments("train", "s.toml", "--env-args", "noise=0.1") == merged
    assert arguments("compare", "s.toml", "--vary", "env_args=noise=0.1", "--seeds", 1) == merged
    assert arguments("lesson", "l.toml") == merged
    changes = [{"step": 9, "env_args": {"noise": 0.1}}]
    run = playground.train("s.toml", env_args={"board": "PG./.../..."}, changes=changes, steps=900)
    assert run.score == playground.evaluate(run.path)["score"] == 10


def test_a_runs_settings_keep_their_meaning_under_a_comment():
    changes = [{"step": 9, "env_args": {"noise": 0.1}}]
    run = playground.train(env_args={"size": 3}, changes=changes, steps=50, episode_limit=70)
    Path("mine.toml").write_text("# notes\n" + (run.path / "settings.toml").read_text())
    assert StoredRun(playground.train("mine.toml").path).settings == StoredRun(run.path).settings


def test_a_policy_refuses_an_observation_that_is_none():
    for env, observation in (("CartPole-v1", [float("nan")] * 4), ("FrozenLake-v1", 2.7)):
        with pytest.raises(playground.BadInput, match="observation"):
            playground.load(playground.train(env=env, steps=50).path).act(observation)


def test_a_seed_in_a_lesson_or_an_arm_is_its_first(cli):
    Path("l.toml").write_text(LESSON.format("steps = 50\nseed = 7", "a = {}\nb = {seed = 30}"))
    data = json.loads(cli("lesson", "l.toml", "--seeds", 2, "--json")[1])
    seeds = [[StoredRun(run).record.seed for run in arm["runs"]] for arm in data["arms"]]
    assert seeds == [[7, 8], [30, 31]]


def test_evals_arguments_win_over_a_curriculums():
    run = playground.train(env="Pendulum-v1", tasks=[{"g": 5}, {"g": 9}], steps=100)
    alone = playground.evaluate(run.path, env="Pendulum-v1", env_args="g=1", episodes=1)
    tasks = playground.evaluate(run.path, env_args="g=1", episodes=1)["tasks"]
    assert [task["score"] for task in tasks.values()] == [alone["score"]] * 2


WALLED = {"env": "gridworld-static", "env_args": {"board": "P#G/.#./.#."}}
CAR = {"env": "MountainCar-v0", "preset": "plain"}


@pytest.mark.parametrize(
    ("world", "limit", "steps"),
    [(CAR, 300, 300), (CAR, 0, 200), (WALLED, 3, 3), (WALLED, 80, 80), (WALLED, 0, 50)],
)
def test_the_episode_limit_holds_in_training_and_in_scoring(world, limit, steps):
    run = playground.train(**world, episode_limit=limit, steps=310, eval_episodes=1, eval_every=0)
    assert (run.score, StoredRun(run.path).settings.episode_limit) == (-steps, steps)
    assert f"{steps},length,{steps}\n" in (run.path / "metrics.csv").read_text()


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("is_slippery=off a=Yes", {"is_slippery": False, "a": True}),
        ('config={"end": 5, "on": true}', {"config": {"end": 5, "on": True}}),
        ("config={a=1, b=2} n=.5", {"config": {"a": 1, "b": 2}, "n": 0.5}),
        (
            "frame_bound=(10, 300) name='a b=c'",
            {"frame_bound": {"tuple": [10, 300]}, "name": "a b=c"},
        ),
        ("board=.../P.G/... map=4x4", {"board": ".../P.G/...", "map": "4x4"}),
    ],
)
def test_arguments_are_read_as_they_are_meant(text, meant):
    assert checked({"env_args": text})["env_args"] == meant


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("hidden=1,024", [[1024]]),
        ("hidden=64,128", [[64], [128]]),
        ("hidden=[64,64],[8]", [[64, 64], [8]]),
        ("replay_size = 500, 10,000", [500, 10_000]),
        ("replay_size=500,10,000", [500, 10_000]),
        ("replay_size=100,200", [100, 200]),
        ("env_args=a=(1,2),a=(3,4)", [{"a": {"tuple": [1, 2]}}, {"a": {"tuple": [3, 4]}}]),
    ],
)
def test_commas_in_a_list_of_values_are_read_as_they_are_meant(text, meant):
    assert list(parse_vary([text]).values()) == [meant]


def test_commas_in_layer_widths_are_read_as_they_are_meant():
    texts = ("1,024", "64,128", "1,024 64", "[1,500]")
    meant = [[1024], [64, 128], [1024, 64], [1, 500]]
    assert [checked({"hidden": text})["hidden"] for text in texts] == meant


@pytest.mark.parametrize(
    ("text", "advice"),
    [("----/P..G/..../----", "rule or a row of pits"), ("#P  G/#X  #/##  #", "blanks")],
)
def test_a_board_that_could_mean_two_things_is_refused(text, advice):
    with pytest.raises(playground.BadInput, match=advice):
        parse_board(text)


def test_a_boards_title_is_passed_over():
    assert parse_board("A small maze\n\nP..\n.#.\n..G") == parse_board("P../.#./..G")


@pytest.mark.parametrize(
    ("settings", "expected_episodes"),
    [
        ({"preset": "book-online"}, 1000),
        ({"preset": "book-online", "steps": 100_000}, 0),
        ({"preset": "juliani", "steps": 900_000}, 0),
        ({"preset": "book-online", "steps": 100_000, "episodes": 70}, 70),
    ],
)
def test_requested_steps_replace_the_episode_limit_of_the_preset(settings, expected_episodes):
    assert plan_for(settings).settings.episodes == expected_episodes
