"""How much a published score may owe to having no dev split, at the `paper` preset.

A paper without one trains on those sentences too, and may report the best test score that it saw.
This measures both advantages. It stores no run.

Usage: python benchmarks/selection.py RECIPE DATA SEEDS
"""

import sys
from dataclasses import replace

import pandas as pd

from absalab.training.plan import Request, make_plan
from absalab.training.watch import check

LAST_EPOCHS = 10


def scores_by_epoch(request: Request, trains_on_dev: bool) -> pd.DataFrame:
    plan = make_plan(request)
    splits = plan.splits
    if trains_on_dev:
        plan = replace(plan, splits=replace(splits, train=splits.train + splits.dev))
    scored = {"dev": splits.dev, "test": splits.tests[request.data[0]]}
    loop, rows = plan.make_loop(), []
    for step in loop.steps():
        if step.ends_epoch:
            model = plan.model.eval()
            with loop.precision():
                rows.append({name: 100 * check(model, examples).score for name, examples in scored.items()})
    return pd.DataFrame(rows)


def reported_scores(request: Request) -> dict[str, float]:
    """The test score, in each way that it could be reported."""
    usual = scores_by_epoch(request, trains_on_dev=False)
    with_dev = scores_by_epoch(request, trains_on_dev=True)
    best_on_dev = usual.dev[::-1].idxmax()  # of equal epochs, training keeps the last
    return {
        "the epoch that dev chooses": usual.test[best_on_dev],
        "the best epoch on test": usual.test.max(),
        f"the mean of the last {LAST_EPOCHS} epochs": usual.test.tail(LAST_EPOCHS).mean(),
        "trained on dev too: the best epoch on test": with_dev.test.max(),
        f"trained on dev too: the mean of the last {LAST_EPOCHS}": with_dev.test.tail(LAST_EPOCHS).mean(),
    }


if __name__ == "__main__":
    recipe, data, seeds = sys.argv[1:]
    requests = [Request(recipe, [data], preset="paper", seed=seed) for seed in range(int(seeds))]
    table = pd.DataFrame({f"seed {request.seed}": reported_scores(request) for request in requests})
    print(table.assign(mean=table.mean(axis=1)).round(2).to_string())
