from functools import partial

import pytest
import torch
from torch import nn

from sklearn_bearing.networks import (
    CNN2D,
    CNNC,
    DWMFCNN,
    FPWMCNN,
    MCCNN,
    RAMLSTM,
    WDCNN,
    BandNet,
    CombNet,
)


def count(module):
    return sum(parameter.numel() for parameter in module.parameters())


def test_fpwm_has_the_lengths_and_parameter_counts_of_the_papers_table():
    network, lengths = FPWMCNN(8, 20), []
    convolutions = [each for each in network.modules() if isinstance(each, nn.Conv1d)]
    for layer in [*convolutions, *(m for m in network.modules() if isinstance(m, nn.AvgPool2d))]:
        layer.register_forward_hook(lambda _, __, output: lengths.append(output.shape[-1]))
    assert network(torch.zeros(2, 8, 2048)).shape == (2, 20)
    assert lengths == [683, 341, 114, 57, 19, 9, 3, 1]
    assert [count(layer) for layer in convolutions] == [800, 3104, 3104, 3104]
    assert count(network.hidden) == 1056


def test_wdcnn_has_its_published_shapes():
    network, x = WDCNN(1, 10), torch.zeros(2, 1, 2048)
    shapes = [network.activations(x, f"block{i}").shape[1::2] for i in range(1, 6)]
    assert shapes == [(16, 64), (32, 32), (64, 16), (64, 8), (64, 3)]


def test_dwmfcnn_weighs_each_of_twelve_channels_by_one_number():
    network, x = DWMFCNN(1, 10, row_length=16), torch.randn(2, 1, 2048)
    before, after = (network.activations(x, name) for name in ["multiscale", "weighted"])
    assert after.shape == (2, 12, 32, 4)
    weights = (after.sum((2, 3), keepdim=True) / before.sum((2, 3), keepdim=True)).nan_to_num(0.5)
    torch.testing.assert_close(after, weights * before)
    assert ((weights > 0) & (weights < 1)).all()


def test_the_centre_loss_is_half_the_squared_distance_to_the_own_centre():
    network, x, target = CNNC(1, 3, 0.5).eval(), torch.randn(2, 1, 512), torch.tensor([0, 2])
    nn.init.normal_(network.centres)
    scores, losses = network.scores_and_losses(x, target)
    distance = torch.cdist(network.activations(x, "hidden"), network.centres)[[0, 1], target]
    cross_entropy = nn.functional.cross_entropy(scores, target, reduction="none")
    torch.testing.assert_close(losses, cross_entropy + 0.5 * distance**2 / 2)
    losses.sum().backward()
    assert network.centres.grad.abs().sum(1).bool().tolist() == [True, False, True]


def combnet_with_templates(n_channels, n_times):
    network = CombNet(n_channels, n_times, 3)
    templates = network.output.templates
    templates.add(templates.periodogram(torch.randn(3, n_channels, n_times)), torch.arange(3))
    return network


@pytest.mark.parametrize(
    "make",
    [
        lambda: BandNet(2, 700, 3),
        lambda: combnet_with_templates(2, 700),
        *(partial(each, 2, 3) for each in [CNN2D, CNNC, DWMFCNN, FPWMCNN, MCCNN, RAMLSTM, WDCNN]),
    ],
)
def test_a_network_has_an_input_gradient_and_runs_on_another_device(make):
    network, x = make().eval(), torch.randn(4, 2, 700, requires_grad=True)
    [gradient] = torch.autograd.grad(network(x).log_softmax(1)[:, 0].sum(), x)
    assert gradient.isfinite().all()
    assert gradient.flatten(1).any(1).all()

    x, target = x.detach().to("meta"), torch.zeros(4, dtype=torch.int64, device="meta")
    assert network.to("meta")(x).shape == (4, 3)
    network.train().scores_and_losses(x, target)[1].sum().backward()
