"""Lessons: a question, an experiment, and a conclusion worked out from its runs."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from playground.comparisons.comparison import Comparison
from playground.errors import BadInput
from playground.lessons.lab_rules import check_lab
from playground.lessons.measures import Measure
from playground.paths import home, unused_folder
from playground.planning.applicability import refuse_idle
from playground.planning.plan import Plan
from playground.settings.checking import layered
from playground.settings.field_types import Switch, Whole, Word
from playground.settings.files import from_file
from playground.settings.trust import ask_for_trust


class Variation(BaseModel):
    """Something to try next. Its settings are laid over the lesson's, and its arms over theirs."""

    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    question: str
    label: str = "Try it"
    settings: dict[str, Any] = {}
    arms: dict[str, dict[str, Any]] = {}
    without: list[str] = []  # arms


def _variations(given: Any) -> Any:
    """Text alone is a question with no button."""
    return [{"question": given}] * bool(given.strip()) if isinstance(given, str) else given


class Lesson(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    title: str
    question: str
    explanation: str = ""
    setup: str = ""  # like `look_for`, it is true of these settings only
    equation: str = ""
    look_for: str = ""
    try_next: Annotated[list[Variation], BeforeValidator(_variations)] = []
    picture: Annotated[
        Literal["none", "lab", "moves", "streams", "noise", "values", "paths"], Word
    ] = "none"
    plots: list[Annotated[str, Field(min_length=1)]] = Field(["score"], max_length=4)
    log_scale: Switch = False
    seeds: Whole = 3
    settings: dict[str, Any] = {}
    arms: dict[str, dict[str, Any]] = Field(min_length=1)
    measures: list[Measure] = [Measure(name="Final score", metric="score")]

    def trusted(self, file: Path, trust: bool) -> "Lesson":
        """The lesson with its settings checked as those of this file."""

        def read(values: dict[str, Any]) -> dict[str, Any]:
            ask_for_trust(values := from_file(values, file, trust))
            return values

        def parts(owner: Lesson | Variation) -> dict[str, Any]:
            arms = {name.strip(): read(arm) for name, arm in owner.arms.items()}
            return {"settings": read(owner.settings), "arms": arms}

        variations = [each.model_copy(update=parts(each)) for each in self.try_next]
        return self.model_copy(update=parts(self) | {"try_next": variations})

    @property
    def variation_numbers(self) -> list[int]:
        """Of the things to try next that can be run, and are not just questions."""
        numbered = enumerate(self.try_next, start=1)
        return [n for n, each in numbered if each.settings or each.arms or each.without]

    @property
    def guessed_measure(self) -> Measure | None:
        """The one that a class is asked about beforehand."""
        ranked = sorted(self.measures, key=lambda m: (not m.guess, not m.higher))
        return ranked[0] if ranked and len(self.arms) > 1 else None

    def plan(
        self, seeds: int | None = None, first_seed: Any = None, out: Path | None = None
    ) -> Comparison:
        """A lesson reuses nothing: it trains for real each time."""
        base = layered(self.settings, {} if first_seed is None else {"seed": first_seed})
        folder = out or unused_folder(home() / "lessons", self.title)
        comparison = Comparison.plan(
            base, self.arms, self.seeds if seeds is None else seeds, folder, fresh=True
        )
        refuse_idle([self.settings], list(comparison.plans.values()))
        if self.picture == "lab":
            check_lab(comparison)
        for measure in self.measures:
            _check_probe_applies(measure, comparison.plans)
        comparison.lesson = self.model_dump()
        return comparison

    def conclusion(self, values: list[dict[str, list[float]]]) -> str:
        """`values` holds, for each measure, each arm's number from each finished run."""
        if not any(arm for measure in values for arm in measure.values()):
            return "No run has finished."
        return "\n".join(map(Measure.sentence, self.measures, values))


def _check_probe_applies(measure: Measure, plans: Mapping[str, Plan]) -> None:
    """Reject an expectation about the weights that an arm could never have a value for."""
    if measure.over != "weights" or not (measure.higher or measure.below is not None):
        return
    from playground.lessons.probes import can_probe  # imports torch

    values = {name: [0.0] * can_probe(plan, measure.metric) for name, plan in plans.items()}
    if arm_names := measure.find_arms_without_data(values):
        raise BadInput(
            f"The measure {measure.name!r} has no value for the arm {arm_names[0]}: "
            f"{measure.metric} needs a gridworld, and an error in V or A needs a dueling agent "
            "too. Expect it of another arm, or change the metric."
        )
