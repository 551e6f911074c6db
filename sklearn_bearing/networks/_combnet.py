"""Our default network: BandNet's voters, joined by templates that read the comb of lines."""

import torch
from torch import Tensor

from sklearn_bearing.networks._band_features import N_BANDS
from sklearn_bearing.networks._bandnet import Encoder, Voters, own_losses
from sklearn_bearing.networks._base import Network
from sklearn_bearing.networks._spectra import steadiness
from sklearn_bearing.networks._templates import SpectralTemplates


class Jury(Voters):
    """Class scores from the voters and the templates, weighed by how familiar the window is.

    Where a template's shape fits, as it does in white noise at a known condition, every witness
    counts. Where none does, the generalist and the templates can be sure and wrong, and the
    band experts all but decide. The weights are fixed: on its own training windows, a network
    would learn to trust the templates blindly.
    """

    shares: Tensor

    def __init__(self, n_bands: int, n_units: int, templates: SpectralTemplates) -> None:
        super().__init__(n_bands, n_units, templates.n_classes)
        self.templates = templates
        weights = steadiness(N_BANDS, least=0.25).repeat(n_bands // N_BANDS)
        self.register_buffer("shares", weights / weights.sum(), persistent=False)

    def count(self, opinions: Tensor, x: Tensor | None = None) -> Tensor:
        """Weigh the voters' scores and, given the windows `x`, the templates' evidence."""
        experts, generalist = self.shares @ opinions[:, :-1], opinions[:, -1]
        voters = 2.2 * experts + 1.2 * generalist
        if x is None:
            return voters
        lines, shape, trust = self.templates(x)
        if_familiar = voters + trust * (0.8 * lines + 0.33 * shape)
        if_unfamiliar = 6 * experts + 0.5 * generalist + 0.05 * lines
        return torch.lerp(if_unfamiliar, if_familiar, trust)

    def forward(self, hidden: Tensor, x: Tensor | None = None) -> Tensor:
        """Return the class scores."""
        return self.count(self.opinions(hidden), x)


class CombNet(Network):
    """`BandNet`'s voters and `SpectralTemplates`, whose errors differ, in one module.

    Gradient descent trains the voters. The templates are stored by ``output.templates.add``.

    Parameters
    ----------
    n_channels, n_times, n_classes : int
        The shape of a window, and the classes to score.
    n_units : int, default=64
        Hidden units of each band's expert.
    dropout : float, default=0.25
        Share of the hidden units dropped in training.

    Examples
    --------
    >>> import torch
    >>> from sklearn_bearing.networks import CombNet
    >>> CombNet(2, 1000, 4)(torch.rand(3, 2, 1000)).shape
    torch.Size([3, 4])
    """

    hidden: Encoder
    output: Jury

    def __init__(
        self,
        n_channels: int,
        n_times: int,
        n_classes: int,
        n_units: int = 64,
        dropout: float = 0.25,
    ) -> None:
        encoder = Encoder((n_channels, n_times), n_units, dropout)
        templates = SpectralTemplates(n_channels, n_times, n_classes)
        super().__init__(hidden=encoder, output=Jury(encoder.n_bands, n_units, templates))

    def forward(self, x: Tensor) -> Tensor:
        """Map windows to class scores."""
        return self.output(self.hidden(x), x)

    def scores_and_losses(self, x: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
        """Return the voters' scores, and each row's loss. Training leaves the templates out."""
        opinions = self.output.opinions(self.hidden(x))
        return self.output.count(opinions), own_losses(opinions, target)
