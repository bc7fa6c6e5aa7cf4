"""The runs on the Train page's plots: the present one, and earlier ones in the same world."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from playground.live.series import Curves, Series
from playground.runs.differences import differing, labels, run_name, subject_title, word_for
from playground.settings.schema import Settings

MOST_EARLIER, MOST_IN_ALL = 5, 30  # in one world and in all, not counting pinned runs
GREY = 6  # the colour that no run takes, since true values have it


@dataclass(eq=False)
class Trace:
    """What a run leaves on the plots. Before it starts, it has no path."""

    settings: Settings  # with its mid-run changes
    asked: dict[str, Any] = field(default_factory=dict)
    own: list[str] = field(default_factory=list)  # the settings that differ from the preset's
    path: Path | None = None
    curves: Curves = field(default_factory=lambda: defaultdict(Series))
    step: int = 0
    colour: int = 0
    label: str = ""
    is_finished: bool = False
    is_pinned: bool = False
    is_hidden: bool = False

    @property
    def to_repeat(self) -> dict[str, Any]:
        """The settings that give this run again."""
        changes = {"changes": self.settings.changes} if self.settings.changes else {}
        return {"env": self.settings.env} | self.asked | changes

    def is_of(self, path: Path | None) -> bool:
        return bool(path and self.path and self.path.resolve() == path.resolve())

    def last(self, metric: str) -> float | None:
        values = self.curves[metric].curves()[1]
        return float(values[-1]) if len(values) else None


class History:
    def __init__(self, present: Trace) -> None:
        self.present, self.kept = present, list[Trace]()  # the oldest first

    @property
    def earlier(self) -> list[Trace]:
        return [trace for trace in self.kept if trace.settings.env == self.present.settings.env]

    @property
    def shown(self) -> list[Trace]:
        return [trace for trace in self.earlier if not trace.is_hidden]

    @property
    def pair(self) -> tuple[Trace, Trace] | None:
        """The latest run, if it has finished, and the last before it that has a score."""
        scored = [trace for trace in self.shown if trace.curves["score"]]
        *others, latest = [*scored, self.present] if self.present.path or not scored else scored
        return (latest, others[-1]) if others and latest.is_finished else None

    @property
    def varied(self) -> list[str]:
        return _varied([*self.earlier, self.present])

    @property
    def title(self) -> str:
        """For a figure: the one run's name, or what the runs share and what they vary."""
        traces = [*self.shown, *[self.present] * bool(self.present.path)] or [self.present]
        if len(traces) == 1:
            return run_name(traces[0].settings, traces[0].own)
        varied = _varied(traces)
        first = traces[0].settings
        subject = subject_title(first.but(env_args={}) if "board" in varied else first)
        subject = subject.partition(" on ")[2] if "agent" in varied else subject
        by = " and ".join(map(word_for, varied)) if len(varied) <= 2 else "settings"
        return f"{subject}, by {by or 'run'}"

    def asked_for(self, path: Path, settings: Settings) -> dict[str, Any]:
        """What the user asked of a stored run, if that is still known, or else all it has."""
        for trace in (self.present, *self.kept):
            if trace.is_of(path) and trace.settings.but(changes=settings.changes) == settings:
                return trace.to_repeat
        return settings.model_dump(exclude_none=True)

    def move_on(self, trace: Trace) -> None:
        """Keep the present run, if it drew anything, and put this one in its place."""
        before, self.present = self.present, trace
        if before.path and (before.curves["return"] or before.curves["score"]):
            self.kept.append(before)
        same = [t for t in self.kept if t.is_of(trace.path)]
        loose = [t for t in self.kept if not t.is_pinned and t not in same]
        here = [t for t in loose if t.settings.env == trace.settings.env]
        self.remove(*same, *here[:-MOST_EARLIER], *loose[:-MOST_IN_ALL])
        trace.colour = same[0].colour if same else self._free_colour()
        trace.is_pinned = any(t.is_pinned for t in same)

    def recall(self, traces: list[Trace]) -> None:
        """Runs from an earlier launch."""
        known = [self.present, *self.kept]
        self.kept[:0] = [t for t in traces if not any(other.is_of(t.path) for other in known)]
        if not self.present.path:
            self.move_on(self.present)

    def remove(self, *traces: Trace) -> None:
        self.kept = [trace for trace in self.kept if trace not in traces]
        self.relabel()

    def clear(self) -> None:
        self.remove(*(trace for trace in self.earlier if not trace.is_pinned))

    def relabel(self) -> None:
        """A run that has yet to start, and would only repeat another, gets no label."""
        traces = [*self.earlier, self.present]
        names = labels([(trace.settings, trace.own) for trace in traces])
        if not self.present.path and names[-1] in names[:-1]:
            traces.pop().label = ""
        repeats, seen = Counter(names[: len(traces)]), Counter[str]()
        for trace, name in zip(traces, names, strict=False):
            seen[name] += 1
            is_numbered = repeats[name] > 1 or not name
            trace.label = f"{name}, run {seen[name]}".lstrip(", ") if is_numbered else name

    def _free_colour(self) -> int:
        taken = {GREY, *(trace.colour for trace in self.earlier)}
        return next(colour for colour in count() if colour not in taken)


def _varied(traces: list[Trace]) -> list[str]:
    return list(differing([(trace.settings, trace.own) for trace in traces])[0])
