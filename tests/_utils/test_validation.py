import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator

from sklearn_bearing._utils.validation import check_windows
from sklearn_bearing.decomposition import VMDTransformer


def fitted_on(X):
    estimator = BaseEstimator()
    check_windows(estimator, X, reset=True)
    return estimator


@pytest.mark.parametrize("shape", [(512, 1), (2048, 3), (100, 3), (1024, 32), (64, 1)])
@pytest.mark.parametrize("container", [np.asarray, np.ndarray.tolist])
def test_swapped_axes_are_named_at_fit_and_after_it(shape, container):
    X = np.ones((2, *shape))
    with pytest.raises(ValueError, match="swap the last two axes"):
        fitted_on(container(X))
    with pytest.raises(ValueError, match="swap the last two axes"):
        check_windows(fitted_on(X.swapaxes(1, 2)), container(X), reset=False)


def test_swapped_axes_are_named_without_a_fit():
    with pytest.raises(ValueError, match="swap the last two axes"):
        VMDTransformer().decompose(np.ones((2, 512, 1)))


@pytest.mark.parametrize(
    "shape",
    [(3, 2), (24, 1), (128, 16), (3 * 8, 8), (20 * 64, 64), (64, 2048)],
    ids=["short", "one block", "singular values", "small images", "20 images", "64 sensors"],
)
def test_tall_features_and_short_windows_pass(shape):
    assert fitted_on(np.ones((2, *shape))).window_shape_ == shape


def test_a_model_still_takes_the_shape_that_it_was_saved_with():
    estimator = BaseEstimator()
    estimator.n_features_in_, estimator.window_shape_ = 512, (512, 1)
    assert check_windows(estimator, np.ones((2, 512, 1)), reset=False).shape == (2, 512, 1)


def test_column_names_are_checked_and_forgotten_by_the_next_fit():
    X = np.ones((2, 3))
    estimator = fitted_on(pd.DataFrame(X, columns=list("abc")))
    with pytest.warns(UserWarning, match="was fitted with feature names"):
        check_windows(estimator, X, reset=False)
    check_windows(estimator, X[:, :2], reset=True)
    assert vars(estimator) == {"n_features_in_": 2, "window_shape_": (1, 2)}
    with pytest.raises(ValueError, match="X has 3 features"):
        check_windows(estimator, X, reset=False)
