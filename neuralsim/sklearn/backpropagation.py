"""A classifier and a regressor that learn by back-propagation."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from neuralsim import checks
from neuralsim.errors import SettingError, ShapeError
from neuralsim.networks.network import NeuralNetwork
from neuralsim.neurons.activation import ActivationFunction
from neuralsim.neurons.tables import Floats
from neuralsim.sklearn.base import NetworkClassifier, NetworkEstimator, RegressorMixin
from neuralsim.training.automatic import Recipe, new_network, train_gently, train_on_numbers


class _BackPropagation(NetworkEstimator):
    def __init__(
        self,
        network: NeuralNetwork | None = None,
        *,
        hidden: int | Sequence[int] | None = None,
        activation: ActivationFunction | None = None,
        epochs: int | None = None,
        learning_rate: float | None = None,
        weight_decay: float | None = None,
        batch_size: int | None = None,
        scale: bool | str = "auto",
        random_state: Any = None,
    ) -> None:
        self.network = network
        self.hidden = hidden
        self.activation = activation
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.weight_decay = weight_decay
        self.batch_size = batch_size
        self.scale = scale
        self.random_state = random_state

    def _learn(self, X: Any, targets: NDArray[Any], labels: list[Any] | None) -> None:
        hidden: Any = (self.hidden,) if isinstance(self.hidden, Integral) else self.hidden
        recipe = Recipe(
            hidden,
            self.activation,
            self.epochs,
            self.learning_rate,
            self.weight_decay,
            self.batch_size,
        )
        if self.network is None:
            scaler = self._scaler(X)
            inputs = X if scaler is None else scaler.transform_many(X)
            net, self.history_, recipe = new_network(
                inputs, targets, labels, recipe, self._seed(), scaler
            )
        elif self.hidden is not None or self.activation is not None:
            raise SettingError("a template has its own neurons; leave hidden and activation out")
        else:
            net = self._copy_of_template(X)
            net.labels = labels and (net.labels or labels)
            if labels is None:
                self.history_ = train_on_numbers(net, X, targets, recipe, self._seed())
            else:
                answers = [labels[place] for place in targets]
                self.history_ = train_gently(net, X, answers, recipe, self._seed())
        self.network_, self.weight_decay_ = net, recipe.weight_decay or 0.0


class BackPropagationClassifier(NetworkClassifier, _BackPropagation):
    """A classifier whose fitted `network_` is an ordinary network that takes the same rows.

    `network` is a template: it is copied, and the copy is trained from the weights that it has.
    Without one, a layered network is built from `hidden` and `activation`. A setting that is
    None is chosen from the data; see docs/scikit-learn.md.
    """

    def fit(self, X: Any, y: Any) -> Self:
        X, places = self._training_data(X, y)
        if len(self.classes_) < 2:
            raise ShapeError("y holds only one class, so there is nothing to tell apart")
        self._learn(X, places, self.classes_.tolist())
        return self


class BackPropagationRegressor(RegressorMixin, _BackPropagation):  # type: ignore[misc]
    """A regressor for one target or several, which `network_` too answers in their own units.

    The settings are those of `BackPropagationClassifier`.
    """

    def fit(self, X: Any, y: Any) -> Self:
        X, y = self._training_data(X, y)
        targets = y.reshape(len(y), -1)
        if self.network is not None and len(self.network.outputs) != targets.shape[1]:
            raise ShapeError(
                f"y has {checks.counted(targets.shape[1], 'column')}, but the template has "
                f"{checks.counted(len(self.network.outputs), 'output')}"
            )
        self._learn(X, targets, None)
        return self

    def predict(self, X: Any) -> Floats:
        rows = self._rows(X)
        outputs: Floats = self.network_.forward(rows).astype(np.float64, copy=False)
        return outputs[:, 0] if outputs.shape[1] == 1 else outputs

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags
