import numpy as np
import optuna
import pytest
from sklearn.pipeline import make_pipeline

from sklearn_bearing.augmentation import NoiseAugmenter
from sklearn_bearing.datasets import cut_windows, load_cwru
from sklearn_bearing.recipes import list_recipes, make_recipe, search_space


@pytest.fixture(scope="module")
def cwru(data_folder):
    recordings = load_cwru(data_folder / "cwru", loads=[1, 2], sizes=[7])
    return cut_windows(recordings, length=1024, n_per_recording=50)


# envelope needs long windows and a bearing, and has tests of its own.
@pytest.mark.parametrize("name", [name for name in list_recipes() if name != "envelope"])
def test_a_recipe_learns_a_new_load_from_200_windows_in_odd_units(cwru, name):
    X, train = cwru.X * 1e-4, cwru.meta["load"] == 1
    model = make_recipe(name, random_state=0)
    if model.get_params().get("classifier__max_epochs") == "auto":
        model.set_params(classifier__max_epochs=10)
    model.fit(X[train], cwru.y[train])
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
    with pytest.raises(ValueError, match=r"'wdcn'.*combnet, bandnet"):
        make_recipe("wdcn")


@pytest.mark.parametrize("name", list_recipes())
def test_augmentation_applies_once_and_to_raw_windows(name):
    def augmenting(recipe):
        places = ["augment", "classifier__augment"]
        return [place for place in places if recipe.get_params().get(place) is not None]

    plain = make_recipe(name, augment=None)
    assert not augmenting(plain)
    for_each_batch = len(plain) == 1 and "classifier__augment" in plain.get_params()
    for augment in ["auto", NoiseAugmenter("pink"), make_pipeline(NoiseAugmenter())]:
        recipe = make_recipe(name, augment=augment)
        assert augmenting(recipe) == ["classifier__augment" if for_each_batch else "augment"]
        assert for_each_batch or recipe.steps[0][0] == "augment"


def test_the_recipes_seed_reaches_an_augmenter_ahead_of_it():
    X = np.random.default_rng(0).normal(size=(8, 256))
    first, again, other = (
        make_recipe("svm", seed, augment=NoiseAugmenter())[0].fit_transform(X) for seed in (0, 0, 1)
    )
    np.testing.assert_array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("augment", ["pink", True])
def test_a_bad_augment_is_named(augment):
    with pytest.raises(ValueError, match="augment must be"):
        make_recipe("svm", augment=augment)
