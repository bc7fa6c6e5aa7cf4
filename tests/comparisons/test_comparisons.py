import errno
import json
import multiprocessing
import sys
import time
from contextlib import closing
from pathlib import Path

import psutil
import pytest
from helpers import CORRIDOR, QUICK, flags, posix_only, prize_world, results, send, spawn, wait_for

import playground
from playground.comparisons.arms import arms_from, parse_vary
from playground.comparisons.comparison import Comparison
from playground.comparisons.pool import Spare
from playground.comparisons.sources import user_sources
from playground.lessons.report import read_report
from playground.runs.stored import StoredRun

SOURCE = Path(CORRIDOR.rpartition(":")[0]).read_text()


def compare(cli, *words):
    status, output, _ = cli("compare", *words, "--json")
    return status, json.loads(output)


def test_each_run_equals_the_same_run_alone_and_finished_ones_are_reused(cli):
    words = [*flags(QUICK), "--vary", "replay=on,off", "--seeds", 2]
    status, first = compare(cli, *words)
    assert status == 0 and [arm["settings"] for arm in first["arms"]] == [
        {"replay": True},
        {"replay": False},
    ]
    alone = playground.train(**QUICK, replay=False, seed=1)
    assert results(first["arms"][1]["runs"][1]) == results(alone.path)
    assert first["arms"][1]["scores"][1] == alone.score and "are rough" in first["conclusion"]
    again = compare(cli, *words)[1]
    assert (first["reused"], again["reused"], again["arms"]) == (0, 4, first["arms"])
    assert "4 of the 4 runs were reused" in cli("compare", *words)[1]
    assert cli("export", first["folder"], "--to", "all.csv")[0] == 0
    assert "replay=false,1,900" in Path("all.csv").read_text()


def test_only_a_run_that_is_known_to_be_the_same_is_reused(monkeypatch):
    def finished(env):
        def plan(fresh=False, **settings):
            return Comparison.plan({"env": env, "steps": 20} | settings, {"a": {}}, 1, None, fresh)

        (job,) = plan().all_jobs
        list(plan().see_through(iter(())))
        playground.train(**job.settings.model_dump(), out=job.path)
        return plan, job.path

    plan, run = finished("CartPole-v1")
    assert [plan().reused, plan(fresh=True).reused, plan(gamma=0.5).reused] == [1, 0, 0]
    for source in ("product_digest", "library_versions"):
        with monkeypatch.context() as upgraded:
            upgraded.setattr(f"playground.comparisons.comparison.{source}", lambda: "newer")
            assert plan().reused == 0
    playground.resume(run, steps=40)
    assert plan().reused == 0
    Path("world.py").write_text(SOURCE)  # it could read any file
    assert finished("world.py")[0]().reused == 0


def test_a_run_that_fails_or_crashes_does_not_lose_the_others(cli):
    crash = (
        "        if self.length > 8 and multiprocessing.parent_process():\n            "
        "os._exit(9) if self.length == 9 else 1 / 0\n"
    )
    Path("world.py").write_text(
        "import multiprocessing, os\n"
        + SOURCE.replace("        at_door =", f"{crash}        at_door =")
    )
    status, data = compare(
        cli,
        "--env",
        "world.py",
        "--steps",
        50,
        "--vary",
        "env_args=length=9,length=10,length=8",
        "--seeds",
        1,
    )
    assert status == 1 and [len(arm["scores"]) for arm in data["arms"]] == [0, 0, 1]
    assert "abruptly" in data["failures"][0] and "ZeroDivisionError" in data["failures"][1]


def under_way(folder):
    """The runs that have taken some steps."""
    files = Path(folder).glob("[!.]*/metrics.csv")
    return [file.parent for file in files if file.stat().st_size > 100]


def assert_saved(runs):
    records = [StoredRun(run).record for run in runs]
    assert records and all(r.status == "interrupted" and r.steps > 0 for r in records)


@pytest.mark.parametrize("name", [pytest.param("SIGINT", marks=posix_only), "SIGKILL"])
def test_workers_save_and_end_with_the_command(name):
    process = spawn(
        "compare", "--steps", 10**8, "--vary", "gamma=0.8,0.9", "--seeds", 2, "--out", "out"
    )
    wait_for(lambda: under_way("out"))
    runs, children = under_way("out"), psutil.Process(process.pid).children(recursive=True)
    send(process, name)
    process.communicate(timeout=60)
    wait_for(
        lambda: not any(child.is_running() and child.status() != "zombie" for child in children)
    )
    assert_saved(runs)


def test_stop_saves_the_runs_under_way_and_starts_no_more():
    work = Comparison.plan({"steps": 10**8}, {"a": {}}, 50, Path("out")).run(workers=2)
    wait_for(lambda: next(work) or len(under_way("out")) == 2)
    work.close()
    assert_saved(runs := [file.parent for file in Path("out").glob("*/run.json")])
    assert len(runs) == 2 and not multiprocessing.active_children()


def test_spare_workers_serve_the_next_comparison_unless_stopped_or_given_a_users_code():
    def workers_after(base, out):
        comparison = Comparison.plan(base, {"a": {}}, 1, Path(out))
        list(comparison.run(spare=spare))
        assert not comparison.all_jobs[0].error
        return {child.pid for child in multiprocessing.active_children()}

    with closing(spare := Spare()):
        kept = workers_after({"steps": 300}, "first")
        assert len(kept) == 1 and workers_after({"steps": 400}, "second") == kept
        for prize in (1, 2):
            Path("prize.py").write_text(f"PRIZE = {prize}  # {'.' * prize}")
            Path("world.py").write_text(f"import prize\n{SOURCE}\nassert prize.PRIZE == {prize}")
            assert workers_after({"env": "world.py", "steps": 300}, f"own {prize}") == kept
        work = Comparison.plan({"steps": 10**8}, {"a": {}}, 1, Path("out")).run(spare=spare)
        wait_for(lambda: next(work) or under_way("out"))
        work.close()
        assert not multiprocessing.active_children()


@pytest.fixture
def cluster(monkeypatch):
    """The address of a scheduler with one worker."""
    from distributed import LocalCluster, metrics

    def resync(clock):
        clock.delta = clock.base_timer() - time.perf_counter()

    # Dask's own waits for Windows's coarse clock to stand still, which Wine's never does.
    monkeypatch.setattr(metrics._WindowsTime, "resync", resync)
    options = {
        "host": "127.0.0.1",
        "processes": sys.platform != "win32",  # so that the worker has that clock too
        "protocol": "tcp://",
        "dashboard_address": None,
        "worker_dashboard_address": "127.0.0.1:0",
        "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    }
    with LocalCluster(n_workers=1, threads_per_worker=1, **options) as local:
        yield local.scheduler_address


def test_a_real_cluster_gets_the_source_and_returns_the_folders(cluster):
    Path("world.py").write_text(SOURCE)
    comparison = Comparison.plan(
        {"env": "world.py", "steps": 300}, {"a": {}, "b": {"gamma": 0.5}}, 1, Path("out")
    )
    alone = playground.train(env="world.py", steps=300, gamma=0.5)
    work = comparison.run(cluster=cluster)
    next(work)
    Path("world.py").unlink()  # from here on, the workers cannot be reading it from this disk
    list(work)
    job = comparison.all_jobs[1]
    assert not job.error and results(job.path) == results(alone.path)
    assert StoredRun(job.path).settings.env == str(Path("world.py").resolve())


def test_a_cluster_worker_uses_a_helper_as_it_is_now(cluster):
    scores = []
    for prize in (1, 2):
        world = prize_world("code", prize, at_the_top="", in_step="import helper")
        Path("code/diary.py").write_text("private = True")
        base = {"env": world, "steps": 20, "preset": "plain"}
        comparison = Comparison.plan(base, {"a": {}}, 1, None)
        sent = user_sources(comparison.all_jobs[0].settings)
        assert [file.name for file in sent] == ["e.py", "helper.py"]
        list(comparison.run(cluster=cluster))
        scores.append(StoredRun(comparison.all_jobs[0].path).record.scores["score"])
    assert scores == [1, 2]


def test_another_comparison_cannot_take_a_folder(cli):
    words = ["compare", "--env", "CartPole-v1", "--steps", 50, "--out", "out", "--seeds", 2]
    assert cli(*words, "--vary", "gamma=0.5")[0] == 0
    index = Path("out/comparison.json").read_bytes()
    for other in (["gamma=0.6"], ["gamma=0.5", "--n-step", 2], ["gamma=0.5", "--seeds", 1]):
        status, _, errors = cli(*words, "--vary", *other)
        assert status == 2 and "holds another comparison" in errors
    assert Path("out/comparison.json").read_bytes() == index
    assert compare(cli, *words[1:], "--vary", "gamma=0.5,0.6")[1]["reused"] == 2


@pytest.mark.parametrize(
    ("env", "vary", "follows"),
    [
        ("CartPole-v1", "replay_size=16,10000", set()),
        ("world.py", "env_args=length=3,length=40", set()),
        ("CartPole-v1", "steps=300,3000", set()),
        ("world.py", "steps=300,3000", {"exploration_steps", "learning_rate_steps", "eval_every"}),
    ],
)
def test_arms_differ_in_what_is_varied_and_in_what_is_shown_to_follow(env, vary, follows):
    Path("world.py").write_text(SOURCE)
    comparison = Comparison.plan({"env": env}, arms_from(parse_vary([vary]), 1), 1, Path("out"))
    first, second = (job.settings.model_dump() for job in comparison.all_jobs)
    differing = {name for name in first if first[name] != second[name]}
    assert differing == {vary.partition("=")[0], *follows}
    list(comparison.see_through(iter(())))
    report = read_report(Path("out"))
    assert set(report.as_json()["arms"][0]["follows"]) == follows
    assert all(name in report.conclusion() for name in follows)


def test_a_full_disk_is_explained_in_compare_and_export(cli, monkeypatch):
    def refuse(draft, _):
        raise OSError(errno.ENOSPC, "No space left on device", str(draft))

    playground.train(**QUICK, out="run")
    monkeypatch.setattr(Path, "replace", refuse)
    for command in ("export run --to m.csv", "export run --to s.toml", "compare --vary gamma=0.5"):
        status, _, errors = cli(*command.split())
        assert status == 1 and "could not be saved" in errors and "Make room" in errors
        assert "Errno" not in errors and ".part" not in errors
