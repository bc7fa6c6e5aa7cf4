import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT
from made_up import NOISE, made_up

from playground.comparisons.factors import factors_of
from playground.comparisons.report import ComparisonReport

BOTH = [True, False]
GRID = {"replay": BOTH, "target_network": BOTH}


def noise(seed, *arm):
    return NOISE[(seed + sum(n * bool(x) for n, x in enumerate(arm, start=1))) % 5]


def test_each_setting_gets_its_effect_over_all_the_arms():
    def curve(seed, replay, target_network):
        return [200 + 260 * replay + noise(seed, replay, target_network)] * 4

    report = made_up(GRID, curve)
    replay, target = report.as_json()["effects"]
    assert (replay["setting"], replay["from"], replay["to"]) == ("replay", False, True)
    assert replay["difference"] == pytest.approx(260) and replay["clear"]
    assert 240 < replay["low"] < 260 < replay["high"] < 280
    assert target["low"] < 0 < target["high"] and not target["clear"]
    text = report.conclusion()
    assert f"Replay adds 260 points (95%: {replay['low']:.0f} to {replay['high']:.0f})." in text
    assert "Target network makes no difference that 5 seeds can see" in text
    assert "interact" not in text and "=" not in report.text()


def test_an_interaction_is_mentioned():
    def curve(seed, replay, target_network):
        return [100 + 300 * replay * target_network + noise(seed, replay, target_network)]

    assert (
        "Replay and target network interact: replay is worth +300 with target network on but 0 "
        "with target network off."
    ) in made_up(GRID, curve).conclusion()


def test_arms_that_end_alike_are_told_apart_by_their_pace():
    def curve(seed, replay):
        return [20 + 300 * replay + noise(seed, replay)] * 2 + [500, 500]

    report = made_up({"replay": BOTH}, curve)
    text = report.conclusion()
    assert text.startswith("Replay speeds learning") and "the gain is 300 points" in text
    assert (
        "In the final score, replay makes no difference at the end, on any of the 5 seeds." in text
    )
    assert report.as_json()["early_effects"][0]["difference"] == pytest.approx(300)


def test_being_scored_less_often_is_not_learning_faster():
    report = made_up({"gamma": [0.5, 0.9]}, lambda seed, gamma: range(seed, 800, 100))
    for trial in report.trials["gamma=0.9"]:
        trial.curves["score"] = {n: x for n, x in trial.curves["score"].items() if n % 400 == 0}
    assert report.as_json()["early_effects"][0]["difference"] == 0


def test_runs_that_never_solve_it_or_fail_count_against_their_arm():
    def curve(seed, gamma):
        solves_at = {0.5: [0, 9, 9, 9, 9], 0.9: [2, 2, 3, 9, 1], 0.99: [0, 0, None, None, None]}
        if (when := solves_at[gamma][seed]) is not None:
            return [500 * (n >= when) for n in range(4)]
        return None

    report = made_up({"gamma": [0.5, 0.9, 0.99]}, curve)
    assert [[row[1], *row[3:]] for row in report.table()[1:]] == [
        ["5", "1 of 5", "too few solved"],
        ["5", "4 of 5", "300"],
        ["2 of 5", "2 of 5", "too few solved"],
    ]
    assert "leave out 3 failed runs" in report.conclusion()
    data = json.loads(json.dumps(report.as_json(), allow_nan=False))
    assert data["arms"][1]["steps_to_solve"] == [300, 300, 400, 200]
    assert all(0 <= arm["low"] < arm["high"] <= 500 for arm in data["arms"])
    assert all(-500 <= effect["low"] < effect["high"] <= 500 for effect in data["effects"])
    assert all(band.low.min() >= 0 and band.high.max() <= 500 for band in report.bands("score"))


@pytest.mark.parametrize(
    ("setting", "values", "best", "advice"),
    [
        ("learning_rate", [0.01, 0.001, 0.1], 0.1, "try higher"),
        ("learning_rate", [0.01, 0.001, 0.1], 0.001, "try lower"),
        ("learning_rate", [0.01, 0.001, 0.1], 0.01, ""),
        ("n_step", [1, 2, 3], 1, ""),  # there is no lower one
        ("env_args", [{"g": 1}, {"g": 2}, {"g": 3}], {"g": 3}, "try higher"),
    ],
)
def test_it_says_when_the_best_lies_at_the_edge(setting, values, best, advice):
    def curve(seed, **arm):
        return [100 * (arm[setting] == best) + NOISE[seed]]

    text = made_up({setting: values}, curve).conclusion()
    assert "the nearest by 100 points" in text
    assert advice in text and ("edge" in text) == bool(advice)


def test_an_unclear_answer_says_how_many_seeds_would_settle_it():
    report = made_up({"replay": BOTH}, lambda seed, replay: [8 * replay + NOISE[seed]])
    assert report.seeds_to_settle() == report.next_seeds() == 20
    assert "about 20 seeds would settle it" in report.conclusion()


def test_one_seed_claims_nothing():
    report = made_up(GRID, lambda seed, replay, target_network: [300 * replay], seeds=1)
    data = json.loads(json.dumps(report.as_json(), allow_nan=False))
    assert (
        "Replay may add 300 points, but one seed cannot tell that from luck" in data["conclusion"]
    )
    assert (data["arms"][0]["low"], data["effects"][0]["high"], report.next_seeds()) == (
        None,
        None,
        5,
    )


def test_an_ablation_sets_each_change_against_the_baseline():
    parts = {"double": BOTH, "dueling": BOTH, "noisy": BOTH, "n_step": [3, 1]}

    def curve(seed, **arm):
        return [100 * arm["n_step"] + noise(seed, *arm.values())]

    report = made_up(parts, curve, one_at_a_time=True)
    assert report.labels == [
        "baseline",
        "double off",
        "dueling off",
        "noisy layers off",
        "n-step 1",
    ]
    assert [e["difference"] for e in report.as_json()["effects"]] == pytest.approx([0, 0, 0, 200])
    first, second, *_ = report.conclusion().splitlines()
    assert first.startswith("n-step 3 beats 1 by 200 points")
    assert second.startswith("No difference that 5 seeds can see: double (")


def test_an_arm_whose_runs_all_failed_biases_no_effect():
    def curve(seed, replay, target_network):
        score = 300 * replay + 10 * target_network + NOISE[seed]
        return None if replay and target_network else [score]

    found = made_up(GRID, curve).as_json()["effects"]
    assert [effect["difference"] for effect in found] == pytest.approx([300, 10])


@pytest.mark.parametrize(
    "arms",
    [
        {"before": {}, "after": {"gamma": 0.5}},
        {"before": {"gamma": 0.9, "n_step": 1}, "after": {"gamma": 0.5, "n_step": 3}},
    ],
)
def test_settings_that_change_together_are_not_credited_one_by_one(arms):
    (factor,) = factors_of(arms, list(arms))
    assert (factor.setting, factor.values) == ("arm", ["before", "after"])


def test_a_run_that_ended_sooner_keeps_its_last_value():
    report = made_up({"gamma": [0.5]}, lambda seed, gamma: [10, 20, 30][: seed + 1], seeds=3)
    (band,) = report.bands("score")
    assert np.allclose(band.mean, [10, 50 / 3, 20]) and list(band.x) == [100, 200, 300]
    assert list(report.bands("score", by_seconds=True)[0].x) == [1, 2, 3]


def test_a_comparison_of_the_first_release_opens_and_takes_more_seeds(cli):
    shutil.copytree(ROOT / "tests/data/comparison-format-1", "old")
    before = ComparisonReport(Path("old").resolve()).as_json()
    status, output, _ = cli("compare", "old", "--seeds", 3, "--workers", 1, "--json")
    data = json.loads(output)
    assert status == 0 and data["reused"] == 4 and {"folder", "failures"} < set(data)
    for old, new in zip(before["arms"], data["arms"], strict=True):
        assert {"name", "settings", "follows", "steps_to_solve", "measures"} < set(new)
        assert (old["scores"], old["runs"]) == ([-50, -50], new["runs"][:2])
        assert json.loads(Path(new["runs"][2], "run.json").read_text())["seed"] == 2
    assert "another version of the code" in data["conclusion"]
    for words, cause in (("--seeds 2", "has 3 seeds"), ("--gamma 0.5", "only be given more")):
        status, _, errors = cli("compare", "old", *words.split())
        assert status == 2 and cause in errors
