"""Adds the trials in ABSALAB_HOME to those that ship, in place of any of the same setup and seed.

Usage: python scripts/ship_trials.py
"""

import lzma
from itertools import groupby

from absalab.studies.trials import ARCHIVE, SHIPPED, read_trials, users_folder

if __name__ == "__main__":
    newest = {trial.name: trial for trial in [*read_trials(SHIPPED), *read_trials(users_folder())]}
    by_recipe = sorted(newest.values(), key=lambda trial: (trial.recipe, trial.data, trial.name))
    for recipe, trials in groupby(by_recipe, key=lambda trial: trial.recipe):
        lines = [trial.model_dump_json() + "\n" for trial in trials]
        (SHIPPED / f"{recipe}{ARCHIVE}").write_bytes(lzma.compress("".join(lines).encode()))
        print(f"{recipe}: {len(lines)} trials")
