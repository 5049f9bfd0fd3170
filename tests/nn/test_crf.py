"""The CRF against a sum over every way to tag each chain."""

from itertools import product

import pytest
import torch

from absalab.nn.crf import CRF
from absalab.nn.ragged import Ragged

TAGS, LENGTHS = 3, (4, 1, 5, 2)


@pytest.fixture(params=range(3))
def case(request):
    torch.manual_seed(request.param)
    crf, chains = CRF(TAGS).double(), Ragged.of(LENGTHS, torch.device("cpu"))
    for parameter in crf.parameters():
        torch.nn.init.normal_(parameter)
    return crf, torch.randn(*chains.mask.shape, TAGS, dtype=torch.double), chains  # the padding is noise too


def all_paths(crf, emissions):
    """Every path `[paths, length]`, and its log-probability."""
    paths = torch.tensor(list(product(range(TAGS), repeat=len(emissions))))
    scores = crf.start_transitions[paths[:, 0]] + crf.end_transitions[paths[:, -1]]
    scores = scores + emissions[torch.arange(len(emissions)), paths].sum(1)
    return paths, (scores + crf.transitions[paths[:, :-1], paths[:, 1:]].sum(1)).log_softmax(0)


def test_likelihood_and_its_gradient(case):
    crf, emissions, chains = case
    tags = torch.randint(TAGS, chains.mask.shape)
    wanted = []
    for own, gold, length in zip(emissions.requires_grad_(), tags, LENGTHS, strict=True):
        paths, log_p = all_paths(crf, own[:length])
        wanted.append(log_p[(paths == gold[:length]).all(1)])
    wanted = torch.cat(wanted)
    by_word = crf.log_conditionals(emissions, tags, chains.mask).gather(-1, tags[..., None])[..., 0]
    found = (by_word * chains.mask).sum(1)
    torch.testing.assert_close(found, wanted)
    torch.testing.assert_close(crf(emissions, tags, chains.mask, reduction="none"), wanted)
    inputs = [emissions, *crf.parameters()]
    torch.testing.assert_close(*(torch.autograd.grad(own.sum(), inputs) for own in (found, wanted)))


def test_marginals(case):
    crf, emissions, chains = case
    found = crf.log_marginals(emissions, chains.mask).exp()
    for own, marginals, length in zip(emissions, found, LENGTHS, strict=True):
        paths, log_p = all_paths(crf, own[:length])
        wanted = (log_p.exp()[:, None, None] * torch.nn.functional.one_hot(paths)).sum(0)
        torch.testing.assert_close(marginals[:length], wanted)


def test_decoding(case):
    crf, emissions, chains = case
    ranked = [all_paths(crf, own[:length]) for own, length in zip(emissions, LENGTHS, strict=True)]
    wanted = torch.cat([paths[log_p.argmax()] for paths, log_p in ranked])
    assert crf.best(emissions, chains.mask).tolist() == wanted.tolist()
