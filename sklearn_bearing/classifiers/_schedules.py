"""Callbacks that act over the course of training: the learning rate, averaging and accuracy."""

import math
from typing import Any, Self

from skorch import NeuralNet
from skorch.callbacks import Callback
from torch import Tensor
from torch.optim.swa_utils import AveragedModel

from sklearn_bearing.classifiers._batches import Batch


class OneCycle(Callback):
    """Raise the learning rate over the first tenth of training, then lower it along a cosine."""

    def __init__(self, n_steps: int) -> None:
        self.n_steps = n_steps

    def initialize(self) -> Self:
        """Start at the first step."""
        self.step_ = 0
        return self

    def on_batch_begin(self, net: NeuralNet, training: bool = False, **kwargs: Any) -> None:
        """Set the rate of the coming step."""
        if training:
            progress = (self.step_ + 0.5) / self.n_steps
            share = min(progress / 0.1, 1) * (1 + math.cos(math.pi * progress)) / 2
            for group in net.optimizer_.param_groups:
                group["lr"] = net.lr * share
            self.step_ += 1


class AverageWeights(Callback):
    """End with the mean of the weights that the last `n_epochs` epochs ended with."""

    def __init__(self, n_epochs: int) -> None:
        self.n_epochs = n_epochs

    def on_train_begin(self, net: NeuralNet, **kwargs: Any) -> None:
        """Make room for the mean."""
        self.mean_ = AveragedModel(net.module_)

    def on_epoch_end(self, net: NeuralNet, **kwargs: Any) -> None:
        """Add this epoch's weights, if it is one of the last."""
        if len(net.history) > net.max_epochs - self.n_epochs:
            self.mean_.update_parameters(net.module_)

    def on_train_end(self, net: NeuralNet, **kwargs: Any) -> None:
        """Put the mean in place, unless a callback stopped training before it began."""
        if self.mean_.n_averaged > 0:
            net.module_.load_state_dict(self.mean_.module.state_dict())
        del self.mean_


class TrainAccuracy(Callback):
    """Record the accuracy on an epoch's batches, as they were augmented and trained on."""

    def on_epoch_begin(self, net: NeuralNet, **kwargs: Any) -> None:
        """Start counting."""
        self.n_rows_ = 0
        self.n_right_: Tensor | int = 0

    def on_batch_end(
        self, net: NeuralNet, batch: Batch, training: bool, y_pred: Tensor, **kwargs: Any
    ) -> None:
        """Count on the device, so that no step waits for it."""
        if training:
            self.n_rows_ += len(y_pred)
            self.n_right_ += (y_pred.argmax(1) == batch[1]).sum()

    def on_epoch_end(self, net: NeuralNet, **kwargs: Any) -> None:
        """Record the share."""
        net.history.record("train_acc", int(self.n_right_) / self.n_rows_)
