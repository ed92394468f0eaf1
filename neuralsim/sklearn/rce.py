"""The RCE network as a classifier."""

import math
from typing import Any, Self

from neuralsim import checks
from neuralsim.networks.rce.network import RCENetwork
from neuralsim.neurons.bases import Basis, ChebyshevDistance, EuclideanDistance, ManhattanDistance
from neuralsim.sklearn.base import NetworkClassifier
from neuralsim.training.rce.trainer import RCENetworkTrainer

_DISTANCES = {
    "euclidean": EuclideanDistance(),
    "manhattan": ManhattanDistance(),
    "chebyshev": ChebyshevDistance(),
}


class RCEClassifier(NetworkClassifier):
    """Grows an RCE network. `predict` always gives a class; `classify` may say that it cannot.

    `network` is a template, an `RCENetwork` that is copied and grown further. Of `rate`,
    `max_radius`, `min_radius` and `basis`, those that are None are the template's or the usual.
    Columns are standardised unless centres or a `max_radius` were given in their own units.
    """

    network_: RCENetwork

    def __init__(
        self,
        network: RCENetwork | None = None,
        *,
        rate: float | None = None,
        max_radius: float | None = None,
        min_radius: float | None = None,
        basis: Basis | str | None = None,
        order: str = "given",
        scale: bool | str = "auto",
        random_state: Any = None,
    ) -> None:
        self.network = network
        self.rate = rate
        self.max_radius = max_radius
        self.min_radius = min_radius
        self.basis = basis
        self.order = order
        self.scale = scale
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        X, places = self._training_data(X, y)
        seed = self._seed()
        if self.network is None:
            net = RCENetwork(transformer=self._scaler(X), seed=seed)
        else:
            checks.instance("network", self.network, RCENetwork)
            net = self._copy_of_template(X)
        for name, value in self._settings().items():
            setattr(net, name, value)
        trainer, labels = RCENetworkTrainer(net, self.order, seed=seed), self._labels_at(places)
        if net.prototypes:
            trainer.remember(X, labels)  # These rows are all that the template is asked to keep.
        self.history_ = trainer.train(X, labels, progress=False)
        self.network_ = net
        return self

    def classify(self, X: Any) -> list[Any]:
        """For each row a class, `UNKNOWN` or `AMBIGUOUS`."""
        rows = self._rows(X)
        return self.network_.classify(rows)

    def _settings(self) -> dict[str, Any]:
        basis = self.basis
        if isinstance(basis, str):
            basis = _DISTANCES[checks.one_of("basis", basis, _DISTANCES)]
        given = {
            "rate": self.rate,
            "basis": basis,
            "min_radius": self.min_radius,
            "max_radius": self.max_radius,
        }
        return {name: value for name, value in given.items() if value is not None}

    def _keeps_units(self, X: Any) -> bool:
        # A radius or a centre that the user gave is in the units of X.
        has_centers = self.network is not None and bool(self.network.hidden)
        radii = (self.max_radius, getattr(self.network, "max_radius", None))
        has_radius = any(radius not in (None, math.inf) for radius in radii)
        return has_centers or has_radius or super()._keeps_units(X)
