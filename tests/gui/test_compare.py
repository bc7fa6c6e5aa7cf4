import multiprocessing
from pathlib import Path
from xml.etree import ElementTree

import pytest
from helpers import QUICK
from made_up import NOISE, Simulated, made_up
from PySide6.QtCore import Qt

from playground.gui.compare.dots import Dots
from playground.gui.compare.heat_map import HeatMap
from playground.gui.compare.multiples import Multiples
from playground.gui.compare.overlay import Overlay
from playground.gui.compare.response import Response
from playground.gui.export.saving import export
from playground.gui.widgets.theme import theme
from playground.runs.stored import INDEX

TWELVE = {"learning_rate": [0.0003, 0.001, 0.003, 0.01], "n_step": [1, 4, 16]}


def opened(user, report):
    user.window.open_path(report.folder)
    user.until(lambda: user.window.compare.view.conclusion.text())
    return user.window.compare.view


def add(user, builder, words):
    user.type(builder.adder.lineEdit(), words)
    user.settle()
    return list(builder.rows.values())[-1]


def choose(user, box, text):
    for _ in range(box.findText(text) - box.currentIndex()):
        user.bot.keyClick(box, Qt.Key_Down)
    user.settle()
    assert box.currentText() == text


def target_of(chart, arm, place=None):
    chart.grab()  # it learns where things are as it draws them
    return next(t.box for t in chart.targets if t[1:] == (arm, place)).center().toPoint()


def test_a_comparison_is_built_run_added_to_and_dug_into(user):
    user.form.load(QUICK | {"steps": 400, "eval_every": 100, "tasks": [{}, {"noise": 0.1}]})
    page = user.go_to("Compare")
    builder, view = page.builder, page.view
    for varied in list(builder.rows.values()):
        user.click(varied.drop)
    discount = add(user, builder, "discount")
    for editor, text in zip(discount.editors, ("0.5", "0.9"), strict=True):
        user.type(editor, text)
    user.type(builder.seeds, "1")
    assert builder.total.text() == "2 arms, 2 runs"
    user.click(page.start)
    user.until(view.conclusion.text)
    first = [arm[0].path for arm in view.results.seeds]
    assert view.results.labels == ["discount 0.5", "discount 0.9"]

    user.form.choose_world("Pendulum-v1")  # the comparison keeps to its own settings
    user.click(view.more)
    user.until(lambda: view.conclusion.text() and len(view.results.seeds[0]) == 5)
    assert [arm[0].path for arm in view.results.seeds] == first
    assert (
        view.title.text() == "DQN on gridworld-static" and "version" not in view.conclusion.text()
    )

    choose(user, view.metrics, "Greedy score on each task")
    assert {name: plot.events for name, plot in view.chart.plots.items()} == {
        f"score/{task}": [(200, "task B")] for task in "AB"
    }
    user.tick(view.singles)
    user.until(lambda: (1, 4) in view.chart.plots["score/A"].lines)
    choose(user, view.metrics, "Loss")
    choose(user, view.axis, "Against seconds")
    assert view.results.bands["loss"][0].x.max() < 100

    user.open_tab(view.tabs, "Seeds")
    user.click(view.chart, target_of(view.chart, 1, 4))
    user.click(view.picker.send)
    user.until(user.page.isVisible)
    assert (user.form.plan.settings.gamma, user.form.plan.settings.seed) == (0.9, 4)
    user.go_to("Compare")
    user.bot.mouseDClick(view.chart, Qt.LeftButton, pos=target_of(view.chart, 0, 4))
    user.until(lambda: user.control.state == "stored")
    assert user.control.run.path == view.results.seeds[0][4].path


def test_the_builder_offers_what_applies_and_explains_what_is_wrong(user):
    view = opened(user, made_up({"replay": [True, False]}, lambda seed, replay: [seed]))
    user.form.load({"env": "Pendulum-v1"})
    page, builder = user.window.compare, user.window.compare.builder
    offered = [builder.adder.itemData(n) for n in range(builder.adder.count())]
    assert {"noise", "env_args.g"} <= set(offered) and not {"noisy", "replay"} & set(offered)
    gravity = add(user, builder, "world's g")
    user.click(gravity.more)
    assert [arm["env_args"] for arm in builder.arms().values()][:3] == [
        {"g": 10},
        {"g": 30},
        {"g": 100},
    ]
    rate = add(user, builder, "Learning rate")
    user.type(rate.editors[1], "fast")
    user.click(page.start)
    assert "learning_rate is 'fast'" in user.message and user.message == builder.total.text()

    builder.vary({"priority_alpha": [0, 1]})
    user.click(page.start)
    user.until(lambda: "prioritized" in user.message and view.conclusion.text())
    assert view.title.text() == "DQN on CartPole-v1"

    user.form.load({"env": "CartPole-v1"})
    builder.examples.menu().actions()[-1].trigger()
    assert builder.total.text() == "7 arms, 35 runs"


@pytest.mark.parametrize(
    ("vary", "apart", "curves", "last"),
    [
        ({"agent": ["dqn", "c51", "pqn"]}, 100, Overlay, Dots),
        ({"agent": ["dqn", "c51", "pqn"]}, 0, Multiples, Dots),
        ({"n_step": [1, 4, 16], "replay": [True, False]}, 100, Overlay, Response),
    ],
)
def test_the_charts_suit_what_is_varied(user, vary, apart, curves, last):
    scores = iter(range(1000))
    view = opened(
        user, made_up(vary, lambda seed, **_: [next(scores) // 5 * apart + NOISE[seed]] * 2)
    )
    assert isinstance(view.chart, curves)
    user.open_tab(view.tabs, "By value" if last is Response else "Seeds")
    assert isinstance(view.chart, last) and view.tabs.isTabVisible(2) == (last is Response)
    user.click(view.chart, target_of(view.chart, 2, 3))
    assert view.picker.run.path.name == "2-3"


def test_a_comparison_whose_runs_all_failed_says_why(user):
    view = opened(user, made_up({"gamma": [0.5, 0.9]}, lambda **_: None))
    for name in ("Seeds", "By value", "Table", "Curves"):
        user.open_tab(view.tabs, name)
        view.grab()
    assert "seed 0: it broke" in view.conclusion.text() and not view.picker.watch.isEnabled()


def test_twelve_arms_fit_the_window_and_the_figure(user):
    def curve(seed, learning_rate, n_step):
        return [20, 1000 * learning_rate * n_step + NOISE[seed]]

    view = opened(user, made_up(TWELVE, curve))
    view.chart.grab()
    panels = [target.box for target in view.chart.targets]
    assert len(panels) == 12 and min(box.height() for box in panels) > 60
    assert all(view.chart.visibleRegion().boundingRect().contains(b.toRect()) for b in panels)
    user.open_tab(view.tabs, "Heat map")
    assert isinstance(view.chart, HeatMap)
    picture = view.chart.grab().toImage()
    corners = [t.box.topLeft().toPoint() + view.rect().center() * 0.02 for t in view.chart.targets]
    shades = [picture.pixelColor(corner).lightness() for corner in corners]
    assert shades.index(min(shades)) == 11 and shades[0] == max(shades)

    export(user.window.context, Path, Path("figure.svg"), view.results)
    user.until(lambda: "figure.svg" in user.message)
    text = "".join("".join(ElementTree.parse("figure.svg").getroot().itertext()).split())
    assert all(label.replace(" ", "") in text for label in view.results.labels)
    assert "Thebestliesattheedge" in text
    assert len({theme().series(arm).name() for arm in range(40)}) == 40


def test_the_tuner_stops_continues_and_sends_its_settings_to_train(user, monkeypatch):
    pool = Simulated(monkeypatch, lambda s: 10 * s.n_step + NOISE[s.seed % 10])
    user.form.load({"env": "CartPole-v1", "preset": "plain", "gamma": 0.9})
    page = user.go_to("Compare")
    user.click(page.tune)
    dialog = page.tuner
    user.until(lambda: "stays fixed: discount 0.9" in dialog.scope.text())
    user.type(dialog.budget, "9000")
    user.click(dialog.start)
    user.until(lambda: len(dialog.chart.points) > 2)
    user.click(dialog.start)
    user.settle()
    assert dialog.start.text() == "Continue" and not pool.waiting
    earlier = dialog.tuning.record.trials
    user.type(dialog.budget, "20")
    user.click(dialog.start)
    user.until(dialog.use.isVisible)
    assert "are better" in dialog.message.text() and len(dialog.chart.points) >= earlier
    user.click(dialog.use)
    user.until(user.page.isVisible)
    assert user.form.plan.settings.n_step > 1 and user.form.plan.settings.gamma == 0.9


def test_a_setting_picked_from_the_suggestions_is_the_only_one_added(user):
    builder = user.go_to("Compare").builder
    before = list(builder.rows)
    builder.adder.setFocus()
    user.bot.keyClicks(builder.adder.lineEdit(), "disc")
    for key in (Qt.Key_Down, Qt.Key_Return):
        user.bot.keyClick(builder.adder.completer().popup(), key)
    user.settle()
    assert list(builder.rows) == [*before, "gamma"] and not builder.adder.currentText()


def test_arms_from_elsewhere_show_in_the_builder_and_can_be_finished_after_a_stop(user):
    page = user.go_to("Compare")
    page.builder.seeds.setValue(3)
    page.compare_arms(QUICK, {"low": {"gamma": 0.5}, "high": {"gamma": 0.8}})
    assert page.builder.rows["gamma"].values() == ["0.5", "0.8"] and len(page.builder.rows) == 1
    user.until(lambda: page.experiment.folder and (page.experiment.folder / INDEX).exists())
    user.click(page.start)
    user.until(lambda: page.view.more.isVisible() and page.view.more.text() == "Finish the runs")
    user.click(page.view.more)
    user.until(lambda: page.view.more.isVisible() and page.view.more.text().startswith("Add"))
    assert [row[1] for row in page.view.results.table[1:]] == ["3", "3"]


def test_workers_stay_for_the_next_comparison_until_they_have_long_been_idle(user, monkeypatch):
    page, seen = user.go_to("Compare"), []
    for gamma in (0.5, 0.6):
        page.compare_arms({"steps": 300}, {"a": {"gamma": gamma}})
        user.until(lambda: not page.experiment.is_running)
        seen.append({child.pid for child in multiprocessing.active_children()})
    assert seen[0] and seen[0] == seen[1]
    monkeypatch.setattr("playground.comparisons.pool.IDLE_SECONDS", 0.0)
    user.until(lambda: not multiprocessing.active_children())


def test_the_opening_example_gives_way_to_one_that_suits_the_agent_unless_it_was_changed(user):
    builder = user.window.go_to("Compare").builder
    user.form.load({"env": "CartPole-v1", "agent": "pqn"})
    assert list(builder.rows) == ["learning_rate"]
    user.form.load({"env": "CartPole-v1"})
    builder.vary({"replay": [True, False]})
    user.form.load({"env": "CartPole-v1", "agent": "pqn"})
    assert list(builder.rows) == ["replay"]
