import random

import dendropy
import numpy as np
import pandas as pd
import pytest
from dendropy.simulate import treesim

from semres import InputError, measure
from semres.inputs.trees import read_tree


@pytest.mark.parametrize("schema", ["newick", "nexus"])
def test_distances_equal_dendropys(tmp_path, schema):
    rng = random.Random(0)
    tree = treesim.birth_death_tree(1, 0.2, num_extant_tips=25, rng=rng)
    for edge in tree.edges():
        edge.length = rng.random()
    tree.write(path=tmp_path / "t.tre", schema=schema)
    _, labels, lengths = read_tree(tmp_path / "t.tre")
    paths, taxa = (
        tree.phylogenetic_distance_matrix(),
        [*map(tree.taxon_namespace.get_taxon, labels)],
    )
    expected = np.array([[paths(a, b) for b in taxa] for a in taxa])
    assert lengths.rows(np.arange(25)) == pytest.approx(expected)


def test_tips_keep_underscores_and_spare_tips_are_named():
    x = pd.DataFrame(np.eye(3), ["Parus_major", "Pica pica", "c"])
    tree = "((Parus_major:1,'Pica pica':1)99:2,c:3,Spare:4);"
    assert "'Spare'" in measure(embeddings=x, tree=tree).notes[0]
    assert read_tree(dendropy.Tree.get(data="(a:1,b:2);", schema="newick"))[1] == ["a", "b"]


@pytest.mark.parametrize(
    "text, words",
    [
        ("(a:1,(b,c:1):1);", "no length.*'b'"),
        ("(a:1,b:-1);", "length -1"),
        ("(a:1,a:1,b:1);", "Duplicate labels.*'a'"),
        ("(a:1,b:1);(a:2,b:2);", "2 trees"),
        ("((a:1,b:1);", "not a valid"),
    ],
)
def test_a_bad_tree_is_refused(text, words):
    with pytest.raises(InputError, match=words):
        read_tree(text)
