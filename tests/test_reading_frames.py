"""Long tables with a header: each way of saving one gives the same frame."""

import numpy as np
import pandas as pd
import pytest

from semres import InputError
from semres.inputs.frames import read_frame

TRIALS = pd.DataFrame(
    {
        "trial": np.repeat(np.arange(150), 2),
        "who": ["Zoë", "NA", "a, b"] * 100,
        "distance": np.random.default_rng(0).random(300).round(5),
        "chosen": [True, False] * 150,
    }
)


def read(tmp_path, text, **options):
    (tmp_path / "t.csv").write_text(text)
    return read_frame(tmp_path / "t.csv", [], **options)


@pytest.mark.parametrize(
    "dialect",
    [
        {},
        {"sep": ";", "decimal": ",", "encoding": "cp1252"},
        {"decimal": ",", "lineterminator": "\r"},
        {"sep": "\t", "encoding": "utf-16", "lineterminator": "\r\n"},
        {"sep": " ", "quoting": 2},
        {"index": True, "index_label": False},
        {"index": True},
    ],
    ids=str,
)
def test_any_dialect_gives_the_same_frame(tmp_path, dialect):
    TRIALS.to_csv(tmp_path / "t.csv", **{"index": False} | dialect)
    frame = read_frame(tmp_path / "t.csv", [])
    assert frame[[*TRIALS]].to_dict("list") == TRIALS.to_dict("list")
    assert frame.trial.dtype == np.int64 and frame.index[0] == 2


def test_a_workbook_with_a_margin_and_a_dataframe(tmp_path):
    TRIALS.to_excel(tmp_path / "t.xlsx", index=False, startrow=2, startcol=1)
    assert read_frame(tmp_path / "t.xlsx", []).to_dict("list") == TRIALS.to_dict("list")
    assert read_frame(TRIALS, []) is TRIALS


def test_titles_comments_repeated_headers_and_remarks_are_left_out(tmp_path):
    text = TRIALS.to_csv(index=False)
    frame = read(tmp_path, f"Study 2, 2024\n\n{text}# 1,x,2,True\n,,,\n{text}\nSource: the lab\n")
    assert frame.to_dict("list") == pd.concat([TRIALS] * 2).to_dict("list")
    assert frame.index[300] == 307


def test_a_spoilt_cell_far_down_stays_text_among_numbers(tmp_path):
    frame = read(tmp_path, "a;b\n" + "1;0,5\n" * 300 + "2;50%\n3;n/a\n4;1x\n")
    assert frame.b.iloc[[0, -3, -1]].tolist() == [0.5, 0.5, "1x"] and np.isnan(frame.b.iloc[-2])


def test_a_doubtful_decimal_mark_is_settled_by_the_option(tmp_path):
    with pytest.raises(InputError, match="--decimal ,"):
        read(tmp_path, "a;b\n1;1,234\n2;3\n")
    assert read(tmp_path, "a;b\n1;1,234\n2;3\n", decimal=",").b.tolist() == [1.234, 3]
    assert read(tmp_path, "a;b\n1;1,234\n2;3\n", decimal=".").b.tolist() == [1234, 3]


@pytest.mark.parametrize(
    "text, words",
    [
        ("1,2\n3,4\n", "no header"),
        ("a,b\n", "no rows"),
        ("a,a\n1,2\n", "several columns headed 'a'"),
        ("a,b\n1,2\n1,2\n1,2,3\n1,2\n1,2\n", "Line 4.*more cells"),
        ("a,b\n" + "1,2\n" * 300 + "1,2,3\n", "Line 302.*more cells"),
        ("a;b\n" + "1;2.25\n" * 300 + "1;2,5\n", "mixes decimal"),
    ],
    ids=range(6),
)
def test_a_faulty_table_is_refused(tmp_path, text, words):
    with pytest.raises(InputError, match=words):
        read(tmp_path, text)
