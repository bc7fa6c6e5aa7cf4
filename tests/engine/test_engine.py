import gc
import random
import subprocess
import sys
import threading
from itertools import pairwise

import pytest
import torch
from engines import SWITCHES, compare_with_eager, own_agent, trainer_for

import playground
from playground import engine
from playground.engine.eager import Eager
from playground.engine.onnx import operators
from playground.engine.onnx.team import Team
from playground.engine.throttle import Throttle
from playground_agents.catalogue import AGENTS


@pytest.mark.parametrize("switches", SWITCHES, ids=str)
@pytest.mark.parametrize("agent", AGENTS)
def test_the_traced_update_equals_the_eager_one(agent, switches):
    trainer = trainer_for(agent, **switches)
    assert trainer.learner.engine.name == "traced"
    assert compare_with_eager(trainer) >= 20


@pytest.mark.parametrize("switches", SWITCHES, ids=str)
@pytest.mark.parametrize("agent", [name for name in AGENTS if not name.endswith("-table")])
def test_an_update_shared_among_threads_equals_the_eager_one(agent, switches):
    rows = {"batch_size": 97, "steps_per_update": 1 if switches.get("replay", True) else 97}
    steps = {"steps": 1000 if agent == "pqn" else 105 + 20 * rows["steps_per_update"]}
    trainer = trainer_for(agent, threads=3, **switches | rows | steps | {"gradient_clip": 0})
    assert len(trainer.learner.engine.shares) == 3
    assert compare_with_eager(trainer) >= 19


@pytest.mark.parametrize(
    ("rows", "threads", "count"), [(1, 4, 1), (63, 4, 1), (64, 4, 2), (100, 1, 1), (257, 4, 4)]
)
def test_the_shares_hold_every_row_once(rows, threads, count):
    shares = trainer_for("dqn", batch_size=rows, threads=threads, steps=300).learner.engine.shares
    assert (len(shares), shares[0].start, shares[-1].stop) == (count, 0, rows)
    assert all(a.start < a.stop == b.start < b.stop for a, b in pairwise(shares))


def test_a_gradient_that_is_no_mean_over_rows_is_not_shared(tmp_path):
    body = "    def loss(self, predicted, target):\n        return (predicted - target.mean()) ** 2"
    for trainer in (
        trainer_for("dqn", batch_size=64, threads=2, gradient_clip=0.01),
        trainer_for(own_agent(tmp_path, body), batch_size=64, threads=2),
    ):
        assert trainer.learner.engine.shares == [slice(0, 64)]
        assert compare_with_eager(trainer) >= 20


def test_a_helper_that_fails_says_so_to_the_caller():
    with pytest.raises(ZeroDivisionError):
        Team(2).run([list, lambda: 1 / 0])


def test_helpers_have_ended_before_the_interpreter_does():
    """One that woke later, and freed tensors, would abort the process."""
    program = """
import atexit, threading
atexit.register(lambda: print(threading.active_count()))
from playground.engine.onnx.team import Team
team = Team(2)
print(threading.active_count())
"""
    assert subprocess.check_output([sys.executable, "-c", program]).split() == [b"2", b"1"]


def test_helpers_serve_a_run_that_outlives_the_main_thread():
    program = """
import threading
from playground.engine.onnx.team import Team
def run():
    threading.main_thread().join()
    Team(2).run([list, lambda: print(1)])
threading.Thread(target=run).start()
"""
    assert subprocess.check_output([sys.executable, "-c", program]).split() == [b"1"]


def test_helpers_end_with_their_run():
    before = set(threading.enumerate())
    trainer = trainer_for("dqn", batch_size=64, threads=2)
    list(trainer.train())
    (helper,) = set(threading.enumerate()) - before
    del trainer
    gc.collect()
    assert not helper.is_alive()


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="needs oneDNN")
@pytest.mark.parametrize("agent", ["dqn", "double-dueling-dqn"])
def test_the_onednn_update_equals_the_eager_one(agent):
    trainer = trainer_for(agent, env="pixel-gridworld", hidden=[512, 256], learning_rate=1e-5)
    assert trainer.learner.engine.name == "onednn"
    with torch.profiler.profile() as profile:
        assert compare_with_eager(trainer) >= 4
    assert "aten::mkldnn_linear_backward" in {event.key for event in profile.key_averages()}


def test_operations_with_no_translation_still_replay_exactly(tmp_path):
    body = """
    def network(self):
        nn = torch.nn
        return nn.Sequential(nn.Linear(4, 8), nn.LayerNorm(8), nn.GELU(), nn.Linear(8, 2))
    def target(self, batch):
        q = self.q.target(batch.next_observation)
        return batch.reward + batch.discount * (q.logsumexp(1) + q.max(dim=1).values - q[:, 0])
    def loss(self, predicted, target):
        return (predicted - target).cosh().log()
    """
    trainer = trainer_for(own_agent(tmp_path, body))
    assert trainer.learner.engine.name == "traced"
    assert compare_with_eager(trainer) >= 20


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("extra = batch.reward.mean().item()", "reads a tensor's value"),
        ("extra = torch.rand(1)", "random numbers"),
        ("extra = numpy.random.rand()", "random numbers"),
        ("import random; extra = random.random()", "random numbers"),
        ("extra = torch.from_numpy(numpy.square(batch.reward.numpy()))", "in NumPy"),
        ("extra = 0; self.calls = getattr(self, 'calls', 0) + 1", "keeps count"),
        ("extra = 0; Mine.calls = getattr(Mine, 'calls', 0) + 1", "keeps count"),
        ("extra = 0; q = self.q.online; q.calls = getattr(q, 'calls', 0) + 1", "keeps count"),
    ],
)
def test_an_update_that_cannot_be_traced_runs_eagerly_and_says_so(tmp_path, line, reason):
    body = (
        f"    def target(self, batch):\n        {line}\n        return super().target(batch) + "
        "extra"
    )
    trainer = trainer_for(own_agent(tmp_path, body))
    list(trainer.train())
    assert (trainer.learner.engine.name, trainer.progress.updates) == ("eager", 20)
    assert reason in trainer.learner.engine.note


@pytest.mark.parametrize("checked", [(Eager, "run_on"), (engine, "traced_acting")])
def test_another_threads_draws_are_not_taken_for_the_agents(monkeypatch, checked):
    others, real = [threading.Thread(target=random.random) for _ in range(2)], getattr(*checked)

    def disturbed(*args):
        if others:
            (other := others.pop()).start()
            other.join()
        return real(*args)

    monkeypatch.setattr(*checked, disturbed)
    run = playground.train(env="CartPole-v1", preset="plain", steps=50, warmup_steps=10)
    assert (run.engine, run.notes, others) == ("traced", [], [])


def test_eager_runs_the_python_of_every_update(tmp_path, capsys):
    body = (
        "    def target(self, batch):\n        print('here')\n        return super().target(batch)"
    )
    list(trainer_for(own_agent(tmp_path, body), eager=True).train())
    assert capsys.readouterr().out.count("here") == 20


@pytest.mark.parametrize("rows", [48, 64])  # too few to share, and enough
@pytest.mark.parametrize("agent", ["dqn", "td3"])
def test_a_rerun_on_two_threads_is_the_same_to_the_bit(agent, rows):
    trainers = [trainer_for(agent, hidden=[400, 100], batch_size=rows, threads=2) for _ in range(2)]
    for trainer in trainers:
        list(trainer.train())
    torch.testing.assert_close(*(trainer.agent.state() for trainer in trainers), rtol=0, atol=0)


@pytest.mark.parametrize(
    ("agent", "name", "wrong"),
    [
        ("dqn", "threshold_backward", lambda t, out, gradient, *_: t.op("Neg", t.read(gradient))),
        ("dqn", "threshold_backward", lambda t, out, g, *_: t.op("Identity", t.read(g))),
        ("ddpg", "tanh_backward", lambda t, out, g, _: t.op("Identity", t.read(g))),
        ("td3", "tanh_backward", lambda t, out, g, _: t.op("Identity", t.read(g))),
        # Twice too large, which Adam's step alone would hide.
        (
            "dqn",
            "mse_loss_backward",
            lambda t, *args: operators.scaled(t, operators.loss_backward(t, *args), 2),
        ),
    ],
)
def test_a_wrong_gradient_is_caught_when_the_engine_is_built(monkeypatch, agent, name, wrong):
    monkeypatch.setitem(operators.OPERATORS, name, wrong)
    trainer = trainer_for(agent)
    assert trainer.learner.engine.name == "eager" and "gives other" in trainer.notes[0]


@pytest.mark.parametrize(
    ("agent", "name", "wrong"),
    [
        ("dqn", "argmax", lambda t, out, x, dim: t.op("ArgMin", t.read(x), axis=dim, keepdims=0)),
        ("dqn", "argmax", operators.filled(0)),
        ("dqn", "relu", operators.elementwise("Identity")),
        ("ddpg", "tanh", operators.elementwise("Softsign")),
    ],
)
def test_a_wrong_greedy_action_is_caught_when_it_is_traced(monkeypatch, agent, name, wrong):
    monkeypatch.setitem(operators.OPERATORS, name, wrong)
    assert "Acting runs in eager mode" in trainer_for(agent).notes[-1]


def test_a_network_that_reads_its_input_in_numpy_acts_on_what_it_sees(tmp_path):
    body = """
    def network(self):
        class Network(torch.nn.Linear):
            def forward(self, x):
                return super().forward(torch.from_numpy(numpy.tanh(x.numpy())))
        return Network(4, 2)
    """
    greedy = {"exploration": 0, "warmup_steps": 0, "learning_rate": 0.01}
    fast, plain = (trainer_for(own_agent(tmp_path, body), eager=e, **greedy) for e in (False, True))
    for trainer in (fast, plain):
        list(trainer.train())
    torch.testing.assert_close(fast.agent.state(), plain.agent.state(), rtol=0, atol=0)


def test_any_failure_to_build_leaves_the_run_to_plain_torch(monkeypatch):
    monkeypatch.setitem(operators.OPERATORS, "relu", lambda *_: {}["no such thing"])
    trainer = trainer_for("dqn")
    list(trainer.train())
    assert trainer.progress.updates == 20 and all("KeyError" in note for note in trainer.notes)


@pytest.mark.parametrize("threads", [2, 3])
@pytest.mark.parametrize(
    "settings",
    [
        {"hidden": [200, 100], "batch_size": 96},
        {"hidden": [400, 300], "gradient_clip": 0.1},
        {"env": "pixel-gridworld", "hidden": [64], "gradient_clip": 0.1},
        {"env": "pixel-gridworld", "hidden": [64], "precision": "auto"},
        {"env": "pixel-gridworld", "image_size": 28, "convolutions": ["16x4/4", "32x3/1+1"]},
    ],
    ids=str,
)
def test_the_load_changes_no_number(settings, threads):
    quiet, busy = (trainer_for("double-dqn", threads=threads, burst=1, **settings) for _ in "12")
    counts = quiet.learner.engine.throttle.counts
    if counts == (threads,):
        pytest.skip("this processor's kernels round otherwise on one thread, so it keeps them all")
    for trainer, count in zip((quiet, busy), counts, strict=True):
        trainer.learner.engine.throttle = Throttle(count)
        list(trainer.train())
    assert counts == (threads, 1) and quiet.progress.updates >= 5
    torch.testing.assert_close(quiet.agent.state(), busy.agent.state(), rtol=0, atol=0)


def test_an_engine_that_rounds_otherwise_on_one_thread_keeps_all_of_them(tmp_path):
    body = """
    def loss(self, predicted, target):
        return super().loss(predicted, target) * (1 + 1e-5 * torch.get_num_threads())
    """
    trainer = trainer_for(own_agent(tmp_path, body), env="pixel-gridworld", threads=2)
    assert trainer.learner.engine.throttle.counts == (2,)


def test_the_throttle_follows_a_load_that_comes_and_goes():
    now = 0.0
    throttle = Throttle(2, 1, clock=lambda: now)
    for on_two in (0.6, 3.0, 0.6, 8.0):  # one thread always takes 1
        started = now
        for _ in range(2000):
            with throttle.timed(1) as count:
                now += on_two if count == 2 else 1.0
        assert now - started < 1.05 * 2000 * min(on_two, 1.0)


@pytest.mark.parametrize("name", ["intercepting", "is_in_place"])
def test_a_private_call_that_a_library_drops_leaves_the_run_to_plain_torch(monkeypatch, name):
    monkeypatch.delattr(f"playground.engine.private_calls.{name}")
    trainer = trainer_for("dqn")
    list(trainer.train())
    assert trainer.progress.updates == 20 and "eager mode" in trainer.notes[0]
