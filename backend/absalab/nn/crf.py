"""A linear-chain CRF. The library gives the likelihood and Viterbi; this adds probabilities for each word."""

import torch
import torchcrf
from torch import Tensor


class CRF(torchcrf.CRF):
    """Emissions are `[..., chains, length, tags]`; a mask is `[chains, length]`, true on real words."""

    def __init__(self, tags: int) -> None:
        super().__init__(tags, batch_first=True)

    def reset_parameters(self) -> None:
        """From zero and not at random, so that any score on show was learnt."""
        for parameter in self.parameters():
            torch.nn.init.zeros_(parameter)

    def log_marginals(self, emissions: Tensor, mask: Tensor) -> Tensor:
        """log P(tag at t), over all the ways to tag the rest of the chain."""
        return (self._behind(emissions) + emissions + self._ahead(emissions, mask)).log_softmax(-1)

    def log_conditionals(self, emissions: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
        """log P(tag at t | `tags` before t). Along `tags` they add up to the chain's log-likelihood.

        So a loss that weights words applies to the likelihood, and leaves it exact when all weights are 1.
        """
        first = self.start_transitions.expand(len(tags), 1, -1)
        entering = torch.cat([first, self.transitions[tags[:, :-1]]], dim=1)
        return (entering + emissions + self._ahead(emissions, mask)).log_softmax(-1)

    def best(self, emissions: Tensor, mask: Tensor) -> Tensor:
        """The likeliest tags of all the chains, end to end."""
        paths = self.decode(emissions.detach(), mask)
        return torch.tensor([tag for path in paths for tag in path], device=emissions.device)

    def _behind(self, emissions: Tensor) -> Tensor:
        """The log of the summed scores of every way to reach each tag, without its own emission."""
        columns = emissions.unbind(-2)
        totals = [self.start_transitions.expand_as(columns[0])]
        for column in columns[:-1]:
            totals.append(((totals[-1] + column)[..., None] + self.transitions).logsumexp(-2))
        return torch.stack(totals, dim=-2)

    def _ahead(self, emissions: Tensor, mask: Tensor) -> Tensor:
        """The same for every way from each tag to the chain's end."""
        columns = emissions.unbind(-2)
        totals = [self.end_transitions.expand_as(columns[0])]
        for place in range(len(columns) - 1, 0, -1):
            onward = ((totals[-1] + columns[place])[..., None, :] + self.transitions).logsumexp(-1)
            totals.append(torch.where(mask[:, place, None], onward, self.end_transitions))
        return torch.stack(totals[::-1], dim=-2)
