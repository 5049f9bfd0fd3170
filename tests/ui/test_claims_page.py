from streamlit.testing.v1 import AppTest

from absalab.studies.claims import all_reports, read_sources
from absalab_ui.shared.controls import page


def test_every_claim_opens_with_its_verdict_and_has_its_sentence(home):
    app = AppTest.from_file(page("claims"), default_timeout=180).run()
    for report in all_reports(read_sources()):
        app.selectbox(key="claim").set_value(report.name).run()
        assert not app.exception, report.name
        assert report.verdict in app.subheader[0].value.lower()
        assert any(f"- **{report.name}** " in text.value for text in app.markdown)


def test_the_papers_own_models_stand_beside_their_published_scores(home):
    app = AppTest.from_file(page("claims"), default_timeout=180).run()
    headlines = app.dataframe[-1].value.set_index("arm")
    assert headlines.published[["ce", "ghm"]].tolist() == [60.43, 63.57]
    assert any("of the *quick* preset" in caption.value for caption in app.caption)
