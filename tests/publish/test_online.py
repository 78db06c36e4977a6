"""The repository's address, the notebooks that install from it, and publishing to it."""

import shutil
import subprocess
import sys
from importlib import metadata, util
from pathlib import Path

import numpy as np
import pytest
from IPython.core.inputtransformer2 import TransformerManager

from tbmbook.errors import InputError
from tbmbook.publish.chapters import find
from tbmbook.publish.downloads import SITE_BRANCH, Repository, for_download
from tbmbook.publish.execute import read
from tbmbook.publish.executed import Executed

CHECKOUT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("", None),
        ("https://github.com/OWNER/NAME", Repository("OWNER", "NAME")),
        ("https://github.com/OWNER/a.b.git/", Repository("OWNER", "a.b")),
        ("https://github.com/OWNER/NAME@v1.0", Repository("OWNER", "NAME", "v1.0")),
    ],
)
def test_the_address_comes_from_the_settings_or_the_environment(address, expected, monkeypatch):
    monkeypatch.delenv("TBMBOOK_REPOSITORY", raising=False)
    assert Repository.chosen({"repository": {"url": address}}) == expected
    monkeypatch.setenv("TBMBOOK_REPOSITORY", address)
    assert Repository.chosen({}) == expected


@pytest.mark.parametrize("address", ["OWNER/NAME", 'https://github.com/OWNER/NAME" other'])
def test_an_address_that_is_not_on_github_is_refused(address, monkeypatch):
    monkeypatch.setenv("TBMBOOK_REPOSITORY", address)
    with pytest.raises(InputError, match="must be https"):
        Repository.chosen({})


def test_an_owners_own_site_has_no_sub_path():
    assert Repository("OWNER", "owner.github.io").pages == "https://owner.github.io/"


def test_a_notebook_installs_only_where_it_must_and_asks_for_a_restart_if_needed(monkeypatch):
    chapter = find("st_results")
    notebook = for_download(Executed(chapter, read(chapter)), Repository("OWNER", "NAME"))
    code = TransformerManager().transform_cell(notebook.cells[1].source)

    class Shell:
        def run_line_magic(self, name, line):
            asked.append(f"{name} {line}")

    asked = []
    exec(code, {"get_ipython": Shell})
    assert not asked
    monkeypatch.setattr(util, "find_spec", lambda name: None)
    exec(code, {"get_ipython": Shell})
    needs, package = asked
    options = "--quiet --no-deps --ignore-requires-python"
    assert package == f'pip install {options} "git+https://github.com/OWNER/NAME"'
    assert all(f'"{name}>=' in needs for name in ("torch", "tigramite", "xgboost", "matplotlib"))
    assert not any(name in needs for name in ("ipykernel", "jupyter", "pytest", "xgboost-cpu"))
    monkeypatch.setattr(np, "__version__", f"older than {metadata.version('numpy')}")
    with pytest.raises(RuntimeError, match="Restart"):
        exec(code, {"get_ipython": Shell})


@pytest.mark.skipif(sys.platform == "win32" or not shutil.which("git"), reason="needs git and bash")
def test_publishing_replaces_the_sites_branch_and_nothing_else(tmp_path):
    def run(*command):
        return subprocess.run(command, cwd=work, capture_output=True, text=True)

    def git(*arguments):
        done = run("git", *arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout.split()

    work, remote, publish = tmp_path / "work", tmp_path / "remote", CHECKOUT / ".github/publish"
    site = work / "_build/html"
    (site / "_sources").mkdir(parents=True)
    (work / ".gitignore").write_text("_build/\n*.ipynb\n")
    git("init", "--bare", remote)
    git("init")
    git("remote", "add", "origin", remote)
    git("config", "user.name", "test")
    git("config", "user.email", "test@localhost")
    git("add", ".gitignore")
    git("commit", "-m", "Start")
    assert "not a site that tbmbook built" in run(publish).stderr
    assert not git("ls-remote", "origin")

    (site / ".tbmbook").touch()
    for name in ("_sources/first.ipynb", "_sources/second.ipynb"):
        (site / name).touch()
        assert run(publish).returncode == 0
        assert git("-C", remote, "ls-tree", "-r", "--name-only", SITE_BRANCH) == [".tbmbook", name]
        (site / name).unlink()
    assert git("-C", remote, "rev-list", "--all", "--count") == ["1"]
    assert not git("status", "--short")


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
def test_the_workflows_pass_actionlint():
    workflows = list(CHECKOUT.glob(".github/workflows/*.yml"))
    assert workflows
    subprocess.run(["actionlint", *workflows], cwd=CHECKOUT, check=True)
