"""Estimators for scikit-learn."""

from neuralsim.sklearn.backpropagation import BackPropagationClassifier, BackPropagationRegressor
from neuralsim.sklearn.rce import RCEClassifier

__all__ = ["BackPropagationClassifier", "BackPropagationRegressor", "RCEClassifier"]
