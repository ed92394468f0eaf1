"""The forms in which samples come."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import neuralsim as ns


def weighing(delayed=False):
    """a + 10 b"""
    net = ns.NeuralNetwork()
    total = net.add(ns.Neuron("total"), output=True)
    net.connect(net.add_inputs(["a", "b"]), total, [1, 10])
    if delayed:
        net.connect(total, total, 1)
    return net


def test_columns_that_have_the_inputs_names_are_matched_by_name():
    frame = pd.DataFrame({"b": [2, 4], "a": [1, 3]})
    assert weighing().forward(frame).tolist() == [[21], [43]]
    assert weighing()(frame.iloc[0]) == [21]
    assert weighing(delayed=True).forward([frame, [[1, 1]]]).tolist() == [[64], [11]]


def test_iterators_and_any_sparse_format_are_taken():
    net = weighing()
    assert net(map(float, "12")) == net.step(iter([1, 2])) == [21]
    assert net.forward(sparse.dok_array(np.array([[1, 2]]))) == [[21]]
    sequences = [sparse.coo_matrix([[1, 2]]), np.array([[3, 4]])]
    assert weighing(delayed=True).forward(sequences).tolist() == [[21], [43]]


def test_a_masked_value_is_never_read_as_data():
    row = np.ma.array([1.0, 2.0], mask=[False, True])
    net = weighing()
    for call in (net, net.step, lambda x: net.forward([x]), lambda x: weighing(True)(x[None])):
        with pytest.raises(ns.DataError, match="'b' is NaN"):
            call(row)
