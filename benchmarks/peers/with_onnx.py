"""ONNX Runtime, with all its graph optimisations, at each thread count."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import onnxruntime
from onnx import helper, numpy_helper

from benchmarks.harness import THREAD_COUNTS, Contender
from benchmarks.lessons import Parameters


def forward_layers(parameters: Parameters, rows: Any) -> Iterator[Contender]:
    for count in THREAD_COUNTS:
        run = _session(parameters, len(rows), count).run
        name = f"ONNX Runtime, threads={count}"
        yield Contender(name, lambda run=run: run(None, {"signals0": rows})[0])


def call_layers(parameters: Parameters, rows: list[Any]) -> Iterator[Contender]:
    run, feeds = _session(parameters, 1, 1).run, [{"signals0": row[None]} for row in rows]
    yield Contender("ONNX Runtime", lambda: [run(None, feed)[0] for feed in feeds], np.vstack)


def _session(parameters: Parameters, rows: int, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    model = _model(parameters, rows).SerializeToString()
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def _model(parameters: Parameters, rows: int) -> Any:
    nodes, constants = [], []
    for i, (weights, biases) in enumerate(zip(*parameters, strict=True)):
        constants += map(numpy_helper.from_array, (weights, biases), (f"weights{i}", f"biases{i}"))
        nodes += [
            helper.make_node("Gemm", [f"signals{i}", f"weights{i}", f"biases{i}"], [f"sums{i}"]),
            helper.make_node("Sigmoid", [f"sums{i}"], [f"signals{i + 1}"]),
        ]
    kind = helper.np_dtype_to_tensor_dtype(weights.dtype)
    first = helper.make_tensor_value_info("signals0", kind, [rows, len(parameters[0][0])])
    last = helper.make_tensor_value_info(f"signals{i + 1}", kind, [rows, len(biases)])
    graph = helper.make_graph(nodes, "layers", [first], [last], constants)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
