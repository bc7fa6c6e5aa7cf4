import json
from pathlib import Path

import pytest
from helpers import results

import playground
from playground.cli import main
from playground.lessons.probes import design_of
from playground.planning.plan import make_plan
from playground.runs.differences import run_name
from playground.runs.stored import StoredRun
from playground.worlds.shipped_boards import shipped_boards
from playground_envs.solver import better_than_winning, board_set


def test_each_board_is_listed_and_goes_by_its_name(capsys):
    main(["list", "--json"])
    listed = json.loads(capsys.readouterr().out)["boards"]
    assert list(listed) == ["bridge", "cliff", "maze"]
    for name, shipped in shipped_boards().items():
        settings = make_plan({"env": name.upper()}).settings
        assert settings.env_args["board"] == shipped.board.text()
        assert listed[name].endswith(".") and " " in listed[name]
        assert not better_than_winning(shipped.board, settings.gamma)


def test_runs_and_comparisons_name_a_shipped_board(cli):
    _, output, said = cli("train", "--env", "maze", "--steps", 600, "--json")
    stored = StoredRun(Path(json.loads(output)["run"]))
    assert "Training dqn on maze," in said and stored.title == "maze dqn"
    assert run_name(stored.settings, ()) == "DQN on maze"
    edited = stored.settings.but(env_args={"board": "P..G"})
    assert run_name(edited, ()) == "DQN on gridworld-static, edited board"
    text = cli("compare", "--vary", "env=maze,cliff", "--steps", 600, "--seeds", 1)[1]
    assert "DQN on maze and cliff" in text and "in its own units" in text


def test_the_cliff_is_learned():
    run = playground.train(env="cliff")
    assert (run.score, run.won, run.shortest) == (-13, 1, 1)
    assert StoredRun(run.path).settings.solved_at == -13.25
    assert design_of(StoredRun(run.path)).restarts == [36]


def test_the_bridge_is_worth_its_risk_and_the_long_way_has_none():
    bridge = shipped_boards()["bridge"].board
    for board, won in ((bridge, 0.8), (bridge.with_tile(22, "#"), 1)):
        boards = board_set(board)
        outcome = boards.play(boards.exact_values(0.98).argmax(axis=1), 70)
        assert outcome.won == pytest.approx([won])


def test_the_solved_line_follows_the_arguments_and_the_move_limit():
    def solved_at(**settings):
        return make_plan({"env": "cliff", **settings}).settings.solved_at

    assert solved_at(env_args={"slip": 0.1}) < -15
    assert solved_at(episode_limit=5) == -5.25


def test_a_run_that_slips_resumes_in_the_middle_of_an_episode():
    world = {"env": "gridworld-player", "env_args": {"slip": 0.3, "pit_restarts": True}}
    settings = world | {"exploration_steps": 500, "warmup_steps": 100, "eval_every": 300}
    whole, part = (playground.train(**settings, steps=steps) for steps in (900, 603))
    longer = playground.resume(part.path, steps=900)
    assert results(longer.path) == results(whole.path)
