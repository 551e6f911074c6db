"""Each rearranged layer equals its plain torch form, in outputs and gradients."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn
from torch.nn import functional as F

from sklearn_bearing.networks._bandnet import BandLinear
from sklearn_bearing.networks._convolutions import LongConv, NarrowImageConv, SignalConv
from sklearn_bearing.networks._fpwm import Weighting
from sklearn_bearing.networks._layers import Dropout, pooled


def assert_same(layer, plain, shape, offset=0.0):
    generator = torch.Generator().manual_seed(0)
    x = (torch.randn(shape, generator=generator, dtype=torch.float64) + offset).requires_grad_()
    ours, theirs = layer.double()(x), plain(x)
    torch.testing.assert_close(ours, theirs)
    upstream = torch.randn(ours.shape, generator=generator, dtype=torch.float64)
    inputs = [x, *layer.parameters()]
    torch.testing.assert_close(*(torch.autograd.grad(y, inputs, upstream) for y in (ours, theirs)))


@given(st.sampled_from([(64, 16, 24), (3, 1, 0), (8, 2, 1)]), st.integers(64, 200))
def test_signal_convolution_with_stated_padding(settings, length):
    size, stride, padding = settings
    layer = SignalConv(2, 3, size, stride, padding)

    def plain(x):
        return F.conv1d(x[:, :, 0], layer.weight, layer.bias, stride, padding).unsqueeze(2)

    assert_same(layer, plain, (2, 2, 1, length))


@given(st.sampled_from([(3, 3), (3, 1), (4, 1), (32, 4), (16, 2)]), st.integers(1, 70))
def test_signal_convolution_with_same_padding(settings, length):
    size, stride = settings
    layer = SignalConv(2, 3, size, stride)
    zeros = (-(-length // stride) - 1) * stride + size - length

    def plain(x):
        padded = F.pad(x[:, :, 0], (zeros // 2, zeros - zeros // 2))
        return F.conv1d(padded, layer.weight, layer.bias, stride).unsqueeze(2)

    assert_same(layer, plain, (2, 2, 1, length))


@pytest.mark.filterwarnings("ignore:Using padding='same'")
@given(st.sampled_from([2, 3, 4, 6, 16]), st.integers(1, 20), st.integers(1, 20))
def test_narrow_image_convolution(size, height, width):
    layer = NarrowImageConv(2, 3, size)
    shape = (2, 2, height, width)
    assert_same(layer, lambda x: F.conv2d(x, layer.weight, layer.bias, padding="same"), shape)


@pytest.mark.parametrize("length", [100, 307])
def test_long_convolution(length):
    layer = LongConv(2, 100)
    shape = (3, 2, 1, length)
    assert_same(layer, lambda x: F.conv2d(x, layer.weight.unsqueeze(2), layer.bias), shape)


def test_pooling_ahead_of_relu():
    block = pooled(SignalConv(2, 3, 3))
    assert_same(block, lambda x: F.max_pool2d(block[:2](x).relu(), (1, 2)), (4, 2, 1, 21))


def test_band_linear():
    layer = BandLinear(3, 4, 5)
    nn.init.normal_(layer.bias)

    def plain(x):
        bands = [F.linear(x[:, i], layer.weight[i].T, layer.bias[i, 0]) for i in range(3)]
        return torch.stack(bands, 1)

    assert_same(layer, plain, (2, 3, 4))


@pytest.mark.parametrize(("alpha", "beta"), [(8, 0.2), (2, 1), (3, 0)])
def test_weighting_follows_the_papers_formula_on_both_branches(alpha, beta):
    def plain(h):
        t = 2 * torch.sigmoid(h) - 1
        m = t.mean((1, 2, 3), keepdim=True)
        return torch.where(m > 0, F.relu(t + m), F.relu(t - alpha * m)) * h + beta * h

    offsets = torch.tensor([-0.5, 0.5]).reshape(2, 1, 1, 1)
    assert_same(Weighting(alpha, beta), plain, (2, 4, 1, 30), offsets)


def test_dropout_keeps_the_mean_and_rests_outside_training():
    layer, ones = Dropout(0.3), torch.ones(100_000)
    dropped = layer(ones)
    assert (dropped == 0).float().mean() == pytest.approx(0.3, abs=0.01)
    assert dropped.mean() == pytest.approx(1, abs=0.02)
    assert torch.equal(layer.eval()(ones), ones)
