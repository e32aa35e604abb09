"""Rendering of executed notebooks and hand-written pages into a site that needs no network."""

import re
import shutil
import subprocess
import sys
from collections.abc import Mapping
from importlib.metadata import distribution
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from semres.errors import BuildError
from semres.paths import sources

_SCRIPTS = {"plotly": "plotly.min.js", "sphinx-mathjax-offline": "tex-svg-full.js"}
YOURS = "_yours"  # ends the name of a page that shows a reader's own run
# The theme loads Thebe, which the book does not use, and declares its constants twice.
_THEBE = re.compile(
    r"<script[^>]*sphinx-thebe[^>]*></script>|<script>const THEBE_JS_URL.*?</script>"
)


def render(notebooks: Mapping[str, NotebookNode], endings: Mapping[str, str], stage: Path) -> Path:
    """Lay the sources out in `stage`, build them strictly, and return the folder of HTML.

    The keys of `notebooks` are paths below the book's root, without `.ipynb`. `endings` holds
    computed text to append to hand-written pages.
    """
    shutil.rmtree(stage, ignore_errors=True)
    for source in [
        *(sources() / "book").rglob("*"),
        sources() / "_config.yml",
        sources() / "_toc.yml",
    ]:
        if source.is_file():
            root = sources() if source.parent == sources() else sources() / "book"
            _place(stage, source.relative_to(root)).write_bytes(source.read_bytes())
    for name, text in endings.items():
        if (stage / name).exists():
            (stage / name).write_text(
                (stage / name).read_text(encoding="utf-8") + "\n" + text, encoding="utf-8"
            )
    for name, notebook in notebooks.items():
        nbformat.write(notebook, _place(stage, Path(f"{name}.ipynb")))

    contents = (stage / "_toc.yml").read_text(encoding="utf-8")
    for name in notebooks:
        if name.endswith(YOURS):
            entry = rf"^( *- file: ){name.removesuffix(YOURS)}$"
            contents = re.sub(entry, rf"\g<0>\n\1{name}", contents, flags=re.MULTILINE)
    (stage / "_toc.yml").write_text(contents, encoding="utf-8")

    command = [sys.executable, "-P", "-c", "from jupyter_book.cli.main import main; main()"]
    options = ["build", ".", "--warningiserror", "--nitpick", "--keep-going", "--all", "--quiet"]
    build = subprocess.run(command + options, cwd=stage, capture_output=True, text=True)
    if build.returncode:
        log = re.sub(r"\x1b\[[\d;]*m", "", build.stdout + build.stderr).splitlines()
        problems = [line for line in log if re.search("WARNING|ERROR|CRITICAL", line)]
        raise BuildError("The site did not build:\n" + "\n".join(problems or log[-20:]))

    html = stage / "_build" / "html"
    for page in html.rglob("*.html"):
        page.write_text(_THEBE.sub("", page.read_text(encoding="utf-8")), encoding="utf-8")
    # Added last, because Jupyter Book would load any script in _static on every page.
    for package, script in _SCRIPTS.items():
        found = next(file for file in distribution(package).files or [] if file.name == script)
        shutil.copyfile(found.locate(), _place(html, Path("_static", "vendor", script)))
    return html


def _place(root: Path, relative: Path) -> Path:
    (root / relative).parent.mkdir(parents=True, exist_ok=True)
    return root / relative
