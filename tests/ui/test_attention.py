"""The Attention page."""

from urllib.parse import quote

import numpy as np
import pytest
from playwright.sync_api import expect

from absalab.plots.attention import grid_figure, thumbnails
from browser import click_mark, keyed, visit


def test_a_thumbnail_keeps_a_lone_peak():
    weights = np.full((1, 1, 100, 100), 0.001)
    weights[0, 0, 97, 3] = 0.5
    (small,) = thumbnails(weights)[0]
    assert small.shape == (20, 20)
    assert np.argwhere(small == 1).tolist() == [[19, 0]]


def test_each_head_is_drawn_under_its_own_handle_with_its_first_row_on_top():
    weights = np.zeros((2, 3, 4, 4))
    weights[1, 2, 0, 3] = 1
    mosaic, handles = grid_figure(weights, layer=1, head=0).data
    rows, columns = np.nonzero(mosaic.z == 1)
    x, y = mosaic.x0 + mosaic.dx * columns, mosaic.y0 + mosaic.dy * rows
    assert set(zip(y.round(), x.round(), strict=True)) == {(2, 0), (2, 3)}  # the mean, and the head
    assert (y > y.round()).all()
    assert (x > x.round()).all()
    assert [[row, column] for row, column in zip(handles.y, handles.x, strict=True)] == [*handles.customdata]


@pytest.mark.browser
def test_a_clicked_word_is_struck_out_and_a_clicked_head_opens(page, site):
    text = "The soup was <b>awful</b> & $5."
    visit(page, f"{site}/attention?attention_run=asc-hsum&aspect=4:8&text={quote(text)}")
    expect(page.locator(".sentence").first).to_have_text(text)
    expect(page.get_by_text("convergence error").first).to_be_visible()
    click_mark(page, keyed(page, "explanation-1").locator(".barlayer .point").nth(6))
    expect(page.locator("del").last).to_have_text("awful")
    expect(page.get_by_text("negative goes from").first).to_be_visible()

    click_mark(page, keyed(page, "heads").locator(".scatterlayer .point").nth(15))
    expect(page.get_by_text("Layer 2, head 2.")).to_be_visible()
    visit(page, page.url)
    expect(page.locator("del").last).to_have_text("awful")
    expect(page.get_by_text("Layer 2, head 2.")).to_be_visible()
