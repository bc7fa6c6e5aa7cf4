"""What the window shows of tables, distributions, rollouts and a stochastic actor."""

import numpy as np
import pytest
from PySide6.QtCore import Qt

from playground.gui.widgets.numbers import number


def test_the_arrow_keys_pass_over_headings_and_agents_that_cannot_learn_the_world(user):
    assert user.form.load({"env": "CartPole-v1", "agent": "pqn"})
    agents = user.form.editors["agent"]
    assert not user.form.editors["replay"].isEnabled()
    user.bot.keyClick(agents, Qt.Key_Down)
    assert user.form.plan.settings.agent == "c51" and user.form.editors["replay"].isEnabled()
    table = agents.model().item(agents.findData("q-table"))
    assert not table.isEnabled() and "continuous" in table.toolTip()


def test_the_table_marks_the_one_cell_that_a_step_changed(user):
    user.pause_at(3, env="gridworld-static", agent="q-table")
    view = user.view("Table")
    user.until(lambda: view.cells.values.any())
    before = view.cells.values.copy()
    user.click(user.page.transport.step)
    user.until(lambda: view.cells.changed.any())
    [place] = map(tuple, np.argwhere(view.cells.values != before))
    assert view.cells.changed[place] and view.cells.changed.sum() == 1
    assert f"to {number(view.cells.values[place])}." in view.news.text()


def test_the_table_marks_the_cell_of_a_runs_very_first_step(user):
    user.form.load({"env": "gridworld-static", "agent": "q-table"})
    view = user.view("Table")
    user.until(lambda: view.cells.states)
    user.click(user.page.transport.step)
    user.until(lambda: view.cells.values.any())
    assert (view.cells.changed == (view.cells.values != 0)).all()
    assert "went from 0" in view.news.text()


@pytest.mark.parametrize(("agent", "stages"), [("c51", 4), ("qr-dqn", 3)])
def test_distributions_show_live_and_their_means_are_the_updates_numbers(user, agent, stages):
    user.pause_at(700, env="CartPole-v1", agent=agent, eval_every=0)
    spikes = user.page.world_view.appraisal.spikes
    user.until(lambda: spikes.isVisible() and spikes.names == ["left", "right"])
    assert spikes.chances.sum(axis=1) == pytest.approx(1, abs=1e-4)
    view = user.view("Update")
    user.click(view.next)
    user.until(lambda: view.shown)
    assert len(view.spikes.names) == stages
    means = view.spikes.centres[[0, 1, -1]]
    told = view.shown.next_value, view.shown.target, view.shown.before
    assert means == pytest.approx(told, abs=1e-2)


def test_sac_shows_its_density_and_temperature(user):
    user.pause_at(1200, env="Pendulum-v1", agent="sac", eval_every=0)
    appraisal = user.page.world_view.appraisal
    user.until(lambda: "temperature" in appraisal.title.text())
    assert appraisal.spikes.ends == [[-2, 2]]
    assert appraisal.spikes.chances.sum() == pytest.approx(1, abs=1e-4)


def test_a_tutorials_preset_stays_for_another_mode_of_its_gridworld(user):
    assert user.form.set_value("preset", "book-online")
    assert user.form.choose_world("gridworld-random")
    assert user.form.plan.settings.preset == "book-online"
    assert user.form.choose_world("CartPole-v1")
    assert user.form.plan.settings.preset == "CartPole-v1"


def test_undoing_every_edit_gives_back_the_original_world(user):
    assert user.form.load({"env": "gridworld-static"})
    editor = user.view("Edit").editor
    user.click(editor.view, editor.view.cell_rect(14).center())
    assert "board" in user.form.plan.settings.env_args
    user.bot.keyClick(editor.view, Qt.Key_Z, Qt.ControlModifier)
    assert not user.form.plan.settings.env_args
