"""The whole book at `smoke`, built by an installed wheel in a folder far from the checkout."""

import json
import re
import subprocess
import sys
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from bs4 import BeautifulSoup

from tbmbook import folders
from tbmbook.publish.chapters import chapters

pytestmark = [pytest.mark.book, pytest.mark.xdist_group("book")]
each_chapter = pytest.mark.parametrize("chapter", chapters(), ids=lambda chapter: chapter.name)


def parsed(page):
    return BeautifulSoup(page.read_text(encoding="utf-8"), "html.parser")


def test_the_package_pins_no_exact_version(home):
    metadata = next((home / "installed").glob("*.dist-info/METADATA")).read_text()
    needs = [
        line.split(";")[0] for line in metadata.splitlines() if line.startswith("Requires-Dist")
    ]
    assert needs
    assert not [need for need in needs if "==" in need]


def test_the_wheel_holds_all_of_the_book_with_its_recorded_results(home):
    def files(folder):
        found = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
        return {path for path in found if not any(part[0] == "." for part in path.parts)}

    assert files(home / "installed/tbmbook/_sources/book") == files(folders.sources() / "book")


def test_no_chapter_warns_or_is_left_out(build):
    assert not re.findall(r".*(?:Warning|left out).*", build[1])


@each_chapter
def test_a_page_has_described_figures_and_a_notebook_to_download(build, chapter):
    page = parsed(build[0] / f"{chapter.page}.html")
    images = page.article.find_all("img")
    assert images
    assert all(len(image["alt"].split()) > 4 for image in images)
    assert "its numbers mean nothing" in page.article.text
    link = page.select_one("a.btn-download-source-button")["href"]
    notebook = nbformat.read(build[0] / chapter.path.parent.name / link, 4)
    nbformat.validate(notebook)
    assert all(cell.execution_count for cell in notebook.cells if cell.cell_type == "code")


@each_chapter
def test_no_cell_spills_a_raw_table(build, chapter):
    """As one does that ends in `run.judge`. pandas gives it a border, and `show.table` none."""
    assert not parsed(build[0] / f"{chapter.page}.html").article.select("table[border]")


def test_a_downloaded_notebook_runs_alone_under_plain_papermill(build, tmp_path, monkeypatch):
    link = parsed(build[0] / "st_gc_gru/st_results.html").select_one(".btn-download-source-button")
    notebook = nbformat.read(build[0] / "st_gc_gru" / link["href"], 4)
    prose = " ".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    assert "pip install" in prose
    assert not re.findall(r"\]\((?!https:).*?\)", prose)
    nbformat.write(notebook, tmp_path / "download.ipynb")
    monkeypatch.setenv("TBMBOOK_OUT", "results")
    monkeypatch.setenv("JUPYTER_PREFER_ENV_PATH", "1")
    command = [sys.executable, "-m", "papermill", "download.ipynb", "executed.ipynb"]
    subprocess.run(
        [*command, "-p", "profile", "smoke", "-p", "targets", "VDT"], cwd=tmp_path, check=True
    )
    run = json.loads((tmp_path / "results/run.json").read_text())
    assert (run["chapter"], run["parameters"]["targets"]) == ("st_results", ["VDT"])


def test_with_no_repository_the_site_names_none(build):
    page = parsed(build[0] / "st_gc_gru/st_results.html")
    assert not page.select("a[href*='github.com'], a[href*='colab'], a[href*='binder']")


def test_the_status_page_repeats_each_run_json(build):
    times, *_, versions = parsed(build[0] / "status.html").article.select("tbody")
    rows = [[cell.text for cell in row.select("td")] for row in times.select("tr")]
    assert [row[0] for row in rows] == [chapter.name for chapter in chapters()]
    listed = dict([cell.text for cell in row.select("td")] for row in versions.select("tr"))
    for name, _, profile, device, seconds, whole in rows:
        run = json.loads((build[0].parent / f"tbmbook-work/chapters/{name}/run.json").read_text())
        assert (profile, device, float(seconds)) == ("smoke", run["device"], run["seconds"])
        assert float(whole) > run["seconds"]
        assert listed == run["versions"]


def test_the_site_needs_no_network_and_works_under_any_path(build):
    site = build[0]
    pages = [page for page in site.rglob("*.html") if "_static" not in page.parts]
    assert site / "index.html" in pages
    for page in pages:
        for tag in parsed(page).select("[src], link[href], a[href]"):
            address = urlsplit(tag.get("src") or tag["href"])
            if address.scheme or address.netloc:
                assert tag.name == "a", (page, tag)
            elif address.path:
                assert not address.path.startswith("/"), (page, tag)
                assert (page.parent / unquote(address.path)).exists(), (page, tag)
    for sheet in site.rglob("*.css"):
        assert not re.search(r"""(url\(|@import )["']?(https?:)?//""", sheet.read_text()), sheet


def test_maths_is_set_from_local_files(build):
    page = parsed(build[0] / "st_gc_gru/st_graph.html")
    assert page.select("div.math")
    assert page.select("script[src*='katex.min.js']")
    assert page.select("link[href*='katex/katex.min.css']")
    assert (build[0] / "_static/katex/fonts/KaTeX_Main-Regular.woff2").exists()
