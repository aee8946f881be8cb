"""MkDocs hooks that add the pages at the top of the repository to the site, and point their links into it."""

import re
from pathlib import Path

from mkdocs.structure.files import File

ROOT = Path(__file__).parents[1]
TOP_PAGES = {"README.md": "index.md", "CONTRIBUTING.md": "CONTRIBUTING.md", "CHANGELOG.md": "CHANGELOG.md"}


def on_files(files, config):
    for name, address in TOP_PAGES.items():
        files.append(File.generated(config, address, abs_src_path=str(ROOT / name)))


def on_page_markdown(markdown, page, config, files):
    def moved(link):
        text, target, anchor = link.groups("")
        path = (Path(page.file.abs_src_path).parent / target).resolve()
        name = path.relative_to(ROOT.resolve()).as_posix()
        if path.exists() and name not in TOP_PAGES and not name.startswith("docs/"):
            return text  # source code and the like are not in the site
        return (
            f"[{text}]({'../' * page.file.src_uri.count('/')}{TOP_PAGES.get(name, name.removeprefix('docs/'))}{anchor})"
        )

    return re.sub(r"\[([^]]*)\]\((?!https?:)([^)#\s]+)(#[^)]*)?\)", moved, markdown)
