"""Replaying a training step as a CUDA graph. A small model's step is otherwise spent on launching kernels."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import is_dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor

from absalab.errors import first_line

Outputs = dict[str, Tensor]
Work = Callable[[], Outputs]
_MOST_GRAPHS = 64


class CudaGraphs:
    """Graphs that share their working memory, so each one's outputs last only until another is replayed."""

    def __init__(self, device: torch.device, optimiser: torch.optim.Optimizer) -> None:
        self._optimiser = optimiser
        self._stream, self._pool = torch.cuda.Stream(device), torch.cuda.graph_pool_handle()

    def warm_up(self, work: Work) -> Outputs:
        """Does the work where it will be captured, so that libraries set themselves up there beforehand."""
        torch.cuda.synchronize(self._stream.device)
        with torch.cuda.stream(self._stream):
            outputs = work()
        self._stream.synchronize()
        return outputs

    def capture(self, work: Work) -> Work:
        """Does none of the work. The result does it, on the same tensors, at each call."""
        graph = torch.cuda.CUDAGraph()
        self._allow_capture(True)
        try:  # the outer context restores the stream, which a failed capture would not
            with torch.cuda.stream(self._stream), torch.cuda.graph(graph, self._pool, self._stream):
                outputs = work()
        finally:
            self._allow_capture(False)
            self._optimiser.zero_grad()

        def replay() -> Outputs:
            with torch.cuda.device(self._stream.device):
                graph.replay()
            return outputs

        return replay

    def _allow_capture(self, allowed: bool) -> None:
        """A fused optimiser computes the same either way, but warns of each mismatch."""
        for group in self._optimiser.param_groups:
            group["capturable"] = allowed


class _Graph(NamedTuple):
    arguments: list[Tensor]  # where it reads from
    replay: Work


class Replayer:
    """Calls `step`, through a graph for each set of shapes that its arguments have had before."""

    def __init__(self, step: Callable[..., Outputs], graphs: CudaGraphs) -> None:
        self._step, self._backend = step, graphs
        self._graphs: dict[tuple[torch.Size, ...], _Graph | None] = {}  # None: warmed up, not yet captured
        self.has_failed = False
        self.replays = 0

    def __call__(self, *arguments: Any) -> Outputs:
        """All that differs from call to call must be in tensors."""

        def work() -> Outputs:
            return self._step(*arguments)

        tensors = list(_tensors(arguments))
        shapes = tuple(tensor.shape for tensor in tensors)
        if shapes not in self._graphs:
            if len(self._graphs) == _MOST_GRAPHS:
                return work()
            self._graphs[shapes] = None
            return self._backend.warm_up(work)
        if graph := self._graphs[shapes]:
            for fixed, given in zip(graph.arguments, tensors, strict=True):
                fixed.copy_(given)
        else:
            try:
                graph = self._graphs[shapes] = _Graph(tensors, self._backend.capture(work))
            except RuntimeError as error:
                warnings.warn(f"Training goes on without CUDA graphs: {first_line(error)}", stacklevel=1)
                self.has_failed = True
                self._graphs.clear()  # eager steps may need their memory
                return work()
        self.replays += 1
        return {name: output.clone() for name, output in graph.replay().items()}


def graphs_on(device: torch.device, optimiser: torch.optim.Optimizer) -> CudaGraphs | None:
    can_capture = device.type == "cuda" and "capturable" in optimiser.defaults
    return CudaGraphs(device, optimiser) if can_capture else None


def _tensors(value: Any) -> Iterator[Tensor]:
    if isinstance(value, Tensor):
        yield value
    elif is_dataclass(value):
        yield from _tensors(vars(value))
    elif isinstance(value, Mapping | tuple):
        for part in value.values() if isinstance(value, Mapping) else value:
            yield from _tensors(part)
