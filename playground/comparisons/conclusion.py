"""Puts a comparison's effects into sentences."""

import math
from collections.abc import Sequence

from playground.comparisons.effects import Effect, Interaction, Ranking
from playground.comparisons.factors import Factor
from playground.comparisons.labels import listed, uncapitalised
from playground.comparisons.statistics import FEWEST_SOUND, MOST_SUGGESTED, figures
from playground.errors import BadInput
from playground.settings.checking import checked

MOST_NAMED = 4


def about_settings(finals: Sequence[Ranking], earlies: Sequence[Ranking]) -> list[str]:
    """A line for each. Where many show nothing, as in an ablation, they share one."""
    early = {ranking.factor.title: ranking for ranking in earlies}
    pairs = [(final, early.get(final.factor.title)) for final in finals]
    idle = [
        final
        for final, sooner in pairs
        if len(final.effects) == 1
        and final.effects[0].gap.spread > 0
        and not _is_suggestive(final.effects[0])
        and not (sooner and sooner.effects[0].is_clear)
    ]
    if len(idle) < 3:
        return [_about_setting(*pair) for pair in pairs]
    effects = [final.effects[0] for final in idle]
    names = [f"{_change(effect)} ({_interval(effect)})" for effect in effects]
    return [
        *(_about_setting(*pair) for pair in pairs if pair[0] not in idle),
        f"No difference that {min(e.seeds for e in effects)} seeds can see: {listed(names)}.",
    ]


def _about_setting(final: Ranking, early: Ranking | None) -> str:
    """What it does to the final score, and to the pace of learning if that is clear."""
    sentences = [_switch(final.effects[0]) if final.factor.is_switch else _levels(final)]
    if early and (clear := [lead for lead in early.leads if lead.is_clear]):
        if any(lead.is_clear for lead in final.leads):
            sentences.append(_pace(clear, is_also=early.best == final.best))
        else:  # what is known comes first
            sentences = [_pace(clear), f"In the final score, {_joined(sentences[0], final.factor)}"]
    return " ".join(filter(None, [*sentences, _at_the_edge(final)]))


def about_interaction(found: Interaction) -> str:
    factor, other = found.factor, found.other
    sizes = figures([*found.gains.values()], sign="+")
    gains = [f"{size} with {other.phrase(n)}" for size, n in zip(sizes, found.gains, strict=True)]
    return (
        f"{factor.title} and {uncapitalised(other.title)} interact: "
        f"{_change(found)} is worth "
        f"{listed(gains, 'but')}."
    )


def _at_the_edge(ranking: Ranking) -> str:
    """Whether the best of some numbers may lie beyond those that were tried."""
    factor, leads = ranking.factor, ranking.leads
    is_telling = len(leads) > 1 or leads[0].is_clear
    if not (factor.numbers and is_telling and leads[0].gap.difference > 0):
        return ""
    for level, side, nudge in ((0, "lower", -1), (len(factor.numbers) - 1, "higher", 1)):
        if ranking.best == level and _can_pass(factor, factor.values[level], nudge):
            return f"The best lies at the edge: try {side} values too."
    return ""


def open_question(rankings: Sequence[Ranking]) -> tuple[int | None, str]:
    """How many seeds would settle the nearest of the unclear effects, and that in words."""
    leads = [lead for ranking in rankings for lead in ranking.leads]
    unclear = [lead for lead in leads if not lead.is_clear and lead.gap.difference]
    if leads and max(lead.seeds for lead in leads) < 2:
        return FEWEST_SOUND, f"Use {FEWEST_SOUND} seeds or more."
    needs = [(seeds, lead) for lead in unclear if (seeds := lead.seeds_to_show)]
    if not needs:
        what = "Any other gap" if len(unclear) < len(leads) else "Any gap"
        small = f"{what} is small beside the noise: it would take over {MOST_SUGGESTED:,} seeds."
        return None, small * any(lead.seeds > 1 for lead in unclear)
    seeds, lead = min(needs, key=lambda need: need[0])
    seeds, factor = max(seeds, FEWEST_SOUND), lead.factor
    gap = f"between {factor.phrase(lead.end)} and {factor.labels[lead.start]}"
    return seeds, (
        f"If the final gap {gap} is as large as it looks, about {seeds} seeds would settle it."
    )


def _switch(effect: Effect) -> str:
    name, is_gain = effect.factor.title, effect.gap.difference > 0
    verb, size = ("add", effect) if is_gain else ("cost", effect.towards(effect.start))
    if effect.is_clear:
        return f"{_does(name, verb)} {_points(size)}."
    if _is_suggestive(effect):
        return f"{name} may {verb} {_points(size)}, but {_doubt(effect)}."
    return f"{_does(name, 'make')} no {_unseen(effect)}."


def _levels(ranking: Ranking) -> str:
    factor, leads = ranking.factor, ranking.leads
    best = _opening(factor, ranking.best)
    if clear := [lead for lead in leads if lead.is_clear]:
        close = [lead for lead in leads if not lead.is_clear]
        doubt = f" It is not clearly ahead of {_names(close, 'or')}." if close else ""
        return f"{best} beats {_beaten(clear)}.{doubt}"
    widest = leads[-1]
    if _is_suggestive(widest):
        return f"{best} may beat {_beaten([widest])}, but {_doubt(widest)}."
    pair = f"{factor.labels[widest.end]} against {factor.labels[widest.start]}: "
    return f"{_does(factor.title, 'make')} no {_unseen(widest, pair)}."


def _pace(leads: Sequence[Effect], is_also: bool = False) -> str:
    factor, best = leads[0].factor, leads[0].end
    if factor.is_switch:
        name = "It also" if is_also else factor.title
        verb, noun = ("speed", "gain") if factor.values[best] else ("slow", "loss")
        claim, size = f"{_does(name, verb)} learning", f"the {noun} is {_points(leads[0])}"
    else:
        name = "It also" if is_also else _opening(factor, best)
        claim = f"{name} learns {'fastest' if len(factor.values) > 2 else 'faster'}"
        size = f"it beats {_beaten(leads)}"
    return f"{claim}: over the first half of training, {size}."


def _does(name: str, verb: str) -> str:
    return f"{name} {verb}{'s' * (not name.endswith('s'))}"


def _change(step: Effect | Interaction) -> str:
    factor = step.factor
    if factor.is_switch:
        return uncapitalised(factor.title)
    return f"{factor.phrase(step.end)} in place of {factor.labels[step.start]}"


def _interval(effect: Effect) -> str:
    return " to ".join(figures(effect.gap[1:3], sign="+"))


def _beaten(leads: Sequence[Effect]) -> str:
    return f"{_names(leads, 'and')}{', the nearest' * (len(leads) > 1)} by {_points(leads[0])}"


def _names(leads: Sequence[Effect], last: str) -> str:
    if len(leads) > MOST_NAMED:
        return f"{len(leads)} others"
    return listed([lead.factor.labels[lead.start] for lead in leads], last)


def _points(effect: Effect) -> str:
    size, low, high = figures(effect.gap[:3])
    points = f"{size} point{'s' * (size != '1')}"
    if effect.seeds < 2:
        return points
    return (
        f"{points} on every seed" if not effect.gap.spread else f"{points} (95%: {low} to {high})"
    )


def _is_suggestive(effect: Effect) -> bool:
    """Not clear, yet with no interval that holds zero."""
    return bool(effect.gap.difference) and not effect.gap.low <= 0 <= effect.gap.high


def _doubt(effect: Effect) -> str:
    return "one seed cannot tell that from luck" if effect.seeds < 2 else "that could still be luck"


def _unseen(effect: Effect, pair: str = "") -> str:
    if effect.seeds < 2:
        return "difference on the one seed"
    if not effect.gap.spread:
        return f"difference at the end, on any of the {effect.seeds} seeds"
    if effect.seeds < FEWEST_SOUND:
        return f"clear difference with only {effect.seeds} seeds ({pair}{_interval(effect)})"
    return f"difference that {effect.seeds} seeds can see ({pair}{_interval(effect)})"


def _opening(factor: Factor, level: int) -> str:
    """A value's own spelling is kept, even at the start of a sentence."""
    words = factor.phrase(level)
    return words if words == factor.labels[level] else factor.title + words[len(factor.title) :]


def _joined(sentence: str, factor: Factor) -> str:
    return uncapitalised(sentence) if sentence.startswith(factor.title) else sentence


def _can_pass(factor: Factor, value: float, nudge: int) -> bool:
    if factor.is_argument:
        return True
    beyond = value + nudge if isinstance(value, int) else math.nextafter(value, nudge * math.inf)
    try:
        return bool(checked({factor.setting: beyond}))
    except BadInput:
        return False
