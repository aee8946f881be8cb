"""Copy the manual, with the pages at the top of the repository, to the folder from which Zensical builds the site."""

import re
import shutil
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
DOCS, GATHERED = ROOT / "docs", ROOT / "build" / "manual"
ADDRESSES = {
    ROOT / "README.md": "index.md",
    ROOT / "CONTRIBUTING.md": "contributing.md",
    ROOT / "CHANGELOG.md": "changelog.md",
    **{path: path.relative_to(DOCS).as_posix() for path in DOCS.rglob("*") if path.suffix in (".md", ".png", ".css")},
}


def relinked(page: Path) -> str:
    def moved(link: re.Match[str]) -> str:
        text, target, anchor = link.groups("")
        path = (page.parent / target).resolve()
        if path in ADDRESSES:
            return f"[{text}]({'../' * ADDRESSES[page].count('/')}{ADDRESSES[path]}{anchor})"
        return text if path.exists() else link[0]  # source code is not in the site; a broken link fails the build

    return re.sub(r"\[([^]]*)\]\((?!https?:)([^)#\s]+)(#[^)]*)?\)", moved, page.read_text(encoding="utf-8"))


if __name__ == "__main__":
    shutil.rmtree(GATHERED, ignore_errors=True)
    for source, address in ADDRESSES.items():
        (GATHERED / address).parent.mkdir(parents=True, exist_ok=True)
        (GATHERED / address).write_bytes(relinked(source).encode() if source.suffix == ".md" else source.read_bytes())
