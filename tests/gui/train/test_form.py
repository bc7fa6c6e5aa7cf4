"""The form's marks, search and world arguments, and the window's messages and help."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from playground import __version__
from playground.gui.help import Manual
from playground.paths import ASSETS


def marked(user):
    return [name for name, row in user.form.panel.rows.items() if row.reset.isVisible()]


def found(user, query):
    panel = user.form.panel
    user.type(panel.search, query)
    rows = panel.rows | panel.arguments.rows
    return [
        name
        for name, row in rows.items()
        if row.editor.isVisible() and panel.advanced.isAncestorOf(row.editor)
    ]


def test_a_value_that_was_put_back_does_not_override_the_next_agents_own(user):
    form = user.form
    form.choose_world("gridworld-static")
    usual = form.plan.settings.learning_rate
    for rate in ("0.02", str(usual)):
        user.tick(form.editors["replay"])
        user.type(form.editors["learning_rate"], rate)
    user.type(form.editors["gamma"], "0.5")
    form._pick_agent("q-table")
    settings = form.plan.settings
    assert (settings.replay, settings.learning_rate, marked(user)) == (False, 0.5, ["gamma"])


def test_changed_values_are_marked_and_reset_one_at_a_time(user):
    assert not marked(user)
    for name, text in (("learning_rate", "0.01"), ("gamma", "0.5"), ("seed", "0")):
        user.type(user.form.editors[name], text)
    assert marked(user) == ["learning_rate", "gamma"]
    reset = user.form.panel.rows["learning_rate"].reset
    assert "0.004" in reset.toolTip()
    user.click(reset)
    settings = user.form.plan.settings
    assert marked(user) == ["gamma"] and (settings.learning_rate, settings.gamma) == (0.004, 0.5)


def test_advanced_is_searched_by_label_by_name_and_by_other_names(user):
    user.bot.keyClick(user.window, Qt.Key_F, Qt.ControlModifier)
    assert user.form.panel.search.hasFocus()
    for query in ("Buffer size", "--replay-size", "memory_size"):
        assert found(user, query) == ["replay_size"]
    assert found(user, "slip") == ["slip"]
    for query, answer in (
        ("lr", "Learning rate is above."),
        ("sync_freq", "Copy every needs target_update = hard."),
        ("<zz>(", "No setting has that name."),
    ):
        assert not found(user, query) and answer in user.form.panel.elsewhere.text()


def test_a_worlds_arguments_have_fields(user):
    user.form.choose_world("LunarLander-v3")
    user.click(user.form.panel.more)
    assert "gravity" in found(user, "env_kwargs")
    rows = user.form.panel.arguments.rows
    assert rows["gravity"].editor.text() == "-10.0"
    user.tick(rows["enable_wind"].editor)
    user.type(rows["gravity"].editor, "-5")
    user.click(rows["gravity"].editor)
    user.bot.keyClick(rows["gravity"].editor, Qt.Key_Tab)
    assert rows["gravity"].reset.hasFocus()
    user.type(rows["Others"].editor, "max_episode_steps=50")
    wanted = {"enable_wind": True, "gravity": -5, "max_episode_steps": 50}
    assert user.form.plan.settings.env_args == wanted
    user.type(rows["wind_power"].editor, "strong")
    assert "takes a number" in user.message and rows["wind_power"].editor.text() == "15.0"
    user.click(rows["gravity"].reset)
    assert "gravity" not in user.form.plan.settings.env_args


def test_a_switch_says_what_it_does_here_and_offers_a_run_where_it_matters(user):
    assert not user.form.switches.isVisible()
    assert "draws 128 of the last 240,000" in user.form.editors["replay"].toolTip()
    user.tick(user.form.editors["target_network"])
    assert "only about 10 updates behind" in user.form.switches.text()
    user.follow(user.form.switches)
    assert not user.form.plan.settings.target_network and "worth more than 10" in user.message
    run = user.run()
    assert run.status.scores["predicted_value"] > 100


def test_a_message_moves_nothing_and_stays_on_its_page(user):
    context, before = user.window.context, user.page.splitter.geometry()
    user.type(user.form.editors["gamma"], "2")
    user.settle()
    assert user.message and user.page.splitter.geometry() == before
    assert user.page.rect().contains(context.banner.geometry()) and context.banner.kind == "error"
    user.page.copy_command()
    user.until(lambda: user.message.startswith("Copied") and context.banner.kind == "success")
    context.ask({}.popitem)
    user.go_to("Runs")
    user.settle()
    assert not user.message and not user.window.tabs.tabIcon(0).isNull()
    user.go_to("Train")
    assert "KeyError" not in user.message and "KeyError" in context.banner.traceback
    user.click(context.banner.dismiss)
    assert not user.message


def test_help_shows_the_tour_and_the_keys_and_about_the_version(user):
    user.choose(user.window.menu, "Help: the keys")
    manual = user.window.findChild(Manual)
    assert manual.textCursor().block().text() == "Keys" and "Ctrl+L" in manual.toPlainText()
    assert manual.loadResource(2, "images/train.png").width() == 800
    manual.window().close()
    user.choose(user.window.menu, "About")
    assert __version__ in user.window.findChild(QMessageBox).text()


def test_the_warm_ups_pace_is_not_taken_for_the_whole_runs(user):
    user.pause_at(1, env="CartPole-v1", steps=10**6, warmup_steps=10**5, eval_every=0)
    user.page.toggle()
    user.until(lambda: "steps/s" in user.page.control.status_line())
    assert " left" not in user.page.control.status_line()
    user.until(lambda: " left" in user.page.control.status_line())


def test_the_precision_that_auto_chose_is_not_named_as_a_change(user):
    user.window.open_path(ASSETS / "agents/pong")
    user.until(lambda: user.page.control.run)
    assert user.form.departures == ["seed"]


def test_an_atari_game_says_how_long_it_will_take_before_it_starts(user):
    user.form.choose_world("ALE/Boxing-v5")
    assert "Timing a few steps" in user.form.note.text()
    user.until(lambda: "minutes on this machine" in user.form.note.text())
    assert "Timing" not in user.form.note.text()
    user.form.choose_world("CartPole-v1")
    user.settle()
    assert "this machine" not in user.form.note.text()
