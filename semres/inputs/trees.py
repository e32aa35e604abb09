"""Newick and Nexus trees. The true distance is the length of the path between two tips."""

import os
import sys

import dendropy
import numpy as np

from semres.errors import InputError, listing
from semres.inputs.files import read_text, resolve_path_and_key
from semres.inputs.table import FilePath, clean, require_size
from semres.labels import repeated
from semres.scoring.pairwise import Pairwise, from_tree

_ROUNDING = 1e-6  # of the longest branch: how far below 0 arithmetic can leave a length of 0


def read_tree(source: FilePath | dendropy.Tree) -> tuple[str, list[str], Pairwise]:
    """(name, tip labels, distances) from a file, a Newick string or a DendroPy tree."""
    name, tree = ("the tree", source) if isinstance(source, dendropy.Tree) else _parse(source)
    labels: list[str] = []
    depths = []
    forks = []  # for each tip, the depth at which it parts from the tip before
    shallowest = np.inf  # of the branch points passed since that tip
    depth_of = {id(tree.seed_node): 0.0}
    rounding = _ROUNDING * max(edge.length or 0 for edge in tree.preorder_edge_iter())
    for node in tree.preorder_node_iter():
        if node.parent_node is None:
            continue
        length, above = node.edge.length, depth_of[id(node.parent_node)]
        if length is None or not -rounding <= length < np.inf:
            fault = "no length" if length is None else f"length {length}"
            raise InputError(
                f"{name} has {fault} on the branch that leads to {_label(next(node.preorder_iter(dendropy.Node.is_leaf)))!r}. "
                "Give every branch a length of 0 or more."
            )
        length = max(length, 0.0)
        depth_of[id(node)] = above + length
        shallowest = min(shallowest, above)
        if node.is_leaf():
            labels.append(_label(node))
            depths.append(above + length)
            forks.append(shallowest)
            shallowest = np.inf
    require_size(len(labels), name)
    if not labels or "" in labels:
        raise InputError(f"{name} has a tip without a name, or no tips. Name every tip.")
    if twice := repeated(labels):
        raise InputError(f"Duplicate labels in {name}: {listing(twice)}. Rename them.")
    return name, labels, from_tree(np.array(depths), np.array(forks[1:]))


def _label(node: dendropy.Node) -> str:
    return clean((node.taxon.label if node.taxon else node.label) or "")


def _parse(source: object) -> tuple[str, dendropy.Tree]:
    """The name for messages, and the one tree in a file or a Newick string."""
    if not isinstance(source, str | os.PathLike):
        raise InputError("tree must be a file, a Newick string or a dendropy.Tree.")
    if (
        isinstance(source, str)
        and source.lstrip().startswith("(")
        and source.rstrip().endswith(";")
    ):
        name, text = "the tree", source
    else:
        path, _ = resolve_path_and_key(source)
        name, text = path.name, read_text(path, [])
    nexus = text.lstrip().upper().startswith("#NEXUS")
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(limit + text.count("("))  # DendroPy calls itself for each level
    try:
        trees = dendropy.TreeList.get(
            data=text,
            schema="nexus" if nexus else "newick",
            preserve_underscores=True,
            terminating_semicolon_required=False,
            suppress_leaf_node_taxa=not nexus,  # Newick tips stay plain, case-sensitive labels
        )
    except Exception as error:  # DendroPy has no one base class for a malformed file
        reason = str(error).splitlines()[0][:200] if str(error) else type(error).__name__
        raise InputError(f"{name} is not a valid Newick or Nexus tree: {reason}") from None
    finally:
        sys.setrecursionlimit(limit)
    if len(trees) != 1:
        raise InputError(f"{name} holds {len(trees)} trees. Give one, such as their consensus.")
    return name, trees[0]
