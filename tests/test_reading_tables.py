"""Files as people save them: each gives the clean file's numbers and labels, or a refusal."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat
from scipy.spatial.distance import pdist, squareform

from ordinary_files import remedies
from semres import InputError, measure
from semres.inputs.matrices import read_square
from semres.inputs.options import ReadingOptions, TableOptions
from semres.inputs.points import read_points
from semres.inputs.sheets import read_columns
from semres.inputs.texts import read_texts

POINTS = np.random.default_rng(0).normal(size=(5, 3)).round(4)
D = squareform(pdist(POINTS)).round(4)
LABELS = {
    "words": ["été", "NA", "a, b", "#ff0000", "x;y"],
    "numbers": ["434", "445", "465", "472", "490"],
    "codes": ["007", "010", "020", "1", "2"],
}
DIALECTS = [
    {},
    {"sep": "\t"},
    {"sep": ";", "decimal": ","},
    {"sep": ",", "decimal": ","},
    {"sep": "\t", "decimal": ",", "encoding": "utf-16"},
    {"encoding": "utf-8-sig", "lineterminator": "\r\n"},
    {"encoding": "cp1252", "quoting": 1},
    {"index_label": False},
    {"index_label": "label"},
    {"float_format": "%.6e", "lineterminator": "\r"},
]


@pytest.fixture
def saved(tmp_path):
    def save(text, name="table.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return save


@pytest.mark.parametrize("dialect", DIALECTS, ids=str)
@pytest.mark.parametrize("labels", LABELS.values(), ids=LABELS)
def test_labelled_tables_in_any_dialect(tmp_path, labels, dialect):
    pd.DataFrame(D, labels, labels).iloc[:, ::-1].to_csv(tmp_path / "d.csv", **dialect)
    pd.DataFrame(POINTS, labels).add_prefix("e").to_csv(tmp_path / "x.csv", **dialect)
    for table, values in (
        (read_square(tmp_path / "d.csv", "distance"), D),
        (read_points(tmp_path / "x.csv", "embeddings"), POINTS),
    ):
        assert table.rows == labels and table.values == pytest.approx(values)


@pytest.mark.parametrize(
    "header, index", [(False, False), (True, False), (False, True), (True, True)]
)
@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize("labels", [None, LABELS["words"]])
def test_a_header_and_labels_are_each_optional(tmp_path, header, index, suffix, labels):
    path = tmp_path / f"t.{suffix}"
    save = pd.DataFrame.to_csv if suffix == "csv" else pd.DataFrame.to_excel
    save(pd.DataFrame(D, labels, labels), path, header=header, index=index)
    assert read_square(path, "distance").values == pytest.approx(D)
    save(pd.DataFrame(POINTS, labels), path, header=header, index=index)
    if index and not header and not labels:
        with pytest.raises(InputError, match="could be labels or data"):
            measure(embeddings=path, distance=D)
    else:
        assert read_points(path, "embeddings").values == pytest.approx(POINTS)


@pytest.mark.parametrize("labels", LABELS.values(), ids=LABELS)
@pytest.mark.parametrize("title", ["Distances", "Study 2, 2024", "# note\nDistances,,,,,", "sep=,"])
def test_titles_and_empty_rows_are_passed_over(saved, labels, title):
    body = pd.DataFrame(D, labels, labels).to_csv().replace("\n", "\n\n,,,\n", 2)
    table = read_square(saved(f"{title}\n{body}\nSource: the lab\n"), "distance")
    assert table.rows == labels and table.values == pytest.approx(D)


@pytest.mark.parametrize("labelled", [True, False])
@pytest.mark.parametrize("upper", [True, False])
@pytest.mark.parametrize("diagonal", [0, -1])
@pytest.mark.parametrize("trim", [True, False])
def test_one_triangle_is_mirrored(saved, labelled, upper, diagonal, trim):
    triangle, labels = np.tri(5, k=diagonal, dtype=bool), list("abcde")
    frame = pd.DataFrame(D, labels, labels).where(triangle.T if upper else triangle)
    if trim:
        frame = frame.dropna(how="all").dropna(how="all", axis=1)
    table = read_square(saved(frame.to_csv(header=labelled, index=labelled)), "distance")
    assert table.values == pytest.approx(D) and table.rows == (labels if labelled else None)


@pytest.mark.parametrize("dialect", [{}, {"sep": ";", "decimal": ","}], ids=str)
@pytest.mark.parametrize("missing", ["", "NA", "-"])
@pytest.mark.parametrize("labels", [None, LABELS["numbers"], LABELS["codes"], [0.5, 1, 1.5, 2, 3]])
def test_a_full_matrix_without_its_diagonal_keeps_every_item(saved, labels, missing, dialect):
    frame = pd.DataFrame(D, labels, labels).mask(np.eye(5, dtype=bool))
    text = frame.to_csv(header=bool(labels), index=bool(labels), na_rep=missing, **dialect)
    reading = ReadingOptions()
    if not missing:  # the corner looks like the diagonal
        with pytest.raises(InputError, match="could be labels or data") as caught:
            read_square(saved(text), "distance")
        reading = ReadingOptions(**remedies(caught.value)[not labels])
    assert read_square(saved(text), "distance", reading=reading).values == pytest.approx(D)


@pytest.mark.parametrize(
    "text, two, one",
    [
        ("positions\n11,13\n12,17\n", [[11, 13], [12, 17]], [[11.13], [12.17]]),
        ("8,159\n7,297\n", [[8, 159], [7, 297]], [[8.159], [7.297]]),
        ("0,25\n0,5\n", [[0, 25], [0, 5]], [[0.25], [0.5]]),
        ("price\n6 100\n1 300\n", [[6, 100], [1, 300]], [[6100], [1300]]),
    ],
)
def test_lines_that_could_be_one_number_or_two_are_refused(saved, text, two, one):
    with pytest.raises(InputError, match="two numbers or one") as caught:
        read_points(saved(text), "coordinates")
    for remedy, values in zip(remedies(caught.value), (two, one), strict=True):
        table = read_points(saved(text), "coordinates", ReadingOptions(**remedy))
        assert table.values.tolist() == values


def test_a_matrix_may_have_its_labels_last_or_a_column_of_remarks(saved):
    frame = pd.DataFrame(D, [*"abcde"], [*"abcde"])
    for text in (
        frame.assign(**{"": [*"abcde"]}).to_csv(index=False),
        frame.assign(note="ok").to_csv(),
    ):
        table = read_square(saved(text), "distance")
        assert table.rows == [*"abcde"] and table.values == pytest.approx(D)


@pytest.mark.parametrize(
    "dialect",
    [
        {},
        {"sep": ";", "decimal": ",", "encoding": "cp1252"},
        {"decimal": ",", "lineterminator": "\r"},
        {"sep": "\t", "encoding": "utf-16", "lineterminator": "\r\n"},
        {"sep": " ", "quoting": 2},
        {"index": True, "index_label": False},
    ],
    ids=str,
)
def test_a_headed_table_keeps_its_text_as_typed_in_any_dialect(tmp_path, dialect):
    who, times = ["1.1", "1.10", "007", "Zoë, a", "None"], POINTS[:, 0]
    pd.DataFrame({"who": who, "rt": times}).to_csv(tmp_path / "t.csv", **{"index": False} | dialect)
    table = read_columns(tmp_path / "t.csv", TableOptions())
    assert table.text(table.find("Who")) == who and table.lines[0] == 2
    assert table.numbers([table.find("rt")])[:, 0].tolist() == times.tolist()


def test_titles_comments_repeated_headers_and_remarks_are_left_out(saved):
    text = "trial,who,rt\n1,a,0.5\n2,b,late\n"
    file = saved(f"Study 2, 2024\n\n{text}# 1,x,2\n,,,\n{text}3,c,2\n\nSource: the lab\n")
    table = read_columns(file, TableOptions())
    assert table.text(1) == [*"ababc"] and table.lines.tolist() == [4, 5, 9, 10, 11]
    assert table.take([0, 2, 4]).numbers([2]).tolist() == [[0.5], [0.5], [2]]
    with pytest.raises(InputError, match="'late' at line 5, column 3"):
        table.numbers([2])


@pytest.mark.parametrize("corner", ["", "nm"])
def test_labels_written_in_two_ways_are_named_as_the_fault(saved, corner):
    frame = pd.DataFrame(D, LABELS["numbers"], [f"{int(x):.2E}" for x in LABELS["numbers"]])
    with pytest.raises(InputError, match="Labels missing.*4.34E"):
        read_square(saved(frame.to_csv(index_label=corner)), "distance")


@pytest.mark.parametrize("joiner", ["\n", ",", " "])
def test_a_condensed_vector_is_expanded_but_a_similarity_needs_its_diagonal(saved, joiner):
    path = saved(joiner.join(map(str, squareform(D))))
    assert read_square(path, "distance").values == pytest.approx(D)
    with pytest.raises(InputError, match="no diagonal"):
        read_square(path, "similarity")
    assert read_square(path, "similarity", 9).values == pytest.approx(D + 9 * np.eye(5))


@pytest.mark.parametrize(
    "text, values",
    [
        ("0,5\n1\n2,25\n", [[0.5], [1], [2.25]]),
        ("hue\n0,5\n1,05\n2,5\n", [[0.5], [1.05], [2.5]]),
        ("x,y\n0,5\n1,5\n2,5\n", [[0, 5], [1, 5], [2, 5]]),
        ("0\n0.1\n0.2\n", [[0], [0.1], [0.2]]),
        ("a;1.234,5\nb;−2,5\nc;50%\n", [[1234.5], [-2.5], [0.5]]),
        ('a,"1,234.5"\nb,"1,000"\nc,3\n', [[1234.5], [1000], [3]]),
        ("  1.5   2\n 3 4.5\n5 6\n", [[1.5, 2], [3, 4.5], [5, 6]]),
        ("hue,name\n1,a\n2,b\n3,c\n", [[1], [2], [3]]),
        ("1,a\n2,b\n3,c\n", [[1], [2], [3]]),
        ("item,x,remark\na,1,ok\nb,2,ok\nc,3,ok\n", [[1], [2], [3]]),
        ("x,y,class\n1,2,7\n3,4,8\n5,6,9\n", [[1, 2], [3, 4], [5, 6]]),
        ("# x y\n1 2\n3 4\n5 6\n", [[1, 2], [3, 4], [5, 6]]),
    ],
)
def test_numbers_as_people_write_them(saved, text, values):
    assert read_points(saved(text), "coordinates").values.tolist() == values


@pytest.mark.parametrize(
    "text, words",
    [
        ("", "empty"),
        ("a;1,234\nb;2,345\nc;3\n", "'1,234' at line 1, column 2.*fraction or thousands"),
        ("a;1,5\nb;2.5\nc;3\n", "'2.5' at line 2.*other decimal mark"),
        ("1,2.5\n3,\n5,6\n", "NaN.*line 2, column 2"),
        ("a,NA\nb,2\nc,3\n", "NaN.*line 1, column 2"),
        ("1.5,2\n3x,4\n5,6\n", "'3x' at line 2, column 1"),
        ("1.5,2\n1_0,4\n5,6\n", "'1_0' at line 2"),
        ("a,1\nb,2\nc,3\nTotal,6\n", "summary, 'Total'"),
        ("hue\n#DIV/0!\n2\n3\n4\n", "'#DIV/0!' at line 2"),
        ("a,1\n,2\nc,3\n", "no label at line 2"),
        (",-2.5,-3.5,1.5\n1.5,2.5,3.5,0.5\n2.5,1.5,0.5,0.5\n", "NaN.*line 1, column 1"),
        ("hue\nabout 2.5\n3.5\n4.5\n5.5\n", "'about 2.5' at line 2"),
        ("x,y\n1,#REF!\n2,#REF!\n3,4\n", "'#REF!' at line 2"),
        ("x,y\n", "no rows below its header"),
        ("x,y\n1,2\n1,2\n1,2,3\n1,2\n", "Line 4.*3 cells"),
        ("a,1.5\nb,2.5\nc,3.5\nd,\n", "NaN.*line 4"),
    ],
)
def test_doubtful_tables_are_refused_with_the_place(saved, text, words):
    with pytest.raises(InputError, match=words):
        read_points(saved(text), "coordinates")


def test_binary_formats_give_the_same_numbers_and_labels(tmp_path):
    import torch
    from safetensors.torch import save_file

    labels = LABELS["words"]
    np.save(tmp_path / "x.npy", POINTS)
    np.savez(tmp_path / "x.npz", embeddings=POINTS, distance=D, labels=labels)
    savemat(tmp_path / "cell.mat", {"X": POINTS, "names": np.array(labels, dtype=object)})
    savemat(tmp_path / "char.mat", {"X": POINTS, "stims": labels, "rate": 3})
    save_file(
        {"a": torch.tensor(POINTS), "b": torch.tensor(POINTS).bfloat16()},
        tmp_path / "x.safetensors",
    )
    for name in ("x.npy", "x.npz", "cell.mat", "char.mat", "x.safetensors:a", "x.safetensors:b"):
        table = read_points(tmp_path / name, "embeddings")
        assert table.values == pytest.approx(POINTS, rel=0.005 if name.endswith(":b") else 0)
        assert table.rows == (labels if name.endswith(("npz", "mat")) else None)
    with pytest.raises(InputError, match="Choose one, as in x.safetensors:"):
        read_points(tmp_path / "x.safetensors", "embeddings")


def test_a_workbook_with_two_tables_needs_a_choice(tmp_path):
    with pd.ExcelWriter(tmp_path / "b.xlsx") as book:
        pd.DataFrame(D).to_excel(book, sheet_name="old")
        pd.DataFrame(2 * D).to_excel(book, sheet_name="new", startrow=2, startcol=1)
    with pytest.raises(InputError, match="'old', 'new'"):
        read_square(tmp_path / "b.xlsx", "distance")
    assert read_square(tmp_path / "b.xlsx:new", "distance").values == pytest.approx(2 * D)


def test_pickles_are_refused_and_damaged_files_named(tmp_path):
    np.save(tmp_path / "a.npy", np.array([{}, {}]))
    np.savez(tmp_path / "a.npz", values=D, labels=np.array([*"abcde"], dtype=object))
    for name in ("b.npy", "a.pkl"):
        (tmp_path / name).write_bytes(pickle.dumps(D))
    for path in tmp_path.iterdir():
        with pytest.raises(InputError, match=f"{path.name} holds pickled"):
            measure(embeddings=POINTS, distance=path)
    for suffix in ("npy", "npz", "mat", "safetensors", "xlsx", "csv", "h5", "parquet", "pt"):
        (tmp_path / f"cut.{suffix}").write_bytes(b"PK\3\4\1\1 not whole")
        with pytest.raises(InputError, match=f"cut.{suffix}"):
            read_square(tmp_path / f"cut.{suffix}", "distance")


def test_a_column_of_values_is_matched_to_the_labels_that_it_repeats(saved):
    years = [1500, 1510, 1540, 1600]
    g = pd.DataFrame(np.exp(-squareform(pdist(np.c_[years])) / 50), years, years)
    shuffled = measure(similarity=g, coordinates=saved("year\n1540\n1500\n1600\n1510\n"))
    assert shuffled.p_s == pytest.approx(measure(similarity=g, coordinates=years).p_s)


def test_texts_keep_their_commas_and_a_stray_one_is_refused(saved):
    def read(*file):
        texts, labels = read_texts(saved(*file), TableOptions("texts"), [], set())
        return labels[0].names, texts

    assert read("one, two\n\n three\r\n", "t.txt")[1] == ["one, two", "three"]
    assert read('text,label\n"a, b",x\nc,y\n') == (["x", "y"], ["a, b", "c"])
    with pytest.raises(InputError, match="needs quotes"):
        read("label,text\nx,a, b\n")


def test_trials_keep_their_cells_as_typed_and_their_lines(tmp_path):
    path = tmp_path / "trials.csv"
    path.write_text('subject;note;cue\n1.1;"a\nb";0,5\n\n 1.10 ;NA;None\n1.1;;1.000,5\n')
    table = read_columns(path, TableOptions("trials"))
    assert table.text(0) == ["1.1", "1.10", "1.1"] and table.text(1) == ["a\nb", "NA", ""]
    assert table.numbers([2])[:, 0] == pytest.approx([0.5, np.nan, 1000.5], nan_ok=True)
    assert table.take([False, True, True]).place(1, 2) == "line 6, column 3"
