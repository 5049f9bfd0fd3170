"""HardKuma against numerical integration of the Kumaraswamy density."""

import itertools

import pytest
import torch
from scipy.integrate import quad

from absalab.analysis.hardkuma import cdf, masses
from absalab.nn import hardkuma

SHAPES = [(0.5, 0.5), (0.3, 2.0), (2.0, 0.3), (1.0, 1.0), (3.0, 4.0)]
LIMITS = list(itertools.product([hardkuma.SMALLEST, 1.0, hardkuma.LARGEST], repeat=2))
GRID = (torch.arange(200_000) + 0.5) / 200_000


def integral(a, b, low, high, of=lambda x: 1):
    return quad(lambda x: of(x) * a * b * x ** (a - 1) * (1 - x**a) ** (b - 1), low, high)[0]


def clipped_mean(a, b):
    return integral(a, b, 1 / 12, 11 / 12, lambda x: 1.2 * x - 0.1) + 1 - integral(a, b, 0, 11 / 12)


def tensors(*values, dtype=torch.float32):
    return [torch.tensor(value, dtype=dtype, requires_grad=True) for value in values]


@pytest.mark.parametrize(("a", "b"), SHAPES)
def test_masses_and_distribution(a, b):
    expected = integral(a, b, 0, 1 / 12), integral(a, b, 11 / 12, 1)
    assert masses(a, b) == pytest.approx(expected, abs=1e-6)
    assert cdf(0.2, a, b) == pytest.approx(integral(a, b, 0, 0.25), abs=1e-6)
    samples = hardkuma.quantile(GRID, *tensors(a, b))
    assert [(samples == end).float().mean() for end in (0, 1)] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("a", "b"), SHAPES)
def test_mean(a, b):
    assert hardkuma.mean(*tensors(a, b)).item() == pytest.approx(integral(a, b, 0, 1, lambda x: x), abs=1e-5)


@pytest.mark.parametrize(("a", "b"), SHAPES)
def test_gradients_of_samples_average_to_the_gradient_of_the_expectation(a, b):
    shapes, step = tensors(a, b), 1e-3
    average = hardkuma.quantile(GRID, *shapes).mean()
    expected = [
        (clipped_mean(a + step, b) - clipped_mean(a - step, b)) / (2 * step),
        (clipped_mean(a, b + step) - clipped_mean(a, b - step)) / (2 * step),
    ]
    assert average.item() == pytest.approx(clipped_mean(a, b), abs=1e-4)
    assert torch.autograd.grad(average, shapes) == pytest.approx(expected, abs=5e-4)


@pytest.mark.parametrize(
    ("a", "b", "value"), [(0.1, 2.0, 0), (2.0, 0.1, 1), (0.2, 0.2, 1), (1.0, 1.0, 0.5), (1.0, 3.0, 0.25)]
)
def test_evaluation_takes_the_likelier_end_or_else_the_mean(a, b, value):
    assert hardkuma.decide(*tensors(a, b)).item() == pytest.approx(value, abs=1e-6)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize(("a", "b"), LIMITS)
def test_stays_finite_at_its_limits(a, b, dtype):
    shapes = tensors(a, b, dtype=dtype)
    u = torch.tensor([0, 1e-30, 1e-6, 0.5, 1 - 1e-7, 1], dtype=dtype)
    with torch.autocast("cpu", torch.bfloat16, enabled=dtype == torch.bfloat16):
        values = torch.cat([hardkuma.quantile(u, *shapes), hardkuma.decide(*shapes)[None]])
    assert values.dtype == torch.float32
    assert ((values >= 0) & (values <= 1)).all()
    assert all(gradient.isfinite() for gradient in torch.autograd.grad(values.sum(), shapes))
