"""One number from each run of a lesson, and what the lesson expects of it."""

from collections.abc import Mapping, Sized
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict

from playground.comparisons.statistics import differ, estimate
from playground.runs.metrics import metric_named
from playground.settings.field_types import Real, Switch, Word


class Measure(BaseModel):
    """One number from each run, and what the lesson expects of it."""

    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    name: str
    metric: str
    minus: str = ""
    over: Annotated[Literal["end", "all", "second half", "switch", "weights"], Word] = "end"
    share_above: Real | None = None
    higher: str = ""
    lower: str = ""
    below: Real | None = None
    arm: str = ""  # the one that `below` is expected of, if not all
    expected: Switch = True  # off where the settings are not those that it was expected of
    guess: str = ""  # a question whose answer is the arm that comes out highest

    @property
    def is_share(self) -> bool:
        return self.share_above is not None or metric_named(self.metric).is_share

    def find_arms_without_data(self, values: Mapping[str, Sized]) -> list[str]:
        """Return the arms for which the expectation needs a value and `values` has none."""
        if self.below is not None and not self.arm:
            return [] if any(values.values()) else list(values)
        required = [self.arm] if self.below is not None else [self.higher, self.lower]
        return [name for name in required if name and not values[name]]

    def holds(self, values: dict[str, list[float]]) -> bool | None:
        """Whether the runs meet the expectation. None without an expectation, or without data."""
        if self.find_arms_without_data(values):
            return None
        if self.below is not None:
            arms = [values[self.arm]] if self.arm else values.values()
            return all(np.mean(arm) < self.below for arm in arms if arm)
        if not self.higher:
            return None
        high, low = values[self.higher], values[self.lower]
        return differ(high, low) and bool(np.mean(high) > np.mean(low))

    def text(self, values: list[float]) -> str:
        """Of one arm."""
        is_negligible = min(values) > 0 and max(values) < 1e-3 and not self.is_share
        return "under 0.001" if is_negligible else estimate(values).text(self.is_share)

    def sentence(self, values: dict[str, list[float]]) -> str:
        figures = ", ".join(f"{name} {self.text(arm)}" for name, arm in values.items() if arm)
        verdict = self.verdict(values)
        found = f"{figures}. {verdict[:1].upper()}{verdict[1:]}".strip()
        return f"{self.name}: {found if figures else 'no run has this measure.'}"

    def verdict(self, values: dict[str, list[float]]) -> str:
        """On the expectation, if there is one."""
        if arm_names := self.find_arms_without_data(values):
            return f"no run of {' or '.join(arm_names)} has this measure."
        holds = self.holds(values)
        if self.below is not None:
            that = f"for {self.arm}, that" if self.arm else "that"
            expected = ", as expected" if holds and self.expected else ""
            return f"{that} is {'below' if holds else 'not below'} {self.below:g}{expected}."
        if not self.higher:
            return ""
        if not differ(values[self.higher], values[self.lower]):
            arms = f"{self.higher} and {self.lower}"
            if min(len(values[self.higher]), len(values[self.lower])) < 3:
                return f"it takes more seeds to tell {arms} apart."
            return f"with these seeds, the gap between {arms} is within the noise."
        high, low = (self.higher, self.lower) if holds else (self.lower, self.higher)
        opening = "as expected," if holds else "against expectation,"
        return f"{opening if self.expected else 'here'} {high} is clearly above {low}."

    @property
    def question(self) -> str:
        return self.guess or f"Which arm will be highest in “{self.name}”?"

    def answer(self, values: dict[str, list[float]]) -> str:
        """To `question`."""
        means = {name: float(np.mean(arm)) for name, arm in values.items() if arm}
        leaders = [name for name, mean in means.items() if np.isclose(mean, max(means.values()))]
        if len(leaders) == len(means):
            return "All came out the same." if len(means) > 1 else ""
        best = values[leaders[0]]
        near = [name for name in means if name not in leaders and not differ(best, values[name])]
        unsure = "is within the noise" if len(best) > 2 else "needs more seeds"
        doubt = f" The gap to {', '.join(near)} {unsure}." if near else ""
        return f"Highest: {' and '.join(leaders)}.{doubt if len(best) > 1 else ''}"
