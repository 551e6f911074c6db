import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from sklearn_bearing.decomposition import ChannelUnion, EMDTransformer, VMDTransformer


@pytest.fixture
def union():
    return ChannelUnion([("vmd", VMDTransformer(2)), ("emd", EMDTransformer(3))])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_outputs_are_joined_in_order(union, windows, dtype):
    X = windows.reshape(2, 2, -1).astype(dtype)
    union.set_params(transformer_list=[*union.transformer_list, ("raw", "passthrough")])
    expected = np.hstack(
        [VMDTransformer(2).fit_transform(X), EMDTransformer(3).fit_transform(X), X]
    )
    assert_array_equal(union.fit_transform(X), expected, strict=True)
    assert_array_equal(union.fit(X).transform(X), expected, strict=True)


def test_a_learning_transformer_is_fitted_as_a_clone(windows):
    scaler = StandardScaler()
    union = ChannelUnion([("scaled", scaler)]).fit(windows)
    assert not hasattr(scaler, "mean_")
    assert_array_equal(union.transform(windows[:1])[:, 0], scaler.fit_transform(windows)[:1])


def test_parts_can_be_tuned_replaced_and_dropped(union, windows):
    assert union.get_params()["emd__n_modes"] == 3
    union.set_params(vmd=VMDTransformer(), vmd__n_modes=5, emd="drop")
    assert union.fit_transform(windows).shape == (4, 5, 600)
    with pytest.raises(ValueError, match="Invalid parameter 'wavelet'"):
        union.set_params(wavelet__level=2)


def test_a_search_reaches_nested_parameters(union, windows):
    spread = FunctionTransformer(np.std, kw_args={"axis": 2})
    model = make_pipeline(union, spread, RidgeClassifier())
    search = GridSearchCV(model, {"channelunion__vmd__n_modes": [4]}, cv=2)
    assert search.fit(windows, [0, 1, 0, 1]).best_estimator_[-1].n_features_in_ == 7


def test_it_is_windowwise_only_if_every_part_is(union):
    assert union.is_windowwise
    assert union.set_params(emd="passthrough").is_windowwise
    assert not union.set_params(emd=StandardScaler()).is_windowwise


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ([], "at least one"),
        ([VMDTransformer()], "pairs"),
        ([("a", VMDTransformer()), ("a", EMDTransformer())], "distinct names"),
        ([("a__b", VMDTransformer())], "cannot name"),
        ([("a", RidgeClassifier())], "no transformer"),
        ([("short", FunctionTransformer(np.diff))], r"'short' turned .* \(4, 1, 599\)"),
    ],
)
def test_a_bad_list_is_explained(windows, parts, message):
    with pytest.raises(ValueError, match=message):
        ChannelUnion(parts).fit_transform(windows)
