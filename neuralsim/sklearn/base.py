"""What the estimators share: checking rows, scaling them, and copying a template."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuralsim import checks
from neuralsim.errors import MissingExtraError, SettingError, ShapeError
from neuralsim.networks.arrays import is_sparse
from neuralsim.networks.network import NeuralNetwork
from neuralsim.networks.samples import listed
from neuralsim.neurons.tables import Floats
from neuralsim.training.sampling import has_delays
from neuralsim.transformers.table import TableTransformer

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.utils import check_array, check_random_state
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data
except ModuleNotFoundError as error:
    raise MissingExtraError("neuralsim.sklearn needs scikit-learn", extra="sklearn") from error

__all__ = ["NetworkClassifier", "NetworkEstimator", "RegressorMixin"]

#: Scaling makes sparse rows dense, so it is left out past this many cells.
MOST_CELLS_TO_FILL = 20_000_000


class NetworkEstimator(BaseEstimator):  # type: ignore[misc]
    network: NeuralNetwork | None
    network_: NeuralNetwork
    scale: bool | str
    random_state: Any

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "network_")

    def _seed(self) -> int:
        if self.random_state is None:  # scikit-learn would draw from NumPy's global state.
            return int(np.random.default_rng().integers(2**31))
        return int(check_random_state(self.random_state).randint(2**31 - 1))

    def _training_data(self, X: Any, y: Any) -> tuple[Any, Any]:
        """Check the data, and forget any earlier fit. A classifier gets its `classes_`."""
        if hasattr(self, "network_"):
            del self.network_
        if self.network is not None:
            checks.instance("network", self.network, NeuralNetwork)
        checks.one_of("scale", self.scale, ("auto", True, False))
        is_classifier = isinstance(self, ClassifierMixin)
        self._takes_items = self.network is not None and (
            self.network.transformer is not None or bool(has_delays(self.network))
        )
        if not self._takes_items:
            X, y = validate_data(
                self, X, y, accept_sparse="csr", dtype=np.float64, multi_output=not is_classifier
            )
        elif self.scale != "auto" and self.scale:
            raise SettingError("scale=True cannot be used with a template's transformer or delays")
        else:
            X = listed(X)
        if not is_classifier:
            return X, check_array(y, ensure_2d=False, dtype=np.float64, input_name="y")
        y = column_or_1d(y, warn=True)
        check_classification_targets(y)
        self.classes_, places = np.unique(y, return_inverse=True)
        return X, places

    def _rows(self, X: Any) -> Any:
        check_is_fitted(self)
        if self._takes_items:
            return X
        return validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=False)

    def _scaler(self, X: Any) -> TableTransformer | None:
        """A fitted transformer that standardises the columns, if they should be."""
        if self._takes_items or not self.scale or (self.scale == "auto" and self._keeps_units(X)):
            return None
        return TableTransformer.standardising(X, getattr(self, "feature_names_in_", None))

    def _keeps_units(self, X: Any) -> bool:
        inputs = () if self.network is None else self.network.inputs
        if inputs and self.network is not None:
            # A frozen weight was set with the input's own unit in mind.
            sources = {link.source for link in self.network.connections if link.frozen}
            if not sources.isdisjoint(inputs):
                return True
        return bool(
            is_sparse(X) and (abs(X).max() <= 10 or X.shape[0] * X.shape[1] > MOST_CELLS_TO_FILL)
        )

    def _copy_of_template(self, X: Any) -> Any:
        assert self.network is not None
        net = self.network.copy()
        if not self._takes_items:
            if net.inputs and len(net.inputs) != X.shape[1]:
                raise ShapeError(
                    f"X has {checks.counted(X.shape[1], 'feature')}, but the template has "
                    f"{checks.counted(len(net.inputs), 'input')}"
                )
            net.transformer = self._scaler(X)
        return net


class NetworkClassifier(ClassifierMixin, NetworkEstimator):  # type: ignore[misc]
    def predict_proba(self, X: Any) -> Floats:
        """A row for each sample, with a column for each of `classes_`."""
        rows = self._rows(X)
        # A template's labels may be in another order, or name classes that y did not hold.
        labels = self.network_.labels or ()
        columns = [labels.index(label) for label in self.classes_.tolist()]
        shares = self.network_.probabilities(rows)[:, columns].astype(np.float64)
        shares[~shares.any(axis=1)] = 1
        normalised: Floats = shares / shares.sum(axis=1, keepdims=True)
        return normalised

    def predict(self, X: Any) -> NDArray[Any]:
        places = self.predict_proba(X).argmax(axis=1)
        answers: NDArray[Any] = self.classes_[places]
        return answers

    def _labels_at(self, places: NDArray[Any]) -> list[Any]:
        labels: list[Any] = self.classes_[places].tolist()
        return labels
