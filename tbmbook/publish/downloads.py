"""The notebook behind a chapter's download and Colab buttons, and the repository that it needs."""

import copy
import os
import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import metadata
from typing import Any, Self

import nbformat
from nbformat import NotebookNode

from tbmbook.errors import InputError
from tbmbook.publish.copies import FOLDED
from tbmbook.publish.execute import read
from tbmbook.publish.executed import Executed

#: The branch that `.github/publish` writes the site to. Colab opens notebooks from GitHub only.
SITE_BRANCH = "gh-pages"

#: Requirements that build the site, and that a running notebook does not need. Colab's kernel
#: depends on its own ipykernel. xgboost-cpu would overwrite the xgboost that Colab has.
_NOT_IN_A_NOTEBOOK = re.compile(r"ipykernel|jupy|myst|nb|papermill|sphinx|xgboost-cpu|.*extra ==")

_INSTALL = """\
# Where tbmbook is missing, as on Colab, this installs it without the tools that build the site.
import importlib.metadata
import importlib.util
import sys

if not importlib.util.find_spec("tbmbook"):
    %pip install --quiet {needs}
    %pip install --quiet --no-deps --ignore-requires-python "{package}"
    importlib.invalidate_caches()
    for name in {{"matplotlib", "numpy", "pandas", "scipy"}} & set(sys.modules):
        if sys.modules[name].__version__ != importlib.metadata.version(name):
            raise RuntimeError(f"{{name}} was upgraded. Restart the kernel and run all cells.")\
"""


@dataclass(frozen=True)
class Repository:
    """The book's home on GitHub, and the revision that a downloaded notebook installs."""

    owner: str
    name: str
    revision: str = ""

    @classmethod
    def chosen(cls, config: Mapping[str, Any]) -> Self | None:
        """From `TBMBOOK_REPOSITORY`, else from `repository.url` in `_config.yml`, else none."""
        given = os.environ.get("TBMBOOK_REPOSITORY") or (config.get("repository") or {}).get("url")
        if not given:
            return None
        form = r"https://github\.com/([\w-]+)/([\w.-]+?)(?:\.git)?/?(?:@([\w./-]+))?"
        if not (found := re.fullmatch(form, str(given), re.ASCII)):
            raise InputError(
                f"The repository address {given!r} must be https://github.com/OWNER/NAME, perhaps "
                "followed by @REVISION. Correct TBMBOOK_REPOSITORY, or _config.yml."
            )
        return cls(*found.groups(""))

    @property
    def url(self) -> str:
        return f"https://github.com/{self.owner}/{self.name}"

    @property
    def pages(self) -> str:
        """Where GitHub Pages serves the site, or redirects to the owner's domain."""
        host = f"{self.owner.lower()}.github.io"
        return f"https://{host}/" + ("" if self.name.lower() == host else f"{self.name}/")

    def with_buttons(self, config: Mapping[str, Any]) -> dict[str, Any]:
        """Jupyter Book's settings, with a link to the repository and a Colab button."""
        more: dict[str, dict[str, Any]] = {
            "repository": {"url": self.url, "branch": SITE_BRANCH, "path_to_book": "_sources"},
            "launch_buttons": {"colab_url": "https://colab.research.google.com"},
            "html": {"use_repository_button": True},
        }
        return {**config, **{key: (config.get(key) or {}) | more[key] for key in more}}


def for_download(page: Executed, repository: Repository | None) -> NotebookNode:
    """The chapter as a file that works alone: it gets its library, and has no relative links."""
    notebook = read(page.chapter) if page.left_out else copy.deepcopy(page.notebook)

    def link(found: re.Match[str]) -> str:
        if not repository:
            return f"*{found[1]}*"
        target = posixpath.normpath(f"{page.chapter.page}/../{found[2]}")
        return f"[{found[1]}]({repository.pages}{target}.html{found[3] or ''})"

    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            relative = r"\[([^\]]+)\]\(([\w./-]+)\.(?:md|ipynb)(#[^)\s]+)?\)"
            cell.source = re.sub(relative, link, cell.source)
        elif "solution" in cell.metadata.get("tags", []):
            cell.source = f"{FOLDED}\n{cell.source}"
    if repository:
        notebook.cells.insert(1, nbformat.v4.new_code_cell(_installer(repository)))
    else:
        words = "> This notebook needs the book's library: run `pip install .` in its checkout."
        notebook.cells.insert(1, nbformat.v4.new_markdown_cell(words))
    return notebook


def _installer(repository: Repository) -> str:
    needs = [n for n in metadata.requires("tbmbook") or [] if not _NOT_IN_A_NOTEBOOK.match(n)]
    return _INSTALL.format(
        needs=" ".join(f'"{need.partition(";")[0].strip()}"' for need in needs),
        package=f"git+{repository.url}@{repository.revision}".removesuffix("@"),
    )
