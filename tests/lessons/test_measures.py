from pathlib import Path

import pytest

from playground.errors import BadInput
from playground.lessons.measures import Measure
from playground.lessons.reading import read_lesson
from playground.lessons.report import ProbedTrial


@pytest.mark.parametrize(
    ("metric", "curve", "expected"),
    [
        ("return", {10: 10, 20: 10, 30: 10, 40: 10, 500: 460, 1000: 500}, 500),
        ("length", {400: 400, 800: 400, 900: 100, 950: 50, 1000: 50}, 150),
    ],
)
def test_second_half_is_measured_in_steps(metric, curve, expected):
    trial = ProbedTrial(Path("run"))
    trial.curves |= {"score": {1000: 0.0}, metric: curve}
    assert trial.measure(Measure(name="Late", metric=metric, over="second half")) == expected


@pytest.mark.parametrize(
    "expectation", [{"below": 1.0, "arm": "a"}, {"higher": "a", "lower": "b"}], ids=str
)
def test_expectation_has_no_verdict_without_data(expectation):
    measure, values = Measure(name="Won", metric="won", **expectation), {"a": [], "b": [0.5]}
    assert measure.holds(values) is None
    assert measure.verdict(values) == "no run of a has this measure."


@pytest.mark.parametrize(
    ("env", "measure"),
    [
        ("gridworld-player", 'metric = "value_error", below = 0.1, arm = "plain"'),
        ("gridworld-player", 'metric = "advantage_error", higher = "plain", lower = "dueling"'),
        ("CartPole-v1", 'metric = "q_error", below = 0.1'),
    ],
)
def test_expectation_that_can_have_no_data_is_rejected_before_training(env, measure):
    Path("lesson.toml").write_text(
        f'title = "T"\nquestion = "?"\nmeasures = [{{name = "Error", {measure}}}]\n'
        f'[settings]\nenv = "{env}"\n'
        '[arms]\nplain = {agent = "dqn"}\ndueling = {agent = "dueling-dqn"}'
    )
    with pytest.raises(BadInput, match="no value for the arm plain"):
        read_lesson(Path("lesson.toml")).plan()
