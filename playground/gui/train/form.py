"""The settings form. It remembers only what the user changed; the preset supplies the rest."""

from concurrent.futures import CancelledError
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from playground.errors import BadInput
from playground.gui.context import AppContext
from playground.gui.train.agent_field import OWN_AGENT, AgentField
from playground.gui.train.arguments_field import ArgumentsField
from playground.gui.train.fields import ChoiceField, TextField, editor_for
from playground.gui.train.form_layout import FormLayout
from playground.gui.train.form_notes import FormNotes
from playground.gui.train.tasks_field import TasksField
from playground.gui.train.world_picker import WorldPicker
from playground.gui.widgets import Button, column, tip
from playground.live.departures import SUBJECT, departures, preset_settings, subject_of
from playground.live.switches import SET_UPS, switch_in_words
from playground.paths import short_name
from playground.planning.applicability import unmet
from playground.planning.fewest_settings import fewest_settings
from playground.planning.plan import Plan, make_plan
from playground.planning.presets import AUTO, GENERAL, PLAIN, presets
from playground.planning.summary import takes_minutes, world_reading
from playground.runs.differences import in_words
from playground.settings.checking import checked, is_complete
from playground.settings.schema import Settings, description, detail, group_of
from playground.worlds.shipped_boards import shipped_boards, world_name
from playground_agents.catalogue import AGENTS
from playground_envs.board import is_board_file
from playground_envs.usercode import user_code

_ESTIMATING = "Timing a few steps, to tell how long training should take on this machine…"
_KEPT_ACROSS_WORLDS = ("device", "seed", "replay", "target_network")


class Form(QWidget):
    planned = Signal(object)  # a new plan, from settings changed before a run
    changed_live = Signal(object)  # new values for the run under way

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.context, self.is_locked = context, False
        self.asked: dict[str, Any] = {}
        self._planned_from = self.asked  # without what has changed since, during a run
        (self.plan, self.preset), self._reading = self._plan({}), list[str]()
        self._live: dict[str, Any] = {}
        self._own: dict[str, Any] = {}  # what the user set here, and keeps in another world
        self.editors: dict[str, Any] = {
            name: editor_for(name, partial(self.set_value, name)) for name in Settings.model_fields
        }
        named = [*GENERAL, *(name for name, preset in presets().items() if not preset.is_tuned)]
        self.editors |= {
            "env": Button("", "magnify", "", self._pick_world, "Ctrl+E", role="field"),
            "env_args": ArgumentsField(partial(self.set_value, "env_args"), self._refuse),
            "agent": AgentField(self._pick_agent),
            "tasks": TasksField(context, lambda: (self.plan, self.asked), self.load),
            "preset": ChoiceField(
                {"": "This world's own"} | {name: name for name in named},
                partial(self.set_value, "preset"),
            ),
        }
        self.editors["env"].setMinimumWidth(80)
        self.notes = made = FormNotes(self._go_plain, self._set_up)
        self.note, self.extras, self.switches = made.world, made.extras, made.switches
        about = "Undo your changes to the settings. The world and the agent stay"
        self.restore = Button(
            "Restore the preset's values", "backup-restore", about, self._restore, role="flat"
        )
        notes: dict[str, QWidget] = {"agent": self.extras, "target_network": self.switches}
        self.panel = FormLayout(self.editors, self.reset_value, notes, [self.note, self.restore])
        self.setLayout(column(self.panel))
        self._refresh()

    @property
    def departures(self) -> list[str]:
        """The settings that the run starts with, and that differ from the preset's."""
        return departures(self.plan, self._planned_from, self.preset)

    def load(self, asked: dict[str, Any]) -> bool:
        """Adopt these settings if they can work. Otherwise say why, and keep the present ones."""
        try:
            self.plan, self.preset = self._plan(asked)
            self.asked = self._planned_from = asked
            self._reading = world_reading(self.plan)
        except (CancelledError, BadInput) as error:
            return self._refuse(error if isinstance(error, BadInput) else "Loading was cancelled.")
        self.context.banner.hide()
        self.set_locked(False)
        self.planned.emit(self.plan)
        self._estimate()
        return True

    def adopt(self, plan: Plan, asked: dict[str, Any], preset: Settings) -> None:
        """Show the settings of a stored run."""
        self.plan, self.preset, self._reading = plan, preset, []
        self.asked = self._planned_from = asked
        self.set_locked(False)

    def choose_world(self, env: str, env_args: Any = "") -> bool:
        standing = self._standing()
        kept = {name: value for name, value in self._own.items() if standing.get(name) == value}
        preset = presets().get(self.plan.settings.preset)
        modes = (env, preset.settings["env"]) if preset and not preset.is_tuned else ("",)
        if all(name.startswith("gridworld-") for name in modes):  # a tutorial's, in another mode
            kept["preset"] = self.plan.settings.preset
        return self.load(kept | {"env": env} | ({"env_args": env_args} if env_args else {}))

    def set_value(self, name: str, value: Any) -> bool:
        if self.is_locked:
            return self._change_live(name, value)
        asked = self.asked | {name: value}
        if name in _KEPT_ACROSS_WORLDS:
            self._own[name] = value
        if name == "preset":
            asked = self._with_preset(value)
        elif value == "" and name != "hidden":  # an emptied field goes back to the preset's value
            del asked[name]
        return self.load(asked)

    def reset_value(self, name: str) -> None:
        self.editors[name].setFocus()  # or the focus would leave with the button
        if self.is_locked:
            self._change_live(name, getattr(self.preset, name))
        else:
            self.load({key: value for key, value in self.asked.items() if key != name})

    def commit_entries(self) -> bool:
        """Take in text that is still being typed. False if it was refused."""
        return all(field.commit() for field in self.findChildren(TextField))

    def set_locked(self, is_locked: bool, live: Settings | None = None) -> None:
        """During a run, only the settings that may change mid-run stay open."""
        self.is_locked = is_locked
        since = {k: v for k, v in self.asked.items() if v is not self._planned_from.get(k)}
        values = dict(live) if live else checked(since)
        self._live = {name: value for name, value in values.items() if detail(name, "live")}
        self._refresh()

    def _estimate(self) -> None:
        plan, reading, lines = self.plan, self._reading, len(self._reading)

        def measure() -> str:
            from playground.training.estimate import time_ahead

            return time_ahead(plan) if plan is self.plan else ""

        def show(sentence: str) -> None:
            reading[lines:] = filter(None, [sentence])
            self.notes.on_the_world(self.plan, self.plan.settings.but(**self._live), self._reading)

        if takes_minutes(plan):
            show(_ESTIMATING)  # holds the place, or the fields below would move under the pointer
            self.context.ask(measure, show, lambda _: show(""))  # a failure is Start's to report

    def _refuse(self, why: BadInput | str) -> bool:
        self.context.banner.say(why)
        self._refresh()
        return False

    def _change_live(self, name: str, value: Any) -> bool:
        try:
            is_emptied = value == "" and name != "env_args"
            values = checked({name: getattr(self.preset, name) if is_emptied else value})
        except BadInput as error:
            return self._refuse(error)
        self._live |= values
        self._refresh()
        self.changed_live.emit(values)
        self.asked = self.asked | values  # the next run starts as this one goes on
        return True

    def _refresh(self) -> None:
        settings = self.plan.settings.but(**self._live)
        since = [name for name, x in self._live.items() if x != getattr(self.plan.settings, name)]
        changed = [
            name
            for name in (*self.departures, *since)
            if getattr(settings, name) != getattr(self.preset, name)
        ]
        self._show_values(settings, changed)
        self._rule_out_choices()
        self.restore.setVisible(not self.is_locked and bool(changed))
        self.notes.on_the_world(self.plan, settings, self._reading)
        self.notes.on_the_preset(self.plan, self.asked, not self.is_locked)
        self.notes.on_the_switches(settings, changed, not self.is_locked)
        for note in (self.extras, self.switches):
            self.panel.show_note(note, bool(note.text()))

    def _show_values(self, settings: Settings, changed: list[str]) -> None:
        plan, absent = self.plan, {} if settings.changes else {"changes": "come from a run"}
        if self.editors["env_args"].offer(plan.world.parameters):
            self.panel.order_tabs()
        for name, editor in self.editors.items():
            value = getattr(settings, name)
            if name == "env":
                editor.relabel(world_name(settings), "magnify")
            else:
                is_own = name == "preset" and value == (
                    settings.env if settings.env in presets() else "auto"
                )
                editor.show_value("" if is_own else value)
            is_open = not self.is_locked or detail(name, "live") or name == "env"
            reason = "" if is_open else " Press Reset to change it."
            needs = unmet(name, settings, plan)
            if needs and group_of(name) == "Main":  # the two switches never leave
                is_open, reason = False, f" {plan.agent.entry.title} is made to do without it."
            elif needs:
                absent[name] = f"needs {needs[0].words}"
            elif name in SET_UPS:
                reason = f" {switch_in_words(name, settings)}"
            editor.setEnabled(is_open)
            about = plan.agent.entry.adds if name == "agent" else description(name)
            editor.setToolTip(tip(f"{about}{reason}"))
        for name, each in self.panel.rows.items():
            usual = in_words(name, getattr(self.preset, name))
            each.mark(f"the preset's {usual}" if name in changed else None)
        self.panel.absent = absent
        self.panel.arrange()

    def _rule_out_choices(self) -> None:
        plan = self.plan
        is_discrete = plan.interface.decoder.discrete
        reason = f"This preset needs {'continuous' if is_discrete else 'discrete'} actions."
        self.editors["agent"].rule_out_unfit(plan)
        unfit = [name for name in presets() if self._is_own_world() and not self._suits(name)]
        self.editors["preset"].rule_out(dict.fromkeys(unfit, reason))

    def _set_up(self, switch: str) -> None:
        if self.load(SET_UPS[switch].settings | {switch: False}):
            steps = "Press Start, then tick the switch and start again."
            self.context.banner.say(f"{SET_UPS[switch].about} {steps}")

    def _go_plain(self, _: str) -> None:
        self.load(self._with_preset(PLAIN) | {"agent": self.plan.settings.agent})

    def _plan(self, asked: dict[str, Any]) -> tuple[Plan, Settings]:
        """Loading a user's code or trying a new world may take long, so the worker does that."""

        def plan() -> tuple[Plan, Settings]:
            return (made := make_plan(asked)), preset_settings(made, asked)

        env, agent = (str(asked.get(key) or "") for key in ("env", "agent"))
        is_quick = (not env or env in presets() or is_board_file(env)) and not user_code(
            agent, None
        )
        if is_quick and asked.get("preset") != AUTO:
            return plan()
        name = short_name(agent if user_code(agent, None) else env)
        return self.context.wait_for(plan, f"Loading {name}…")

    def _with_preset(self, name: str) -> dict[str, Any]:
        """A preset brings its world, unless the user has made one their own."""
        asked = {"env": self.plan.settings.env} | subject_of(self.asked) | {"preset": name}
        asked |= {key: self.asked[key] for key in ("device", "seed") if key in self.asked}
        if name in presets() and not self._is_own_world():
            del asked["env"]
            if not self._suits(name):
                asked.pop("agent", None)
        return asked

    def _standing(self) -> dict[str, Any]:
        """What was asked for, less the values that have been put back to the preset's."""
        return {
            name: self.asked[name]
            for name, value in checked(self.asked).items()
            if name in SUBJECT or value != getattr(self.preset, name)
        }

    def _is_own_world(self) -> bool:
        is_edited = self.asked.get("env_args") or self.asked.get("tasks")
        is_file = is_board_file(env := self.asked.get("env", "")) or env.lower() in shipped_boards()
        return bool(is_edited or is_file or not self.plan.world.is_known)

    def _suits(self, preset: str) -> bool:
        is_discrete = AGENTS[presets()[preset].settings["agent"]].discrete
        return is_discrete == self.plan.interface.decoder.discrete

    def _restore(self) -> None:
        self.load(subject_of(self.asked))

    def _pick_world(self) -> None:
        self.picker = WorldPicker(self.context, self.plan.settings.env, self.choose_world)
        self.picker.open()

    def _pick_agent(self, name: str) -> None:
        if name == OWN_AGENT:
            path = self.context.choose_file("Choose a file with your agent", "Python (*.py)")
            name = str(path) if path else self.plan.settings.agent
        is_stored = is_complete(self.asked)  # then its values would hide the new agent's own
        self.asked = fewest_settings(self.plan.settings) if is_stored else self._standing()
        self.set_value("agent", name)
