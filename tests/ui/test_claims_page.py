from streamlit.testing.v1 import AppTest

from absalab.studies.claims import all_reports, read_sources, report
from absalab.studies.declaration import studies
from absalab_ui.claims import wording
from absalab_ui.shared.controls import page


def test_every_claim_opens_with_its_verdict_and_has_its_sentence(home):
    app = AppTest.from_file(page("claims"), default_timeout=180).run()
    for found in all_reports(read_sources()):
        app.selectbox(key="claim").set_value(found.name).run()
        assert not app.exception, found.name
        assert found.verdict in app.subheader[0].value.lower()
        assert any(f"- **{found.name}** " in text.value for text in app.markdown)


def test_the_papers_own_models_stand_beside_their_published_scores(home):
    app = AppTest.from_file(page("claims"), default_timeout=180).run()
    headlines = app.dataframe[-1].value.set_index("arm")
    assert headlines.published[["ce", "ghm"]].tolist() == [60.43, 63.57]
    assert any("of the *quick* preset" in caption.value for caption in app.caption)


def test_a_claim_that_lacks_planned_seeds_says_so(home):
    found = report(studies()["losses"].model_copy(update={"seeds": 9}), "G2", read_sources())
    assert wording.verdict_of(found).endswith("not settled")
    assert wording.missing_runs(found).startswith("Only 5 of the 9 planned seeds")
