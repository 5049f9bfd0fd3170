import pandas as pd
import pytest
import torch

from absalab.analysis.gradient_summary import gradient_summary
from absalab.nn.losses import FocalLoss, GHMLoss
from absalab.runs.records import fine_bin


@pytest.mark.parametrize(("loss", "gamma"), [(GHMLoss(), None), (FocalLoss(2.0), 2.0)])
def test_each_kinds_share_of_the_gradient_is_autograds(loss, gamma):
    torch.manual_seed(0)
    logits = (2 * torch.randn(60, 3, dtype=torch.float64)).requires_grad_()
    gold, planted = torch.randint(3, (60,)), torch.arange(60) < 10
    loss(logits, gold).backward()
    sent = logits.grad[range(60), gold].abs()
    g = (1 - logits.softmax(-1)[range(60), gold]).numpy(force=True)
    words = {"gold": gold, "planted": planted, "bin": fine_bin(g), "g": g, "weight": loss.weights}
    summary = gradient_summary(pd.DataFrame(words).assign(step=1, count=1), gamma)
    kinds = {"O": ~planted & (gold == 0), "aspect": ~planted & (gold > 0), "wrong label": planted}
    wanted = {kind: float(sent[chosen].sum() / sent.sum()) for kind, chosen in kinds.items()}
    assert summary.groupby("kind").gradient.sum().to_dict() == pytest.approx(wanted)
