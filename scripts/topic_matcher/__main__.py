"""Makes a topic matcher anew: `python -m topic_matcher [english|multilingual]`.

A first model is trained without two domains, and the cut is chosen on those. A second learns from all.
"""

import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import torch
from safetensors.numpy import save as as_bytes

from absalab.hardware import keep_freed_memory
from absalab.models.core.settings import QUICK_ENCODER, Training
from absalab.nn.pretrained import revision_of
from absalab.topics.matcher import ENGLISH, MULTILINGUAL, load_matcher
from topic_matcher import scoring
from topic_matcher.domains import CORPORA, corpus_domain, written_domains
from topic_matcher.training import Student, stored_weights, train

DEV = ("m-absa/coursera/en", "memd/clothing")
LIKE_DEV = ("online-course", "university", "clothes", "shoes")
# How often a domain is drawn, beside 1 for any other. `business` has what is said of anything.
_SHARES = dict.fromkeys(CORPORA, 6) | {"business": 4}


class Kind(NamedTuple):
    file: Path
    encoder: str
    rank: int
    steps: int


KINDS = {
    "english": Kind(ENGLISH, QUICK_ENCODER, 16, 500),
    "multilingual": Kind(MULTILINGUAL, "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", 8, 150),
}


def trained(kind: Kind, left_out: tuple[str, ...] = ()) -> dict[str, np.ndarray]:
    written = [domain for domain in written_domains() if domain.name not in left_out]
    corpora = [corpus_domain(name) for name in CORPORA if name not in left_out]
    torch.manual_seed(0)
    student = Student(kind.encoder, kind.rank)
    settings = Training(steps=kind.steps, lr=0.001, head_lr=0.05, warmup=0.06)
    domains = written + corpora
    train(student, domains, [_SHARES.get(domain.name, 1) for domain in domains], settings)
    return stored_weights(student)


def save(kind: Kind, weights: Mapping[str, np.ndarray], cut: float, file: Path) -> None:
    facts = {"encoder": kind.encoder, "revision": str(revision_of(kind.encoder)), "cut": str(cut)}
    file.write_bytes(as_bytes(dict(weights), facts))


def chosen_cut(kind: Kind, weights: Mapping[str, np.ndarray]) -> float:
    """It also prints the test scores of these weights, to which the two domains are unseen."""
    with TemporaryDirectory() as folder:
        file = Path(folder, kind.file.name)
        save(kind, weights, 0, file)
        matcher = load_matcher(file)
    cut = scoring.best_cut(matcher, [scoring.answered(corpus, "dev", "analyser") for corpus in DEV])
    for corpus in DEV:
        scoring.show(scoring.answered(corpus, "test", "analyser-large"), replace(matcher, cut=cut))
    return cut


if __name__ == "__main__":
    keep_freed_memory()
    wanted = KINDS[sys.argv[1] if sys.argv[1:] else "english"]
    best = chosen_cut(wanted, trained(wanted, DEV + LIKE_DEV))
    save(wanted, trained(wanted), best, wanted.file)
    print(f"{wanted.file.name} cuts at {best}")
