"""Builds a comparison's arms: which settings to vary, over which values, and how many seeds."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtWidgets import QCheckBox, QMenu, QSpinBox, QWidget

from playground.comparisons.arms import MOST_RUNS, Arms, arms_from, read_vary
from playground.comparisons.labels import value_label
from playground.errors import BadInput
from playground.gui.compare.varied_setting import ARGUMENT, VariedSetting, title_of
from playground.gui.context import AppContext
from playground.gui.train.form import Form
from playground.gui.train.setting_chooser import SettingChooser
from playground.gui.widgets import Button, column, described, label, row, scrolling, tip
from playground.planning.applicability import unmet
from playground.planning.plan import Plan
from playground.settings.schema import Settings
from playground.worlds.shipped_boards import world_name
from playground_agents.catalogue import agents_for

NOT_VARIED = "seed", "env_args", "changes", "tensorboard", "solved_at"
_RAINBOW = dict.fromkeys(
    ["double", "dueling", "distributional", "noisy", "prioritized"], (True, False)
)


def examples(plan: Plan) -> dict[str, dict[str, Sequence[Any]]]:
    """Those that suit this world. A setting with one value is held there."""
    rate, is_discrete = plan.settings.learning_rate, plan.interface.decoder.discrete
    rates = sorted({min(float(f"{rate * times:.1g}"), 1.0) for times in (0.1, 0.32, 1, 3.2)})
    found: dict[str, dict[str, Sequence[Any]]] = {
        "Replay × target network": {"replay": (True, False), "target_network": (True, False)},
        "Learning rates": {"learning_rate": rates},
        "Learning rate × n-step": {"learning_rate": rates, "n_step": (1, 4, 16)},
    }
    found = {
        name: varied
        for name, varied in found.items()
        if not any(unmet(setting, plan.settings, plan) for setting in varied)
    }
    if not is_discrete:
        return found | {"DDPG, TD3 and SAC": {"agent": agents_for(discrete=False)}}
    variants = "dqn", "double-dqn", "dueling-dqn", "double-dueling-dqn"
    return found | {
        "The four DQN variants": {"agent": variants},
        "Rainbow, less one part": {"agent": ["rainbow"], **_RAINBOW, "n_step": (3, 1)},
    }


class Builder(QWidget):
    def __init__(self, context: AppContext, form: Form) -> None:
        super().__init__()
        self.context, self.form = context, form
        self.rows: dict[str, VariedSetting] = {}
        self.base, self.total = label(wrap=True), label(role="muted", wrap=True)
        self.other = label("The results shown were set up elsewhere.", "muted", wrap=True)
        self.examples = Button("Examples", "chevron-down", "Comparisons to start from", role="flat")
        self.examples.setMenu(QMenu(self))
        self.adder = SettingChooser(self._add, lambda why: context.banner.say(why))
        about = "Runs for each arm. More seeds narrow the intervals."
        self.seeds = described(QSpinBox(minimum=1, maximum=MOST_RUNS, value=5), "Seeds", about)
        self.one_at_a_time = QCheckBox("One change at a time")
        about = "An ablation: the first values together, and each single change from them."
        self.one_at_a_time.setToolTip(tip(f"{about} Otherwise every combination is an arm."))
        self.fresh = QCheckBox("Reuse no finished run")
        about = "Otherwise the same run of a built-in world and agent is not trained again."
        self.fresh.setToolTip(tip(about))
        self._rows = column(spacing=5)
        varied = scrolling(column(self._rows, self.adder, None))
        self.setLayout(
            column(
                label("Starting from the Train page", "heading"), self.base, self.other,
                row(label("Vary", "heading"), None, self.examples), varied,
                row(label("Seeds"), self.seeds, grow=self.seeds), self.one_at_a_time, self.fresh,
                self.total, grow=varied,
            )
        )  # fmt: skip
        self.other.hide()
        self.seeds.valueChanged.connect(self._count)
        self.one_at_a_time.toggled.connect(self._count)
        self._suggested: dict[str, list[Any]] = {}
        form.planned.connect(self._suggest)
        self._suggest(form.plan)

    def vary(self, varied: Mapping[str, Sequence[Any]], one_at_a_time: bool = False) -> None:
        """In place of what is varied now."""
        for name in [*self.rows]:
            self._remove(name)
        self.one_at_a_time.setChecked(one_at_a_time)
        for name, values in varied.items():
            self._add(name, values)

    def arms(self) -> Arms:
        given = self._given()
        for name in (name for name, values in given.items() if not values):
            raise BadInput(f"{title_of(name)} has no values. Give some, or stop varying it.")
        if not given:
            raise BadInput("Nothing is varied. Add a setting, or choose an example.")
        arguments = {n.removeprefix(ARGUMENT): given.pop(n) for n in [*given] if "." in n}
        is_ablation = self.one_at_a_time.isChecked()
        if arguments:
            given["env_args"] = list(arms_from(arguments, 1, is_ablation).values())
        return arms_from(read_vary(given), self.seeds.value(), is_ablation)

    def _given(self) -> dict[str, list[Any]]:
        return {name: row.values() for name, row in self.rows.items()}

    def _suggest(self, plan: Plan) -> None:
        """An example that the user has not touched gives way to one that suits the plan."""
        suits = self.rows and not any(unmet(n, plan.settings, plan) for n in self._suggested)
        if not suits and self._given() == self._suggested:
            self.vary(next(iter(examples(plan).values())))
            self._suggested = self._given()
        self._follow(plan)

    def _add(self, name: str, values: Sequence[Any] = ()) -> None:
        self.rows[name] = added = VariedSetting(self.context, self.form, name, values)
        added.changed.connect(self._count)
        added.removed.connect(partial(self._remove, name))
        self._rows.addWidget(added)
        self._follow(self.form.plan)

    def _remove(self, name: str) -> None:
        gone = self.rows.pop(name)
        gone.hide()
        gone.deleteLater()
        self._follow(self.form.plan)

    def _follow(self, plan: Plan) -> None:
        s = plan.settings
        subject = f"{value_label('agent', s.agent)} on {world_name(s)}"
        self.base.setText(f"{subject}, {s.steps:,} steps")
        names = [n for n in Settings.model_fields if n not in NOT_VARIED and not unmet(n, s, plan)]
        names += [ARGUMENT + key for key in plan.world.parameters]
        self.adder.offer({name: title_of(name) for name in names if name not in self.rows})
        menu = self.examples.menu()
        menu.clear()
        for text, varied in examples(plan).items():
            menu.addAction(text, partial(self.vary, varied, len(varied) > 2))
        self._count()

    def _count(self) -> None:
        try:
            arms, seeds = len(self.arms()), self.seeds.value()
            text = f"{arms} arm{'s' * (arms > 1)}, {arms * seeds:,} run{'s' * (arms * seeds > 1)}"
        except BadInput as error:
            text = str(error)
        self.total.setText(text)
