from streamlit.testing.v1 import AppTest

from absalab.studies.claims import all_reports, read_sources
from absalab_ui.controls import page


def test_every_claim_opens_with_its_verdict(home):
    app = AppTest.from_file(page("claims"), default_timeout=180).run()
    for report in all_reports(read_sources()):
        app.selectbox(key="claim").set_value(report.name).run()
        assert not app.exception, report.name
        assert report.verdict in app.subheader[0].value.lower()


def test_single_seeds_at_paper_are_shown_but_give_no_verdict(home):
    app = AppTest.from_file(page("claims"), default_timeout=180).run()
    app.selectbox(key="claim").set_value("G2").run()
    (beside,) = [one for one in app.expander if "too few seeds" in one.label]
    assert beside.dataframe[0].value.set_index("arm").seeds.to_dict() == {"ce": 1, "ghm": 1}
    assert any("about the *quick* preset" in caption.value for caption in app.caption)
