"""The network."""

from neuralsim.networks.editing import EditableNetwork


class NeuralNetwork(EditableNetwork):
    """Neurons and connections in any topology."""
