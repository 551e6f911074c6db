"""CORAL on feature rows, in closed form."""

import numpy as np
from scipy.linalg import eigh
from sklearn.covariance import ledoit_wolf
from sklearn.preprocessing import StandardScaler

from sklearn_bearing._utils.arrays import Array


def recolour(source: Array, target: Array) -> Array:
    """Give the source rows the mean and covariance of the target rows."""
    # Each condition on its own scale, so that shrinkage treats features of any unit alike.
    of_source, of_target = StandardScaler().fit(source), StandardScaler().fit(target)
    standard = of_source.transform(source)
    white = standard @ _covariance_power(standard, -0.5)
    return of_target.inverse_transform(white @ _covariance_power(of_target.transform(target), 0.5))


def _covariance_power(rows: Array, power: float) -> Array:
    values, vectors = eigh(ledoit_wolf(rows)[0])
    return vectors * np.maximum(values, 1e-9) ** power @ vectors.T
