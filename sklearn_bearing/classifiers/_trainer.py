"""The skorch net behind every network classifier, and its schedule."""

import math
from typing import Any, Self

import torch
from skorch import NeuralNetClassifier
from skorch.callbacks import Callback, EarlyStopping
from skorch.utils import to_device
from torch import Tensor

from sklearn_bearing.classifiers._batches import Batch, Rows


class Trainer(NeuralNetClassifier):
    """A skorch net that trains a `Network` on `Rows`, and lets Ctrl-C through."""

    def partial_fit(self, X: Rows, y: None = None, classes: None = None, **fit_params: Any) -> Self:
        """Train, stopping quietly only where ``EarlyStopping`` asked for it."""
        self.notify("on_train_begin", X=X, y=y)
        try:
            self.fit_loop(X, y, **fit_params)
        except KeyboardInterrupt:
            stoppers = [each for _, each in self.callbacks_ if isinstance(each, EarlyStopping)]
            if not any(stopper.misses_ >= stopper.patience for stopper in stoppers):
                raise
        self.notify("on_train_end", X=X, y=y)
        return self

    def get_iterator(self, dataset: Any, training: bool = False) -> Any:
        """Return `Rows` as they are, since they batch themselves."""
        return dataset if isinstance(dataset, Rows) else super().get_iterator(dataset, training)

    def train_step_single(self, batch: Batch, **fit_params: Any) -> dict[str, Tensor]:
        """Compute a batch's loss and gradients."""
        self._set_mode(training=True)
        step = self._weighted_loss(batch)
        if not step["loss"].isfinite():
            raise ValueError(f"Training diverged: the loss is not finite. Lower lr ({self.lr}).")
        step["loss"].backward()
        return step

    def validation_step(self, batch: Batch, **fit_params: Any) -> dict[str, Tensor]:
        """Compute a batch's loss."""
        self._set_mode(training=False)
        with torch.no_grad():
            return self._weighted_loss(batch)

    def _set_mode(self, *, training: bool) -> None:
        if self.module_.training != training:
            self.module_.train(training)

    def _weighted_loss(self, batch: Batch) -> dict[str, Tensor]:
        inputs, targets = to_device(batch, self.device)
        scores, losses = self.module_.scores_and_losses(inputs["windows"], targets)
        return {"loss": (losses * inputs["weights"]).mean(), "y_pred": scores}


class OneCycle(Callback):
    """Raise the learning rate over the first tenth of training, then lower it along a cosine."""

    def __init__(self, n_steps: int) -> None:
        self.n_steps = n_steps

    def initialize(self) -> Self:
        """Start at the first step."""
        self.step_ = 0
        return self

    def on_batch_begin(self, net: Trainer, training: bool = False, **kwargs: Any) -> None:
        """Set the rate of the coming step."""
        if training:
            progress = (self.step_ + 0.5) / self.n_steps
            share = min(progress / 0.1, 1) * (1 + math.cos(math.pi * progress)) / 2
            for group in net.optimizer_.param_groups:
                group["lr"] = net.lr * share
            self.step_ += 1
