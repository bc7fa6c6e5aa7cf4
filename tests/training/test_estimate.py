import pytest

from playground.planning.plan import plan_for
from playground.training import estimate
from playground.training.collector import Collector
from playground.training.learner import Learner

PONG = {"env": "ALE/Pong-v5", "steps": 810_000, "hidden": [8], "precision": "float32"}


@pytest.fixture(autouse=True)
def slow_machine(monkeypatch):
    """On its clock a step takes 1 ms, an update 16 ms, and nothing else any time."""
    now, step, learn = [0.0], Collector.step, Learner.learn

    def timed_step(*args):
        now[0] += 0.001
        return step(*args)

    def timed_learn(*args):
        found = learn(*args)
        now[0] += 0.016 * sum(found[:1])
        return found

    monkeypatch.setattr(Collector, "step", timed_step)
    monkeypatch.setattr(Learner, "learn", timed_learn)
    for module in ("estimate", "trainer"):
        monkeypatch.setattr(f"playground.training.{module}.perf_counter", lambda: now[0])


def test_the_estimate_counts_the_warm_up_and_the_updates():
    assert estimate.training_seconds(plan_for(PONG)) == pytest.approx(810 + 1600)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"steps": 30_000}, "about 70 seconds"),
        ({"steps": 10**7}, "about 8 hours"),
        ({"stop_at": 15}, "up to 40 minutes"),
        ({"max_seconds": 300}, "about 5 minutes"),
        ({"agent": "pqn", "batch_size": 64, "passes": 1}, "about 17 minutes"),
    ],
)
def test_it_follows_the_settings(settings, words):
    assert words in estimate.time_ahead(plan_for(PONG | settings))


def test_there_is_none_for_a_short_run_or_for_bursts_too_long_to_time():
    for settings in ({"steps": 5000}, {"burst": 256, "steps_per_update": 1024}):
        assert estimate.time_ahead(plan_for(PONG | settings)) == ""
