"""What each command does. Each imports what it needs: torch and Qt are slow to load."""

import sys
import textwrap
from argparse import Namespace
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from textwrap import indent
from typing import TYPE_CHECKING, Any

from playground.errors import BadInput, NeedsTrust
from playground.evaluation.wording import in_words, share
from playground.paths import short_name
from playground.planning.plan import Plan, plan_for
from playground.planning.summary import preset_extras, world_reading
from playground.runs.stored import StoredRun
from playground.settings.checking import checked, layered
from playground.settings.files import read_settings
from playground.settings.value_text import to_text
from playground.system.imports import importing
from playground.system.interrupts import drive
from playground.system.shell import command_line
from playground.worlds.shipped_boards import known_as, shipped_boards
from playground_envs.usercode import split_reference, user_code

if TYPE_CHECKING:
    from playground.comparisons.comparison import Comparison
    from playground.training.session import Session

Result = tuple[dict[str, Any], str]  # for --json, and for people


def run(args: Namespace) -> Result:
    command = COMMANDS[args.command]
    try:
        return command(args)
    except NeedsTrust as doubt:
        if not (sys.stdin and sys.stdin.isatty()):
            raise
        print(f"{doubt.question} Run it? [y/N] ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise
    args.trust = True
    return command(args)


def window(args: Namespace) -> Result:
    from playground.gui.launch import launch

    launch(args.path, args.trust)
    return {}, ""


def train(args: Namespace) -> Result:
    plan = plan_for(*(layers := _layers(args)))
    extras = preset_extras(plan, layered(*layers))
    about = [f"{extras} --preset plain leaves them out."] * bool(extras) + world_reading(plan)
    with importing():
        from playground.training.session import Session
    from playground.training.estimate import time_ahead

    about += filter(None, [time_ahead(plan)])
    return _run_session(lambda: Session.start(plan, args.out), about)


def resume(args: Namespace) -> Result:
    with importing():
        from playground.training.session import Session

    for role in {"env", "agent"} & set(args.settings):
        names = args.settings[role], getattr(StoredRun(args.path).record, role)
        if not all(map(split_reference, names)):
            raise BadInput(f"--{role} only says where a run's own file.py is now. Leave it out.")
    return _run_session(lambda: Session.resume(args.path, args.trust, args.settings))


def evaluate(args: Namespace) -> Result:
    with importing():
        from playground import api

    weights = {"best": args.best, "step": args.step}
    result = api.evaluate(args.path, **weights, trust=args.trust, **args.settings)
    world = f"{short_name(result['env'])} {to_text(result['env_args'])}".strip()
    return result, f"{in_words(result)}\nWorld: {world}\nStep: {result['step']:,}"


def compare(args: Namespace) -> Result:
    from playground.comparisons.request import requested

    options = args.seeds, args.out, args.one_at_a_time, args.fresh, args.trust
    return _run_comparison(requested(args.file, args.settings, args.vary, *options), args)


def tune(args: Namespace) -> Result:
    from playground.cli.progress import with_progress
    from playground.tuning.tuning import Tuning

    tuning = Tuning(_layers(args), args.budget, args.out)
    print(tuning.introduction())
    try:
        with closing(tuning.run(args.workers, args.cluster)) as work:
            drive(with_progress(work, tuning.state), [])
    except KeyboardInterrupt:
        raise KeyboardInterrupt(
            f"Stopped. The trials so far are in {tuning.folder}. Repeat the command to continue."
        ) from None
    outcome = tuning.outcome
    assert outcome
    command = command_line(["playground", "train", str(outcome.file), *_trust([tuning.start])])
    return outcome.as_json(), f"{outcome.text()}\nTo train with it: {command}"


def lesson(args: Namespace) -> Result:
    from playground.lessons.changing import settings_in_words, tried
    from playground.lessons.reading import find_lesson, shipped_lessons

    if not args.name:
        questions = {name: found.question for name, found in shipped_lessons().items()}
        return {"lessons": questions}, _columns(questions)
    chosen = find_lesson(args.name, args.trust)
    if args.variation is not None:
        chosen = tried(chosen, args.variation)
    comparison, asked = chosen.plan(args.seeds, args.seed, args.out), chosen.guessed_measure
    arms = (
        f"  {name}: {settings_in_words(arm) or 'no change'}" for name, arm in chosen.arms.items()
    )
    opening = [
        f"{chosen.title}\n{chosen.question}",
        chosen.explanation,
        indent(chosen.equation, "    "),
        "\n".join(filter(None, [chosen.setup, *arms])),
        f"Guess first. {asked.question}" if asked else "",
    ]
    print(*filter(None, opening), sep="\n\n", end="\n\n")
    data, text = _run_comparison(comparison, args)
    for number, variation in enumerate(chosen.try_next, start=1):
        flag = f" (--try {number})" if number in chosen.variation_numbers else ""
        text += f"\nTry next{flag}: {variation.question}"
    return data, text


def export(args: Namespace) -> Result:
    from playground.export.files import EPISODES, OF_AN_AGENT, check_destination, is_of_a_lesson
    from playground.export.run import export_run
    from playground.runs.stored import FINAL, INDEX

    check_destination(args.to, args.force)
    kind, weights, which = args.to.suffix.lower(), FINAL, dict[str, int]()
    if (args.best or args.step is not None) and kind not in OF_AN_AGENT:
        flag = "--best" if args.best else "--step"
        raise BadInput(f"{flag} chooses the weights for {', '.join(OF_AN_AGENT)}. Leave it out.")
    if args.values and kind not in EPISODES:
        raise BadInput(f"--values draws on an episode, as {' or '.join(EPISODES)}. Leave it out.")
    if kind in OF_AN_AGENT and not (args.path / INDEX).exists():
        weights, which["step"] = StoredRun(args.path).weights_file(args.best, args.step)
    if kind in (".png", ".svg"):
        from playground.gui.launch import export_figure

        export_figure(args.path, args.to, args.trust)
    elif is_of_a_lesson(args.path, kind):
        from playground.gui.launch import export_lesson

        export_lesson(args.path, args.to, args.trust)
    elif args.values:
        from playground.gui.launch import export_episode

        export_episode(args.path, args.to, weights, args.trust)
    else:
        export_run(args.path, args.to, weights, args.trust)
    whose = "".join(f", of the agent at step {step:,}" for step in which.values())
    return {"file": str(args.to.resolve()), **which}, f"Saved {args.to}{whose}"


def list_everything(args: Namespace) -> Result:
    from playground.lessons.reading import shipped_lessons
    from playground.planning.presets import GENERAL, presets
    from playground_agents.catalogue import AGENTS
    from playground_envs.ids import families

    worlds, tuned = families(), {p.name: p.about for p in presets().values() if p.is_tuned}
    sections = {
        "tuned_worlds": tuned,
        "boards": {name: shipped.about for name, shipped in shipped_boards().items()},
        "agents": {name: entry.title for name, entry in AGENTS.items()},
        "presets": GENERAL | {p.name: p.about for p in presets().values() if not p.is_tuned},
        "lessons": {name: found.question for name, found in shipped_lessons().items()},
    }
    others = {name: ", ".join(i for i in ids if i not in tuned) for name, ids in worlds.items()}
    shown = {**sections, "other_worlds": {name: ids for name, ids in others.items() if ids}}
    text = "\n\n".join(
        f"{name.replace('_', ' ').capitalize()}\n{_columns(rows)}" for name, rows in shown.items()
    )
    return {"worlds": worlds, **sections}, text


def _layers(args: Namespace) -> list[dict[str, Any]]:
    if str(args.file).lower() in ("on", "off", "true", "false") and not args.file.exists():
        raise BadInput(f"A switch takes no {args.file}. Write it as --replay or --no-replay.")
    return [read_settings(args.file, args.trust) if args.file else {}, checked(args.settings)]


def _trust(plans: Iterable[Plan]) -> list[str]:
    """For a command that will read the names of the user's own code from a file."""
    return ["--trust"] * any(p.agent.code or user_code(p.settings.env, None) for p in plans)


def _run_session(begin: Callable[[], "Session"], about: Sequence[str] = ()) -> Result:
    from playground.cli.progress import with_progress

    session = begin()  # after those imports: until it is driven, Ctrl-C cannot save it
    trainer, progress = session.trainer, session.trainer.progress

    def state() -> tuple[float, str]:
        score = f", score {progress.scores['score']:.2f}" if progress.scores else ""
        speed = progress.step / progress.train_seconds
        return trainer.share_done, f"step {progress.step:,}, {speed:,.0f} steps/s{score}"

    print(
        f"Training {trainer.settings.agent} on {known_as(trainer.settings)}, "
        f"on {trainer.device.type} ({trainer.device_description})."
    )
    said = [*about, *session.notes]
    print(*said, sep="\n", end="\n" if said else "")
    try:
        with closing(with_progress(session.steps(), state)) as steps:  # type: ignore[type-var]
            drive(steps, [session])
    except KeyboardInterrupt:
        command = command_line(["playground", "resume", str(session.path)])
        raise KeyboardInterrupt(
            f"Stopped at step {progress.step:,}. To continue: {command}"
        ) from None
    result = session.result()
    won = "" if result.won is None else f", winning {share(result.won)} of games,"
    summary = (
        f"Score {result.score:.2f}{won} after {result.steps:,} steps and "
        f"{result.train_seconds:.1f} s of training."
    )
    notes = [note for note in result.notes if note not in said]
    if progress.settling.is_settled:
        notes.append("The score had settled, so the run ended by itself.")
    if result.still_improving:
        words = ["playground", "resume", str(session.path), "--steps", str(2 * result.steps)]
        notes.append(f"It was still improving. To go on: {command_line(words)}")
    return result.as_json(), "\n".join([summary, *notes, f"Saved in {result.path}"])


def _run_comparison(comparison: "Comparison", args: Namespace) -> Result:
    from playground.cli.progress import with_progress
    from playground.lessons.report import read_report

    command = ["playground", "compare", str(comparison.folder), *_trust(comparison.plans.values())]
    try:
        with closing(comparison.run(args.workers, getattr(args, "cluster", None))) as work:
            drive(with_progress(work, comparison.state), [])
    except KeyboardInterrupt:
        raise KeyboardInterrupt(
            f"Interrupted. Finished runs are kept. To continue: {command_line(command)}"
        ) from None
    report = read_report(comparison.folder)
    data = report.as_json() | {"reused": comparison.reused}
    lines = [report.text(), f"Saved in {comparison.folder}"]
    if comparison.reused:
        share = f"{comparison.reused} of the {len(comparison.all_jobs)} runs"
        anew = " --fresh trains them anew, in a new directory." * bool(args.vary)
        lines.insert(-1, f"{share} were reused from before.{anew}")
    if args.command == "compare" and (seeds := report.next_seeds()):
        lines.append(f"To add seeds: {command_line([*command, '--seeds', str(seeds)])}")
    return data, "\n".join(lines)


def _columns(rows: dict[str, str]) -> str:

    width = max(map(len, rows)) + 2
    wrap = textwrap.TextWrapper(100, subsequent_indent=" " * (width + 2), break_on_hyphens=False)
    return "\n".join(wrap.fill(f"  {name:{width}}{text}") for name, text in rows.items())


COMMANDS: dict[str, Callable[[Namespace], Result]] = {
    "window": window,
    "train": train,
    "resume": resume,
    "eval": evaluate,
    "compare": compare,
    "tune": tune,
    "lesson": lesson,
    "export": export,
    "list": list_everything,
}
