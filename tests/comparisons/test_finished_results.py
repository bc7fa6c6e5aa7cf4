"""A finished result stays in its comparison, and keeps its value."""

import csv
import errno
import json
from pathlib import Path
from unittest.mock import Mock

import pytest
from helpers import CORRIDOR, QUICK

import playground
from playground.comparisons.comparison import Comparison
from playground.comparisons.jobs import run_job
from playground.comparisons.more_seeds import with_seeds
from playground.comparisons.report import ComparisonReport
from playground.errors import BadInput, StorageError
from playground.lessons.reading import read_lesson
from playground.planning.plan import make_plan

BASE = {"env": "CartPole-v1", "preset": "plain", "steps": 500, "eval_every": 200, "device": "cpu"}
BASE |= {"warmup_steps": 100, "eval_episodes": 2}
ARMS = {"a": {}}


def train_in_process(comparison):
    def train_jobs():
        for job in comparison.all_jobs:
            if not job.is_done:
                assert run_job(job.settings, job.path, bool) == ""
            yield

    list(comparison.see_through(train_jobs()))
    return comparison


def read_scores(directory):
    report = ComparisonReport(directory)
    return report.scores(report.arms[0])


@pytest.mark.parametrize(("seed_count", "fresh"), [(1, False), (2, True)])
def test_repeat_that_would_drop_a_run_gets_a_new_directory(seed_count, fresh):
    first = train_in_process(Comparison.plan(BASE, ARMS, 2, None))
    index = (first.folder / "comparison.json").read_bytes()
    second = train_in_process(Comparison.plan(BASE, ARMS, seed_count, None, fresh))
    assert second.folder.name == f"{first.folder.name}-2"
    assert (first.folder / "comparison.json").read_bytes() == index
    assert Comparison.plan(BASE, ARMS, 3, None).folder == first.folder
    assert Comparison.plan(BASE, ARMS, seed_count, None).reused == seed_count


def test_repeat_with_an_edited_environment_file_is_rejected_for_the_same_directory():
    source = Path(CORRIDOR.rpartition(":")[0]).read_text()
    Path("env.py").write_text(source)
    train_in_process(Comparison.plan(BASE | {"env": "env.py"}, ARMS, 1, Path("out")))
    Path("env.py").write_text(f"{source}\nREWARD = 2\n")
    with pytest.raises(BadInput, match="finished run a-seed0"):
        Comparison.plan(BASE | {"env": "env.py"}, ARMS, 1, Path("out"))


def test_repeat_of_a_finished_lesson_is_rejected_for_the_same_directory():
    Path("lesson.toml").write_text(
        'title = "T"\nquestion = "?"\nseeds = 1\n[arms]\na = {env = "gridworld-static", steps = 90}'
    )
    lesson = read_lesson(Path("lesson.toml"))
    train_in_process(lesson.plan(out=Path("out")))
    with pytest.raises(BadInput, match="holds another comparison"):
        lesson.plan(out=Path("out"))


def test_runs_that_finish_after_planning_are_not_dropped():
    stale = Comparison.plan(BASE, ARMS, 1, Path("out"))
    train_in_process(Comparison.plan(BASE, ARMS, 2, Path("out")))
    with pytest.raises(BadInput, match="finished run a-seed1"):
        train_in_process(stale)
    assert len(read_scores(Path("out"))) == 2


@pytest.mark.parametrize("extended_count", [1, 2])
def test_extended_run_is_read_at_the_length_of_its_comparison(extended_count):
    comparison = train_in_process(Comparison.plan(BASE, ARMS, 2, Path("out")))
    expected = read_scores(comparison.folder)
    for job, score in zip(comparison.all_jobs[:extended_count], expected, strict=False):
        assert playground.resume(job.path, steps=3000).score != score
    assert read_scores(comparison.folder) == expected
    train_in_process(with_seeds(comparison.folder, 3, trust=False))
    assert read_scores(comparison.folder)[:2] == expected
    trials = ComparisonReport(comparison.folder).trials["a"]
    assert [list(trial.curves["score"]) for trial in trials] == [[200, 400, 500]] * 3


def test_csv_export_of_an_extended_run_ends_with_its_original_score(cli):
    comparison = train_in_process(Comparison.plan(BASE, ARMS, 1, Path("out")))
    (expected,) = read_scores(comparison.folder)
    playground.resume(comparison.all_jobs[0].path, steps=3000)
    assert cli("export", "out", "--to", "table.csv")[0] == 0
    *_, last_row = csv.DictReader(Path("table.csv").read_text().splitlines())
    assert (last_row["step"], float(last_row["score"])) == ("500", expected)


def test_interrupted_comparison_prints_the_command_that_continues_it(cli, monkeypatch):
    monkeypatch.setattr("playground.cli.commands.drive", Mock(side_effect=KeyboardInterrupt))
    status, _, stderr = cli("compare", "--env", CORRIDOR, "--vary", "gamma=0.5", "--out", "out")
    assert status == 130
    assert f"playground compare {Path('out').resolve()} --trust" in stderr


def test_extended_run_is_cut_at_the_arm_length_if_the_index_has_no_results():
    comparison = train_in_process(Comparison.plan(BASE, ARMS, 1, Path("out")))
    index = json.loads((path := Path("out/comparison.json")).read_text())
    del index["results"]
    path.write_text(json.dumps(index))
    playground.resume(comparison.all_jobs[0].path, steps=1000)
    assert list(ComparisonReport(comparison.folder).trials["a"][0].curves["score"]) == [200, 400]


@pytest.mark.parametrize("successful_count", [0, 1])
def test_full_disk_is_not_a_failure_of_the_run(monkeypatch, successful_count):
    error = OSError(errno.ENOSPC, "No space left on device")
    save_checkpoint = Mock(side_effect=[None] * successful_count + [error])
    monkeypatch.setattr("playground.training.saving.save_checkpoint", save_checkpoint)
    with pytest.raises(StorageError, match="No space left on device"):
        run_job(make_plan(QUICK).settings, Path("run").resolve(), bool)
