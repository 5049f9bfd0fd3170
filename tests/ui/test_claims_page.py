from streamlit.testing.v1 import AppTest

from absalab.studies.claims import all_reports, read_sources
from absalab_ui.controls import page


def test_every_claim_opens_with_its_verdict(home):
    app = AppTest.from_file(page("claims"), default_timeout=180).run()
    for report in all_reports(read_sources()):
        app.selectbox(key="claim").set_value(report.name).run()
        assert not app.exception, report.name
        assert report.verdict in app.subheader[0].value.lower()
