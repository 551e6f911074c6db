"""The user's own module."""

import pickle
from copy import deepcopy

import numpy as np
import pytest
import torch
from joblib import Parallel, delayed
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from torch import nn

from sklearn_bearing.classifiers import TorchClassifier
from sklearn_bearing.networks import WDCNN, Network


class Plain(nn.Module):
    """Written as papers write them: the head comes first, and ``forward`` has views."""

    def __init__(self, n_channels, n_times, n_classes, width=6):
        super().__init__()
        self.head = nn.Linear(width, n_classes)
        self.body = nn.Sequential(
            nn.Conv1d(n_channels, width, 9), nn.ReLU(inplace=True), nn.Dropout(0.1)
        )
        self.memory = nn.LSTM(1, 2)
        self.unused = nn.Identity()

    def forward(self, x):
        x.view(len(x), -1)
        self.memory(x[:, :1, :3].permute(2, 0, 1))
        return self.head(self.body(x).mean(-1))


def quick(module=Plain, **params):
    return TorchClassifier(module, **{"max_epochs": 1, "lr": 0.05, "random_state": 0} | params)


def test_a_plain_module_learns_from_several_channels(tones):
    X, y = tones()
    X = X.reshape(90, 2, 128)
    model = pickle.loads(pickle.dumps(quick(max_epochs=10).fit(X, y)))
    assert model.score(tones(seed=1)[0].reshape(X.shape), y) == 1


def test_module_parameters_are_cloned_and_searched(tones):
    model = quick(module__width=3)
    assert clone(model).fit(*tones(4)).net_.module_.head.in_features == 3
    assert "module__width=3" in repr(model)
    assert quick().get_params()["module__width"] == 6
    search = GridSearchCV(model, {"module__width": [5]}, cv=2).fit(*tones(4))
    assert search.best_estimator_.features(tones(4)[0]).shape == (12, 5)


def test_features_by_dotted_name(tones):
    X, y = tones(4)
    model = quick().fit(X, y)
    before, after = model.features(X, "body.0"), model.features(X, "body.1")
    assert before.min() < 0
    np.testing.assert_array_equal(np.maximum(before, 0), after)
    np.testing.assert_allclose(model.features(X), after.reshape(12, 6, -1).mean(-1), rtol=1e-5)
    for layer, cause in [("unused", "never calls"), ("memory", "a row for each"), ("x", "body.0")]:
        with pytest.raises(ValueError, match=cause):
            model.features(X, layer)


def test_a_network_of_one_layer_has_its_input_as_features(tones):
    def linear(n_classes):
        return Network(output=nn.Sequential(nn.Flatten(), nn.LazyLinear(n_classes)))

    X, y = tones(4)
    features = quick(linear).fit(X, y).features(X)
    np.testing.assert_allclose(features, (X - X.mean()) / X.std(), atol=1e-5)


def test_a_slice_of_a_network_gives_that_layers_output():
    network, x = WDCNN(1, 3).eval(), torch.ones(2, 1, 1024)
    assert torch.equal(network[:3](x), network.activations(x, "block2"))
    assert torch.equal(network[3:](network[:3](x)), network(x))


def test_a_class_that_plain_pickle_cannot_find_is_copied(tones):
    class Local(Plain):
        pass

    X, y = tones(4)
    model = quick(Local).fit(X, y)
    np.testing.assert_array_equal(deepcopy(model).predict_proba(X), model.predict_proba(X))


def test_an_instance_is_left_untrained(tones):
    module = Plain(1, 256, 3)
    before = module.head.weight.clone()
    assert not torch.equal(quick(module).fit(*tones(4)).net_.module_.head.weight, before)
    assert torch.equal(module.head.weight, before)


def test_torchs_own_dropout_follows_the_seed_under_threads(tones):
    X, y = tones(10)
    state = torch.get_rng_state()
    fits = Parallel(3, backend="threading")(delayed(quick().fit)(X, y) for _ in range(3))
    assert len({fit.predict_proba(X).tobytes() for fit in fits}) == 1
    assert torch.equal(torch.get_rng_state(), state)


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (quick(module__widht=3), "module__widht is set, but module takes only.*width"),
        (quick(module__n_classes=5), r"shape \(2, 3\).*returns \(2, 5\)"),
        (quick(lambda: None), "must give a torch.nn.Module"),
        (quick("Plain"), "'module' parameter"),
    ],
)
def test_mistakes_are_named(tones, model, cause):
    with pytest.raises(ValueError, match=cause):
        model.fit(*tones(4))
