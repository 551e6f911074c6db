"""The settings under which the two papers ran each method."""

from typing import Any

from sklearn.pipeline import Pipeline

# The rate is Keras's default, and the only one that either paper states.
_PLAIN_TRAINING = {
    "optimizer": "adam",
    "lr": 1e-3,
    "schedule": "constant",
    "weight_decay": 0.0,
    "label_smoothing": 0.0,
    "augment": None,
}
_LOAD_TASKS = {**_PLAIN_TRAINING, "max_epochs": 20, "batch_size": 128}
_VARIABLE_SPEED = {**_PLAIN_TRAINING, "max_epochs": 100, "batch_size": 64}
# The FPWM paper states its 100 epochs and nothing else, so the rest is the other paper's.
_FPWM_TASKS = _VARIABLE_SPEED

_SETTINGS: dict[str, dict[str, dict[str, Any]]] = {
    "vmd-ad-dwmfcnn": {
        "denoiser": {"shrink": False, "noise": "last_modes"},
        "classifier": _LOAD_TASKS,
    },
    "mc-cnn": {"classifier": _LOAD_TASKS},
    "cnn": {"classifier": _LOAD_TASKS},
    "vmd-svd-cnn": {"classifier": _VARIABLE_SPEED},
    "cnn-c": {"classifier": _VARIABLE_SPEED},
    "wdcnn": {"classifier": _VARIABLE_SPEED},
    "fpwm": {"classifier": _FPWM_TASKS},
    "1dcnn": {"classifier": _FPWM_TASKS},
    "1dcnn-ram-lstm": {"classifier": _FPWM_TASKS},
    "gadf-2dcnn": {"classifier": _FPWM_TASKS},
}


def follow_paper(name: str, recipe: Pipeline) -> Pipeline:
    """Give the recipe called `name` its paper's settings, in place, and return it.

    A baseline gets the training of the paper that compares itself with it. The SVMs, whose
    settings neither paper states, and our own recipes stay as they are.
    """
    for step, settings in _SETTINGS.get(name, {}).items():
        recipe[step].set_params(**settings)
    return recipe
