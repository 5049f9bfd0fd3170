"""The trials on this machine and the verdicts that follow, read again only when a trial is added."""

import streamlit as st

from absalab.studies import claims
from absalab.studies.claims import ClaimReport, Sources
from absalab.studies.trials import users_folder


def trials_stamp() -> object:
    return sorted((str(path), path.stat().st_mtime_ns) for path in users_folder().glob("[!.]*"))


def evidence() -> tuple[Sources, list[ClaimReport]]:
    stamp = trials_stamp()
    return read_sources(stamp), _reports(stamp)


@st.cache_resource(max_entries=1, show_spinner="Reading the studies' results…")
def read_sources(stamp: object) -> Sources:
    return claims.read_sources()


@st.cache_resource(max_entries=1, show_spinner="Computing the verdicts…")
def _reports(stamp: object) -> list[ClaimReport]:
    return claims.all_reports(read_sources(stamp))
