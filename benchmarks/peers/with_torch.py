"""PyTorch, at each thread count, with no modules or optimizer objects to slow it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
import torch

from benchmarks.harness import THREAD_COUNTS, Contender
from benchmarks.lessons import Lesson, Parameters, flat


def train_layers(lesson: Lesson) -> Iterator[Contender]:
    return _at_each_thread_count(partial(_epoch, _layers, lesson), flat)


def train_elman(lesson: Lesson) -> Iterator[Contender]:
    return _at_each_thread_count(partial(_epoch, _elman, lesson), flat)


def forward_layers(parameters: Parameters, rows: Any) -> Iterator[Contender]:
    forward = partial(_layers, _tensors(parameters), torch.from_numpy(rows))
    return _at_each_thread_count(torch.inference_mode()(forward), np.asarray)


def _layers(parameters: Parameters, signals: Any) -> Any:
    for weights, biases in zip(*parameters, strict=True):
        signals = torch.addmm(biases, signals, weights).sigmoid_()
    return signals


def _elman(parameters: Parameters, sequences: Any) -> Any:
    """Written out, because `torch.nn.RNN` has no sigmoid."""
    (entering, recurrent, leaving), (hidden_biases, output_biases) = parameters
    states = [torch.zeros(len(sequences), len(recurrent))]
    for drive in (sequences @ entering + hidden_biases).unbind(1):
        states.append(torch.addmm(drive, states[-1], recurrent).sigmoid_())
    return (torch.stack(states[1:], 1) @ leaving + output_biases).sigmoid_()


def _epoch(model: Callable[..., Any], lesson: Lesson) -> Parameters:
    parameters = _tensors(lesson.parameters)
    leaves = [each.requires_grad_() for group in parameters for each in group]
    for inputs, targets in zip(*map(torch.from_numpy, lesson.batches()), strict=True):
        outputs = model(parameters, inputs)
        slopes = torch.autograd.grad(outputs, leaves, outputs.detach() - targets)
        with torch.no_grad():
            torch._foreach_add_(leaves, slopes, alpha=-lesson.rate / lesson.batch)
    return tuple([each.detach().numpy() for each in group] for group in parameters)


def _tensors(parameters: Parameters) -> Parameters:
    return tuple([torch.tensor(each) for each in group] for group in parameters)


def _at_each_thread_count(run: Callable[[], Any], answer: Any) -> Iterator[Contender]:
    for count in THREAD_COUNTS:
        yield Contender(f"PyTorch, threads={count}", run, answer, partial(_threads, count))


@contextmanager
def _threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    yield
    torch.set_num_threads(before)
