"""The papers' networks in plain torch layers and a stock skorch net, as the speed baseline."""

import torch
from skorch import NeuralNetClassifier
from torch import nn

from sklearn_bearing.networks import CombNet


def head(n_units):
    return [nn.Flatten(), nn.LazyLinear(n_units), nn.BatchNorm1d(n_units), nn.ReLU()]


def wdcnn():
    shapes = [
        (1, 16, 64, 16, 24),
        (16, 32, 3, 1, 1),
        (32, 64, 3, 1, 1),
        (64, 64, 3, 1, 1),
        (64, 64, 3),
    ]
    blocks = [
        nn.Sequential(nn.Conv1d(*shape), nn.BatchNorm1d(shape[1]), nn.ReLU(), nn.MaxPool1d(2))
        for shape in shapes
    ]
    return nn.Sequential(*blocks, *head(100), nn.Linear(100, 10))


class MultiScale(nn.Module):
    def __init__(self):
        super().__init__()
        self.scales = nn.ModuleList(nn.Conv2d(4, 4, size, padding="same") for size in (6, 4, 2))
        self.weights = nn.Sequential(
            *(nn.Conv2d(12, 4, 4, padding="same"), nn.AdaptiveAvgPool2d(1), nn.Flatten()),
            *(nn.Linear(4, 5), nn.ReLU(), nn.Linear(5, 12), nn.Sigmoid()),
        )

    def forward(self, x):
        x = torch.cat([scale(x).relu() for scale in self.scales], 1)
        return x * self.weights(x)[:, :, None, None]


def dwmfcnn():
    return nn.Sequential(
        nn.Unflatten(2, (-1, 8)),
        *(nn.Conv2d(1, 4, 16, padding="same"), nn.ReLU(), nn.MaxPool2d(4), MultiScale()),
        *(nn.Conv2d(12, 4, 4, padding="same"), nn.BatchNorm2d(4), nn.MaxPool2d(2)),
        *(*head(100), nn.Linear(100, 10)),
    )


class Weighted(nn.Conv1d):
    def forward(self, x):
        h = super().forward(nn.functional.pad(x, (0, -x.shape[-1] % 3)))
        t = 2 * h.sigmoid() - 1
        m = t.mean((1, 2), keepdim=True)
        return (t + torch.where(m > 0, m, -8 * m)).relu() * h + 0.2 * h


def fpwm():
    blocks = [
        nn.Sequential(Weighted(n_in, 32, 3, 3), nn.BatchNorm1d(32), nn.AvgPool1d(2))
        for n_in in (8, 32, 32, 32)
    ]
    return nn.Sequential(
        *blocks, nn.Flatten(), nn.Linear(32, 32), nn.Dropout(0.3), nn.Linear(32, 10)
    )


class CombNetVoters(CombNet):
    """Our own layers, since the default model has no other form. Its templates are left out."""

    def __init__(self):
        super().__init__(n_channels=1, n_times=2048, n_classes=10)

    def forward(self, x):
        return self.output.opinions(self.hidden(x)).mT


class VotersLoss(nn.Module):
    def forward(self, opinions, y):
        targets = y[:, None].expand(-1, opinions.shape[-1])
        return nn.functional.cross_entropy(opinions, targets, label_smoothing=0.1)


def stock_net(network, epochs):
    return NeuralNetClassifier(
        network,
        criterion=nn.CrossEntropyLoss,
        optimizer=torch.optim.Adam,
        lr=1e-3,
        max_epochs=epochs,
        batch_size=128,
        iterator_train__shuffle=True,
        train_split=None,
        verbose=0,
    )
