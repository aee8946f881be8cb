import inspect
import os
import re
import subprocess
import sys
import tomllib
from importlib.metadata import version
from pathlib import Path

import pytest

import nodelabel as nl
from docs import gather_pages, write_reference

ROOT = Path(__file__).parents[1]
HOW_TOS = sorted(ROOT.glob("docs/how-to/*.md"))


@pytest.mark.parametrize("page", HOW_TOS, ids=lambda page: page.stem)
def test_the_commands_of_each_how_to_run(page, tmp_path):
    blocks = re.findall(r"^```(sh|python)\n(.*?)^```$", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    assert blocks
    for language, code in blocks:
        call = ["bash", "-euc", code] if language == "sh" else [sys.executable, "-c", code]
        done = subprocess.run(call, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, f"{code}\n{done.stderr}"


def test_the_reference_is_up_to_date():
    for path, text in write_reference.pages().items():
        assert path.read_text(encoding="utf-8") == text, "run python docs/write_reference.py"


@pytest.mark.parametrize("section", write_reference.SECTIONS)
def test_public_names_explain_their_arguments_and_results_and_give_an_example(section):
    for name, found, is_member in write_reference.public(section):
        text = inspect.getdoc(found)
        heads = re.findall(r"^\S.*", text.partition("Parameters\n")[2].partition("\n\n")[0], re.MULTILINE)
        explained = set(re.findall(r"\w+", " ".join(head.partition(" : ")[0] for head in heads)))
        assert explained == {part.name for part in write_reference.arguments(name, found) or ()}, name
        if inspect.isroutine(found) and found.__annotations__["return"] != "None":
            assert "Returns\n" in text, name
        assert is_member or "Examples\n" in text, name


def test_the_reference_has_every_exported_name():
    page = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    assert [name for name in nl.__all__ if not re.search(rf"`(nl|nodelabel)\.{name}`", page)] == []


def test_every_page_is_in_the_menu_of_the_site():
    menu = (ROOT / "zensical.toml").read_text(encoding="utf-8")
    assert [page for page in gather_pages.ADDRESSES.values() if page.endswith(".md") and f'"{page}"' not in menu] == []


def test_the_version_is_the_same_everywhere():
    release = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["version"]
    assert f"\nversion: {release}\n" in (ROOT / "CITATION.cff").read_text(encoding="utf-8")
    assert f"\n## {release}\n" in (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")
    assert nl.__version__ == version("nodelabel")


def test_links_between_pages_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]:
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)(?:#([^)]*))?\)", page.read_text(encoding="utf-8")):
            path = page.parent / target if target else page
            assert path.exists(), f"{page.name}: {target}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in headings]
