import numpy as np
import pytest
import torch
from torch.nn.functional import cross_entropy

from absalab.analysis.gradients import focal_gradient
from absalab.nn.losses import CrossEntropy, FocalLoss, GHMLoss, inverse_frequencies


def with_norms(g):
    """Two-class logits whose gold label, 0, has these gradient norms."""
    g = torch.tensor(g, dtype=torch.float64)
    return torch.stack([1 - g, g], 1).log().requires_grad_(), torch.zeros(len(g), dtype=torch.long)


@pytest.fixture
def batch():
    torch.manual_seed(0)
    return (3 * torch.randn(40, 5, dtype=torch.float64)).requires_grad_(), torch.randint(5, (40,))


def gold_gradient(loss, logits, labels):
    """By autograd, for each target, before the mean."""
    (gradient,) = torch.autograd.grad(loss(logits, labels), logits)
    return -len(labels) * gradient[range(len(labels)), labels]


def norms(logits, labels):
    return 1 - logits.detach().softmax(1)[range(len(labels)), labels]


@pytest.mark.parametrize(
    ("normalise", "expected"), [("all", [0.125, 1, 1]), ("occupied", [0.417, 3.333, 3.333])]
)
def test_the_worked_example(normalise, expected):
    loss = GHMLoss(bins=10, momentum=0, normalise=normalise)
    loss(*with_norms([0.02] * 8 + [0.55, 0.97]))
    np.testing.assert_allclose(loss.weights[7:], expected, atol=1e-3)


def test_g_is_the_gradient_of_cross_entropy(batch):
    torch.testing.assert_close(gold_gradient(CrossEntropy(), *batch), norms(*batch))
    torch.testing.assert_close(CrossEntropy()(*batch), cross_entropy(*batch))


def test_weighted_loss_is_torchs(batch):
    weights = inverse_frequencies(batch[1].bincount()).double()
    torch.testing.assert_close(
        CrossEntropy(weights)(*batch), cross_entropy(*batch, weights), atol=1e-6, rtol=0
    )


@pytest.mark.parametrize("gamma", [0, 0.5, 2, 5])
def test_the_focal_formula_is_autograds_gradient(batch, gamma):
    np.testing.assert_allclose(
        gold_gradient(FocalLoss(gamma), *batch), focal_gradient(norms(*batch).numpy(), gamma)
    )


def test_ghm_scales_each_gradient_by_a_detached_weight(batch):
    g = norms(*batch)
    counts = np.histogram(g, bins=5, range=(0, 1))[0]
    weights = len(g) / (5 * counts[(g * 5).long()])
    np.testing.assert_allclose(gold_gradient(GHMLoss(5, momentum=0), *batch), weights * g.numpy())


def test_the_moving_average_moves_only_occupied_bins_and_only_in_training():
    loss = GHMLoss(bins=2, momentum=0.75)
    loss(*with_norms([0.1] * 4 + [0.9] * 8))
    loss(*with_norms([0.1] * 8))
    assert loss.density.tolist() == [0.75 * 1 + 0.25 * 8, 2]
    loss.eval()(*with_norms([0.9] * 8))
    assert loss.density.tolist() == [2.75, 2]


@pytest.mark.parametrize("make", [CrossEntropy, FocalLoss, GHMLoss])
def test_padding_counts_nowhere(batch, make):
    logits, labels = batch
    padded = torch.cat([labels[:30], torch.full((10,), -100)]).view(4, 10)
    torch.testing.assert_close(make()(logits.view(4, 10, 5), padded), make()(logits[:30], labels[:30]))
    assert make()(logits, torch.full((40,), -1)) == 0


@pytest.mark.parametrize("loss", [FocalLoss(0.5), GHMLoss()])
def test_norms_of_exactly_0_and_1_stay_finite(loss):
    logits = torch.tensor([[200.0, 0], [0, 200]], requires_grad=True)
    loss(logits, torch.tensor([0, 0])).backward()
    assert logits.grad.isfinite().all()


def test_branches_add_their_losses(batch):
    logits, labels = batch
    branches = torch.stack([logits, logits.flip(1)])
    expected = cross_entropy(branches[0], labels) + cross_entropy(branches[1], labels)
    torch.testing.assert_close(CrossEntropy()(branches.mean(0), labels, branches), expected)


@pytest.mark.parametrize("reduction", ["mean", "sum", "none"])
@pytest.mark.parametrize("ignored", [-100, 0, 255])
@pytest.mark.parametrize("shape", [(40,), (4, 10), (2, 2, 10)])
def test_with_one_bin_ghm_is_torchs_loss_in_either_layout(batch, reduction, ignored, shape):
    logits, labels = batch[0].view(*shape, 5), batch[1].index_fill(0, torch.arange(7), ignored).view(shape)
    torchs_layout = logits.movedim(-1, 1)
    expected = cross_entropy(torchs_layout, labels, ignore_index=ignored, reduction=reduction)
    for given in (logits, torchs_layout):
        loss = GHMLoss(bins=1, momentum=0, ignore_index=ignored, reduction=reduction)
        torch.testing.assert_close(loss(given, labels), expected)


@pytest.mark.filterwarnings("error")
def test_as_many_positions_as_classes_are_never_misread_in_silence(batch):
    logits, labels = batch[0].view(8, 5, 5), batch[1].view(8, 5)
    expected = cross_entropy(logits, labels)
    torch.testing.assert_close(GHMLoss(1, 0, class_dim=1)(logits, labels), expected)
    torch.testing.assert_close(GHMLoss(1, 0, class_dim=-1)(logits.mT, labels), expected)
    with pytest.warns(UserWarning, match="class_dim"):
        GHMLoss(1, 0)(logits, labels)
    loss = GHMLoss(1, 0)
    loss(logits[..., :3], labels[:, :3])
    torch.testing.assert_close(loss(logits, labels), expected)


def test_shapes_that_do_not_fit_are_refused(batch):
    with pytest.raises(ValueError, match="do not fit"):
        GHMLoss()(batch[0].view(4, 10, 5), batch[1].view(10, 4))
