"""The slow, obvious evaluator that the engine is tested against. It uses public names only."""

import math

import neuralsim as ns


def basis_value(basis, pairs):
    if not pairs:
        return 0.0
    if isinstance(basis, ns.WeightedSum):
        return sum(weight * signal for weight, signal in pairs)
    if isinstance(basis, ns.Product):
        return math.prod(weight * signal for weight, signal in pairs)
    gaps = [abs(signal - weight) for weight, signal in pairs]
    if isinstance(basis, ns.EuclideanDistance):
        return math.sqrt(sum(gap * gap for gap in gaps))
    return sum(gaps) if isinstance(basis, ns.ManhattanDistance) else max(gaps)


def fire(neuron, signal_over):
    pairs = [(connection.weight, signal_over(connection)) for connection in neuron.inputs]
    return neuron.activation(basis_value(neuron.basis, pairs) + neuron.bias)


def rest(net, clamps=None):
    return dict.fromkeys(net.neurons, 0.0) | (clamps or {})


def step(net, signals, x=None, clamps=None):
    """The signals after one synchronous step."""
    given = {} if x is None else dict(zip(net.inputs, map(float, x), strict=True))
    before = signals | given | (clamps or {})
    fired = {n: fire(n, lambda c: before[c.source]) for n in (*net.hidden, *net.outputs)}
    return before | fired | (clamps or {})


def frame(net, previous, x, clamps=None):
    """The signals after one frame."""
    signals = dict(zip(net.inputs, map(float, x), strict=True)) | (clamps or {})

    def signal_of(neuron):
        if neuron not in signals:
            signals[neuron] = fire(
                neuron, lambda c: previous[c.source] if c.delayed else signal_of(c.source)
            )
        return signals[neuron]

    return {neuron: signal_of(neuron) for neuron in net.neurons}


def outputs_by_frame(net, sequence, clamps=None):
    signals, rows = rest(net, clamps), []
    for x in sequence:
        signals = frame(net, signals, x, clamps)
        rows.append([signals[output] for output in net.outputs])
    return rows
