"""The dashboard's entry: the web server around `absalab_ui/shared/frame.py`, which draws each page."""

import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from threading import Thread

import streamlit as st
from starlette.requests import Request
from starlette.responses import RedirectResponse
from starlette.routing import Route
from streamlit.web.server.server_util import get_display_address, get_url

from absalab_ui.shared import frame, mistakes


def to_first_page(request: Request) -> RedirectResponse:
    """Streamlit serves the first page at / alone, and not under its name."""
    return RedirectResponse(f"/?{request.url.query}".removesuffix("?"))


@asynccontextmanager
async def open_browser(app: st.App) -> AsyncIterator[None]:
    if not st.get_option("server.headless"):
        address = get_url(get_display_address(st.get_option("server.address")))
        Thread(target=webbrowser.open, args=[address], daemon=True).start()
    yield


app = st.App(
    frame.draw,
    lifespan=open_browser,
    routes=[Route(f"/{next(iter(frame.page_scripts()))}", to_first_page)],
    on_script_error=mistakes.catch,
)
