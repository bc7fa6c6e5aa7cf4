"""Replaces torch.cuda's streams and graphs with objects that only record how they are used.

It executes no graph and enforces none of CUDA's rules, so it can test only our own bookkeeping.
"""

import itertools
from collections import defaultdict
from contextlib import contextmanager

import torch

STREAM_POOL_SIZE = 32  # torch returns the streams of its pool in rotation


class FakeStream:
    def __init__(self, stream_id):
        self.cuda_stream = stream_id

    def wait_stream(self, other):
        pass


class FakeGraph:
    stream_id, is_destroyed = None, False

    def replay(self):
        pass

    def reset(self):
        self.is_destroyed = True


class FakeCuda:
    def __init__(self, monkeypatch):
        self.current_stream, self.graphs = FakeStream(0), []
        stream_ids = itertools.cycle(range(1, STREAM_POOL_SIZE + 1))
        monkeypatch.setattr(torch.cuda, "Stream", lambda: FakeStream(next(stream_ids)))
        monkeypatch.setattr(torch.cuda, "CUDAGraph", FakeGraph)
        monkeypatch.setattr(torch.cuda, "current_stream", lambda: self.current_stream)
        monkeypatch.setattr(torch.cuda, "stream", self.use_stream)
        monkeypatch.setattr(torch.cuda, "graph", self.capture_graph)
        monkeypatch.setattr("playground.engine.cuda_capture._graphs_by_stream", defaultdict(list))

    @contextmanager
    def use_stream(self, stream):
        previous_stream, self.current_stream = self.current_stream, stream
        try:
            yield
        finally:
            self.current_stream = previous_stream

    @contextmanager
    def capture_graph(self, graph, stream, capture_error_mode):
        graph.stream_id = stream.cuda_stream
        self.graphs.append(graph)
        yield
