"""The built site, opened from disk. `make check-site` builds it and runs these."""

import json
import os
import re
import sys
from pathlib import Path

import nbformat
import pytest

from browsing import faults_of, opened
from semres.publishing import catalogue, claims

pytestmark = pytest.mark.site
ROOT = Path(__file__).resolve().parent.parent
HTML = Path(os.environ.get("SEMRES_SITE", ROOT / "_build" / "html")).resolve()
PAGES = sorted(str(p.relative_to(HTML)) for p in HTML.rglob("*.html") if "_static" not in p.parts)


def test_every_chapter_has_a_page():
    assert {"index.html", *(f"notebooks/{name}.html" for name in catalogue.names())} <= set(PAGES)


@pytest.mark.parametrize("name", PAGES)
def test_a_page_has_no_fault(browser, name):
    assert faults_of(browser, HTML / name) == []
    text = (HTML / name).read_text()
    assert str(ROOT) not in text and sys.prefix not in text
    images = {(HTML / name).parent / path for path in re.findall(r'<img[^>]* src="([^":]+)"', text)}
    assert len(text.encode()) + sum(path.stat().st_size for path in images) < 3e6


def test_no_verdict_has_changed_unnoticed():
    """If one has changed for good reason, write the new one as `expected` in data/claims.yml."""
    found = json.loads((HTML.parent / "claims.json").read_text())["claims"]
    expected = {key: claim.expected for key, claim in claims.load().items() if claim.chapter}
    assert {key: one["verdict"] for key, one in found.items()} == expected


@pytest.mark.parametrize("name", catalogue.names())
def test_every_figure_is_written_with_its_numbers(name):
    shown = (HTML / "notebooks" / f"{name}.html").read_text().count("<figure")
    for kind in ("png", "pdf", "csv"):
        files = list((HTML.parent / "figures" / name).glob(f"*.{kind}"))
        assert len(files) == shown > 0 and all(path.stat().st_size for path in files)


def test_the_check_finds_planted_faults(browser, tmp_path):
    page = (HTML / "notebooks" / "theorem_1.html").read_text()
    planted = (
        r'<span class="math">\(\nosuchmacro\)</span><a href="nowhere.html">x</a>'
        '<script>undefined_name</script><img src="http://127.0.0.1:9/x.png">'
        '<div style="width: 900px">wide</div></body>'
    )
    page = page.replace("<head>", f'<head><base href="{HTML.as_uri()}/notebooks/">').replace(
        "</body>", planted
    )
    (tmp_path / "faulty.html").write_text(page)
    found = "\n".join(faults_of(browser, tmp_path / "faulty.html"))
    for fault in (
        "TeX error",
        "nowhere.html",
        "script error",
        "external request",
        "sideways scroll",
    ):
        assert fault in found


@pytest.mark.parametrize(
    "name, count",
    [("theorem_1", 1), ("theorem_2", 2), ("theorem_3", 3), ("proposition_1", 2), ("toy_model", 1)],
)
def test_each_slider_moves_the_plot(browser, name, count):
    with opened(browser, HTML / "notebooks" / f"{name}.html") as (page, faults):
        sliders, plot = (
            page.locator(".sliders input").all(),
            page.locator(".sliders .scatterlayer").last,
        )
        assert len(sliders) == count
        for slider in sliders:
            before = plot.inner_html()
            slider.press("ArrowRight" if slider.input_value() == "0" else "Home")
            assert plot.inner_html() != before
        assert faults == []


def test_a_slider_shows_the_theorems_value(browser):
    with opened(browser, HTML / "notebooks" / "theorem_3.html") as (page, _):
        page.get_by_label("resolution").fill("10")  # b = 1/2
        page.get_by_label("items n").fill("2")  # n = 4, so p_I = (1 - 1/16) / 2
        assert "identification 0.469" in page.locator(".readout").inner_text()


@pytest.mark.parametrize("name", catalogue.names())
def test_a_chapter_offers_a_runnable_notebook(name):
    (download,) = HTML.glob(f"_downloads/*/{name}.ipynb")
    assert (
        download.relative_to(HTML).as_posix() in (HTML / "notebooks" / f"{name}.html").read_text()
    )
    notebook = nbformat.read(download, as_version=4)
    nbformat.validate(notebook)
    assert any("parameters" in cell.metadata.get("tags", []) for cell in notebook.cells)
    assert str(ROOT) not in download.read_text()
