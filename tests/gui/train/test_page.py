import os
import random
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import COMMAND, CORRIDOR, GAP_WATCHER, QUICK, results, shell_words, wait_for
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLineEdit, QSlider

import playground
from playground.gui.export import figures
from playground.gui.widgets.theme import DARK, theme
from playground.gui.window import Window
from playground.runs.stored import StoredRun


def test_one_press_of_start_learns_and_matches_the_headless_run(user):
    run = user.run(env="gridworld-static")
    assert user.page.transport.start.hasFocus()
    user.until(lambda: user.page.plots.plots["score"].latest.text() == "4.00")
    assert results(run.path) == results(playground.train(env="gridworld-static").path)
    user.until(
        lambda: "finished" in user.window.status.text() and "CPU" in user.window.status.text()
    )


def test_the_focus_stays_off_reset_while_another_window_is_active(user):
    user.bot.addWidget(other := QLineEdit())
    other.show()
    other.activateWindow()
    user.until(lambda: not user.window.isActiveWindow())
    transport = user.page.transport
    transport.start.setFocus()
    transport.show_state("Start", can_start=False)
    transport.show_state("Pause")
    assert user.window.focusWidget() is transport.start


def test_an_empty_plot_shows_no_made_up_scale_and_keeps_its_message_off_the_axis(user):
    plot = user.page.plots.plots["score"]
    left, bottom = (plot.item.getAxis(side) for side in ("left", "bottom"))
    assert bottom.style["showValues"]  # the run's length is known
    assert plot.empty.contentsMargins().left() > left.width()
    plot.clear("Nothing yet")
    assert not left.style["showValues"] and not bottom.style["showValues"]


def test_pausing_stepping_and_the_speed_control_change_no_number(user):
    transport = user.page.transport
    user.bot.keyClick(transport.speed, Qt.Key_Home)
    user.run("running", **QUICK)
    user.bot.keyClick(user.window, Qt.Key_Return, Qt.ControlModifier)
    user.settle()
    before = user.step
    assert user.control.state == "paused" and before < 30
    for _ in range(3):
        user.bot.keyClick(user.window, Qt.Key_Period, Qt.ControlModifier)
    user.until(lambda: user.step == before + 3)
    training = user.control.live.trainer.collector.runners[0].env.unwrapped
    user.until(lambda: user.page.world_view.board.player == training.player or not training.moves)
    user.bot.keyClick(transport.speed, Qt.Key_End)
    assert results(user.run().path) == results(playground.train(**QUICK).path)


def test_mid_run_changes_are_marked_stored_and_repeatable(user, cli):
    user.pause_at(650, **QUICK)
    user.tick(user.form.editors["replay"])
    user.type(user.form.editors["learning_rate"], "1e-2")
    assert not user.form.editors["gamma"].isEnabled()
    run = user.run()
    assert StoredRun(run.path).settings.changes == [
        {"step": 650, "replay": False},
        {"step": 650, "learning_rate": 0.01},
    ]
    user.until(lambda: (650, "replay off") in user.page.plots.plots["return"].events)
    user.page.copy_command()
    user.settle()
    cli(*shell_words(QApplication.clipboard().text())[1:], "--out", "again")
    assert results("again") == results(run.path) != results(playground.train(**QUICK).path)
    assert not user.form.editors["replay"].isChecked()
    user.click(user.page.transport.reset)  # the next run starts as that one went on
    assert (user.form.plan.settings.replay, user.form.plan.settings.learning_rate) == (False, 0.01)


def test_closing_mid_run_saves_a_run_that_resumes_exactly(user):
    user.pause_at(500, **QUICK)
    path = user.control.run.path
    user.window.close()
    assert (StoredRun(path).status, StoredRun(path).record.steps) == ("interrupted", 500)
    assert results(playground.resume(path).path) == results(playground.train(**QUICK).path)


def test_the_picker_searches_and_loads_the_worlds_preset(user):
    user.click(user.form.editors["env"])
    user.type(user.form.picker.search, "no such world")
    assert "There is no environment" in user.form.picker.problem.text()
    user.type(user.form.picker.search, "pendulum")
    agents = user.form.editors["agent"]
    assert (
        user.form.plan.settings.env,
        agents.currentText(),
        user.form.editors["gamma"].text(),
    ) == ("Pendulum-v1", "DDPG", "0.98")
    dqn = agents.model().item(agents.findData("dqn"))
    assert not dqn.isEnabled() and "discrete" in dqn.toolTip()


def test_status_line_names_an_unusable_gpu(user, monkeypatch):
    diagnostic = "The GTX 1060 needs another build of torch: run scripts/setup torch"
    monkeypatch.setattr("playground.engine.devices.diagnose_gpu", lambda: diagnostic)
    monkeypatch.setattr("playground.engine.devices._is_cuda_available", lambda: False)
    user.window._warm_up()
    user.until(lambda: user.window.status.text() == f"Ready · {diagnostic}")
    assert "GTX 1060" in user.form.editors["device"].model().item(2).toolTip()
    user.run(env="gridworld-static", steps=300)
    user.until(lambda: f"CPU ({diagnostic})" in user.window.status.text())


def test_status_line_shows_a_fallback_to_eager_mode(user, monkeypatch):
    def fail_capture(*_):
        raise RuntimeError("operation failed due to a previous error during capture")

    monkeypatch.setattr("playground.engine._fast_engine", lambda *_: fail_capture)
    user.run(env="gridworld-static", steps=300, device="cpu")
    user.until(lambda: "CPU (fell back to eager mode; as asked)" in user.window.status.text())
    assert "this is a bug" in user.page.control.run.status.hints[0]


def test_a_bad_value_is_explained_and_changes_nothing(user):
    before = user.form.plan
    user.type(user.form.editors["gamma"], "<b>2</b>")
    assert "gamma is '<b>2</b>'" in user.message and user.form.plan is before


def test_an_error_in_the_users_file_is_shown_and_reset_reloads_it(user):
    source = Path(CORRIDOR.rpartition(":")[0]).read_text()
    Path("mine.py").write_text(source)
    assert user.form.load({"env": "mine.py", "steps": 300, "env_args": {"length": 3}})
    Path("mine.py").write_text(
        source.replace("        at_door =", "        assert self.moves < 0\n        at_door =")
    )
    user.click(user.page.transport.reset)
    assert "mine.py, line 19: AssertionError" in user.message
    assert "assert self.moves < 0" in user.window.context.banner.traceback
    Path("mine.py").write_text(source)
    user.run()
    user.until(
        lambda: user.page.world_view.picture.trace
    )  # it has no picture, so its observations are drawn
    assert not user.message


def test_a_failing_learner_leaves_the_window_usable(user):
    user.run(
        "failed",
        **QUICK,
        reward_scale=1e9,
        learning_rate=1,
        env_args={"board": "P.G/.../.../move=1e20"},
    )
    assert "finite" in user.message
    assert user.run(**QUICK).status.step == 900


def test_every_control_has_a_tooltip_and_pages_fit_a_small_screen(user):
    for name in ("Compare", "Lessons", "Runs", "Train"):
        user.go_to(name)
        user.settle()
        assert (
            user.window.minimumSizeHint().width() <= 1280
            and user.window.minimumSizeHint().height() <= 720
        )
    controls = [
        c
        for kind in (QAbstractButton, QComboBox, QSlider, QLineEdit)
        for c in user.window.findChildren(kind)
    ]
    inner = ("QToolButton", "QTableCornerButton")
    assert [
        c
        for c in controls
        if not (
            c.toolTip()
            or c.parent().toolTip()
            or c.metaObject().className() in (*inner, "QAbstractButton")
        )
    ] == []


def test_appearance_and_layout_are_remembered(user):
    theme().apply("dark")
    user.bot.keyClick(user.window, Qt.Key_L, Qt.ControlModifier)
    user.window.close()
    theme().apply("light", large_text=False)
    again = Window()
    assert (theme().colours, theme().large_text) == (DARK, True)
    again.close()
    again.deleteLater()
    theme().apply("system", large_text=False)


OTHER_AGENTS = [
    *({"env": "gridworld-player", "agent": name} for name in ("q-table", "sarsa-table", "c51")),
    *({"env": "CartPole-v1", "agent": name} for name in ("pqn", "qr-dqn", "rainbow")),
    {"env": "Pendulum-v1", "agent": "sac"},
]


@pytest.mark.parametrize("seed", range(int(os.environ.get("ACTION_SEQUENCES", "4"))))
def test_random_actions_end_cleanly(user, seed):
    generator, transport = random.Random(seed), user.page.transport
    actions = [transport.start.click] * 3 + [transport.step.click, transport.reset.click]
    actions += [user.form.editors[name].click for name in ("replay", "target_network")]
    actions += [
        lambda: user.form.choose_world(
            generator.choice(["gridworld-player", "CartPole-v1", "Pendulum-v1"])
        )
    ]
    actions += [user.page.earlier.clear.click, user.views.timeline.best.click]
    actions += [lambda: user.views.open_view(generator.choice(["World", "Network"]))]
    actions += [
        lambda: (transport.reset.click(), user.form.load(generator.choice(OTHER_AGENTS))),
        lambda: user.window.go_to(generator.choice(["Train", "Compare", "Lessons", "Runs"])),
        lambda: user.window.go_to(generator.choice(["Compare", "Lessons"])).toggle(),
    ]
    user.pause_at(1, env="gridworld-player")
    for _ in range(15):
        generator.choice(actions)()
        user.bot.wait(generator.choice([0, 20, 120]))
    assert not user.message
    user.window.close()
    statuses = {StoredRun(run).record.status for run in Path("home/runs").glob("*")}
    assert statuses and statuses <= {"interrupted", "finished"}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_with_no_display_it_says_what_to_do(monkeypatch):
    for name in ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    done = subprocess.run(COMMAND, capture_output=True, text=True)
    assert done.returncode == 2 and "no display" in done.stderr


@pytest.mark.skipif(not shutil.which("Xvfb"), reason="needs Xvfb")
def test_the_window_opens_on_a_real_x_server_and_closes_on_sigterm(monkeypatch):
    with subprocess.Popen(
        ["Xvfb", "-displayfd", "1", "-nolisten", "tcp"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            monkeypatch.setenv("DISPLAY", f":{server.stdout.readline().strip()}")
            monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
            process = subprocess.Popen(COMMAND)
            wait_for(
                lambda: (
                    process.poll() is not None
                    or "libtorch" in Path(f"/proc/{process.pid}/maps").read_text()
                )
            )
            process.send_signal(signal.SIGTERM)
            assert process.wait(60) == 0 and Path("home/window.ini").exists()
        finally:
            server.terminate()


def test_an_agents_own_metric_gets_a_plot_live_stored_and_exported(user):
    run, plots = user.run(**QUICK, agent=GAP_WATCHER), user.page.plots.plots
    user.until(lambda: "action_gap" in plots and plots["action_gap"].latest.text())
    user.until(plots["action_gap"].isVisible)  # a layout shows a new widget on the next event
    assert plots["action_gap"].title.text() == "Action gap"
    (figure,) = figures._run(*figures.figure_data(run.path)[2])
    assert figure.plots["action_gap"].latest.text() == plots["action_gap"].latest.text()
    user.run(**QUICK)
    assert len(plots) == 7  # while the earlier run is on show
    user.click(user.page.earlier.clear)
    assert len(plots) == 6


def test_the_presets_extras_are_named_and_one_click_leaves_them_out(user):
    user.form.choose_world("LunarLander-v3")
    assert user.form.extras.isVisible() and "step returns" in user.form.extras.text()
    user.form.extras.linkActivated.emit("plain")
    settings = user.form.plan.settings
    assert (settings.env, settings.agent, settings.n_step) == (
        "LunarLander-v3",
        "double-dueling-dqn",
        1,
    )
    assert not user.form.extras.isVisible()


def test_a_run_that_ends_while_improving_goes_on_with_one_click(user, monkeypatch):
    monkeypatch.setattr("playground.training.settling.Settling.is_improving", True)
    run = user.run(env="CartPole-v1", preset="auto", steps=4000, stop_when_settled=True)
    assert "Inputs: 4 numbers, scaled by random play" in user.form.note.text()
    user.click(user.page.result.offer)
    user.until(lambda: user.step == 8000 and user.control.state == "finished")
    assert user.control.run.path == run.path


def test_the_editor_says_when_a_pit_beats_the_goal(user):
    user.form.choose_world("gridworld-static")
    editor = user.view("Edit").editor
    editor.rewards["move"].setValue(-4)
    assert "A pit pays better than the goal" in editor.note.text()
