"""What all our classifiers share."""

from abc import ABC, abstractmethod

from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin

from sklearn_bearing._utils.arrays import Array


class ProbabilisticClassifier(ClassifierMixin, BaseEstimator, ABC):
    """A classifier that predicts the label of highest probability."""

    classes_: Array

    @abstractmethod
    def predict_proba(self, X: ArrayLike) -> Array:
        """Return the probability of each class, of shape (n_rows, n_classes)."""

    def predict(self, X: ArrayLike) -> Array:
        """Return the most probable label of each row.

        Parameters
        ----------
        X : array-like
            Rows of the shape seen in `fit`.

        Returns
        -------
        ndarray of shape (n_rows,)
        """
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]
