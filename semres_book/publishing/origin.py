"""Where the book comes from: its source as an archive, its repository, and how to cite it."""

import os
from functools import cache
from io import BytesIO
from typing import Any
from urllib.parse import urlsplit
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import yaml

from semres import __version__
from semres.paths import sources
from semres_book import PACKAGES

ARCHIVE = "semres-source.zip"  # at the root of the site
_NOTEBOOK_BRANCH = "colab-notebooks"  # .github/workflows/book.yml pushes the downloads there
# An installed wheel has only some of these, but enough to install again.
_ARCHIVED = """book notebooks data tests benchmarks core _config.yml _toc.yml pyproject.toml README.md
    LICENSE CITATION.cff Makefile constraints.txt environment.yml"""


def repository() -> str:
    """Its address, from _config.yml or else from GitHub Actions; empty if neither gives one."""
    given = _configuration().get("repository", {}).get("url", "")
    name = os.environ.get("GITHUB_REPOSITORY")
    server = os.environ.get("GITHUB_SERVER_URL", "https://github.com")
    return (given or (f"{server}/{name}" if name else "")).rstrip("/").removesuffix(".git")


def links(chapter: str) -> dict[str, str]:
    """The addresses of a chapter's source and of its notebook in Colab, which needs GitHub."""
    address = urlsplit(repository())
    if address.hostname != "github.com":
        return {"Repository": repository()} if address.hostname else {}
    notebooks = f"https://colab.research.google.com/github{address.path}/blob/{_NOTEBOOK_BRANCH}"
    return {
        "Source": f"{repository()}/blob/HEAD/notebooks/{chapter}.py",
        "Open in Colab": f"{notebooks}/{chapter}.ipynb",
    }


def citation() -> str:
    """The book's BibTeX entry and where to get its source, as Markdown."""
    book = _configuration()
    fields = {
        "title": "semres: an executable companion to two papers on generalization",
        "author": f"{{{book['author']}}}",
        "year": book["copyright"],
        "note": f"Version {__version__}",
        "url": repository(),
    }
    entry = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    online = f" It is also [in its repository]({repository()})." if repository() else ""
    return (
        f"```bibtex\n@misc{{semres,\n{entry}}}\n```\n\n"
        f'<a href="{ARCHIVE}">Download the source</a> from which this site was built.{online}'
    )


def bibtex(key: str) -> str:
    """An entry of the bibliography as it is written there, as Markdown."""
    entries = (sources() / "book" / "references.bib").read_text(encoding="utf-8").split("\n\n")
    (entry,) = [entry for entry in entries if f"{{{key}," in entry]
    return f"```bibtex\n{entry.strip()}\n```"


def archive() -> bytes:
    """The package and the book as a zip file that pip installs. Equal files give equal bytes."""
    roots = {name: sources() / name for name in _ARCHIVED.split()}
    roots |= {package.name: package for package in PACKAGES}
    content = BytesIO()
    with ZipFile(content, "w") as zipped:
        for name, root in roots.items():
            for file in sorted([root, *root.rglob("*")]):
                parts = file.relative_to(root).parts
                is_source = not any(p.startswith((".", "__pycache__", "_sources")) for p in parts)
                if is_source and file.is_file():
                    member = ZipInfo("/".join([f"semres-{__version__}", name, *parts]))
                    member.external_attr = 0o100644 << 16
                    zipped.writestr(member, file.read_bytes(), ZIP_DEFLATED, compresslevel=1)
    return content.getvalue()


@cache
def _configuration() -> dict[str, Any]:
    return yaml.safe_load((sources() / "_config.yml").read_bytes())
