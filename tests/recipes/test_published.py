import pytest

from sklearn_bearing.classifiers import NetworkClassifier
from sklearn_bearing.recipes import list_recipes, make_recipe

OURS = ["combnet", "bandnet"]
NETWORKS = [name for name in list_recipes() if isinstance(make_recipe(name)[-1], NetworkClassifier)]


@pytest.mark.parametrize("name", [name for name in NETWORKS if name not in OURS])
def test_every_published_network_trains_with_plain_adam_and_nothing_else(name):
    network = make_recipe(name, as_published=True)[-1]
    assert (network.optimizer, network.lr, network.schedule) == ("adam", 1e-3, "constant")
    assert (network.weight_decay, network.label_smoothing, network.average_epochs) == (0, 0, 1)
    assert network.augment is None


def test_each_paper_gives_its_own_epochs_and_denoising_rule():
    denoiser, network = make_recipe("vmd-ad-dwmfcnn", as_published=True)
    assert (denoiser.shrink, denoiser.noise) == (False, "last_modes")
    assert (network.max_epochs, network.batch_size) == (20, 128)
    assert make_recipe("fpwm", as_published=True)[-1].max_epochs == 100


@pytest.mark.parametrize("name", [*OURS, "spectrum-lda", "svm"])
def test_a_method_without_published_settings_stays_as_it_is(name):
    assert repr(make_recipe(name, as_published=True)) == repr(make_recipe(name))


@pytest.mark.parametrize("as_published", [False, True])
def test_dwmfcnn_is_augmented_only_once(as_published):
    recipe = make_recipe("vmd-ad-dwmfcnn", augment="auto", as_published=as_published)
    assert list(recipe.named_steps) == ["augment", "denoiser", "classifier"]
    assert recipe["classifier"].augment is None
