import numpy as np
import optuna
import pytest

from sklearn_bearing.datasets import cut_windows, load_cwru
from sklearn_bearing.recipes import list_recipes, make_recipe, search_space


@pytest.fixture(scope="module")
def cwru(data_folder):
    recordings = load_cwru(data_folder / "cwru", loads=[1, 2], sizes=[7])
    return cut_windows(recordings, length=1024, n_per_recording=50)


@pytest.mark.parametrize("name", list_recipes())
def test_a_recipe_learns_a_new_load_from_200_windows_in_odd_units(cwru, name):
    X, train = cwru.X * 1e-4, cwru.meta["load"] == 1
    model = make_recipe(name, random_state=0).fit(X[train], cwru.y[train])
    # Chance is 0.25. A GADF image holds only 64 samples.
    assert model.score(X[~train], cwru.y[~train]) > (0.6 if name == "gadf-2dcnn" else 0.8)


@pytest.mark.parametrize("name", list_recipes())
def test_a_draw_from_the_search_space_fits_two_channels(name):
    trial = optuna.create_study(sampler=optuna.samplers.RandomSampler(0)).ask(search_space(name))
    assert trial.params
    model = make_recipe(name, random_state=0).set_params(**trial.params)
    if "classifier__max_epochs" in model.get_params():
        model.set_params(classifier__max_epochs=1)
    X = np.random.default_rng(0).normal(size=(8, 2, 101))
    np.testing.assert_allclose(model.fit(X, [0, 1] * 4).predict_proba(X).sum(axis=1), 1, rtol=1e-5)


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(ValueError, match=r"'wdcn'.*bandnet, vmd-ad-dwmfcnn"):
        make_recipe("wdcn")
