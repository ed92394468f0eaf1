import runpy
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import neuralsim as ns

torch = pytest.importorskip("torch")
LSTM_EXAMPLE = Path(__file__).parents[2] / "examples" / "lstm_reber.py"


@pytest.mark.parametrize("kind", ["RNN", "LSTM"])
def test_gradients_through_time_agree_with_pytorch(kind):
    net, rng = ns.NeuralNetwork(seed=0), np.random.default_rng(0)
    inputs = net.add_inputs(3)
    if kind == "RNN":
        gates = state = net.add_layer(5, ns.TanhFunction(), bias=0.1)
        net.connect(inputs, state)
        net.connect(state, state)
    else:
        state = runpy.run_path(str(LSTM_EXAMPLE))["add_lstm"](net, inputs, 5)
        gates = [
            n
            for name in ("write", "forget", "candidate", "read")
            for n in net
            if n.name.startswith(f"{name}_")
        ]
    outputs = net.add_layer(2, ns.LinearFunction(), output=True)
    net.connect(state, outputs)

    recurrent, readout = getattr(torch.nn, kind)(3, 5).double(), torch.nn.Linear(5, 2).double()
    order = [(c.source, c.target) for c in net.connections] + list(net.neurons[3:])
    places = {
        recurrent.weight_ih_l0: [[order.index((s, t)) for s in inputs] for t in gates],
        recurrent.weight_hh_l0: [[order.index((s, t)) for s in state] for t in gates],
        recurrent.bias_ih_l0: [order.index(t) for t in gates],
        readout.weight: [[order.index((s, t)) for s in state] for t in outputs],
        readout.bias: [order.index(t) for t in outputs],
    }
    with torch.no_grad():
        recurrent.bias_hh_l0.zero_()
        for tensor, at in places.items():
            tensor.copy_(torch.tensor(net.parameters()[at]))

    sequences = [rng.normal(size=(length, 3)) for length in rng.integers(1, 20, size=21)]
    classes = [rng.integers(2, size=len(each)) for each in sequences]
    expected = sum(
        torch.nn.functional.cross_entropy(
            readout(recurrent(torch.tensor(x))[0]), torch.tensor(t), reduction="sum"
        )
        for x, t in zip(sequences, classes, strict=True)
    ) / len(sequences)
    expected.backward()

    loss, gradient = ns.BackPropagationTrainer(net).loss_and_gradient(sequences, classes)
    assert loss == pytest.approx(expected.item(), rel=1e-12)
    for tensor, at in places.items():
        assert_allclose(gradient[at], tensor.grad.numpy(), atol=1e-12)
