from safetensors import safe_open

from absalab.nn import pretrained
from absalab.runs.store import list_runs
from absalab.topics.matcher import ENGLISH, MULTILINGUAL


def test_fetching_for_offline_work_gets_every_revision_that_a_shipped_model_needs(run, monkeypatch):
    fetched = set()
    monkeypatch.setattr("absalab.nn.encoder.load_encoder", lambda name: fetched.add(pretrained._pinned.get()))
    monkeypatch.setattr("absalab.data.parsing.fetch_parser", lambda: None)
    monkeypatch.setattr("absalab.cli.data.corpus_names", list)
    run("data", "fetch", "--all")

    needed = {(starter.info.encoder, starter.info.encoder_revision) for starter in list_runs()}
    for file in (ENGLISH, MULTILINGUAL):
        with safe_open(file, "np") as matcher:
            needed.add((matcher.metadata()["encoder"], matcher.metadata()["revision"]))
    assert any(revision for _, revision in needed)
    assert needed <= fetched
