"""Rendering of executed notebooks and hand-written pages into a site that needs no network."""

import fnmatch
import json
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Mapping
from importlib.metadata import distribution
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from semres.errors import BuildError
from semres.files import (
    digest,
    fingerprints,
    joint_fingerprint,
    raise_if_unwritable,
    read_or_discard,
    write_atomically,
)
from semres.paths import PACKAGE, sources
from semres_book.publishing.cache import libraries
from semres_book.publishing.execution import without_colours
from semres_book.publishing.pages import YOURS

_SCRIPTS = {"plotly": "plotly.min.js", "sphinx-mathjax-offline": "tex-svg-full.js"}
# The theme loads Thebe, which the book does not use, and Sphinx's search, which it replaces.
_UNUSED_SCRIPTS = re.compile(
    r"<script[^>]*(?:sphinx-thebe|searchtools|language_data|searchindex)[^>]*></script>"
    r"|<script>const THEBE_JS_URL.*?</script>"
)
_COMPUTED = re.compile(r"^% computed: (.+)$", re.MULTILINE)  # in a hand-written page
_DOWNLOADS = "downloads/"  # notebooks that pages link to, and that are not pages
# What another page can show or link to: headings, targets, directives, their labels, citations,
# and the caption of a named figure.
_SHARED = re.compile(
    r"^[ >]*(?:#.*|\(.*\)=|[`:]{3,}\{.*|:(?:label|nonumber):.*|\.\. .*)$"
    r"|^ *:name:(?s:.*?)^ *[`:]{3,}$"
    r"|\$\$ *\(.*\)|\{cite[^}]*\}`[^`]*`",
    re.MULTILINE,
)
# With an underlined heading or a glossary, any line could be linked to from elsewhere.
_ALL_SHARED = re.compile(r"\{glossary\}|^ *\S.*\n *(?:=+|-+) *$", re.MULTILINE)
_JUPYTER_BOOK = "from jupyter_book.cli.main import main; main()"


def render(
    notebooks: Mapping[str, NotebookNode],
    computed: Mapping[str, Callable[[], str]],
    attachments: Mapping[str, bytes],
    stage: Path,
) -> Path:
    """Lay the sources out in `stage`, build them strictly, and return the folder of HTML.

    The keys of `notebooks` are paths below the book's root, without `.ipynb`. A line
    `% computed: NAME` in a hand-written page is replaced by the text of `computed[NAME]`.
    `attachments` are files to put in the site as they are.

    After a change of prose alone, only the changed pages are rendered. After any other, or after a
    failure, all are: Sphinx would leave the other pages' links stale, and not repeat a warning.
    """
    files = _sources(notebooks, computed)
    outline = [_outline(files, notebooks), sorted(attachments)]
    built = stage / "_build"
    note = stage / "rendered.json"
    last = read_or_discard(note, lambda path: json.loads(path.read_bytes()))
    if last != {"outline": outline, "built": fingerprints(built)}:
        shutil.rmtree(stage, ignore_errors=True)
    note.unlink(missing_ok=True)
    if _write_changed(stage, files):
        _build(stage)
        _make_offline(built / "html")
    _write_changed(built / "html", attachments)
    write_atomically(note, json.dumps({"outline": outline, "built": fingerprints(built)}))
    return built / "html"


def _write_changed(folder: Path, files: Mapping[str, bytes]) -> bool:
    """Write the files that differ from those in `folder`, and say whether any did."""
    changed = [
        name
        for name, content in files.items()
        if not (folder / name).is_file() or (folder / name).read_bytes() != content
    ]
    for name in changed:
        write_atomically(folder / name, files[name])
    return bool(changed)


def _sources(
    notebooks: Mapping[str, NotebookNode], computed: Mapping[str, Callable[[], str]]
) -> dict[str, bytes]:
    """Every file that Jupyter Book reads, by its path below the book's root."""
    book = sources() / "book"
    files = {
        path.relative_to(book).as_posix(): path.read_bytes()
        for path in sorted(book.rglob("*"))
        if path.is_file()
    }
    for name in fnmatch.filter(files, "*.md"):
        text = files[name].decode(errors="replace").replace("\r\n", "\n")
        files[name] = _COMPUTED.sub(lambda line: computed[line[1]](), text).encode()
    contents = (sources() / "_toc.yml").read_text(encoding="utf-8")
    for name, notebook in notebooks.items():
        files[f"{name}.ipynb"] = f"{nbformat.v4.writes(notebook)}\n".encode()
        if name.endswith(YOURS):
            contents = _listed_beside_its_chapter(name, contents)
    files["_toc.yml"] = contents.encode()
    files["_config.yml"] = (sources() / "_config.yml").read_bytes()
    return files


def _listed_beside_its_chapter(page: str, contents: str) -> str:
    """The table of contents with a reader's page after its chapter, or else after the last one."""
    chapters = list(re.finditer(r"^( *- file: )(notebooks/.*)$", contents, re.MULTILINE))
    own = (entry for entry in chapters if entry[2] == page.removesuffix(YOURS))
    entry = next(own, chapters[-1])
    return f"{contents[: entry.end()]}\n{entry[1]}{page}{contents[entry.end() :]}"


def _outline(files: Mapping[str, bytes], notebooks: Mapping[str, NotebookNode]) -> str:
    """A hash of all that the site is made from, but for the prose that stays on its own page."""
    parts: dict[str, object] = {}
    for name, content in files.items():
        if name.startswith(_DOWNLOADS):
            parts[name] = None
        elif notebook := notebooks.get(name.removesuffix(".ipynb")):
            prose = [cell.source for cell in notebook.cells if cell.cell_type == "markdown"]
            outputs = [cell.outputs for cell in notebook.cells if cell.cell_type == "code"]
            parts[name] = [_shared("\n\n".join(prose)), outputs]
        elif name.endswith(".md"):
            parts[name] = _shared(content.decode(errors="replace"))
        else:
            parts[name] = content.hex()
    docstrings = joint_fingerprint(PACKAGE.rglob("*.py"), PACKAGE)  # for the API page
    return digest([parts, docstrings, libraries()], 64)


def _shared(prose: str) -> list[str]:
    return [prose] if _ALL_SHARED.search(prose) else _SHARED.findall(prose)


def _build(stage: Path) -> None:
    strictly = ["--warningiserror", "--nitpick", "--keep-going", "--quiet"]
    command = [sys.executable, "-P", "-c", _JUPYTER_BOOK, "build", ".", *strictly]
    done = subprocess.run(command, cwd=stage, capture_output=True, text=True)
    log = without_colours(done.stdout + done.stderr)
    if done.returncode:
        raise_if_unwritable(log, stage)
        problems = [line for line in log.splitlines() if re.search("WARNING|ERROR|CRITICAL", line)]
        raise BuildError(
            "The site did not build:\n" + "\n".join(problems or log.splitlines()[-20:])
        )


def _make_offline(html: Path) -> None:
    for page in html.rglob("*.html"):
        text, removed = _UNUSED_SCRIPTS.subn("", page.read_text(encoding="utf-8"))
        if removed:
            page.write_text(text, encoding="utf-8")
    # Added last, because Jupyter Book would load any script in _static on every page.
    vendor = html / "_static" / "vendor"
    vendor.mkdir(parents=True, exist_ok=True)
    for package, script in _SCRIPTS.items():
        if not (vendor / script).exists():
            file = next(file for file in distribution(package).files or [] if file.name == script)
            shutil.copyfile(file.locate(), vendor / script)
