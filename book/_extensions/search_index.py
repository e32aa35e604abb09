"""A Sphinx extension that writes each section's prose for _static/search.js.

Sphinx's own search fetches pages to quote them, which a browser forbids from disk, and it quotes
code and TeX.
"""

import json
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx

_PROSE = (nodes.paragraph, nodes.caption, nodes.title, nodes.term)
_NOT_PROSE = (nodes.raw, nodes.literal_block, nodes.math_block, nodes.doctest_block)
_SYMBOLS = {"ge": "≥", "le": "≤", "times": "×", "cdot": "·", "mid": "|", "ln": "ln", "log": "log"}
_SYMBOLS |= {"langle": "⟨", "rangle": "⟩", "lambda": "λ"}
_ON_EVERY_PAGE = "run-it-yourself"


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("builder-inited", _replace_search)
    app.connect("doctree-resolved", _index_page)
    app.connect("build-finished", _join_pages)
    return {"parallel_read_safe": True}


def _replace_search(app: Sphinx) -> None:
    app.builder.search = False
    app.config.html_additional_pages["search"] = "search.html"


def _index_page(app: Sphinx, doctree: nodes.document, page: str) -> None:
    """Keep a page's entries in a file of their own, since a build may render only some pages."""
    entries = [
        {"page": page, "id": anchor, "title": title, "text": _prose(node)}
        for node, anchor, title in _places(doctree)
        if anchor != _ON_EVERY_PAGE
    ]
    _stored(app, page).parent.mkdir(parents=True, exist_ok=True)
    _stored(app, page).write_text(json.dumps(entries))


def _join_pages(app: Sphinx, error: Exception | None) -> None:
    if not error:
        in_reading_order = app.env.collect_relations()
        pages = [json.loads(_stored(app, page).read_text()) for page in in_reading_order]
        Path(app.outdir, "searchindex.js").write_text(f"showSearchResults({json.dumps(pages)});\n")


def _stored(app: Sphinx, page: str) -> Path:
    return Path(app.doctreedir, "search", f"{page}.json")


def _places(doctree: nodes.document) -> Iterator[tuple[nodes.Element, str, str]]:
    """Each section, glossary entry and documented object, with its id and its title."""
    for node in doctree.findall(_is_place):
        if isinstance(node, nodes.section):
            yield node, node["ids"][0], _text(node[0])
        elif node[0]["ids"]:
            name = node[0]["ids"][0]
            yield node, name, name if isinstance(node, addnodes.desc) else _text(node[0])


def _is_place(node: nodes.Node) -> bool:
    if isinstance(node, nodes.definition_list_item):
        return "glossary" in node.parent["classes"]
    if isinstance(node, nodes.section):  # the body of a theorem is one too, but has no title
        return isinstance(node.next_node(), nodes.title)
    return isinstance(node, addnodes.desc)


def _prose(place: nodes.Element) -> str:
    """The paragraphs of a place, without its title and the places inside it."""

    def paragraphs(node: nodes.Node) -> Iterator[str]:
        if isinstance(node, _PROSE):
            yield _text(node)
        elif isinstance(node, nodes.literal_block) and node.get("language") == "bibtex":
            yield "BibTeX entry"
        elif not _is_place(node) and not isinstance(node, nodes.legend):
            for child in node.children:
                yield from paragraphs(child)

    found = (" ".join(text.split()) for child in place[1:] for text in paragraphs(child))
    return " ".join(text if text[-1] in ".?:" else f"{text} ·" for text in found if text)


def _text(node: nodes.Node) -> str:
    if isinstance(node, _NOT_PROSE):
        return ""
    if isinstance(node, nodes.math):
        return _without_tex(node.astext())
    return "".join(map(_text, node.children)) if node.children else node.astext()


def _without_tex(formula: str) -> str:
    """A short formula in plain characters, and any other as an ellipsis."""
    plain = re.sub(r"\\(?:var)?([A-Za-z]+)", _symbol, formula)
    plain = re.sub(r"_(\w)", r"\1", plain)
    return "…" if re.search(r"[\\{}^_]", plain) else plain


def _symbol(command: re.Match[str]) -> str:
    name = command[1]
    with suppress(KeyError):
        return unicodedata.lookup(f"GREEK {'CAPITAL' if name.istitle() else 'SMALL'} LETTER {name}")
    return _SYMBOLS.get(name, command[0])
