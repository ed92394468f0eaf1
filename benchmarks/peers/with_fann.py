"""FANN's float32 library (Debian's libfann-dev), with one call for a whole epoch."""

import ctypes
import ctypes.util
from collections.abc import Iterator
from ctypes import POINTER, c_char_p, c_float, c_int, c_uint, c_void_p
from typing import Any

import numpy as np

from benchmarks.harness import Contender
from benchmarks.lessons import Lesson, flat

if (_library := ctypes.util.find_library("floatfann")) is None:
    raise ImportError(name="libfann")
fann = ctypes.CDLL(_library)

SIGMOID, INCREMENTAL, PLAIN_ERROR = 3, 0, 0
STEEPNESS = c_float(0.5)  # FANN's sigmoid is 1 / (1 + exp(-2 * steepness * x)).
CONNECTION = np.dtype([("source", "u4"), ("target", "u4"), ("weight", "f4")])


class TrainData(ctypes.Structure):
    _fields_ = (
        ("errno", c_int),
        ("log", c_void_p),
        ("message", c_char_p),
        ("sizes", c_uint * 3),
        ("inputs", POINTER(POINTER(c_float))),
        ("targets", POINTER(POINTER(c_float))),
    )


fann.fann_create_standard_array.restype = c_void_p
fann.fann_create_train.restype = POINTER(TrainData)


def train_layers(lesson: Lesson) -> Iterator[Contender]:
    net, data = _network(lesson), _data(lesson)

    def parameters(_: Any) -> Any:
        shapes = [
            (targets, sources + 1) for sources, targets in map(np.shape, lesson.parameters[0])
        ]
        parts = np.split(_connections(net)["weight"], np.prod(shapes, axis=1).cumsum()[:-1])
        layers = [part.reshape(shape) for part, shape in zip(parts, shapes, strict=True)]
        return flat(([each[:, :-1].T for each in layers], [each[:, -1] for each in layers]))

    yield Contender("FANN", lambda: fann.fann_train_epoch(net, data), parameters)


def _network(lesson: Lesson) -> c_void_p:
    weights, biases = lesson.parameters
    sizes = [len(weights[0]), *map(len, biases)]
    net = c_void_p(fann.fann_create_standard_array(len(sizes), (c_uint * len(sizes))(*sizes)))
    for kind in ("hidden", "output"):
        getattr(fann, f"fann_set_activation_function_{kind}")(net, SIGMOID)
        getattr(fann, f"fann_set_activation_steepness_{kind}")(net, STEEPNESS)
    fann.fann_set_training_algorithm(net, INCREMENTAL)
    fann.fann_set_train_error_function(net, PLAIN_ERROR)
    fann.fann_set_learning_rate(net, c_float(lesson.rate))
    # FANN lists connections target by target, and a bias is each target's last one.
    connections, layers = _connections(net), zip(weights, biases, strict=True)
    connections["weight"] = np.concatenate([np.vstack(layer).T.ravel() for layer in layers])
    fann.fann_set_weight_array(net, connections.ctypes, len(connections))
    return net


def _connections(net: c_void_p) -> Any:
    connections = np.zeros(fann.fann_get_total_connections(net), CONNECTION)
    fann.fann_get_connection_array(net, connections.ctypes)
    return connections


def _data(lesson: Lesson) -> Any:
    data = fann.fann_create_train(*lesson.inputs.shape, lesson.targets.shape[1])
    # The rows of each table lie in one block, which starts at the first row.
    np.ctypeslib.as_array(data.contents.inputs[0], lesson.inputs.shape)[:] = lesson.inputs
    np.ctypeslib.as_array(data.contents.targets[0], lesson.targets.shape)[:] = lesson.targets
    return data
