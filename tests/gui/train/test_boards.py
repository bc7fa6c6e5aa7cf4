"""The editor, the picker's boards, and values drawn on FrozenLake and CliffWalking."""

from pathlib import Path

import numpy as np
import pytest
from helpers import QUICK, results
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest

import playground
from playground.gui.board.colour_scale import colour, reach_of, scale_stops
from playground.runs.stored import StoredRun
from playground_envs.gridworld import BOOK_BOARD
from playground_envs.solver import board_set

UP, DOWN, LEFT, RIGHT = range(4)
UNDO, REDO = QKeySequence.Undo, QKeySequence.Redo


def drag(user, board, *cells, button=Qt.LeftButton):
    first, *rest = points = [board.cell_rect(cell).center() for cell in cells]
    user.bot.mousePress(board, button, pos=first)
    for point in rest:
        user.bot.mouseMove(board, point)
    user.bot.mouseRelease(board, button, pos=points[-1])


def press(widget, keys):
    widget.setFocus()
    QTest.keySequence(widget, QKeySequence(keys))


def planned(user):
    return user.form.plan.world.gridworld(user.form.plan.world.args).design


@pytest.fixture
def editor(user):
    user.form.choose_world("gridworld-static")
    return user.view("Edit").editor


def test_a_drag_paints_erases_or_moves_and_is_one_step(user, editor):
    assert not editor.undo.isEnabled()
    drag(user, editor.view, 15, 13, 1)  # past the wall and the pit, which stay as they are
    assert planned(user).lines() == ["GX.P", ".#..", ".#..", ".###"]
    drag(user, editor.view, 12, 14, button=Qt.RightButton)
    assert planned(user).lines() == ["GX.P", ".#..", ".#..", "...#"]
    drag(user, editor.view, 1, 2, 6)
    assert planned(user).lines() == ["G..P", ".#X.", ".#..", "...#"]
    for _ in range(3):
        user.click(editor.undo)
    assert planned(user) == BOOK_BOARD and not editor.undo.isEnabled()
    user.click(editor.redo)
    assert planned(user).lines()[3] == ".###"
    user.click(editor.view, editor.view.cell_rect(2).center())
    assert not editor.redo.isEnabled()


def test_painting_leaves_one_player_and_room_for_it(user, editor):
    user.click(editor.tools.buttons()[3])
    drag(user, editor.view, 8, 11)
    assert planned(user).lines() == ["GX..", ".#..", "...P", "...."]
    user.click(editor.view, editor.view.cell_rect(11).center())
    user.click(editor.tools.buttons()[0])
    drag(user, editor.view, 2, 3, 7, 4, 8, 11, 15, 12)
    assert planned(user).free == [12] and user.form.plan.settings.env == "gridworld-player"


def test_the_undo_keys_work_wherever_the_focus_is(user, editor):
    user.bot.keyClick(editor.slip, Qt.Key_Up)
    user.tick(editor.pit_restarts)
    assert (planned(user).slip, planned(user).pit_restarts) == (0.05, True)
    press(editor.slip, UNDO)
    assert not editor.pit_restarts.isChecked() and not planned(user).pit_restarts
    press(user.views.tabs, UNDO)
    assert editor.slip.value() == planned(user).slip == 0
    press(editor.view, REDO)
    assert planned(user).slip == 0.05
    user.view("World")
    press(user.views.tabs, UNDO)
    assert planned(user).slip == 0.05


@pytest.mark.parametrize("world", ["cliff", "gridworld-random"])
def test_only_a_new_world_starts_a_new_history(user, editor, world):
    drag(user, editor.view, 12, 15)
    user.form.set_value("seed", 3)
    user.click(editor.undo)
    user.form.choose_world(world)
    assert not editor.undo.isEnabled() and not editor.redo.isEnabled()
    user.bot.keyClick(editor.slip, Qt.Key_Up)
    assert planned(user).slip == 0.05
    user.click(editor.undo)
    assert planned(user).slip == 0


def test_the_editor_shows_and_changes_rules_that_came_as_arguments(user, editor):
    user.form.choose_world("gridworld-static", "slip=0.333 pit_restarts=on")
    assert editor.slip.value() == 0.33 and editor.pit_restarts.isChecked()
    user.tick(editor.pit_restarts)
    assert (planned(user).slip, planned(user).pit_restarts) == (0.333, False)


def test_undo_during_a_run_is_stored_and_a_refused_edit_is_no_step(user, monkeypatch):
    monkeypatch.setattr("playground.gui.train.page.confirm", lambda *_: False)
    user.form.load(QUICK | {"env_args": {"slip": 0.2}})
    editor = user.view("Edit").editor
    user.bot.keyClick(editor.sizes["rows"], Qt.Key_Up)
    user.pause_at(600, **user.form.asked | {"steps": 900})
    path = user.control.run.path
    user.click(editor.undo)  # to another size, which needs a new run
    assert editor.board.rows == 5 and editor.undo.isEnabled() and not editor.redo.isEnabled()
    user.type(editor.slip, "0.5")
    drag(user, editor.view, 12, 14)
    user.settle()
    user.bot.keyClick(editor.sizes["columns"], Qt.Key_Up)
    user.click(editor.undo)
    user.settle()
    user.run()
    board = StoredRun(path).settings.stages()[-1].env_args["board"]
    assert board == "GX.P\n.#..\n....\n....\n....\nslip = 0.5"
    assert results(playground.train(path / "settings.toml").path) == results(path)


def test_the_picker_offers_the_shipped_boards(user):
    user.click(user.form.editors["env"])
    picker = user.form.picker
    assert all("\n" in i.text(0) and not i.icon(0).isNull() for i in picker.groups["Boards"])
    user.type(picker.search, "bridge")
    assert planned(user).slip == 0.2 and user.form.editors["env"].text() == "bridge"
    user.form.set_value("preset", "book-online")
    assert planned(user).slip == 0.2


def wedge(board, cell, right, down):
    box = board.cell_rect(cell)
    return (
        board.grab().toImage().pixelColor(box.center() + QPoint(right, down) * (box.width() // 3))
    )


@pytest.mark.parametrize("world", ["cliff", "CliffWalking-v1"])
def test_one_large_penalty_does_not_wash_out_the_colours(user, world):
    user.form.load({"env": world, "gamma": 1.0})
    view = user.page.world_view
    user.bot.keyClick(view.overlay, Qt.Key_Down)
    user.until(lambda: view.board.beliefs and len(view.board.beliefs.exact) == 48)
    exact, board = view.board.beliefs.exact, view.board.board
    assert exact[25].tolist() == [-13, -113, -13, -11]
    assert scale_stops(reach_of(board, exact), exact[board.free]) == [-113, -15, 15]
    near, far, fall = (wedge(view.board, *at) for at in ((34, 1, 0), (25, 1, 0), (25, 0, 1)))
    assert [near, far, fall] == [colour(value / 15) for value in (-2, -11, -113)]
    assert near.lightness() - 40 > far.lightness() > fall.lightness() + 40


def test_the_books_board_keeps_its_scale():
    assert reach_of(BOOK_BOARD, board_set(BOOK_BOARD).exact_values(0.9)) == 10


def test_frozen_lake_shows_its_values_by_direction(user):
    run = user.run(env="FrozenLake-v1", steps=1500, eval_episodes=5)
    view, policy = user.page.world_view, playground.load(run.path)
    left, down, right, up = policy.q_values(14)
    user.until(
        lambda: np.allclose(view.board.beliefs.learned[14], [up, down, left, right], atol=1e-5)
    )
    beliefs = view.board.beliefs
    assert beliefs.greedy(beliefs.exact)[[0, 1, 13, 14]].tolist() == [LEFT, UP, RIGHT, DOWN]
    assert beliefs.greedy(np.zeros((16, 4)))[0] == LEFT  # the world's action 0
    assert "0.54" in view.board.describe(0) and "won" not in run.status.scores
    user.bot.keyClick(view.overlay, Qt.Key_End)
    user.until(lambda: view.picture.isVisible() and view.picture.picture)


@pytest.mark.parametrize(
    ("world", "args", "key", "cell"),
    [
        ("FrozenLake8x8-v1", "is_slippery=false", Qt.Key_Down, 8),
        ("FrozenLake-v1", 'desc=["SG"] is_slippery=false', Qt.Key_Right, 1),
        ("CliffWalking-v1", "", Qt.Key_Up, 24),
    ],
)
def test_the_arrow_keys_move_the_player_their_way(user, world, args, key, cell):
    assert user.form.choose_world(world, args)
    view = user.page.world_view
    user.bot.keyClick(view.overlay, Qt.Key_Down)
    user.click(view.play)
    user.bot.keyClick(view, key)
    user.until(lambda: view.board.player == cell)
    assert view.board.isVisible() and not view.board.grab().isNull() and not user.message


@pytest.mark.parametrize(
    "settings", [{"env": "lake.py"}, {"env": "FrozenLake-v1", "frame_stack": 2}]
)
def test_no_values_are_drawn_where_they_may_be_false(user, settings):
    Path("lake.py").write_text(
        "from gymnasium.envs import toy_text\nclass Lake(toy_text.FrozenLakeEnv): pass\n"
    )
    user.run(**settings, steps=1200, eval_episodes=1)
    view = user.page.world_view
    user.until(lambda: view.picture.picture)
    assert view.picture.isVisible() and not view.overlay.isVisible() and not user.message


def test_lost_boards_that_slip_are_those_mostly_lost(user):
    user.run(
        env="gridworld-random", env_args={"size": 3, "slip": 0.2, "pit_restarts": True}, steps=1200
    )
    lost = user.view("Lost boards")
    user.until(lambda: lost.shown)
    assert "more often than not" in lost.summary.text()
    user.click(lost.boards.viewport(), lost.boards.visualItemRect(lost.boards.item(0)).center())
    env = user.page.world_view.player.env.unwrapped
    assert env.board.tiles == lost.shown[0][0].tiles and len(env.board.restarts) > 1
