"""The base of every network classifier."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from itertools import islice
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import ArrayLike
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted
from skorch.callbacks import Callback, EarlyStopping
from skorch.helper import predefined_split
from torch import Tensor

from sklearn_bearing._utils.arrays import Array, with_channel_axis
from sklearn_bearing._utils.blocks import map_blocks
from sklearn_bearing._utils.params import Interval, StrOptions, check_params
from sklearn_bearing._utils.random import Seed, Stream, make_generator
from sklearn_bearing._utils.validation import check_windows
from sklearn_bearing.augmentation import Augmenter, RandomApply, SpeedAugmenter, WhiteNoiseAugmenter
from sklearn_bearing.classifiers._base import ProbabilisticClassifier
from sklearn_bearing.classifiers._batches import Rows
from sklearn_bearing.classifiers._scaling import channel_statistics, standardise
from sklearn_bearing.classifiers._targets import encode_labels, last_of_each_class, row_weights
from sklearn_bearing.classifiers._torch_state import measure_batch_norm, seeded, training_threads
from sklearn_bearing.classifiers._trainer import OneCycle, Trainer
from sklearn_bearing.networks import Network

_HISTORY = {
    "epoch": "epoch",
    "train_loss": "train_loss",
    "valid_loss": "valid_loss",
    "valid_acc": "valid_accuracy",
}


@dataclass(kw_only=True, eq=False, repr=False)
class NetworkClassifier(ProbabilisticClassifier):
    """Base class of the networks: checks, labels, scaling, seeding and training.

    A subclass is a dataclass that adds its own parameters and fills in ``_make_network``.
    Networks compute in float32, whatever the type of `X`.

    Parameters
    ----------
    max_epochs : int or "auto", default=20
        Passes over the training windows. ``"auto"`` is 60, falling to 10 for large sets: enough
        to see 450 million samples.
    batch_size : int or "auto", default="auto"
        Most windows in a batch. ``"auto"`` is 128, or as few as 16 where a small training set
        would otherwise give under 30 steps in an epoch.
    lr : float, default=0.01
        Highest learning rate of AdamW.
    schedule : {"one-cycle", "constant"}, default="one-cycle"
        Whether the rate warms up and decays, or is left to `lr` and the callbacks.
    weight_decay : float, default=0.05
        Decoupled weight decay. At zero, AdamW is Adam.
    augment : augmenter, Pipeline of augmenters, "auto" or None, default=None
        Draws afresh for each batch, from this classifier's `random_state`. ``"auto"`` leaves a
        fifth of the windows untouched, so that the exact resonances are learnt. The rest get
        noise at -10 to +5 dB, and 70% of those a speed change of up to 3%.
    class_weight : dict, "balanced" or None, default=None
        Weight of each label in the loss.
    validation_fraction : float or None, default=None
        Share of each class to hold out: its last rows, so that windows in time order overlap
        little across the split. By default every row trains.
    patience : int or None, default=None
        Stop after this many epochs without a lower validation loss, and keep the best weights.
    callbacks : list of skorch callbacks or None, default=None
        Copied for each fit.
    device : str, default="cpu"
        A torch device, such as ``"cuda"``.
    n_jobs : int or None, default=None
        CPU threads for training; -1 is all. None is one, so that a model is the same to the last
        bit whichever way a search is spread over workers.
    random_state : int, RandomState or None, default=None
        Seed of the weights, the batches, dropout and `augment`.
    verbose : int, default=0
        1 prints a line for each epoch.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, in the order of `predict_proba`'s columns.
    offset_, scale_ : ndarray of shape (n_channels, 1)
        Mean and standard deviation of the training windows, which every input is scaled by.
    history_ : list of dict
        For each epoch: ``epoch``, ``train_loss`` and, with validation, ``valid_loss`` and
        ``valid_accuracy``.
    layer_names_ : list of str
        The layers that `features` can give.
    net_ : skorch.NeuralNetClassifier
        The fitted skorch net. Its ``module_`` takes scaled windows.

    Examples
    --------
    >>> from dataclasses import dataclass
    >>> import numpy as np
    >>> from torch import nn
    >>> from sklearn_bearing.classifiers import NetworkClassifier
    >>> from sklearn_bearing.networks import Network
    >>> @dataclass(eq=False, repr=False)
    ... class LinearClassifier(NetworkClassifier):
    ...     def _make_network(self, n_channels, n_classes):
    ...         return Network(hidden=nn.Flatten(), output=nn.LazyLinear(n_classes))
    >>> X, y = np.tile(np.eye(2), (20, 8)), ["inner", "outer"] * 20
    >>> LinearClassifier(random_state=0).fit(X, y).score(X, y)
    1.0
    """

    max_epochs: int | str = 20
    batch_size: int | str = "auto"
    lr: float = 0.01
    schedule: str = "one-cycle"
    weight_decay: float = 0.05
    augment: Augmenter | Pipeline | str | None = None
    class_weight: dict[Any, float] | str | None = None
    validation_fraction: float | None = None
    patience: int | None = None
    callbacks: Sequence[Callback] | None = None
    device: str = "cpu"
    n_jobs: int | None = None
    random_state: Seed = None
    verbose: int = 0

    _auto_snr_db = (-10, 5)
    _parameter_constraints = {
        "max_epochs": [Interval(Integral, 1, None, closed="left"), StrOptions({"auto"})],
        "batch_size": [Interval(Integral, 2, None, closed="left"), StrOptions({"auto"})],
        "lr": [Interval(Real, 0, None, closed="neither")],
        "schedule": [StrOptions({"one-cycle", "constant"})],
        "weight_decay": [Interval(Real, 0, None, closed="left")],
        "augment": [Augmenter, Pipeline, StrOptions({"auto"}), None],
        "class_weight": [dict, StrOptions({"balanced"}), None],
        "validation_fraction": [Interval(Real, 0, 1, closed="neither"), None],
        "patience": [Interval(Integral, 1, None, closed="left"), None],
        "callbacks": [list, tuple, None],
        "device": [str, torch.device],
        "n_jobs": [Integral, None],
        "random_state": ["random_state"],
        "verbose": ["verbose"],
    }

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Train a new network.

        Parameters
        ----------
        X : array-like of shape (n_windows, n_times) or (n_windows, n_channels, n_times)
            Windows, in any units.
        y : array-like of shape (n_windows,)
            Labels of any type.
        sample_weight : array-like of shape (n_windows,), optional
            Weight of each window in the loss.

        Returns
        -------
        self
        """
        check_params(self)
        if self.patience is not None and self.validation_fraction is None:
            raise ValueError("patience needs a validation_fraction to watch.")
        # An interrupted refit must not leave the old network behind the new labels.
        self.__dict__.pop("net_", None)
        windows = check_windows(self, X, reset=True)
        self.classes_, targets = encode_labels(self, windows, y)
        weights = row_weights(self.classes_, targets, self.class_weight, sample_weight)
        self.offset_, self.scale_ = channel_statistics(windows)
        rng = make_generator(self.random_state, Stream.TRAINING)
        train, valid = self._split(self._apply(lambda x: x, windows, "cpu"), targets, weights, rng)

        with training_threads(self.n_jobs):
            net = self._make_net(int(rng.integers(2**31)), self._callbacks(train), valid)
            net.set_params(max_epochs=self._n_epochs(train)).partial_fit(train)
            # Running statistics lag behind the weights, most of all after a short fit.
            batches = (inputs["windows"].to(self.device) for inputs, _ in islice(train, 30))
            measure_batch_norm(net.module_, batches)
        net.train_split = None  # it holds the validation windows
        self.history_ = [
            {name: epoch[key] for key, name in _HISTORY.items() if key in epoch}
            for epoch in net.history
        ]
        self.layer_names_ = [name for name, _ in net.module_.named_children()]
        self.net_ = net
        return self

    def predict_proba(self, X: ArrayLike) -> Array:
        """Return the probability of each class, of shape (n_windows, n_classes).

        Parameters
        ----------
        X : array-like of shape (n_windows, n_times) or (n_windows, n_channels, n_times)
            Windows of the shape seen in `fit`.
        """
        windows = self._check(X)
        return self._apply(lambda x: self.net_.module_(x).softmax(1), windows, self.device)

    def features(self, X: ArrayLike, layer: str | None = None) -> Array:
        """Return a layer's output, of shape (n_windows, n_features).

        Parameters
        ----------
        X : array-like of shape (n_windows, n_times) or (n_windows, n_channels, n_times)
            Windows of the shape seen in `fit`.
        layer : str, optional
            One of ``layer_names_``. The default is the last hidden layer.
        """
        windows = self._check(X)
        name = self.layer_names_[-2] if layer is None else layer
        if name not in self.layer_names_:
            raise ValueError(f"There is no layer {name!r}. The layers are {self.layer_names_}.")
        network = self.net_.module_
        return self._apply(lambda x: network.activations(x, name).flatten(1), windows, self.device)

    def adapt(self, X: ArrayLike) -> Self:
        """Recompute the batch-norm statistics on unlabelled windows (AdaBN), in place.

        Parameters
        ----------
        X : array-like of shape (n_windows, n_times) or (n_windows, n_channels, n_times)
            Windows from the new condition. They must mix the classes as the training set did:
            windows of one machine in one state would be normalised towards the average class.

        Returns
        -------
        self
        """
        windows = self._check(X)
        if len(windows) < 2:
            raise ValueError("Adapting batch norm takes at least 2 windows.")
        # Strided batches mix the classes of rows that come sorted.
        n_batches = -(-len(windows) // 256)
        batches = (
            self._scale(windows[start::n_batches], self.device) for start in range(n_batches)
        )
        measure_batch_norm(self.net_.module_, batches)
        return self

    def get_weights(self) -> dict[str, Array]:
        """Return a copy of the network's weights and statistics, by name."""
        check_is_fitted(self)
        state = self.net_.module_.state_dict()
        return {name: tensor.cpu().numpy().copy() for name, tensor in state.items()}

    def set_weights(self, weights: dict[str, Array]) -> Self:
        """Rebuild ``net_`` from the other fitted attributes and the result of `get_weights`."""
        net = self._make_net(seed=0, callbacks=[], valid=None)
        net.module_.load_state_dict({name: torch.tensor(each) for name, each in weights.items()})
        self.net_ = net
        return self

    @abstractmethod
    def _make_network(self, n_channels: int, n_classes: int) -> Network:
        """Return the untrained torch module."""

    def _make_net(self, seed: int, callbacks: list[Callback], valid: Rows | None) -> Trainer:
        if torch.device(self.device).type == "cuda" and not torch.cuda.is_available():
            raise ValueError(f"device is {self.device!r}, but torch finds no CUDA device.")
        with seeded(seed), torch.no_grad():
            network = self._make_network(self.window_shape_[0], len(self.classes_)).eval()
            network(torch.zeros(1, *self.window_shape_))  # sizes the dense layers
        return Trainer(
            network,
            criterion=torch.nn.CrossEntropyLoss,
            classes=np.arange(len(self.classes_)),
            optimizer=torch.optim.AdamW,
            optimizer__weight_decay=self.weight_decay,
            optimizer__fused=True,
            lr=self.lr,
            train_split=None if valid is None else predefined_split(valid),
            callbacks=callbacks,
            device=self.device,
            verbose=self.verbose,
        ).initialize()

    def _n_epochs(self, train: Rows) -> int:
        if isinstance(self.max_epochs, str):
            return int(np.clip(4.5e8 / train.windows.size, 10, 60))
        return self.max_epochs

    def _callbacks(self, train: Rows) -> list[Callback]:
        callbacks = deepcopy(list(self.callbacks or []))
        if self.schedule == "one-cycle":
            callbacks.append(OneCycle(self._n_epochs(train) * train.n_batches))
        if self.patience is not None:
            callbacks.append(EarlyStopping(patience=self.patience, load_best=True))
        return callbacks

    def _split(
        self, windows: Array, targets: Array, weights: Array, rng: np.random.Generator
    ) -> tuple[Rows, Rows | None]:
        size = self.batch_size
        if isinstance(size, str):
            size = int(np.clip(len(windows) // 30, 16, 128))
        valid = None
        if self.validation_fraction is not None:
            held = last_of_each_class(targets, self.validation_fraction)
            valid = Rows(windows[held], targets[held], weights[held], size)
            windows, targets, weights = windows[~held], targets[~held], weights[~held]
        augment = self._auto_augment() if isinstance(self.augment, str) else self.augment
        augmenter = None if augment is None else RandomApply(augment, probability=1).fit(windows)
        return Rows(windows, targets, weights, size, rng, augmenter), valid

    def _auto_augment(self) -> Augmenter:
        noise = WhiteNoiseAugmenter(self._auto_snr_db, probability=1)
        return RandomApply(make_pipeline(SpeedAugmenter(probability=0.7), noise), probability=0.8)

    def _check(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        return check_windows(self, X, reset=False)

    def _offset(self, block: Array) -> Array:
        return self.offset_

    def _scale(self, windows: Array, device: str) -> Tensor:
        block = with_channel_axis(windows)
        return torch.from_numpy(standardise(block, self._offset(block), self.scale_)).to(device)

    def _apply(self, function: Callable[[Tensor], Tensor], windows: Array, device: str) -> Array:
        def run(block: Array, _: slice) -> Array:
            return function(self._scale(block, device)).cpu().numpy()

        with torch.inference_mode():
            return np.concatenate(map_blocks(run, windows, block_samples=1 << 18))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "net_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags
