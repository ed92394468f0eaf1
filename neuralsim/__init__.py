"""Compose neural networks neuron by neuron, step them, train them and draw them."""

import lazy_loader

# The public names are listed in __init__.pyi and load on first use, so importing is instant.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
