import json
import math
import tomllib
from pathlib import Path

import numpy as np
import pytest
from helpers import CORRIDOR, SARSA, flags, posix_only, spawn
from made_up import Simulated

from playground.comparisons.report import ComparisonReport
from playground.errors import BadInput, RunFailed
from playground.planning.plan import plan_for
from playground.settings.files import read_settings, to_toml
from playground.tuning.search import merit
from playground.tuning.space import space_for
from playground.tuning.tuning import Tuning
from playground_agents.catalogue import AGENTS

PLAIN = {"env": "CartPole-v1", "preset": "plain", "steps": 8000}
LEARNING_RATES = {"learning_rate": [0.001, 0.005]}


def luck(settings):
    return np.random.default_rng([settings.seed, int(settings.learning_rate * 1e6)]).normal()


def tuned(budget, **settings):
    tuning = Tuning([PLAIN | settings], budget, None)
    list(tuning.run())
    return tuning


def test_it_finds_the_peak_in_its_budget_prunes_and_confirms_on_fresh_seeds(monkeypatch):
    pool = Simulated(monkeypatch, lambda s: luck(s) - 30 * abs(math.log(s.learning_rate / 0.005)))
    tuning = tuned(70, gamma=0.9)
    data, seeds = tuning.outcome.as_json(), [len(c.merits) for c in tuning.record.candidates]
    assert data["better"] and data["score"] > -2 and data["default_score"] < -45
    assert 65 <= pool.now <= 70 and min(seeds.count(1), seeds.count(4)) > 2
    search, fresh = pool.ran[: sum(seeds)], pool.ran[sum(seeds) :]
    for name in ("seed", "eval_seed"):
        assert not {getattr(s, name) for s in search} & {getattr(s, name) for s in fresh}
    assert {(s.gamma, s.steps, s.agent) for s in pool.ran} == {(0.9, 8000, "dqn")}
    written = plan_for(read_settings(Path(data["file"]))).settings
    assert written.learning_rate == 0.005 and written == fresh[-1].but(seed=0)


def test_a_winner_that_was_only_lucky_is_not_kept(monkeypatch):
    def score(settings):
        is_start = settings == start.but(seed=settings.seed, eval_seed=settings.eval_seed)
        return luck(settings) + (0 if is_start else 20 if settings.seed < 100 else -20)

    start = plan_for(PLAIN).settings
    Simulated(monkeypatch, score)
    outcome = tuned(20).outcome
    assert "no better than the starting point" in outcome.conclusion and not outcome.is_better
    assert outcome.score == outcome.default_score
    assert tomllib.loads(outcome.file.read_text()) == PLAIN | {"agent": "dqn"}


def test_it_goes_on_from_where_it_was_stopped(monkeypatch):
    pool = Simulated(monkeypatch, luck)
    first = Tuning([PLAIN], 1000, Path("out"))
    work = first.run()
    while len(pool.ran) < 12:
        next(work)
    work.close()
    kept, before = first.record.candidates, {repr(settings) for settings in pool.ran}
    second = Tuning([PLAIN], 20, Path("out"))
    assert second.record.candidates == kept and "goes on from" in second.introduction()
    list(second.run())
    assert second.record.trials > first.record.trials
    assert not before & {repr(settings) for settings in pool.ran[12:]}
    with pytest.raises(BadInput, match="tuning of other settings"):
        Tuning([PLAIN | {"steps": 9000}], 20, Path("out"))


def test_failed_trials_never_win_and_nothing_but_failures_is_an_error(monkeypatch):
    Simulated(monkeypatch, lambda s: None if s.layer_norm else s.n_step + luck(s))
    tuning = tuned(30)
    assert any(c.error for c in tuning.record.candidates)
    assert "layer_norm" not in tuning.outcome.changes
    pool = Simulated(monkeypatch, lambda _: None)
    with pytest.raises(RunFailed, match="it broke"):
        tuned(1000, seed=1)
    assert pool.now < 10


def test_failed_baseline_is_not_reported_as_an_improvement(monkeypatch):
    def score(settings):
        is_start = settings == start.but(seed=settings.seed, eval_seed=settings.eval_seed)
        return None if is_start else luck(settings)

    start = plan_for(PLAIN).settings
    Simulated(monkeypatch, score)
    outcome = tuned(20).outcome
    assert not outcome.is_better
    assert "no baseline" in outcome.conclusion


def test_continued_tuning_pools_the_confirmations_of_the_same_settings(monkeypatch):
    Simulated(monkeypatch, lambda s: luck(s) + 50 * (s.learning_rate == 0.005))
    monkeypatch.setattr("playground.tuning.tuning.space_for", lambda *_: LEARNING_RATES)
    first, second = tuned(20), tuned(20)
    confirmations = [ComparisonReport(each.confirmation.folder) for each in (first, second)]
    scores = [score for report in confirmations for score in report.scores(report.arms[1])]
    assert f"On {len(scores)} fresh seeds" in second.outcome.conclusion
    assert second.outcome.score == pytest.approx(np.mean(scores))


@posix_only
@pytest.mark.parametrize("link_name", [".trials", "confirmation-1"])
def test_tuning_rejects_a_link_and_leaves_its_target_unchanged(monkeypatch, link_name):
    Simulated(monkeypatch, luck)
    work = Tuning([PLAIN], 1000, Path("out")).run()
    next(work), work.close()
    (notes := Path("private/0/notes.txt")).parent.mkdir(parents=True)
    notes.write_text("mine")
    Path("out", link_name).symlink_to(Path("private").resolve())
    with pytest.raises(BadInput, match="is a link"):
        list(Tuning([PLAIN], 20, Path("out")).run())
    assert set(Path("private").rglob("*")) == {notes.parent, notes}


@posix_only
def test_write_error_fails_the_tuning_and_is_not_stored_as_a_trial():
    def limit_file_size():
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))

    arguments = *flags(PLAIN), "--budget", 60, "--workers", 1, "--out", "out"
    process = spawn("tune", *arguments, preexec_fn=limit_file_size)
    _, stderr = process.communicate(timeout=120)
    assert process.returncode == 1
    assert "The disk refused" in stderr
    candidates = json.loads(Path("out/tuning.json").read_text())["candidates"]
    assert [each for each in candidates if each["error"] or each["is_over"]] == []


@pytest.mark.parametrize("agent", [*AGENTS, SARSA])
def test_only_settings_that_the_agent_heeds_are_searched(agent):
    is_continuous = agent in AGENTS and not AGENTS[agent].discrete
    asked = {"env": "Pendulum-v1" if is_continuous else "gridworld-static", "agent": agent}
    plan = plan_for(asked)
    space = space_for(plan, {"gamma"})
    assert "learning_rate" in space and not {"gamma", *plan.agent.entry.unused} & set(space)
    assert ("actor_learning_rate" in space) == is_continuous
    assert ("exploration_end" in space) == (agent not in ("sac", "rainbow"))
    for name, ladder in space.items():
        assert getattr(plan_for(asked | {name: ladder[-1]}).settings, name) == ladder[-1]


def test_late_scores_count_most_and_an_early_end_keeps_its_score():
    assert merit({50: 0, 100: 8}, 100) == 7
    assert merit({50: 0, 100: 8}, 200) == 8 * 63 / 64


def test_the_command_tunes_a_world_of_ones_own_for_real(cli, monkeypatch):
    monkeypatch.setattr("playground.tuning.budget.OVERTIME", 300)  # however busy the machine is
    words = "--env", CORRIDOR, "--preset", "plain", "--steps", 60, "--eval-episodes", 1
    status, output, _ = cli("tune", *words, "--budget", 3, "--workers", 1, "--json")
    data = json.loads(output)
    assert status == 0 and data["score"] >= data["default_score"]
    assert cli("train", data["file"], "--trust")[0] == 0


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--budget 0", "Give 1 to"),
        ("--budget nan", "finite"),
        ("--budget 5 --workers 0", "at least 1"),
        ("--budget 5 --priority-alpha 0.1", "no effect"),
        ("--budget 5 --out .", "something other than a tuning"),
        ("settings.toml --budget 5", "Nothing is left to tune"),
    ],
)
def test_bad_requests_are_refused(cli, words, cause):
    Path("settings.toml").write_text(to_toml(plan_for(PLAIN).settings))
    status, _, errors = cli("tune", *words.split())
    assert status == 2 and cause in errors
