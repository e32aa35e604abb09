"""The files that this field writes, and the refusal by name of those that are not read."""

import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from ordinary_files import (
    COORDINATES,
    EMBEDDINGS,
    NAMES,
    ORDER,
    SIMILARITY,
    UPPER,
    XY,
    D,
    E,
    G,
    aligned,
    lines,
    remedies,
    saved,
)
from semres import InputError
from semres.inputs.matrices import read_matrix, read_square
from semres.inputs.options import TableOptions
from semres.inputs.points import read_points
from semres.inputs.texts import read_list, read_texts
from semres.inputs.trees import read_tree

COUNT = [str(row) for row in range(1, 13)]
GUIDE = Path(__file__).parent.parent / "book" / "guide" / "files.md"


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def assert_distance(file, similarity=SIMILARITY, **options):
    """The distance that goes with each pair of the similarity is the one that made it."""
    g, d, notes = aligned(similarity=similarity, distance=file, **options)
    assert g == pytest.approx(np.exp(-d / 3), abs=1e-5) and len(g) == 12
    return notes


def assert_embeddings(file, **options):
    values, distance, notes = aligned(embeddings=file, coordinates=COORDINATES, **options)
    assert values == pytest.approx(E) and distance == pytest.approx(D, abs=1e-4)
    return notes


def read_labels(file, rows):
    return read_list(file, TableOptions("labels"), rows)[0].names


def pairs(labels=NAMES, places=UPPER):
    first, second = (np.array(labels)[side] for side in places)
    return pd.DataFrame({"item1": first, "item2": second, "value": D[places]})


@pytest.mark.parametrize(
    "places", [UPPER, np.tril_indices(12), np.nonzero(np.ones((12, 12)))], ids=len
)
@pytest.mark.parametrize(
    "how",
    [
        {},
        {"index": False},
        {"index": False, "header": False, "sep": " "},
        {"sep": ";", "decimal": ","},
    ],
    ids=str,
)
def test_a_list_of_pairs(places, how):
    assert_distance(saved("d.csv", pairs(NAMES, places).sample(frac=1, random_state=0), **how))
    assert_distance(saved("d.csv", pairs(range(1, 13), places), **how), G)


def test_pairs_in_a_dataframe_a_workbook_and_rsatoolboxs_long_form():
    assert_distance(pairs())
    stacked = pd.DataFrame(D, NAMES, NAMES).stack()
    assert_distance(stacked)
    assert_distance(saved("d.csv", stacked.to_frame()))
    assert_distance(pairs(range(12)).to_numpy(), G)
    codes = [f"{row:03}" for row in range(12)]
    assert_distance(saved("d.csv", pairs(codes)), pd.DataFrame(G, codes, codes).iloc[ORDER, ORDER])
    assert_distance(saved("d.xlsx", pairs(), index=False))
    columns = {
        "dissimilarity": D[UPPER],
        "rdm_index": 0,
        "conds_1": pairs().item1,
        "conds_2": pairs().item2,
    }
    indices = {"pattern_index_1": UPPER[0], "pattern_index_2": UPPER[1]}
    assert_distance(saved("d.csv", pd.DataFrame(columns | indices)))


def test_three_pairs_and_pairs_in_both_orders():
    assert read_square(saved("d.csv", "a,b,1\na,c,2\nb,c,3\n"), "distance").values[2].tolist() == [
        2,
        3,
        0,
    ]
    text = "probe,item,p\na,a,9\na,b,1\na,c,2\nb,a,3\nb,b,8\nb,c,4\nc,a,5\nc,b,6\nc,c,7\n"
    assert read_square(saved("g.csv", text), "similarity").values[1].tolist() == [3, 8, 4]


def test_listed_counts_add_up_and_none_may_be_spoilt():
    text = "true,said,count\nu,u,{}\nu,v,2\nv,u,3\nv,v,7\nu,u,5\n"
    assert read_matrix(saved("c.csv", text.format(4)), "confusions").values.tolist() == [
        [9, 2],
        [3, 7],
    ]
    for cell in ("", "about 4", "many"):
        with pytest.raises(InputError, match="at line 2, column 3"):
            read_matrix(saved("c.csv", text.format(cell)), "confusions")


def test_a_small_matrix_below_titles_is_no_list_of_pairs():
    text = "Study\nof\nthree\n0,1,2\n1,0,3\n2,3,0\n"
    assert read_square(saved("d.csv", text), "distance").values[2].tolist() == [2, 3, 0]


def test_faulty_pairs_are_named():
    for frame, words in (
        (pairs()[1:], "no value for the pair 'pear', 'fig'"),
        (pairs()[::7], "no value for the pair"),
        (pairs(range(12))[::3], "no value for the pair"),
        (pd.concat([pairs(), pairs().assign(value=1.5)]), "more than once"),
        (pairs().astype(object).replace(D[0, 2], "?!"), r"'\?!' at line 3"),
    ):
        with pytest.raises(InputError, match=words):
            read_square(saved("d.csv", frame, index=False), "distance")
    file = saved("d.csv", pairs().assign(sd=D[UPPER] / 7))
    with pytest.raises(InputError, match="'value', 'sd'") as caught:
        assert_distance(file)
    assert_distance(file, **remedies(caught.value)[0])
    assert_distance(file, columns="value")


@pytest.mark.parametrize("wrapped", [False, True])
@pytest.mark.parametrize("naming", ["{:10}", "Genus {:4} ", "{} 2\t"])
@pytest.mark.parametrize(
    "part",
    [lambda i: D[i], lambda i: D[i, :i], lambda i: D[i, : i + 1], lambda i: D[i, i + 1 :]],
    ids=["square", "lower", "diagonal", "upper"],
)
def test_phylip(part, naming, wrapped):
    text = "   12\n"
    for row, name in enumerate(NAMES):
        numbers = [f"{value:.5f}" for value in part(row)]
        text += (
            naming.format(name)
            + " ".join(numbers[:7])
            + ("\n  " if wrapped else " ")
            + " ".join(numbers[7:])
            + "\n"
        )
    table = read_square(saved("d.phy", text), "distance")
    assert table.values == pytest.approx(D) and table.rows == [
        " ".join(naming.format(name).split()) for name in NAMES
    ]
    with pytest.raises(InputError, match="PHYLIP matrix of 13"):
        read_square(saved("d.phy", text.replace("12", "13", 1)), "distance")


def test_rs_default_and_mangled_names():
    assert_distance(saved("d.csv", pd.DataFrame(D, COUNT, [f"V{n}" for n in COUNT]), quoting=2), G)
    assert_distance(saved("d.csv", pd.DataFrame(D, NAMES, [f"X{n}" for n in COUNT])))
    assert_distance(saved("d.csv", pd.DataFrame({"x": D[UPPER]}, range(1, 67)), quoting=2), G)
    labels = [f"{400 + row} nm" for row in range(12)]
    mangled = [f"X{400 + row}.nm" for row in range(12)]
    similarity = pd.DataFrame(G, labels, labels).iloc[ORDER, ORDER]
    for index in (True, False):
        assert_distance(saved("d.csv", pd.DataFrame(D, labels, mangled), index=index), similarity)


def test_matrices_that_were_saved_again_or_without_row_names():
    assert_distance(saved("d.csv", pd.DataFrame(D, NAMES, NAMES).rename_axis("X").reset_index()))
    for index in (True, False):
        assert_distance(saved("d.csv", pd.DataFrame(D[UPPER]), index=index), G)
    shuffled = pd.DataFrame(G, COUNT, COUNT).iloc[ORDER, ORDER]
    assert_distance(
        saved("d.csv", pd.DataFrame(D, COUNT, COUNT).add_prefix("X"), index=False), shuffled
    )


def test_numeric_labels_with_a_number_in_the_corner():
    years = 1900 + 7 * ORDER

    def cornered(name, matrix):
        return saved(name, pd.DataFrame(matrix, years, years), index_label="0")

    for truth in (D, D.round().astype(int)):
        given = {"embeddings": E, "distance": cornered("d.csv", truth)}
        with pytest.raises(InputError, match="number in the corner") as caught:
            aligned(**given)
        assert aligned(**given, **remedies(caught.value)[0])[1] == pytest.approx(truth)
    assert_distance(
        cornered("d.csv", D), cornered("g.csv", G), label_column="similarity=1,distance=1"
    )


def test_a_similarity_triangle_without_its_diagonal():
    file = saved("g.txt", lines([""] * 11, [G[row, :row] for row in range(1, 12)]))
    with pytest.raises(InputError, match="give --self-similarity"):
        aligned(similarity=file, distance=D)
    assert_distance(D, file, self_similarity=1)


def test_rounding_below_zero_and_a_real_diagonal():
    assert read_square(D - 2e-16, "distance").values.min() == 0
    assert read_tree("(a:1,b:-1e-13,c:2);")[2].rows(np.arange(3))[1].tolist() == [1, 0, 2]
    with pytest.raises(InputError, match="set the diagonal to 0"):
        read_square(D + 0.3, "distance")


@pytest.mark.parametrize("count", ["", "12 6\n", "400000 6\n"])
@pytest.mark.parametrize("place", [0, 4])
@pytest.mark.parametrize("token", ["#", ". . .", ",", '"', "1990", "item", "at name@domain.com"])
def test_word_vectors(count, place, token):
    tokens = [*NAMES[:place], token, *NAMES[place + 1 :]]
    table = read_points(saved("e.txt", count + lines(tokens, E)), "embeddings")
    assert table.rows == tokens and table.values == pytest.approx(E)


def test_word_vectors_whose_tokens_are_numbers():
    assert read_points(saved("e.emb", "12 6\n" + lines(COUNT, E)), "embeddings").rows == COUNT


@pytest.mark.parametrize(
    "write",
    [
        list,
        np.array,
        tuple,
        lambda row: " ".join(map(str, row)),
        lambda row: ",".join(map(str, row)),
    ],
)
def test_a_vector_in_one_cell(write):
    frame = pd.DataFrame({"text": NAMES, "embedding": [write(row) for row in E.tolist()]})
    assert_embeddings(saved("e.csv", frame, index=False))
    assert_embeddings(saved("e.tsv", frame, sep="\t"))
    if write in (list, np.array):
        assert_embeddings(frame)


def test_a_vector_that_numpy_abbreviated_is_refused():
    frame = pd.DataFrame({"embedding": [np.arange(2000.0)] * 3}, [*"abc"])
    with pytest.raises(InputError, match="cut short"):
        read_points(saved("e.csv", frame), "embeddings")


def test_net2brains_rdms_and_features():
    about = {"stimuli_name": NAMES, "layer_name": "block2", "meta": {"distance": "euclidean"}}
    assert_distance(saved("RDM_block2.npz", {"rdm": D[UPPER], **about}))
    assert_embeddings(saved("block2.npz", dict(zip(NAMES, E.reshape(12, 1, 2, 3), strict=True))))


def test_the_structs_of_rsatoolbox_and_the_participants_of_meadows():
    assert_distance(saved("d.mat", {"model": {"RDM": D, "name": "IT", "color": [0, 0, 1]}}), G)
    described = {"conds": np.array(NAMES, object), "index": np.arange(12)}
    assert_distance(
        saved("d.mat", {"dissimilarities": D[UPPER][None], "pattern_descriptors": described})
    )
    saved("d.mat", {"RDMs": np.array([(2 * D, "V1"), (D, "IT")], [("RDM", "O"), ("name", "O")])})
    with pytest.raises(InputError, match=r"d.mat:RDMs\(1\).RDM"):
        assert_distance("d.mat", G)
    assert_distance("d.mat:RDMs(2).RDM", G)
    first = {"rdmutv_p1": 2 * D[UPPER], "stimuli_p1": NAMES[::-1]}
    saved(
        "d.mat", {**first, "rdmutv_p2": D[UPPER], "stimuli_p2": [f"{name}.png" for name in NAMES]}
    )
    assert_distance("d.mat:rdmutv_p2")
    assert_distance(
        saved("d.mat", {**first, "rdmutv_p2": D[UPPER], "stimuli_p2": NAMES}) + ":rdmutv_p2"
    )


def test_the_labels_of_an_archive():
    saved("d.mat", {"rdm": D, "groupNames": ["soft", "hard", "dry"]})
    assert "'groupNames' was not read" in assert_distance("d.mat", G)
    ids = 200 + 3 * np.arange(12)
    model = saved("e.npz", {"X": E, "image_ids": ids, "target": ids % 2})
    truth = saved("xy.npz", {"coordinates": XY[ORDER], "image_ids": ids[ORDER]})
    assert aligned(embeddings=model, coordinates=truth)[1] == pytest.approx(D, abs=1e-4)
    model = saved("e.npz", {"embeddings": E, "nsd": ids})
    truth = saved("xy.npz", {"coordinates": XY[ORDER], "nsd": ids[ORDER]})
    assert aligned(embeddings=model, coordinates=truth)[1] == pytest.approx(D, abs=1e-4)
    assert_embeddings(saved("e.npz", {"X": E, "kinds": [*"ab"] * 6, "words": NAMES}))
    assert_embeddings(saved("e.npz", {"X": E, "a": NAMES[::-1], "b": NAMES}), label_column="b")


def test_labels_that_cannot_be_read_are_refused_until_they_are_not_needed():
    file = saved("e.npz", {"X": E, "labels": np.array(NAMES, object)})
    with pytest.raises(InputError, match="pickled") as caught:
        assert_embeddings(file)
    assert aligned(embeddings=file, coordinates=XY, **remedies(caught.value)[0])[
        0
    ] == pytest.approx(E)
    assert_embeddings(file, labels=NAMES)
    with pytest.raises(InputError, match="pickled.*to_df"):
        assert_distance(
            saved("d.npz", {"dissimilarities": D[UPPER], "pattern_descriptors": {"conds": NAMES}})
        )


def test_a_matlab_string_array_is_named(monkeypatch):
    from scipy.io.matlab import MatlabOpaque

    fields = [(name, "O") for name in ("s0", "s1", "s2", "arr")]
    opaque = MatlabOpaque(np.array([(b"labels", b"MCOS", b"string", np.ones(6))], fields))
    file = saved("d.mat", {"D": D})
    monkeypatch.setattr(
        "scipy.io.loadmat", lambda path: {"D": D, "None": opaque}
    )  # SciPy writes none
    with pytest.raises(InputError, match=r"MATLAB string.*cellstr\(labels\)"):
        assert_distance(file)


def test_a_mat_file_of_text():
    head = "# Created by Octave\n# name: D\n# type: matrix\n# rows: 12\n# columns: {}\n"
    assert_distance(saved("d.mat", head.format(12) + lines([""] * 12, D)), G)
    assert read_points(
        saved("x.mat", head.format(2) + lines([""] * 12, XY)), "coordinates"
    ).values == pytest.approx(XY)
    assert_distance(saved("d.mat", lines([" "] * 12, D)), G)
    with pytest.raises(InputError, match="Octave.*-v7"):
        assert_distance(saved("d.mat", 2 * (head + lines([""] * 12, D))))


def test_sparse_matrices_and_small_floats():
    sparse.save_npz("e.npz", sparse.csr_array(E))
    assert_embeddings("e.npz", labels=NAMES)
    bits = (E.astype("<f4").view("<u4") >> 16).astype("<u2")
    assert read_points(saved("e.npy", bits.view("V2")), "embeddings").values == pytest.approx(
        E, rel=0.01
    )
    with pytest.raises(InputError, match="float8"):
        read_points(saved("e.npy", bits.view("V1")), "embeddings")
    for shape, words in (((10**6, 10**6), "limit of 100,000"), ((10**4, 10**8), "8 GB")):
        with pytest.raises(InputError, match=words):
            read_points(sparse.coo_array(shape), "embeddings")


def test_tensors_and_torchs_files():
    import torch

    tensor = torch.tensor(E, requires_grad=True)
    assert_embeddings([*tensor], labels=NAMES)
    for content in (
        {"embeddings": tensor, "labels": NAMES, "epoch": 3},
        {"run": {"features": tensor, "names": NAMES}},
        dict(zip(NAMES, tensor, strict=True)),
        (tensor, NAMES),
    ):
        torch.save(content, "e.pt")
        assert_embeddings("e.pt")
    for content in (tensor, [*tensor]):
        torch.save(content, "e.pt")
        assert_embeddings("e.pt", labels=NAMES)

    class Writes:
        def __reduce__(self):
            return open, ("written.txt", "w")

    torch.save({"embeddings": tensor, "more": Writes()}, "e.pt")
    with pytest.raises(InputError, match="can run code") as caught:
        assert_embeddings("e.pt")
    assert not Path("written.txt").exists()
    eval(re.search(r"numpy.save.*\)", str(caught.value))[0], {"numpy": np, "tensor": tensor})
    assert_embeddings("new.npy", labels=NAMES)


def test_parquet():
    for frame in (
        EMBEDDINGS,
        EMBEDDINGS.reset_index(),
        pd.DataFrame({"text": NAMES, "vector": [*E]}),
    ):
        frame.to_parquet("e.parquet")
        assert_embeddings("e.parquet")
    assert_embeddings(E, labels="e.parquet", label_column="labels=text")
    for frame in (pd.DataFrame(D, NAMES, NAMES), pairs()):
        frame.to_parquet("d.parquet")
        assert_distance("d.parquet")


def test_hdf5():
    import h5py

    with h5py.File("a.h5", "w") as file:
        file["layers/fc"], file["layers/conv"], file["labels"], file["seed"] = E, -E, NAMES, 3
    with pytest.raises(InputError, match="Choose one, as in a.h5:layers/conv"):
        assert_embeddings("a.h5")
    assert_embeddings("a.h5:layers/fc")
    assert_embeddings(E, labels="a.h5")
    with h5py.File("d.hdf5", "w") as file:  # as rsatoolbox saves an RDM
        file["dissimilarities"] = D[UPPER][None]
        file["pattern_descriptors/conds"] = np.array(NAMES, "S")
        file["pattern_descriptors/index"] = np.arange(12)
    assert_distance("d.hdf5")
    with h5py.File("large.h5", "w") as file:
        file.create_dataset("X", (10**7, 10**4), "f4", chunks=True)
    with pytest.raises(InputError, match="limit of 100,000"):
        read_points("large.h5", "embeddings")


@pytest.mark.parametrize(
    "name, library", [("e.parquet", "pyarrow"), ("e.h5", "h5py"), ("e.pt", "torch")]
)
def test_a_library_that_is_not_installed_is_named(monkeypatch, name, library):
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(InputError, match=f"pip install {library}"):
        read_points(saved(name, "x"), "embeddings")


@pytest.mark.parametrize(
    "name, write",
    [
        ("e.feather", lambda frame, name: frame.to_feather(name)),
        ("e.json", lambda frame, name: frame.to_json(name)),
        ("e.jsonl", lambda frame, name: frame.to_json(name, orient="records", lines=True)),
        ("e.dta", lambda frame, name: frame.to_stata(name)),
    ],
)
def test_the_line_that_converts_a_format_works(name, write):
    write(EMBEDDINGS.reset_index(), name)
    with pytest.raises(InputError, match="Convert it") as caught:
        assert_embeddings(name)
    eval(re.search(r"pandas.*\)", str(caught.value))[0], {"pandas": pd, "file": name})
    assert_embeddings("new.parquet")


@pytest.mark.parametrize(
    "stack", [np.stack([D] * 3), np.dstack([D] * 3), np.stack([D[UPPER]] * 3)], ids=np.shape
)
def test_both_remedies_for_a_stack_work(stack):
    with pytest.raises(InputError, match="stack of 3") as caught:
        read_square(stack, "distance")
    first, second = re.findall(r"stack\.\w+\([^)]*\)", str(caught.value))
    for remedy in (first, second):
        assert_distance(eval(remedy), G)
    assert_distance(D[None], G)


@pytest.mark.parametrize(
    "name, start, words",
    [
        ("d.hdf5", b"x", "damaged"),
        ("d.cdf", b"CDF\x01", "NetCDF"),
        ("d.dat", b"\x89HDF\r\n", "HDF5"),
        ("d.mat", b"MATLAB 7.3", "-v7"),
        ("d.feather", b"x", "Feather"),
        ("d.csv", b"PAR1\x15", "Parquet"),
        ("d.RData", b"\x1f\x8b\x08", "R's own"),
        ("d.csv.gz", b"\x1f\x8b\x08", "compressed"),
        ("d.xlsx", b"\xd0\xcf\x11\xe0", "spreadsheet"),
    ],
)
def test_other_formats_are_named(name, start, words):
    Path(name).write_bytes(start)
    with pytest.raises(InputError, match=words):
        read_square(name, "distance")


@pytest.mark.parametrize(
    "text, values",
    [
        ("x,y\n0,1\n0.5,0.25\n1.5,2.5\n", [[0, 1], [0.5, 0.25], [1.5, 2.5]]),
        ("name,a,b,c\nk,0,1,2\nl,0.5,1.5,2.5\n", [[0, 1, 2], [0.5, 1.5, 2.5]]),
        ("a,1.5,2\n# b,3,4\nc,5,6.5\n", [[1.5, 2], [5, 6.5]]),
        ("# 9,9\n1.5,2\n# 3,4\n5,6.5\n", [[1.5, 2], [5, 6.5]]),
        ("# positions\n11,13\n12,17\n", [[11, 13], [12, 17]]),
        ("x y\n1.5 2\n# 3 4\n5 6\n", [[1.5, 2], [5, 6]]),
        ("name;kind;x\na;u;0,5\nb;v;1,25\nc;u;2,5\n", [[0.5], [1.25], [2.5]]),
        ("a,\t1.5,\t2\nb,\t2.5,\t3.5\n", [[1.5, 2], [2.5, 3.5]]),
        ('name,rgb,x\na,"(1, 2, 7)",1.5\nb,"(2, 2, 7)",2.5\n', [[1.5], [2.5]]),
        ("x,y,z\n1.5,2.5,7\n0.5,3.5,9\n", [[1.5, 2.5, 7], [0.5, 3.5, 9]]),
        ("price\n6 000\n1 300\n12 500\n", [[6000], [1300], [12500]]),
        ("6 000\n300\n1 012 500\n", [[6000], [300], [1012500]]),
        ("6 100\n1 300\n12 500\n", [[6, 100], [1, 300], [12, 500]]),
        ("name\tx\na 50\t1.5\nb 3\t2.5\nc 7\t3.5\n", [[1.5], [2.5], [3.5]]),
        ("a\t1.5 2\nb\t2.5 3\nc\t3.5 4.5\n", [[1.5, 2], [2.5, 3], [3.5, 4.5]]),
    ],
)
def test_rows_that_look_like_something_else(text, values):
    assert read_points(saved("t.csv", text), "coordinates").values.tolist() == values


def test_lists_of_labels():
    column = pd.DataFrame({"x": NAMES}, COUNT)
    for file in (
        saved("a.npy", np.array(NAMES)),
        saved("a.mat", {"names": np.array(NAMES, object), "E": E}),
        saved("a.txt", column, quoting=1, header=False, index=False),
        saved("b.txt", column, quoting=1, sep=" ", index_label=False),
        saved("a.csv", column, quoting=1),
        saved("b.csv", column, index=False),
        saved("c.csv", EMBEDDINGS),
        saved("a.xlsx", column, index=False),
    ):
        assert read_labels(file, 12) == NAMES, file
    assert read_labels(saved("a.txt", "x\na, b\n"), 2) == ["x", "a, b"]
    table = saved("a.csv", column.assign(kind="fruit"), index=False)
    assert_embeddings(E, labels=table, label_column="labels=x")


def test_a_ladder_of_two_thousand_tips():
    limit = sys.getrecursionlimit()
    _, labels, lengths = read_tree(
        "(" * 1999 + "t0:1" + "".join(f",t{n}:1):1" for n in range(1, 2000)) + ";"
    )
    assert lengths.rows(np.array([0]))[0, labels.index("t1999")] == 2000
    assert sys.getrecursionlimit() == limit


def test_a_long_column_is_too_many_points_but_may_be_a_condensed_matrix():
    file = saved("x.csv", "0.5\n" * (500 * 499 // 2))
    with pytest.raises(InputError, match="limit of 100,000"):
        read_points(file, "coordinates")
    assert read_square(file, "distance").values.shape == (500, 500)


def samples_in_the_guide():
    """The text of each block that has a file's name as its caption."""
    blocks = re.findall(
        r"```{code-block} text\n:caption: (\S+)\n\n(.*?)```", GUIDE.read_text("utf-8"), re.DOTALL
    )
    return dict(blocks)


def test_every_sample_in_the_guide_holds_the_same_four_items():
    samples = samples_in_the_guide()
    for name, text in samples.items():
        saved(name, text)
    fruit = ["fig", "kiwi", "lime", "pear"]
    vectors = [[0.9, 0.1, -0.3], [0.7, 0.4, -0.1], [0.2, 0.8, 0.3], [-0.4, 0.6, 0.9]]
    points = np.array([[0, 0], [3, 0], [3, 4], [6, 4]])
    truths = {
        "coordinates": ["positions.csv"],
        "distance": ["distance.csv", "triangle.csv", "pairs.csv", "distance.phy", "condensed.txt"],
    }
    for role, names in truths.items():
        for name in names:
            for model in ("embeddings.csv", "vectors.txt"):
                by_position = {"label_column": "distance=none"} if "condensed" in name else {}
                values, distance, _ = aligned(embeddings=model, **{role: name}, **by_position)
                assert values.tolist() == vectors
                assert distance == pytest.approx(cdist(points, points), abs=0.02)
    g, distance, _ = aligned(similarity="similarity.csv", tree="tree.nwk")
    assert g[0].tolist() == [1, 0.6, 0.3, 0.1] and distance[0].tolist() == [0, 3, 6, 7]
    assert aligned(embeddings="embeddings.csv", coordinates="places.csv")[1][0, 1] == pytest.approx(
        8, abs=0.2
    )
    assert read_labels("labels.txt", 4) == fruit
    assert read_texts("texts.csv", TableOptions("texts"), [], set())[1][0].names == fruit
    notes = aligned(embeddings="embeddings.csv", coordinates="positions.csv")[2]
    assert notes == " ".join(samples["Inputs"].split())
    assert len(samples) == 14


@pytest.mark.parametrize("is_lower", [True, False])
def test_a_triangle_with_a_header_alone_keeps_its_empty_row(is_lower):
    below = np.tri(12, k=-1, dtype=bool)
    triangle = pd.DataFrame(D, columns=NAMES).where(below if is_lower else below.T)
    assert_distance(saved("d.csv", triangle, index=False))


@pytest.mark.parametrize("index", [True, False])
def test_a_triangle_below_pandas_numbers_needs_no_option(index):
    triangle = pd.DataFrame(D).where(np.tri(12, k=-1, dtype=bool))
    assert_distance(saved("d.csv", triangle, index=index), similarity=G)


def test_a_triangle_with_row_numbers_alone_is_read_by_the_remedy():
    file = saved("d.csv", pd.DataFrame(D).where(np.tri(12, k=-1, dtype=bool)), header=False)
    with pytest.raises(InputError, match="--label-column distance=1"):
        assert_distance(file, similarity=G)
    assert_distance(file, similarity=G, label_column="distance=1")


def test_a_misspelt_item_among_pairs_is_named():
    pairs = pd.DataFrame({"a": np.take(NAMES, UPPER[0]), "b": np.take(NAMES, UPPER[1])})
    pairs.loc[40, "b"] = "mangoe"
    with pytest.raises(InputError, match="the pair 'mangoe', "):
        read_square(pairs.assign(distance=D[UPPER]), "distance")


def test_two_columns_of_vectors_are_not_joined_and_lists_of_words_are_no_vectors():
    frame = pd.DataFrame({"word": NAMES, "tags": [["a", "b"]] * 12, "late": [*E]})
    frame.to_parquet("one.parquet")
    assert_embeddings("one.parquet")
    frame.assign(early=[*E[:, ::-1]]).to_parquet("two.parquet")
    with pytest.raises(InputError, match="'late', 'early'") as caught:
        assert_embeddings("two.parquet")
    assert_embeddings("two.parquet", **remedies(caught.value)[0])
    frame.assign(tokens=[[1] * size for size in range(1, 13)]).to_parquet("ragged.parquet")
    with pytest.raises(InputError, match="'tokens' has lists of different lengths"):
        assert_embeddings("ragged.parquet")
    assert_embeddings("ragged.parquet", columns="embeddings=late")


def test_a_shuffled_parquet_file_is_not_matched_by_position():
    pd.DataFrame(E).add_prefix("f").iloc[ORDER].to_parquet("e.parquet")
    with pytest.raises(InputError, match="numbered out of order"):
        aligned(embeddings="e.parquet", coordinates=XY)


@pytest.mark.parametrize("shape", [(12, 1, 6), (12, 6, 1, 1)])
def test_axes_of_length_1_are_dropped_from_embeddings(shape):
    assert read_points(saved("e.npy", E.reshape(shape)), "embeddings").values == pytest.approx(E)


@pytest.mark.filterwarnings("ignore:.*parse tensor")
def test_a_sparse_tensor_is_not_called_damaged():
    import torch

    torch.save(torch.tensor(E).to_sparse(), "e.pt")
    with pytest.raises(InputError, match="to_dense"):
        read_points("e.pt", "embeddings")
