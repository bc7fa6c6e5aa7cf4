"""The preconditions and bookkeeping of a CUDA graph capture. These tests need no GPU."""

import gc
import weakref

import numpy as np
import pytest
import torch
from engines import RETAINS_AUTOGRAD_GRAPH, compare_with_eager, own_agent, trainer_for
from fake_cuda import STREAM_POOL_SIZE, FakeCuda
from torch.autograd.graph import get_gradient_edge
from torch.utils._pytree import tree_leaves

from playground.engine import Eager
from playground.engine.cuda_capture import CapturedGraph
from playground.engine.cuda_graph import CudaGraph, capture_acting
from playground.engine.tracing import recorded
from playground.settings.schema import Settings
from playground_agents.catalogue import AGENTS, agents_for
from playground_agents.model import Model

NETWORK_AGENTS = [name for name, entry in AGENTS.items() if not entry.is_table]


class RepeatedCall:
    """Replaces `CapturedGraph`, to test the copies into a graph's inputs and out of its output."""

    def __init__(self, function, parameters=()):
        self.function, self.is_grad_enabled = function, torch.is_grad_enabled()

    def replay(self):
        with torch.set_grad_enabled(self.is_grad_enabled):
            self.output = self.function()


@pytest.fixture
def fake_cuda(monkeypatch):
    monkeypatch.setattr("playground.engine._fast_engine", lambda *_: CudaGraph)
    return FakeCuda(monkeypatch)


@pytest.fixture
def disabled_gc():
    gc.disable()
    yield
    gc.enable()


def record_accumulator_streams(monkeypatch, fake_cuda):
    """Return a list that receives (current stream, creation stream) for each `AccumulateGrad`."""
    stream_pairs, compute_gradient = [], Model.gradient

    def record_gradient(model, loss):
        stream_id = fake_cuda.current_stream.cuda_stream
        for parameter in model.parameters:
            metadata = get_gradient_edge(parameter).node.metadata
            stream_pairs.append((stream_id, metadata.setdefault("stream_id", stream_id)))
        return compute_gradient(model, loss)

    monkeypatch.setattr(Model, "gradient", record_gradient)
    return stream_pairs


@pytest.mark.parametrize("agent", [*NETWORK_AGENTS, "user-defined"])
def test_capture_reaches_no_autograd_node_of_another_stream(
    agent, fake_cuda, disabled_gc, monkeypatch, tmp_path
):
    if agent == "user-defined":
        agent = own_agent(tmp_path, RETAINS_AUTOGRAD_GRAPH)
    stream_pairs = record_accumulator_streams(monkeypatch, fake_cuda)
    trainer_for(agent)
    capture_pairs = [pair for pair in stream_pairs if pair[0] != 0]
    assert {current for current, _ in capture_pairs} == {g.stream_id for g in fake_cuda.graphs}
    assert len(fake_cuda.graphs) == 2
    assert [pair for pair in capture_pairs if pair[0] != pair[1]] == []


def test_recording_releases_its_tensors_without_garbage_collection(disabled_gc):
    with recorded():
        result = weakref.ref(torch.ones(3) + 1)
    assert result() is None


def test_graph_is_destroyed_by_the_next_capture_after_its_owner_is_freed(fake_cuda):
    owners = [CapturedGraph(lambda: torch.zeros(1)) for _ in range(2)]
    del owners[0]
    assert [graph.is_destroyed for graph in fake_cuda.graphs] == [False, False]
    CapturedGraph(lambda: torch.zeros(1))
    assert [graph.is_destroyed for graph in fake_cuda.graphs] == [True, False, False]


def test_graph_is_not_destroyed_while_another_on_its_stream_is_in_use(fake_cuda):
    owner = CapturedGraph(lambda: torch.zeros(1))
    for _ in range(STREAM_POOL_SIZE + 2):
        CapturedGraph(lambda: torch.zeros(1))
    first_stream_graphs = [graph for graph in fake_cuda.graphs if graph.stream_id == 1]
    assert [graph.is_destroyed for graph in first_stream_graphs] == [False, False]
    del owner
    CapturedGraph(lambda: torch.zeros(1))
    assert [graph.is_destroyed for graph in first_stream_graphs] == [True, True]


@pytest.mark.parametrize(("agent", "burst"), [("dqn", 8), ("td3", 7), ("dqn", 50), ("pqn", 4)])
def test_engine_passes_each_batch_to_one_replay_in_order(agent, burst, monkeypatch):
    monkeypatch.setattr("playground.engine._fast_engine", lambda *_: CudaGraph)
    monkeypatch.setattr("playground.engine.cuda_graph.CapturedGraph", RepeatedCall)
    trainer = trainer_for(agent, burst=burst, steps=206)
    assert trainer.learner.engine.name == "cuda-graph"
    assert compare_with_eager(trainer) >= 20


def test_acting_copies_the_current_inputs_before_each_replay(monkeypatch):
    monkeypatch.setattr("playground.engine.cuda_graph.CapturedGraph", RepeatedCall)
    observations, masks = torch.zeros(2), torch.zeros(2)
    replay = capture_acting(torch.mul, [observations, masks], torch.device("cpu"))
    observations += 3
    masks[1] = 1
    assert replay().tolist() == [0, 3]


def test_graph_that_executes_nothing_is_rejected_and_leaves_the_weights_unchanged(fake_cuda):
    expected, actual = trainer_for("dqn", eager=True), trainer_for("dqn")
    assert actual.learner.engine.name == "eager"
    assert "gives other numbers" in actual.notes[0]
    list(expected.train()), list(actual.train())
    torch.testing.assert_close(actual.agent.state(), expected.agent.state(), rtol=0, atol=0)


@pytest.fixture(scope="module")
def meta_adam():
    """torch has no meta kernel for its fused Adam. With no data, it has nothing to do."""
    library = torch.library.Library("aten", "IMPL")
    library.impl("_fused_adam_.tensor_lr", lambda *_, **__: None, "Meta")
    return library


@pytest.mark.parametrize("shape", [(4,), (3, 40, 40)])
@pytest.mark.parametrize("name", AGENTS)
def test_no_tensor_of_an_update_is_left_on_the_cpu(name, shape, meta_adam):
    is_continuous, meta = name in agents_for(discrete=False), torch.device("meta")
    own = {"value_range": [0, 1], "table_rows": 9, **AGENTS[name].defaults}
    if name.endswith("-table"):
        shape = shape[:1]
    settings = Settings(agent=name, gradient_clip=1, saturation_penalty=0.1, **own)
    agent = AGENTS[name].load()(shape, 2, settings, meta)
    rows, observations = (
        np.zeros((2, 5), np.float32),
        np.zeros((2, 5, *shape), np.float32 if len(shape) == 1 else np.uint8),
    )
    vectors = np.zeros((2, 5, 2), np.float32)
    batches = {"observation": observations, "next_observation": observations, "tau": rows[:, 0]}
    batches |= {
        "reward": rows,
        "discount": rows,
        "weight": rows,
        "next_action": rows.astype(int),
        "action": vectors if is_continuous else rows.astype(int),
    }
    batches |= agent.extra_fields((2, 5), np.random.default_rng(0))
    on_device = Eager(agent).on_device(batches)
    with recorded() as calls:  # which also refuses anything that would wait for the device
        Eager(agent).updates(on_device)
    used = [x for call in calls for x in tree_leaves([call.args, call.kwargs, call.result])]
    assert {x.device for x in used if isinstance(x, torch.Tensor)} == {meta}
